import type { StoredAttempt } from '../../evidence/attempts.ts'
import type { TimelineEntry } from '../../protocol/attempts.ts'
import { sum } from '../../protocol/numbers.ts'
import type { PullRequestStatus } from '../../protocol/pull-requests.ts'
import type { SessionEvent, SessionOutcome } from '../../protocol/skills.ts'
import { countComments } from '../../review/follow-up.ts'
import { isSeenThrough, lackedProgram, type Verdict } from '../verdict.ts'
import { requestOf } from './supply.ts'

/** The ended Attempts that make up one session, and what became of their work. */
export interface SessionWork {
  attempts: StoredAttempt[]
  toolsOf(attempt: StoredAttempt): TimelineEntry[]
  verdict: Verdict
  hasSiblingWon: boolean
  pullRequest: PullRequestStatus | null
  /** How often a reviewer of its pull request asked for changes. */
  changeRequests: number
}

export interface SessionEvidence {
  /** Null while nothing has happened that says anything of the skills, which leaves the session unscored. */
  events: SessionEvent[] | null
  outcome: SessionOutcome
}

export function evidenceOf(work: SessionWork): SessionEvidence {
  const attempts = work.attempts.filter(isAboutTheTask)
  const events = attempts.flatMap((attempt, index) => [
    ...promptsOf(attempt, index),
    ...toolEventsOf(attempt, work),
  ])
  const results = attempts.filter(({ state }) => isSeenThrough(state.ending?.outcome))
  const isTelling =
    results.length > 0 || work.verdict === 'merged' || events.some(({ type }) => type === 'interrupt')
  const last = attempts.at(-1)

  // A follow-up that changed nothing or whose agent failed leaves the result before it standing.
  const standing = results.findLast(hasLeftWork) ?? attempts.findLast(hasLeftWork)
  // Asking again is a correction only once there was a result to correct.
  const later = attempts.filter(({ spec }) => spec.number > (results[0]?.spec.number ?? Infinity))
  const comments = sum(later.map(commentsOf))
  const outcome: SessionOutcome = {
    finished: standing?.state.agent?.kind === 'completed' && standing.state.ending?.outcome !== 'unfinished',
    ...checksOf(standing, work),
    repairs: later.filter(isRepair).length,
    followUps: later.filter(isFollowUp).length,
    // Helm reads a pull request's comments only for a repair, but a request for changes is at least one.
    reviewComments: Math.max(comments, work.changeRequests),
    verdict: work.verdict === 'open' ? 'pending' : work.verdict,
  }
  if (!last || !isTelling) return { events: null, outcome }
  return { events: [...events, { type: 'turn_end', ok: true, at: endOf(last) }], outcome }
}

function hasLeftWork({ state }: StoredAttempt): boolean {
  return state.verification !== undefined && !state.rolledBackAt
}

/** A skill must gain nothing by having a test deleted, so a flag spoils a pass until a person merges the work. */
function checksOf(
  standing: StoredAttempt | undefined,
  { verdict, pullRequest }: SessionWork,
): Pick<SessionOutcome, 'checks' | 'failedBy'> {
  const verification = standing?.state.verification
  if (!standing || !verification || lackedProgram(standing)) return { checks: 'none' }
  const { state: checks, flags, commit } = verification
  if (checks === 'failed' || verdict === 'merged') return { checks }
  if (pullRequest?.ci === 'failing' && pullRequest.headCommit === commit) {
    return { checks: 'failed', failedBy: 'ci' }
  }
  return checks === 'passed' && flags.length > 0 ? { checks: 'failed', failedBy: 'flag' } : { checks }
}

/** Conflicts come from a base that has moved, whatever the skills say. */
function isAboutTheTask({ spec: { run }, state }: StoredAttempt): boolean {
  const isForConflict = run.mending?.causes.every((cause) => cause === 'conflict')
  return state.prompt !== undefined && !run.baseUpdate && !isForConflict
}

function isRepair({ spec: { run } }: StoredAttempt): boolean {
  return run.kind === 'repair' || (run.kind === 'pr_repair' && Boolean(run.mending?.causes.includes('ci')))
}

function isFollowUp({ spec: { run } }: StoredAttempt): boolean {
  if (run.kind === 'pr_repair') return Boolean(run.mending?.causes.includes('review'))
  return run.kind === 'follow_up' || run.kind === 'retry'
}

function commentsOf({ spec: { run } }: StoredAttempt): number {
  if (run.kind === 'pr_repair') return run.mending?.comments ?? 0
  return run.kind === 'follow_up' ? countComments(run.instruction ?? '') : 0
}

/** The task, and each further iteration of a loop. Repairs and follow-ups count through the outcome. */
function promptsOf({ spec: { job }, createdAt: at }: StoredAttempt, index: number): SessionEvent[] {
  if (index === 0) return [{ type: 'prompt', text: requestOf(job), at }]
  return job.kind === 'loop' ? [{ type: 'prompt', text: 'The next iteration', at }] : []
}

function toolEventsOf(attempt: StoredAttempt, work: SessionWork): SessionEvent[] {
  const entries = work.toolsOf(attempt)
  const answered = new Set(entries.flatMap((entry) => (entry.type === 'tool_result' ? [entry.callId] : [])))
  const events = entries.flatMap((entry): SessionEvent[] => {
    // A call with no result would pass for a refusal, though here it was only cut off.
    if ((entry.type !== 'tool_call' && entry.type !== 'tool_result') || !answered.has(entry.callId)) return []
    const { at, text } = entry
    // Some agents number their calls from the start in each Attempt.
    const callId = `${attempt.spec.number}:${entry.callId}`
    return entry.type === 'tool_call'
      ? [{ type: entry.type, at, callId, text, tool: entry.tool, kind: entry.kind }]
      : [{ type: entry.type, at, callId, text, ok: entry.ok }]
  })
  const { agent, cancelReason } = attempt.state
  const wasStopped = agent?.kind === 'cancelled' && !cancelReason && !work.hasSiblingWon && events.length > 0
  return wasStopped ? [...events, { type: 'interrupt', at: endOf(attempt) }] : events
}

function endOf({ state, createdAt }: StoredAttempt): string {
  return state.finishedAt ?? createdAt
}
