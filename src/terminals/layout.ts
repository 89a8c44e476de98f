import { randomUUID } from 'node:crypto'
import { HelmError } from '../protocol/errors.ts'
import { isSameName, requireOne } from '../protocol/names.ts'
import type {
  CreateGroupRequest,
  UpdateGroupRequest,
  UpdateTerminalRequest,
} from '../protocol/terminal-requests.ts'
import { GROUP_COLORS, type TerminalGroup, type TerminalRecord } from '../protocol/terminals.ts'
import { listSome } from '../protocol/text.ts'

export interface StoredLayout {
  terminals: TerminalRecord[]
  groups: TerminalGroup[]
}

/** One Profile's tabs: their order and their groups. A group's members stay together, and it goes with the last. */
export class Layout implements StoredLayout {
  terminals: TerminalRecord[]
  groups: TerminalGroup[]

  constructor({ terminals, groups }: StoredLayout = { terminals: [], groups: [] }) {
    this.terminals = terminals
    this.groups = groups
  }

  /** By id, number or name. Among namesakes, one that is not closed comes first. */
  require(reference: string): TerminalRecord {
    const named = this.terminals.filter(({ name }) => name !== null && isSameName(name, reference))
    const ways = [
      this.terminals.filter(({ id, number }) => [id, String(number)].includes(reference)),
      named.filter(({ closesAt }) => !closesAt),
      named,
    ]
    return requireOne(ways, {
      none: () => `There is no terminal "${reference}". \`helm term list\` shows them.`,
      several: (matches) =>
        `Several terminals are named "${reference}". Use a number: ${listSome(matches.map(({ number }) => String(number)))}.`,
    })
  }

  requireGroup(reference: string): TerminalGroup {
    const group = this.groups.find(({ id, name }) => id === reference || isSameName(name, reference))
    if (group) return group
    throw new HelmError('not_found', `There is no group "${reference}". \`helm term group\` makes one.`)
  }

  add(terminal: TerminalRecord): void {
    this.#place([terminal], null)
  }

  remove(terminal: TerminalRecord): void {
    this.terminals = this.terminals.filter((other) => other !== terminal)
    this.#dropEmptyGroups()
  }

  update(terminal: TerminalRecord, { name, placement, group, before }: UpdateTerminalRequest): void {
    if (name !== undefined) terminal.name = name
    if (placement) terminal.placement = placement
    const formerGroupId = terminal.groupId
    if (group !== undefined) terminal.groupId = group && this.requireGroup(group).id

    if (before !== undefined) this.#place([terminal], before === null ? null : this.require(before))
    else if (terminal.groupId !== formerGroupId) this.#place([terminal], terminal.groupId ? null : terminal)
    this.#dropEmptyGroups()
  }

  /** The group forms where the first of them is. */
  createGroup({ name, color, terminals }: CreateGroupRequest): TerminalGroup {
    this.#assertFree(name)
    const chosen = terminals.map((reference) => this.require(reference))
    const members = this.terminals.filter((terminal) => chosen.includes(terminal))
    const unused = GROUP_COLORS.slice(1).find((free) => this.groups.every((group) => group.color !== free))
    const group = { id: randomUUID(), name, color: color ?? unused ?? 'gray', isCollapsed: false }
    this.groups.push(group)
    for (const member of members) member.groupId = group.id
    this.#place(members, members[0] ?? null)
    this.#dropEmptyGroups()
    return group
  }

  updateGroup(group: TerminalGroup, { name, color, isCollapsed, before }: UpdateGroupRequest): TerminalGroup {
    if (name && !isSameName(group.name, name)) this.#assertFree(name)
    group.name = name ?? group.name
    group.color = color ?? group.color
    group.isCollapsed = isCollapsed ?? group.isCollapsed
    if (before !== undefined)
      this.#place(this.#membersOf(group), before === null ? null : this.require(before))
    return group
  }

  removeGroup(group: TerminalGroup): TerminalGroup {
    for (const member of this.#membersOf(group)) member.groupId = null
    this.#dropEmptyGroups()
    return group
  }

  /** Puts terminals that share a group, or have none, as near to just before `before` as the groups allow. */
  #place(moved: TerminalRecord[], before: TerminalRecord | null): void {
    const stays = (terminal: TerminalRecord): boolean => !moved.includes(terminal)
    const others = this.terminals.filter(stays)
    let index = before
      ? this.terminals.slice(0, this.terminals.indexOf(before)).filter(stays).length
      : others.length

    const groupId = moved[0]?.groupId
    const first = groupId ? others.findIndex((other) => other.groupId === groupId) : -1
    if (first >= 0) {
      const last = others.findLastIndex((other) => other.groupId === groupId)
      index = Math.min(Math.max(index, first), last + 1)
    } else {
      while (others[index]?.groupId && others[index]?.groupId === others[index - 1]?.groupId) index++
    }
    this.terminals = others.toSpliced(index, 0, ...moved)
  }

  #membersOf(group: TerminalGroup): TerminalRecord[] {
    return this.terminals.filter(({ groupId }) => groupId === group.id)
  }

  #dropEmptyGroups(): void {
    this.groups = this.groups.filter((group) => this.#membersOf(group).length > 0)
  }

  #assertFree(name: string): void {
    if (!this.groups.some((group) => isSameName(group.name, name))) return
    throw new HelmError('already_exists', `There is a group "${name}" already. Choose another name.`)
  }
}
