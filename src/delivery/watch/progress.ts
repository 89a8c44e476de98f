import { isDeepStrictEqual } from 'node:util'
import type { Attempts } from '../../evidence/attempts.ts'
import type { Item } from '../../items/item.ts'
import { isStillNeeded } from '../../items/mending.ts'
import type { EventDraft, Items } from '../../items/store.ts'
import { MINUTE, now } from '../../platform/clock.ts'
import { namesOfRedChecks, type PullRequestStatus } from '../../protocol/pull-requests.ts'
import { listSome } from '../../protocol/text.ts'
import type { Observation } from '../forge.ts'
import type { RepairRuns } from './repairs.ts'

/** How long after a push the checks that ran on the commit before are expected to begin. */
const CHECKS_BEGIN_WITHIN = 5 * MINUTE

interface Dependencies {
  items: Items
  attempts: Attempts
  runs: RepairRuns
}

/** Writes what the forge shows of a pull request onto its Item. A merge moves the Item to Done. */
export class PullProgress {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  /** `asked` is the Item as it was when the forge was asked. `isWanted`: a person merged it through Helm. */
  async record(asked: Item, observation: Observation, isWanted = false): Promise<Item> {
    const { items, runs } = this.#dependencies
    // A push or a retry since then has made the answer an old one.
    const isCurrent = (item: Item): boolean =>
      item.prUrl === asked.prUrl && item.pushedCommit === asked.pushedCommit
    const before = items.reload(asked)
    const needlessBecause = isCurrent(before) && findRepairNeedless(before, observation.status)
    if (needlessBecause) await runs.dropRepair(before, needlessBecause)

    const item = items.reload(asked)
    if (!isCurrent(item)) return item
    const store = items.of(item.profileId)
    const status = withKnownFacts(observation.status, item)
    store.transaction(() => {
      if (isDeepStrictEqual({ ...item.pullRequest, checkedAt: status.checkedAt }, status)) {
        store.updateQuietly(item.id, { pullRequest: status })
      } else {
        store.update(item.id, { pullRequest: status, watchedFrom: now() })
        for (const event of describeChanges(item.pullRequest, status)) store.appendEvent(item, event, now())
      }
      const isNews = item.pullRequest?.state !== 'merged' || isWanted
      if (observation.merge && isNews) this.#recordMerge(item, observation.merge, status, isWanted)
    })
    return items.reload(item)
  }

  #recordMerge(
    item: Item,
    merge: { commit: string; time: string },
    status: PullRequestStatus,
    isWanted: boolean,
  ): void {
    const store = this.#dependencies.items.of(item.profileId)
    if (item.deployState?.mergeSha !== merge.commit) {
      const deployState = {
        merged: true,
        mergedAt: merge.time,
        mergeSha: merge.commit,
        checkedAt: now(),
        deployments: [],
      }
      store.update(item.id, { deployState }, { type: 'deploy_merged', payload: { mergeSha: merge.commit } })
    }
    const isAtRest = ['review', 'active', 'failed', 'done'].includes(item.status)
    if (!isAtRest || (!isWanted && this.#hasWorkLeftOver(item, status))) return

    const delivery = { state: 'merged', reason: `Merged into ${status.baseBranch}` } as const
    const changes = { delivery, deliveryId: null, errorMessage: null, errorPhase: null }
    const payload = { target: status.baseBranch, mergeSha: merge.commit }
    if (item.status === 'done') store.update(item.id, changes)
    else store.transition(item.id, 'merge', { changes, payload })
  }

  /** A follow-up that a person asked for and that never reached the pull request still needs them. */
  #hasWorkLeftOver(item: Item, status: PullRequestStatus): boolean {
    if (item.unsentFollowUp) return true
    if (this.#dependencies.attempts.current(item)?.spec.run.mending) return false
    const isUndelivered = item.delivery !== null && item.delivery.state !== 'opened'
    return isUndelivered && item.workspace?.headCommit !== status.headCommit
  }
}

function findRepairNeedless(item: Item, status: PullRequestStatus): string | null {
  const waiting = item.nextRun?.kind === 'pr_repair' ? item.nextRun.mending : null
  if (!item.mending && !item.nextRun?.mending) return null
  if (status.state !== 'open') return `The pull request was ${status.state}.`
  return waiting && !isStillNeeded(waiting, status) ? 'What it was for no longer applies.' : null
}

/** Just after a push or a change to the base, the forge knows less than Helm did a moment before. */
function withKnownFacts(seen: PullRequestStatus, item: Item): PullRequestStatus {
  const known = item.pullRequest
  if (known?.headCommit !== seen.headCommit || seen.state !== 'open') return seen
  const awaitsChecks = known.ci === 'pending' && mayYetGetChecks(seen, item)
  return {
    ...seen,
    ci: awaitsChecks ? 'pending' : seen.ci,
    hasConflicts: seen.hasConflicts ?? (known.hasConflicts || null),
  }
}

/** No check has reported, and it is too early to conclude that none will. */
export function mayYetGetChecks({ ci, checks }: PullRequestStatus, { watchedFrom }: Item): boolean {
  const isJustPushed = Date.now() - Date.parse(watchedFrom ?? '') < CHECKS_BEGIN_WITHIN
  return ci === 'none' && checks.length === 0 && isJustPushed
}

function describeChanges(before: PullRequestStatus | null, after: PullRequestStatus): EventDraft[] {
  if (after.state === 'merged') return []
  if (after.state === 'closed') return before?.state === 'closed' ? [] : [{ type: 'pr_closed' }]

  const commit = after.headCommit
  const ofSameCommit = before?.headCommit === commit ? before : null
  const events: EventDraft[] = before?.state === 'closed' ? [{ type: 'pr_reopened' }] : []
  if (after.ci === 'failing' && ofSameCommit?.ci !== 'failing') {
    events.push({ type: 'ci_failed', payload: { commit, checks: listSome(namesOfRedChecks(after)) } })
  }
  if (after.ci === 'passing' && ofSameCommit?.ci !== 'passing') {
    events.push({ type: 'ci_passed', payload: { commit } })
  }
  if (after.hasConflicts && !ofSameCommit?.hasConflicts) {
    events.push({ type: 'pr_conflicts', payload: { commit, base: after.baseBranch } })
  }
  if (
    after.review !== before?.review &&
    (after.review === 'approved' || after.review === 'changes_requested')
  ) {
    events.push({ type: `pr_${after.review}` })
  }
  return events
}
