import { isDeepStrictEqual } from 'node:util'
import type { Item } from '../../items/item.ts'
import type { EventDraft, Items } from '../../items/store.ts'
import { HOUR, MINUTE, now } from '../../platform/clock.ts'
import { groupBy } from '../../platform/group-by.ts'
import type { Deployment, DeployState } from '../../protocol/items.ts'
import { isAncestor } from '../../workspaces/git.ts'
import { fetchCommits } from '../../workspaces/repository.ts'
import type { Forge, ForgeDeployment } from '../forge.ts'

/** An environment that has never been deployed to may yet appear. */
const QUIET_BEFORE_SETTLED = HOUR
const LONGEST_WATCH = 14 * 24 * HOUR
/** A deployment can be created a moment before the forge dates the merge. */
const CLOCK_SLACK = MINUTE
const NEWEST_PER_ENVIRONMENT = 5
const MAX_ENVIRONMENTS = 20
const MAX_CACHED = 20_000
/** Previews hold other people's branches, which may contain the merge without being a release of it. */
const PREVIEW = /\bpreview\b|\bpr[ -]?#?\d+\b/i

export type Merged = Item & { deployState: DeployState & { mergeSha: string; mergedAt: string } }

export function isMerged(item: Item): item is Merged {
  return (
    item.pullRequest?.state === 'merged' && Boolean(item.deployState?.mergeSha && item.deployState.mergedAt)
  )
}

/** Follows merged work into each environment. One listing serves all of a repository's Items, and git does the rest. */
export class DeploymentWatch {
  readonly #items: Items
  readonly #ancestry = new Map<string, boolean>()

  constructor(items: Items) {
    this.#items = items
  }

  /** What fails for one Item goes to `onTrouble`. */
  async look(merged: Merged[], forge: Forge, onTrouble: (error: unknown, item: Item) => void): Promise<void> {
    const [earliest] = merged.map(earliestDeploymentOf).sort()
    if (!earliest) return
    const releases = (await forge.deploymentsSince(earliest)).filter(
      ({ environment }) => !PREVIEW.test(environment),
    )
    const environments = groupBy(releases, ({ environment }) => environment)
    for (const item of merged) {
      const found = await this.#findDeployments(item, environments).catch((error) => {
        onTrouble(error, item)
        return []
      })
      this.#record(item, found, [...environments.keys()])
    }
  }

  /** One for each environment that has had the merge. Those that were there before it come first. */
  async #findDeployments(item: Merged, environments: Map<string, ForgeDeployment[]>): Promise<Deployment[]> {
    const since = earliestDeploymentOf(item)
    const candidates = [...environments.values()]
      .toSorted((first, second) =>
        (first.at(-1)?.createdAt ?? '').localeCompare(second.at(-1)?.createdAt ?? ''),
      )
      .map((history) => {
        const later = history.filter(({ createdAt }) => createdAt >= since)
        const live = later.find(({ state }) => state === 'success')
        return { live, newest: later.slice(0, NEWEST_PER_ENVIRONMENT) }
      })
    const commits = candidates.flatMap(({ live, newest }) => [...(live ? [live] : []), ...newest])
    const holders = await this.#findHolders(item, [...new Set(commits.map(({ commit }) => commit))])

    return candidates.flatMap(({ live, newest }) => {
      // What is live decides: a later deployment that fails takes nothing away, and a rollback does.
      if (live && holders.has(live.commit)) return [describe(live, 'success')]
      const latest = newest.find(({ commit }) => holders.has(commit))
      if (latest) return [describe(latest, latest.state === 'success' ? 'inactive' : latest.state)]
      const wasLive = live && stateIn(item.deployState.deployments, live.environment) === 'success'
      return wasLive ? [describe(live, 'inactive')] : []
    })
  }

  /** Which of the commits contain the Item's merge. */
  async #findHolders(
    { deployState: { mergeSha }, workspace }: Merged,
    commits: string[],
  ): Promise<Set<string>> {
    if (this.#ancestry.size > MAX_CACHED) this.#ancestry.clear()
    const keyOf = (commit: string): string => `${mergeSha} ${commit}`
    const unknown = commits.filter((commit) => commit !== mergeSha && !this.#ancestry.has(keyOf(commit)))
    if (workspace && unknown.length > 0) {
      await fetchCommits(workspace.repoPath, unknown)
      for (const commit of unknown) {
        this.#ancestry.set(keyOf(commit), await isAncestor(workspace.repoPath, mergeSha, commit))
      }
    }
    return new Set(commits.filter((commit) => commit === mergeSha || this.#ancestry.get(keyOf(commit))))
  }

  #record(asked: Merged, found: Deployment[], environments: string[]): void {
    const item = this.#items.reload(asked)
    if (!isMerged(item) || item.deployState.mergeSha !== asked.deployState.mergeSha) return
    const store = this.#items.of(item.profileId)
    const before = item.deployState.deployments
    const deployments = combine(before, found).slice(0, MAX_ENVIRONMENTS)
    const deployState = { ...item.deployState, deployments, checkedAt: now() }

    const hasChanged = !isDeepStrictEqual(before, deployments)
    const lastChange = hasChanged ? now() : item.watchedFrom
    const isEverywhere = environments.every((name) => stateIn(deployments, name) === 'success')
    const isSettled = isEverywhere && Date.now() - Date.parse(lastChange ?? '') > QUIET_BEFORE_SETTLED
    const isGivenUp = Date.now() - Date.parse(item.deployState.mergedAt) > LONGEST_WATCH
    const changes = { deployState, watchedFrom: isSettled || isGivenUp ? null : lastChange }
    store.transaction(() => {
      if (hasChanged) store.update(item.id, changes)
      else store.updateQuietly(item.id, changes)
      for (const event of describeChanges(before, deployments)) store.appendEvent(item, event, now())
    })
  }
}

function earliestDeploymentOf({ deployState }: Merged): string {
  return new Date(Date.parse(deployState.mergedAt) - CLOCK_SLACK).toISOString()
}

function describe({ environment, url, updatedAt, commit }: ForgeDeployment, state: string): Deployment {
  return { environment, state, url, updatedAt, commit }
}

function stateIn(deployments: Deployment[], environment: string): string | undefined {
  return deployments.find((deployment) => deployment.environment === environment)?.state
}

/** The first success stays while the work is live, so that each later release is not news of this Item. */
function combine(known: Deployment[], found: Deployment[]): Deployment[] {
  const combined = new Map(known.map((deployment) => [deployment.environment, deployment]))
  for (const deployment of found) {
    const isStillLive = deployment.state === 'success' && stateIn(known, deployment.environment) === 'success'
    if (!isStillLive) combined.set(deployment.environment, deployment)
  }
  return [...combined.values()]
}

function describeChanges(before: Deployment[], after: Deployment[]): EventDraft[] {
  return after.flatMap(({ environment, state, url, commit }) => {
    const was = stateIn(before, environment)
    const payload = { environment, url, commit }
    if (state === was) return []
    if (state === 'success') return [{ type: 'deploy_succeeded', payload }]
    if (was === 'success') return [{ type: 'deploy_rolled_back', payload }]
    return state === 'failure' || state === 'error' ? [{ type: 'deploy_failed', payload }] : []
  })
}
