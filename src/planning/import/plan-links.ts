import { type Item, labelOf } from '../../items/item.ts'
import { link } from '../../items/links.ts'
import { groupBy } from '../../platform/group-by.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { DroppedLink } from '../../protocol/plan-import.ts'
import { truncate } from '../../protocol/text.ts'
import { findByHumanId, findByPlanId, isJustDropped } from './identity.ts'
import type { Plan, PlanLink } from './plan.ts'
import type { Arrival } from './plan-items.ts'

export interface PlanWithItem {
  plan: Plan
  item: Item
  isNew: boolean
}

interface ResolvedLink {
  given: PlanLink
  blocker: Item
  item: Item
}

/** Makes the links between plans that have Items by now. */
export class PlanLinker {
  added = 0
  readonly dropped: DroppedLink[] = []
  readonly #arrival: Arrival
  readonly #byHumanId: Map<string, PlanWithItem[]>
  readonly #newByNumber: Map<string, Item>
  /** By a name that links use, which is often in many of them. */
  readonly #named = new Map<string, Item>()
  /** By id, the Items that have been given a link since they were looked up. */
  readonly #linked = new Map<string, Item>()

  constructor(plans: PlanWithItem[], arrival: Arrival) {
    this.#arrival = arrival
    this.#byHumanId = groupBy(plans, ({ plan }) => plan.humanId?.toLowerCase())
    this.#newByNumber = new Map(plans.filter(({ isNew }) => isNew).map(({ item }) => [labelOf(item), item]))
  }

  linkAll(links: PlanLink[]): void {
    const resolved: ResolvedLink[] = []
    for (const given of links) {
      this.#attempt(given, () => {
        resolved.push({ given, blocker: this.#resolve(given.fromId), item: this.#resolve(given.toId) })
      })
    }
    for (const each of dependantsFirst(resolved)) this.#attempt(each.given, () => this.#link(each))
  }

  #attempt(given: PlanLink, step: () => void): void {
    try {
      step()
    } catch (error) {
      const isRefusal = error instanceof HelmError && ['invalid_input', 'unknown_ref'].includes(error.code)
      if (!isRefusal) throw error
      this.dropped.push({ ...given, reason: this.#withTitles(error.message) })
    }
  }

  #resolve(name: string): Item {
    const item = this.#named.get(name) ?? this.#lookUp(name)
    this.#named.set(name, item)
    return item
  }

  #lookUp(name: string): Item {
    const { store, origin } = this.#arrival
    const byId = findByPlanId(store, name)
    if (byId) return byId
    const formerly = this.#byHumanId.get(name.toLowerCase())?.map(({ item }) => item)
    // In files that are imported, P-0007 is an old number. Only a file that is dropped can mean one of Helm's.
    const numbered = origin === 'inbox' && /^P-\d+$/i.test(name) ? store.find(name) : undefined
    const today = numbered && !this.#newByNumber.has(labelOf(numbered)) ? numbered : undefined
    const candidates = [...(formerly ?? [findByHumanId(store, name)]), today].filter((item) => !!item)
    const [item] = candidates
    if (!item) throw new HelmError('unknown_ref', `The plan "${name}" is missing, or could not be imported.`)
    if (candidates.every(({ id }) => id === item.id)) return item
    throw new HelmError('unknown_ref', `"${name}" is or was the number of more than one plan. Use the id.`)
  }

  #link({ item: found, blocker }: ResolvedLink): void {
    const { store, origin } = this.#arrival
    const item = this.#linked.get(found.id) ?? found
    if (item.dependsOn.includes(blocker.id)) return
    const refuse = (reason: string): HelmError =>
      new HelmError('invalid_input', `${labelOf(item)} can't wait for ${labelOf(blocker)}: ${reason}`)
    if (origin === 'inbox' && !isJustDropped(item)) {
      throw refuse(
        "a dropped file can't hold up work that is already here. Take that link out, and make it with `helm item link`.",
      )
    }
    if (this.#wasUnlinked(item, blocker)) {
      throw refuse('that link was removed in Helm. `helm item link` makes it again.')
    }
    this.#linked.set(item.id, link(store, item.id, blocker.id))
    this.added++
  }

  #wasUnlinked(item: Item, blocker: Item): boolean {
    if (this.#newByNumber.has(labelOf(item))) return false
    return this.#arrival.store
      .events(item)
      .some(({ type, payload }) => type === 'item_unlinked' && payload?.blocker === labelOf(blocker))
  }

  /** The number of a new Item is in no file, and is given away again if the import is undone. */
  #withTitles(message: string): string {
    return message.replace(/(?<!")\bP-\d+\b/g, (number) => {
      const item = this.#newByNumber.get(number)
      return item ? `"${truncate(item.title, 60)}"` : number
    })
  }
}

/** The search for a cycle walks the blocker's own links. In this order it has none yet, however long the chain. */
function dependantsFirst(links: ResolvedLink[]): ResolvedLink[] {
  const unvisited = groupBy(links.toReversed(), ({ blocker }) => blocker.id)
  const ordered: ResolvedLink[] = []
  for (const start of links) {
    const path: ResolvedLink[] = []
    for (;;) {
      const next = unvisited.get(path.at(-1)?.item.id ?? start.blocker.id)?.pop()
      if (next) path.push(next)
      else if (path.length > 0) ordered.push(...path.splice(-1))
      else break
    }
  }
  return ordered
}
