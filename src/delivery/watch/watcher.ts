import { type Item, labelOf } from '../../items/item.ts'
import type { Items } from '../../items/store.ts'
import { fromNow, now, SECOND } from '../../platform/clock.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import type { Database } from '../../platform/database.ts'
import { asRefusal, backOff } from '../../platform/failures.ts'
import type { Log } from '../../platform/log.ts'
import { KeyedMutex } from '../../platform/mutex.ts'
import { RateGate } from '../../platform/rate-gate.ts'
import type { Timers } from '../../platform/timers.ts'
import type { WatchStatus } from '../../protocol/daemon.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { Forge } from '../forge.ts'
import { findForge, requireForgeOfPull } from '../forges.ts'
import { mayGetLatePull } from './late-pulls.ts'
import type { Looks, Sighting } from './looks.ts'
import { groupByForge, hasLapsed, paceOf, type Watched } from './watch-list.ts'

const TIMER = 'pull-watch'

interface Dependencies {
  database: Database
  items: Items
  config: ConfigFile
  timers: Timers
  looks: Looks
  log: Log
}

interface RepositoryState {
  profileIds: string[]
  checkedAt: string | null
  /** When the next look is due. */
  dueAt: string
  failures: number
  error: string | null
}

/** Watches the pull requests and deployments of every Profile, with one batch of calls for each repository. */
export class PullWatcher {
  readonly #dependencies: Dependencies
  readonly #turns = new KeyedMutex()
  #repositories = new Map<string, RepositoryState>()
  #isTicking = false

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  start(): void {
    const { timers, items, config } = this.#dependencies
    timers.handle(TIMER, () => this.#tick(false))
    items.changed.on((item) => {
      if (!this.#isTicking && isWatched(item)) this.#tickIn(this.#intervalMs)
    })
    // The interval may have become shorter.
    config.changed.on(() => this.#isTicking && this.#tickIn(0))
    if (items.watched().length > 0) this.#tickIn(0)
  }

  /** Cuts every wait short, except for a rate limit. */
  lookNow(): Promise<void> {
    return this.#tick(true)
  }

  /** For a person who asks about one Item, even one that is no longer watched. */
  async lookAt(item: Item): Promise<void> {
    const { workspace, prUrl } = item
    const lateIn = workspace && mayGetLatePull(item) ? await findForge(workspace.repoPath) : null
    const forge = prUrl ? await requireForgeOfPull(prUrl) : lateIn
    if (!forge) return
    const trouble = await this.#onRequest(forge, () =>
      this.#dependencies.looks.atRepository(forge, [item], true),
    )
    if (trouble) throw new HelmError('forge_failed', trouble)
  }

  /** Hands `act` the Item's pull request, freshly seen. No look at the repository runs meanwhile. */
  async withPull<Result>(item: Item, act: (sighting: Sighting) => Promise<Result>): Promise<Result> {
    if (!item.prUrl) throw new HelmError('wrong_state', `${labelOf(item)} has no pull request.`)
    const forge = await requireForgeOfPull(item.prUrl)
    return this.#onRequest(forge, async () => act(await this.#dependencies.looks.atPull(item, forge)))
  }

  status(profileId: string): WatchStatus[] {
    return [...this.#repositories].flatMap(([repository, { profileIds, checkedAt, dueAt, error }]) => {
      const items = profileIds.filter((id) => id === profileId).length
      return items > 0 ? [{ repository, items, checkedAt, nextCheckAt: dueAt, error }] : []
    })
  }

  get #intervalMs(): number {
    return this.#dependencies.config.current.github.deployPollSeconds * SECOND
  }

  #tickIn(milliseconds: number): void {
    this.#isTicking = true
    this.#dependencies.timers.set(TIMER, '', fromNow(milliseconds))
  }

  #tick(isForced: boolean): Promise<void> {
    const { items, config } = this.#dependencies
    return this.#turns.run(TIMER, async () => {
      const isLapsed = (item: Item): boolean => hasLapsed(item, config.current.github.trackDeployments)
      for (const item of items.watched().filter((item) => item.watchedFrom && isLapsed(item))) {
        items.of(item.profileId).updateQuietly(item.id, { watchedFrom: null })
      }
      const groups = await groupByForge(items.watched())
      this.#repositories = new Map(groups.map((group) => [group.name, this.#stateOf(group)]))
      await Promise.all(groups.map((group) => this.#lookIfDue(group, isForced)))

      this.#isTicking = false
      if (items.watched().some(isWatched)) this.#tickIn(this.#intervalMs)
    })
  }

  #stateOf({ name, items }: Watched): RepositoryState {
    const known = this.#repositories.get(name) ?? { checkedAt: null, dueAt: now(), failures: 0, error: null }
    const state = { ...known, profileIds: items.map(({ profileId }) => profileId) }
    if (known.checkedAt && known.failures === 0) state.dueAt = this.#nextLook(items, known.checkedAt)
    return state
  }

  #nextLook(items: Item[], checkedAt: string): string {
    const pace = items.reduce(
      (least, item) => Math.min(least, paceOf(item, this.#intervalMs)),
      Number.POSITIVE_INFINITY,
    )
    return new Date(Date.parse(checkedAt) + pace).toISOString()
  }

  async #lookIfDue({ name, requireForge, items }: Watched, isForced: boolean): Promise<void> {
    const { looks, log } = this.#dependencies
    const state = this.#repositories.get(name)
    if (!state || (!isForced && state.dueAt > now())) return
    const earlierError = state.error
    try {
      const forge = await requireForge()
      const checkedAt = now()
      const error = await this.#inTurn(forge, () => looks.atRepository(forge, items, isForced))
      Object.assign(state, { checkedAt, dueAt: this.#nextLook(items, checkedAt), failures: 0, error })
    } catch (error) {
      state.error = messageOf(error)
      state.dueAt = backOff(error, ++state.failures, this.#intervalMs)
    }
    if (state.error && state.error !== earlierError) log.warn(`${name}: ${state.error}`)
  }

  #onRequest<Result>(forge: Forge, work: () => Promise<Result>): Promise<Result> {
    return this.#inTurn(forge, work).catch((error) => Promise.reject(asRefusal(error, 'forge_failed')))
  }

  #inTurn<Result>(forge: Forge, work: () => Promise<Result>): Promise<Result> {
    const gate = new RateGate(this.#dependencies.database, `forge ${forge.host}`, forge.host)
    return this.#turns.run(forge.name.toLowerCase(), () => gate.pass(work))
  }
}

function isWatched(item: Item): boolean {
  return item.watchedFrom !== null || mayGetLatePull(item)
}
