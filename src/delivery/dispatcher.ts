import { randomUUID } from 'node:crypto'
import type { Attempts } from '../evidence/attempts.ts'
import { type Item, isKept, labelOf } from '../items/item.ts'
import { wrongState } from '../items/lifecycle.ts'
import type { EventDraft, Items } from '../items/store.ts'
import { MINUTE } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { KeyedMutex } from '../platform/mutex.ts'
import type { Outbox } from '../platform/outbox.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import type { Delivery } from '../protocol/items.ts'
import { findForge } from './forges.ts'
import { requireBranch } from './item-branch.ts'
import type { PullRequestLinks } from './links.ts'
import { carriesOtherCommits, confirmReported, type Published, planRoute, publish } from './publish.ts'

const NO_FORGE = 'The repository has no GitHub remote, so the branch waits to be merged locally.'

interface Parcel {
  deliveryId: string
  profileId: string
  itemId: string
  commit: string
  /** Null only looks up `reportedUrl`, and sends nothing out. */
  branch: string | null
  /** The pull request that the agent says it opened. */
  reportedUrl: string | null
  /** A person asked for it. */
  isRequested?: boolean
  /** It goes to the Item's pull request or nowhere. */
  isRepair?: boolean
}

export interface FinishedWork {
  commit: string | null
  reportedUrl: string | null
  /** Why no pull request may open unasked, as far as the run knows. */
  objection: string | null
  isRepair: boolean
}

interface Dependencies {
  items: Items
  attempts: Attempts
  config: ConfigFile
  outbox: Outbox
  links: PullRequestLinks
}

/** Takes finished work to a pull request, through the outbox. */
export class Dispatcher {
  readonly #items: Items
  readonly #attempts: Attempts
  readonly #config: ConfigFile
  readonly #links: PullRequestLinks
  readonly #post: (parcel: Parcel) => void
  readonly #turns = new KeyedMutex()

  constructor({ items, attempts, config, outbox, links }: Dependencies) {
    this.#links = links
    this.#items = items
    this.#attempts = attempts
    this.#config = config
    this.#post = outbox.register<Parcel>('pull-request', {
      deliver: (parcel) => this.#turns.run(parcel.itemId, () => this.#deliver(parcel)),
      failed: (parcel, error, retryAt) => this.#noteFailure(parcel, error, retryAt),
    })
  }

  /** Called in the transaction that sends a run's work to Review. */
  dispatch(item: Item, { commit, reportedUrl, objection, isRepair }: FinishedWork): void {
    const branch = item.workspace?.branch ?? null
    const refusal = this.#findRefusal(item, objection, isRepair)
    if (!refusal && commit && branch) {
      this.#send(item, { commit, branch, reportedUrl, isRepair })
      return
    }
    const delivery = refusal ?? { state: 'held', reason: 'The work is not committed on a branch.' }
    this.#settle(item, delivery, skipped(delivery))
    if (commit && reportedUrl) this.#send(item, { commit, branch: null, reportedUrl })
  }

  /** A person's request, which overrides every hold. Returns once the first try has ended. */
  async openOnRequest(requested: Item): Promise<void> {
    const assertInReview = (item: Item): Item => {
      if (item.status === 'review' || item.status === 'done') return item
      throw wrongState(item, 'given a pull request', ['review', 'done'])
    }
    const { workspace, name, commit } = await requireBranch(
      assertInReview(requested),
      'open a pull request for',
    )
    if (!(await findForge(workspace.repoPath))) {
      throw new HelmError('unsupported', `${NO_FORGE} Run \`helm item merge ${labelOf(requested)}\`.`)
    }
    const item = assertInReview(this.#items.reload(requested))
    const sent = this.#send(item, { commit, branch: name, reportedUrl: null, isRequested: true })
    const { delivery } = await this.#firstTry(sent)
    if (delivery?.state === 'failed') {
      throw new HelmError('forge_failed', delivery.reason ?? 'The pull request failed.')
    }
  }

  #findRefusal(item: Item, objection: string | null, isRepair: boolean): Delivery | null {
    if (objection) return { state: 'held', reason: objection }
    if (!this.#config.current.github.createPrs && !isRepair) {
      return { state: 'skipped', reason: 'github.createPrs disabled' }
    }
    if (item.group && !isKept(item) && !item.prUrl) {
      return { state: 'held', reason: 'It is one of several siblings; choose one.' }
    }
    return null
  }

  #send(
    item: Item,
    contents: Pick<Parcel, 'commit' | 'branch' | 'reportedUrl' | 'isRequested' | 'isRepair'>,
  ): Item {
    const store = this.#items.of(item.profileId)
    const deliveryId = randomUUID()
    return store.transaction(() => {
      this.#post({ ...contents, deliveryId, profileId: item.profileId, itemId: item.id })
      const pending =
        contents.branch === null ? {} : { delivery: { state: 'pending', reason: null } as const }
      return store.update(item.id, { deliveryId, ...pending })
    })
  }

  #firstTry(sent: Item): Promise<Item> {
    return new Promise((resolve) => {
      const finish = (item: Item): void => {
        unsubscribe()
        clearTimeout(timeout)
        resolve(item)
      }
      const timeout = setTimeout(() => finish(sent), 2 * MINUTE)
      const unsubscribe = this.#items.changed.on((item) => {
        if (item.id === sent.id && (item.delivery?.state !== 'pending' || item.delivery.reason)) finish(item)
      })
    })
  }

  async #deliver(parcel: Parcel): Promise<void> {
    const item = this.#addressee(parcel)
    if (!item?.workspace) return
    const forge = await findForge(item.workspace.repoPath)
    if (!forge) return this.#skip(parcel, { state: 'local', reason: NO_FORGE })

    const { workspace } = item
    const { commit, branch, reportedUrl } = parcel
    const publication = {
      forge,
      item,
      workspace,
      commit,
      isRepair: Boolean(parcel.isRepair),
      config: this.#config.current,
      attempts: this.#attempts.of(item),
    }
    const confirmed = reportedUrl && (await confirmReported(publication, reportedUrl))
    if (confirmed) return this.#record(parcel, confirmed)
    if (branch === null) return

    const route = await planRoute(publication, branch)
    if (
      !parcel.isRequested &&
      item.pushedCommit === null &&
      (await carriesOtherCommits(publication, route))
    ) {
      const reason = `The branch starts from ${item.baseRef}, whose commits are not on ${route.remote}/${route.base} and would go out with it.`
      return this.#skip(parcel, { state: 'held', reason })
    }
    const notePush = (): unknown => this.#items.update(item, { pushedCommit: commit })
    const published = await publish(publication, route, notePush)
    if (published) this.#record(parcel, published)
    else this.#skip(parcel, { state: 'held', reason: 'The pull request ended before its repair did.' })
  }

  #skip(parcel: Parcel, delivery: Delivery): void {
    const item = this.#addressee(parcel)
    if (item && parcel.branch) this.#settle(item, delivery, skipped(delivery))
  }

  /** The pull request exists whatever has become of the Item meanwhile, so its link is always kept. */
  #record(parcel: Parcel, { pull, event }: Published): void {
    const store = this.#items.of(parcel.profileId)
    store.transaction(() => {
      const item = this.#links.record(store.require(parcel.itemId), pull, event)
      if (item.deliveryId !== parcel.deliveryId) return
      this.#settle(item, { state: 'opened', reason: null }, { type: 'action_completed' })
    })
  }

  #noteFailure(parcel: Parcel, error: unknown, retryAt: string | null): void {
    const item = this.#addressee(parcel)
    if (!item || parcel.branch === null) return
    const reason = messageOf(error)
    if (retryAt) {
      this.#items.update(item, { delivery: { state: 'pending', reason } })
    } else {
      this.#settle(item, { state: 'failed', reason }, { type: 'dispatch_failed', payload: { error: reason } })
    }
  }

  #settle(item: Item, delivery: Delivery, event: EventDraft): void {
    const failure = { errorPhase: 'action', errorMessage: delivery.reason } as const
    const recovery = item.errorPhase === 'action' ? { errorPhase: null, errorMessage: null } : {}
    const changes = { delivery, deliveryId: null, ...(delivery.state === 'failed' ? failure : recovery) }
    this.#items.update(item, changes, event)
  }

  /** Null once the Item has moved on, or a later delivery has taken this one's place. */
  #addressee(parcel: Parcel): Item | null {
    const item = this.#items.reload({ id: parcel.itemId, profileId: parcel.profileId })
    return item.deliveryId === parcel.deliveryId ? item : null
  }
}

function skipped({ reason }: Delivery): EventDraft {
  return { type: 'dispatch_skipped', payload: { reason } }
}
