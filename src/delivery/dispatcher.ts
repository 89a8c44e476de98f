import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import type { Attempts } from '../evidence/attempts.ts'
import { type Item, labelOf } from '../items/item.ts'
import { wrongState } from '../items/lifecycle.ts'
import type { EventDraft, Items } from '../items/store.ts'
import { MINUTE } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { KeyedMutex } from '../platform/mutex.ts'
import { type Outbox, PermanentFailure } from '../platform/outbox.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import type { Delivery } from '../protocol/items.ts'
import { branchNameOf, findRemote } from '../workspaces/repository.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import { markerOf, pullRequestBody, pullRequestTitle, withEvidence } from './description.ts'
import type { Forge, PullRequest } from './forge.ts'
import { findForge } from './github.ts'
import { projectBaseBranch, requireBranch } from './item-work.ts'
import { pushCommit, remoteHasBranch } from './push.ts'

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
}

export interface FinishedWork {
  commit: string | null
  reportedUrl: string | null
  /** Why no pull request may open unasked, as far as the run knows. */
  objection: string | null
}

interface Dependencies {
  items: Items
  attempts: Attempts
  config: ConfigFile
  outbox: Outbox
}

/** Takes finished work to a pull request, through the outbox. */
export class Dispatcher {
  readonly #items: Items
  readonly #attempts: Attempts
  readonly #config: ConfigFile
  readonly #post: (parcel: Parcel) => void
  readonly #turns = new KeyedMutex()

  constructor({ items, attempts, config, outbox }: Dependencies) {
    this.#items = items
    this.#attempts = attempts
    this.#config = config
    this.#post = outbox.register<Parcel>('pull-request', {
      deliver: (parcel) => this.#turns.run(parcel.itemId, () => this.#deliver(parcel)),
      failed: (parcel, error, retryAt) => this.#noteFailure(parcel, error, retryAt),
    })
  }

  /** Called in the transaction that sends a run's work to Review. */
  dispatch(item: Item, { commit, reportedUrl, objection }: FinishedWork): void {
    const branch = item.workspace?.branch ?? null
    const refusal = this.#findRefusal(item, objection)
    if (!refusal && commit && branch) {
      this.#send(item, { commit, branch, reportedUrl })
      return
    }
    const delivery = refusal ?? { state: 'held', reason: 'The work is not committed on a branch.' }
    this.#settle(item, delivery, { type: 'dispatch_skipped', payload: { reason: delivery.reason } })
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
    const item = assertInReview(this.#reload(requested))
    const { delivery } = await this.#firstTry(this.#send(item, { commit, branch: name, reportedUrl: null }))
    if (delivery?.state === 'failed')
      throw new HelmError('forge_failed', delivery.reason ?? 'The pull request failed.')
  }

  #findRefusal(item: Item, objection: string | null): Delivery | null {
    if (objection) return { state: 'held', reason: objection }
    if (!this.#config.current.github.createPrs)
      return { state: 'skipped', reason: 'github.createPrs disabled' }
    if (item.group && !item.prUrl)
      return { state: 'held', reason: 'It is one of several siblings; choose one.' }
    return null
  }

  #send(item: Item, contents: Pick<Parcel, 'commit' | 'branch' | 'reportedUrl'>): Item {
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
    if (!forge) {
      const event = { type: 'dispatch_skipped', payload: { reason: NO_FORGE } }
      if (parcel.branch && this.#addressee(parcel))
        this.#settle(item, { state: 'local', reason: NO_FORGE }, event)
      return
    }

    const reported = parcel.reportedUrl ? await forge.findByUrl(parcel.reportedUrl) : null
    const confirmed =
      reported?.isFromSameRepository && reported.headCommit === parcel.commit ? reported : null
    if (confirmed) {
      await this.#refreshEvidence(forge, confirmed, item, parcel)
      this.#recordPullRequest(parcel, confirmed, 'pr_linked')
    } else if (parcel.branch)
      await this.#publish(forge, item, item.workspace, { ...parcel, branch: parcel.branch })
  }

  async #publish(
    forge: Forge,
    item: Item,
    workspace: Workspace,
    parcel: Parcel & { branch: string },
  ): Promise<void> {
    const { branch, commit } = parcel
    const cwd =
      workspace.state === 'ready' && existsSync(workspace.path) ? workspace.path : workspace.repoPath
    const remote = (await findRemote(cwd)) ?? 'origin'
    const ownBase = branchNameOf(item.baseRef ?? '', remote)
    const fallbackBase = await projectBaseBranch(item, workspace, this.#config.current).catch(() => ownBase)
    if (branch === ownBase || branch === fallbackBase) {
      throw new PermanentFailure(`The work is on ${branch} itself, and Helm never pushes a base branch.`)
    }

    await pushCommit({ cwd, remote, branch, commit, pushedBefore: item.pushedCommit })
    this.#items.of(item.profileId).update(item.id, { pushedCommit: commit })

    // Looked up first, since an earlier try may have opened it without living to say so.
    const existing = (await forge.findByBranch(branch)).find((pull) => isTheItems(pull, item, commit))
    if (existing) {
      await this.#refreshEvidence(forge, existing, item, parcel)
      const isKnown = item.pushedCommit !== null && item.prUrl === existing.url
      const isOurs = existing.body.includes(markerOf(item))
      const firstEvent = isOurs ? 'pr_created' : 'pr_linked'
      return this.#recordPullRequest(parcel, existing, isKnown ? 'pr_updated' : firstEvent)
    }

    const canUseOwnBase = ownBase === fallbackBase || (await remoteHasBranch(cwd, remote, ownBase))
    const story = { item, commit, attempts: this.#attempts.of(item) }
    const created = await forge.create({
      branch,
      base: canUseOwnBase ? ownBase : fallbackBase,
      title: pullRequestTitle(story, this.#config.current.github.prPrefix),
      body: pullRequestBody(story),
    })
    this.#recordPullRequest(parcel, created, 'pr_created')
  }

  async #refreshEvidence(forge: Forge, pull: PullRequest, item: Item, { commit }: Parcel): Promise<void> {
    const body = withEvidence(pull.body, { item, commit, attempts: this.#attempts.of(item) })
    if (pull.state === 'open' && body !== pull.body) await forge.setBody(pull, body)
  }

  /** The pull request exists whatever has become of the Item meanwhile, so its link is always kept. */
  #recordPullRequest(parcel: Parcel, pull: PullRequest, type: string): void {
    const store = this.#items.of(parcel.profileId)
    store.transaction(() => {
      const item = store.update(parcel.itemId, { prUrl: pull.url }, { type, payload: { url: pull.url } })
      if (item.deliveryId === parcel.deliveryId)
        this.#settle(item, { state: 'opened', reason: null }, { type: 'action_completed' })
    })
  }

  #noteFailure(parcel: Parcel, error: unknown, retryAt: string | null): void {
    const item = this.#addressee(parcel)
    if (!item || parcel.branch === null) return
    const reason = messageOf(error)
    if (retryAt) this.#items.of(item.profileId).update(item.id, { delivery: { state: 'pending', reason } })
    else
      this.#settle(item, { state: 'failed', reason }, { type: 'dispatch_failed', payload: { error: reason } })
  }

  #settle(item: Item, delivery: Delivery, event: EventDraft): void {
    const failure = { errorPhase: 'action', errorMessage: delivery.reason } as const
    const recovery = item.errorPhase === 'action' ? { errorPhase: null, errorMessage: null } : {}
    const changes = { delivery, deliveryId: null, ...(delivery.state === 'failed' ? failure : recovery) }
    this.#items.of(item.profileId).update(item.id, changes, event)
  }

  /** Null once the Item has moved on, or a later delivery has taken this one's place. */
  #addressee(parcel: Parcel): Item | null {
    const item = this.#reload({ id: parcel.itemId, profileId: parcel.profileId })
    return item.deliveryId === parcel.deliveryId ? item : null
  }

  #reload(item: Pick<Item, 'id' | 'profileId'>): Item {
    return this.#items.of(item.profileId).require(item.id)
  }
}

/** A branch name alone proves nothing: a fork or a long-merged pull request can share it. */
function isTheItems(pull: PullRequest, item: Item, commit: string): boolean {
  if (!pull.isFromSameRepository) return false
  if (pull.state === 'open') return true
  // One that was closed before Helm could record it is not opened again; one that Helm knew of may be.
  const isUnrecorded = item.prUrl !== pull.url && pull.body.includes(markerOf(item))
  return pull.headCommit === commit && (pull.state === 'merged' || isUnrecorded)
}
