import { withoutBlocker } from '../items/blockers.ts'
import { addressOf, type Item, labelOf } from '../items/item.ts'
import type { Items } from '../items/store.ts'
import { fromNow, HOUR, MINUTE, now } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Log } from '../platform/log.ts'
import type { Timers } from '../platform/timers.ts'
import { findProject } from '../protocol/config.ts'
import { messageOf } from '../protocol/errors.ts'
import type { Blocker } from '../protocol/plans.ts'
import { isArchived } from '../protocol/values.ts'
import { branchTip } from '../workspaces/git.ts'
import { findLanded } from '../workspaces/landed.ts'
import { resolveBase } from '../workspaces/repository.ts'

const TIMER = 'blocker-landing'

interface Dependencies {
  items: Items
  timers: Timers
  config: ConfigFile
  log: Log
}

/** `commit` is null for a blocker that has no commits. */
type Finding = { hasLanded: true; commit: string | null } | { hasLanded: false }

/** Releases an Item from a blocker that is Done, once its base holds that blocker's commits. */
export class Releases {
  readonly #dependencies: Dependencies
  /** The searches under way, by blocker and base. */
  readonly #searches = new Map<string, Promise<Finding>>()

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    dependencies.timers.handle(TIMER, (address) =>
      this.#look(dependencies.items.at(address), (item, blocker) => this.#findShared(item, blocker)),
    )
  }

  start(): void {
    const { items } = this.#dependencies
    items.changed.on((item) => {
      // A blocker may be merged long after it was marked Done.
      if (item.status === 'done') this.#lookSoon(items.of(item.profileId).dependants(item))
      else if (item.status === 'ready' || item.blockedBy.some(({ reason }) => reason === 'landing')) {
        this.#lookSoon([item])
      }
    })
    this.#lookSoon(items.dependent())
  }

  /** For a person, who may have pushed a moment ago: it joins no search that has begun. */
  look(item: Item): Promise<void> {
    return this.#look(item, (dependant, blocker) => this.#find(dependant, blocker))
  }

  async #look(item: Item, find: (item: Item, blocker: Item) => Promise<Finding>): Promise<void> {
    const { items, timers, log } = this.#dependencies
    const seen = new Map<string, string>()
    for (const { id } of awaited(item)) {
      const blocker = items.of(item.profileId).require(id)
      const finding = await find(item, blocker).catch((error): Finding => {
        log.warn(
          `${labelOf(item)}: the commits of ${labelOf(blocker)} could not be looked for. ${messageOf(error)}`,
        )
        return { hasLanded: false }
      })
      this.#record(items.reload(item), blocker, finding)
      seen.set(id, blocker.updatedAt)
    }

    const left = awaited(items.reload(item)).map(({ id }) => items.of(item.profileId).require(id))
    if (left.length === 0) return
    const hasNews = left.some(({ id, updatedAt }) => seen.get(id) !== updatedAt)
    // Nothing tells Helm when a person pushes or merges by hand.
    const isRecent = left.some(({ updatedAt }) => Date.now() - Date.parse(updatedAt) < HOUR)
    timers.set(TIMER, addressOf(item), hasNews ? now() : fromNow(isRecent ? MINUTE : 5 * MINUTE))
  }

  #lookSoon(candidates: Item[]): void {
    for (const item of candidates) {
      if (awaited(item).length > 0) this.#dependencies.timers.set(TIMER, addressOf(item), now())
    }
  }

  /** All of a blocker's dependants are due at once, and hundreds of them must not mean as many fetches. */
  #findShared(item: Item, blocker: Item): Promise<Finding> {
    const key = JSON.stringify([blocker.id, blocker.updatedAt, item.baseRef, item.baseItemId !== null])
    const search =
      this.#searches.get(key) ?? this.#find(item, blocker).finally(() => this.#searches.delete(key))
    this.#searches.set(key, search)
    return search
  }

  async #find(item: Item, { workspace, deployState }: Item): Promise<Finding> {
    const repoPath = findProject(this.#dependencies.config.current, item.projectSlug)?.repoPath
    if (!repoPath) return { hasLanded: false }
    const tip = (workspace?.branch && (await branchTip(repoPath, workspace.branch))) || workspace?.headCommit
    const work = {
      merge: deployState?.mergeSha ?? null,
      tip: tip && tip !== workspace?.baseCommit ? tip : null,
    }
    if (!work.merge && !work.tip) return { hasLanded: true, commit: null }

    for (const fetch of [false, true]) {
      const base = await resolveBase(repoPath, item.baseRef ?? 'HEAD', {
        fetch,
        preferLocal: item.baseItemId !== null,
      })
      const commit = await findLanded(repoPath, base.commit, work)
      if (commit) return { hasLanded: true, commit }
    }
    return { hasLanded: false }
  }

  #record(item: Item, blocker: Item, finding: Finding): void {
    const { items } = this.#dependencies
    const entry = awaited(item).find(({ id }) => id === blocker.id)
    if (!entry) return
    // It may have been reopened and done again while git was being asked.
    if (items.reload(blocker).completedAt !== blocker.completedAt) return
    if (finding.hasLanded) {
      const { blockedBy, landed } = withoutBlocker(item, blocker.id)
      if (finding.commit) landed[blocker.id] = finding.commit
      items.update(item, { blockedBy, landed }, { type: 'item_released', payload: { blocker: entry.number } })
    } else if (entry.reason === 'landing') {
      const unlanded = { ...entry, reason: 'unlanded' } as const
      items.update(item, { blockedBy: item.blockedBy.map((other) => (other === entry ? unlanded : other)) })
    }
  }
}

function awaited(item: Item): Blocker[] {
  if (isArchived(item)) return []
  return item.blockedBy.filter(({ reason }) => reason === 'landing' || reason === 'unlanded')
}
