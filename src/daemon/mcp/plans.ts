import { draftItems, storeItems } from '../../items/create.ts'
import { countFiled } from '../../items/filed.ts'
import { type Item, type ItemChanges, labelOf } from '../../items/item.ts'
import { link, unlink } from '../../items/links.ts'
import type { ItemStore } from '../../items/store.ts'
import { now } from '../../platform/clock.ts'
import { expandPath } from '../../platform/paths.ts'
import type { ProjectConfig } from '../../protocol/config.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { PlanType } from '../../protocol/plans.ts'
import { listSome } from '../../protocol/text.ts'
import { LIMITS, type Status } from '../../protocol/values.ts'
import { claimItem, findObstacle, whyBlocked } from '../../terminals/claim-item.ts'
import type { OwnedRecord } from '../../terminals/store.ts'
import type { Services } from '../services.ts'
import { assertHolds, describeSender, handedToAgent, holds } from './holder.ts'
import {
  assertApproved,
  assertOpenToChange,
  findNeedForReview,
  refuse,
  withoutAgent,
} from './human-checkpoint.ts'
import { type PlanState, stateOf } from './plan-view.ts'
import { reword, type Wording, wordingOf } from './rewording.ts'
import type { Sender } from './tool.ts'

/** For one run or terminal, so that an agent that is stuck can't flood the Queue. */
const MAX_FILED = 100

interface Draft extends Wording {
  type?: PlanType | null | undefined
}

type Edit = { [Field in keyof Draft]?: Draft[Field] | undefined }

/** A change, and what the agent should know of it where that is not what it asked for. */
export interface Outcome {
  item: Item
  note?: string | undefined
}

/** The Items of one sender's Profile, as far as that sender may act on them. A refusal changes nothing. */
export class Plans {
  readonly #services: Services
  readonly #sender: Sender
  readonly #store: ItemStore

  constructor(services: Services, sender: Sender) {
    this.#services = services
    this.#sender = sender
    this.#store = services.items.of(sender.profileId)
  }

  /** The open ones, oldest first, and then the latest that are done. */
  async list(dirPath: string): Promise<Item[]> {
    const { slug } = await this.#projectAt(dirPath)
    const open = this.#store.open().filter(({ projectSlug }) => projectSlug === slug)
    const latest = this.#store.archived({ project: slug, limit: LIMITS.pageSize })
    return [
      ...open.sort((first, second) => first.number - second.number),
      ...latest.filter(({ status }) => status === 'done'),
    ]
  }

  require(reference: string): Item {
    const item = this.#store.find(reference)
    if (item && item.status !== 'cancelled') return item
    const cause = item ? `${labelOf(item)} is deleted` : `There is no plan "${reference}" in this Profile`
    throw new HelmError('not_found', `${cause}. plans_summary shows the plans.`)
  }

  async create(dirPath: string, { title, description, type }: Draft): Promise<Outcome> {
    const { profiles, config, dataFolder } = this.#services
    const store = this.#store
    const { slug } = await this.#projectAt(dirPath)
    const fields = { title, prompt: description, planType: type ?? undefined }
    const request = { kind: 'solve', projectSlug: slug, ...fields } as const
    const drafts = await draftItems(request, store, profiles, config.current.solver.agent)
    return store.transaction(() => {
      this.#assertMayFile()
      const [item] = storeItems(drafts, request, store, dataFolder) as [Item]
      store.appendEvent(item, { type: 'item_filed', payload: this.#by() }, now())
      return { item, note: 'It runs only once a person hands it to an agent.' }
    })
  }

  update(reference: string, edit: Edit): Outcome {
    const item = this.#requireChangeable(reference)
    const stored = this.#store.texts(item)
    const before = wordingOf(item, stored)
    const { title = before.title, description = before.description, type = item.planType } = edit
    const isReworded = title !== before.title || description !== before.description
    if (!isReworded && type === item.planType) return { item }

    const texts = isReworded ? reword(item, stored, { title, description }) : {}
    const renamed = title === item.title ? {} : { title, displayName: null }
    // The event keeps what a person may have written.
    const replaced = {
      ...(title !== item.title && { title: item.title }),
      ...(description !== before.description && { description: before.description }),
    }
    const event = { type: 'item_edited', payload: { ...this.#by(), replaced } }
    const changes = { ...renamed, planType: type, ...withoutAgent(item) }
    return { item: this.#store.updateTexts(item.id, texts, changes, event), note: noteOnOwnership(item) }
  }

  delete(reference: string): Item {
    const item = this.#requireChangeable(reference)
    assertApproved(item)
    if (item.status !== 'ready') assertHolds(this.#services, item, this.#sender)
    return this.#move(item, 'cancelled')
  }

  link(blocker: string, dependant: string): Outcome {
    return { item: link(this.#store, this.#requireChangeable(dependant).id, this.require(blocker).id) }
  }

  unlink(blocker: string, dependant: string): Outcome {
    const item = this.#requireChangeable(dependant)
    // Listeners hear of each write, and the queue must never see it both free and handed to an agent.
    return this.#store.transaction(() => {
      this.#store.update(item.id, withoutAgent(item), { type: 'item_edited', payload: this.#by() })
      return { item: unlink(this.#store, item.id, blocker), note: noteOnOwnership(item) }
    })
  }

  /** With `resume`, one that is blocked or in review goes back to coding too. */
  async claim(reference: string, session: OwnedRecord, resume: boolean): Promise<Outcome> {
    const project = await this.#services.projects.at(session.profileId, session.folder)
    const item = this.#requireChangeable(reference)
    assertApproved(item)
    const obstacle = findObstacle(this.#services.terminals, item, session)
    if (obstacle) throw refuse(item, obstacle)
    const wasOpenedForIt = session.itemId === item.id
    if (item.workMode === 'agent' && (item.status === 'ready' || !wasOpenedForIt)) throw handedToAgent(item)
    if (!wasOpenedForIt && project?.slug !== item.projectSlug) {
      throw refuse(item, `is of another directory than that session, which is in ${session.folder}.`)
    }
    return { item: claimItem(this.#store, item, session, { ...this.#by(), resume }) }
  }

  setState(reference: string, state: Exclude<PlanState, 'coding' | 'done'>, reason: string | null): Outcome {
    const item = this.#requireChangeable(reference)
    if (stateOf(item) === state && state !== 'blocked') return { item }
    assertApproved(item)
    const isPutAside = item.status === 'ready' && state === 'planning'
    if (!isPutAside) assertHolds(this.#services, item, this.#sender)

    switch (state) {
      case 'planning':
        if (item.blockedBy.length > 0) return { item: this.#move(item, 'ready') }
        return { item: this.#move(item, 'inbox'), note: 'It is in Inbox now, until a person approves it.' }
      case 'ready':
        assertUnblocked(item)
        return { item: this.#move(item, 'ready') }
      case 'blocked':
        return { item: this.#move(item, 'active', { blockedReason: reason }) }
      case 'review':
        if (item.status === 'ready') throw refuse(item, 'has no work to review yet. Claim it first.')
        return { item: this.#move(item, 'review') }
    }
  }

  complete(reference: string, documentation: string): Outcome {
    const item = this.#requireChangeable(reference)
    const state = stateOf(item)
    if (state !== 'coding' && state !== 'review') {
      throw refuse(item, `is ${state}, and only a plan that is coding or in review can be completed.`)
    }
    const need = findNeedForReview(item, this.#store)
    const note = need ? `It is in review, not done. ${need}` : undefined
    if (need && state === 'review' && !holds(this.#services, item, this.#sender)) return { item, note }
    assertHolds(this.#services, item, this.#sender)
    assertUnblocked(item)
    return { item: this.#move(item, need ? 'review' : 'done', { resultSummary: documentation }), note }
  }

  async #projectAt(dirPath: string): Promise<ProjectConfig> {
    const { projects, profiles } = this.#services
    const { profileId } = this.#sender
    // A relative path would be taken from the daemon's folder, which means nothing to the caller.
    const isPlaced = /^[/~][^\0]*$/.test(dirPath)
    const project = isPlaced && (await projects.at(profileId, expandPath(dirPath)))
    if (project) return project
    const known = listSome(profiles.projectsOf(profileId).map(({ repoPath }) => repoPath)) || 'none yet'
    throw new HelmError(
      'unknown_project',
      `"${dirPath}" is not an absolute path in a project of this Profile (${known}). A person adds one with \`helm project add\`.`,
    )
  }

  #assertMayFile(): void {
    const { database, terminals } = this.#services
    const sender = this.#sender
    if (sender.kind === 'root') return
    const since =
      sender.kind === 'run'
        ? this.#store.require(sender.itemId).startedAt
        : terminals.store.find(sender.terminalId)?.createdAt
    if (countFiled(database, sender.profileId, this.#by().by, since ?? '') < MAX_FILED) return
    throw new HelmError(
      'too_large',
      `You have filed ${MAX_FILED} plans, which is the limit for one ${sender.kind}. Tell a person what is left.`,
    )
  }

  #requireChangeable(reference: string): Item {
    const item = this.require(reference)
    assertOpenToChange(item)
    this.#services.locks.assertFree(item)
    return item
  }

  /** Staying is no transition, which would drop an open question. */
  #move(item: Item, to: Status, changes: ItemChanges = {}): Item {
    if (item.status === to) return this.#store.update(item.id, changes)
    return this.#store.transition(item.id, 'setStatus', { to, changes, payload: this.#by() })
  }

  #by(): { by: string } {
    return { by: describeSender(this.#services, this.#sender) }
  }
}

function assertUnblocked(item: Item): void {
  const reason = whyBlocked(item)
  if (reason) throw refuse(item, reason)
}

function noteOnOwnership(before: Item): string | undefined {
  if (before.workMode !== 'agent') return undefined
  return 'It was handed to an agent. Since it has changed, it waits for a person to hand it over again.'
}
