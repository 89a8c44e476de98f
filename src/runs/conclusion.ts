import type { Dispatcher } from '../delivery/dispatcher.ts'
import { type Attempts, type StoredAttempt, summaryOf } from '../evidence/attempts.ts'
import { couldNotBegin, type Ending } from '../execution/job.ts'
import { addressOf, type Item, type ItemChanges, isFinished, type NextRun } from '../items/item.ts'
import type { Items } from '../items/store.ts'
import { fromNow, HOUR, MINUTE, now, SECOND } from '../platform/clock.ts'
import type { Timers } from '../platform/timers.ts'
import { type AttemptOutcome, noVerification } from '../protocol/attempts.ts'
import type { ErrorPhase, RunOutcome } from '../protocol/items.ts'
import { hasSucceeded } from '../workspaces/loop.ts'
import { queueAnswer } from './answer.ts'
import { continuationOf } from './continuation.ts'
import type { AgentHolds } from './holds.ts'
import { findWithdrawal } from './withdrawal.ts'

const RETRY_TIMER = 'workspace-retry'
const MAX_WORKSPACE_STARTS = 3
const WORKSPACE_RETRY_STEP = 30 * SECOND

interface Dependencies {
  items: Items
  holds: AgentHolds
  timers: Timers
  dispatcher: Dispatcher
  attempts: Attempts
}

/** Decides what becomes of an Item whose run has ended. It works within the transaction that closes the Attempt. */
export class Conclusions {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    dependencies.timers.handle(RETRY_TIMER, (key) => this.#retryWorkspace(key))
  }

  conclude(item: Item, attempt: StoredAttempt, ending: Ending): void {
    const store = this.#dependencies.items.of(item.profileId)
    const { agent, prompt } = attempt.state
    if (agent?.kind === 'completed' && prompt) {
      this.#dependencies.holds.noteSuccess(attempt.spec.job.selection, attempt.createdAt)
    }
    // The Items behind it would fail in the same way.
    if (ending.outcome === 'sandbox_failed') {
      this.#dependencies.holds.holdUntilAvailable(attempt.spec.job.selection, ending.error ?? '', false)
    }
    const withdrawal = findWithdrawal(item, attempt, ending)
    if (withdrawal) {
      store.transition(item.id, 'withdraw', withdrawal)
      return
    }
    const isDropped = ending.outcome === 'cancelled' || couldNotBegin(ending)
    if (attempt.spec.run.baseUpdate && isDropped) {
      // The work stands as it was, so the Item goes back to where the run took it from.
      const changes: ItemChanges =
        ending.outcome === 'cancelled' ? {} : { errorMessage: ending.error, errorPhase: phaseOf(ending) }
      store.transition(item.id, 'dropUpdate', { changes, payload: { reason: ending.error } })
      return
    }
    switch (ending.outcome) {
      case 'cancelled':
        store.transition(item.id, 'stop', {
          changes: { errorMessage: ending.error, runOutcome: 'cancelled' },
        })
        break
      case 'asked':
        if (item.question?.answer) queueAnswer(item, attempt, store)
        else store.transition(item.id, 'park', { changes: { question: item.question } })
        break
      case 'usage_limit':
      case 'login_required':
        this.#defer(item, attempt, ending)
        break
      case 'solver_unavailable':
      case 'knowledge_failed':
      case 'workspace_failed':
      case 'sandbox_failed':
        this.#failToBegin(item, attempt, ending)
        break
      default:
        this.#finish(item, attempt, ending)
    }
  }

  /** Waiting is nobody's failure: it uses up neither a retry nor a repair. */
  #defer(item: Item, attempt: StoredAttempt, ending: Ending): void {
    const { items, holds } = this.#dependencies
    const { selection } = attempt.spec.job
    const run = continuationOf(attempt)
    const reason = ending.error ?? ending.outcome
    let waitingUntil: string | null = null
    if (ending.outcome === 'usage_limit') {
      const backOff = fromNow(Math.min(MINUTE * 2 ** run.limitsHit, HOUR))
      const resetsAt = ending.resetsAt && ending.resetsAt > now() ? ending.resetsAt : backOff
      waitingUntil = holds.holdUntil(selection.agent, resetsAt, reason)
    } else {
      holds.holdUntilAvailable(selection, reason, false)
    }

    const nextRun = { ...run, limitsHit: run.limitsHit + (waitingUntil ? 1 : 0) }
    // It keeps its place at the head of the queue.
    const changes = {
      nextRun,
      waitingUntil,
      errorMessage: reason,
      workMode: 'agent',
      queuedAt: item.queuedAt ?? item.createdAt,
    } as const
    items.of(item.profileId).transition(item.id, 'defer', { changes, payload: { reason, waitingUntil } })
  }

  #failToBegin(item: Item, attempt: StoredAttempt, ending: Ending): void {
    const { error } = ending
    const phase = phaseOf(ending)
    const { items, timers } = this.#dependencies
    const starts = attempt.spec.run.workspaceFailures + 1
    const mayRetry = phase !== 'knowledge' && phase !== 'solve' && starts < MAX_WORKSPACE_STARTS
    const waitingUntil = mayRetry ? fromNow(starts * WORKSPACE_RETRY_STEP) : null
    const changes = {
      errorMessage: error,
      errorPhase: phase,
      runOutcome: 'errored',
      waitingUntil,
    } as const
    items.of(item.profileId).transition(item.id, 'fail', { changes, payload: { phase, error } })
    if (waitingUntil) timers.set(RETRY_TIMER, addressOf(item), waitingUntil)
  }

  #retryWorkspace(address: string): void {
    const item = this.#dependencies.items.at(address)
    const store = this.#dependencies.items.of(item.profileId)
    const run = this.#dependencies.attempts.current(item)?.spec.run
    // Any command since the failure has cleared the wait, and takes the place of this retry.
    if (item.status !== 'failed' || item.waitingUntil === null || !run) return
    const nextRun = { ...run, fresh: false, workspaceFailures: run.workspaceFailures + 1 }
    const { prUrl, pullRequest, watchedFrom } = item
    store.transition(item.id, 'retry', {
      changes: { nextRun, prUrl, pullRequest, watchedFrom },
      payload: { automatic: true },
    })
  }

  #finish(item: Item, attempt: StoredAttempt, { outcome, error }: Ending): void {
    const { items, attempts, dispatcher } = this.#dependencies
    const store = items.of(item.profileId)
    const { work, report, verification = noVerification() } = attempt.state
    const { mending, baseUpdate, loop } = attempt.spec.run
    const phase = loop ? 'loop' : 'solve'
    const history = attempts.of(item)
    const summary = summaryOfWork(history.filter(({ state }) => !state.rolledBackAt)) ?? summaryOf(attempt)
    const agentFinished = hasFinished(attempt, outcome)

    const changes: ItemChanges = {
      resultSummary: summary,
      verification,
      runOutcome: (agentFinished && baseUpdate?.runOutcome) || runOutcomeOf(attempt, outcome),
      errorMessage: error,
      errorPhase: error ? phase : null,
    }
    if (work && work.commit !== attempt.state.start?.commit && !mending) changes.deployState = null
    const leftWork = work ? work.hasCommits || work.hasUncommitted : Boolean(item.workspace?.headCommit)
    if (!leftWork) {
      store.transition(item.id, 'fail', { changes, payload: { phase, error } })
      return
    }
    const reviewed = agentFinished
      ? store.transition(item.id, loop ? 'completeLoop' : 'complete', {
          changes,
          payload: { summary, verification: verification.state },
        })
      : store.transition(item.id, 'reconcile', { changes, payload: { error } })
    dispatcher.dispatch(reviewed, {
      commit: work?.hasCommits ? work.commit : null,
      reportedUrl: report?.prUrl ?? null,
      objection: findObjection(reviewed, acceptedFlags(item, history)),
      isRepair: Boolean(mending || (baseUpdate && item.prUrl)),
    })
  }
}

function phaseOf({ outcome, isRetryable }: Ending): ErrorPhase {
  if (outcome === 'solver_unavailable' || outcome === 'sandbox_failed') return 'solve'
  if (outcome !== 'knowledge_failed') return 'worktree'
  return isRetryable ? 'knowledge_retryable' : 'knowledge'
}

/**
 * A repair or an update speaks only of itself, so the result is that of the run which it mended. But failed checks
 * have refuted that run's account, so the last word of its own repairs follows it.
 */
export function summaryOfWork(attempts: StoredAttempt[]): string | null {
  const work = attempts.findLast(({ spec }) => isTheWorkItself(spec.run))
  if (!work) return null
  const account = summaryOf(work)
  const repair = attempts
    .slice(attempts.indexOf(work) + 1)
    .findLast(({ spec: { run } }) => !run.mending && !run.baseUpdate)
  // A loop's result is Helm's own count of its tickets.
  const correction = repair && !work.spec.run.loop ? summaryOf(repair) : null
  if (!correction || correction === account) return account
  return account ? `${account}\n\nAfter a repair: ${correction}` : correction
}

function isTheWorkItself({ repairsUsed, mending, baseUpdate }: NextRun): boolean {
  return repairsUsed === 0 && !mending && !baseUpdate
}

/** A loop is seen through only by its last Attempt. */
function hasFinished({ spec, state }: StoredAttempt, outcome: AttemptOutcome): boolean {
  const loop = state.loop ?? spec.run.loop
  if (loop && !hasSucceeded(loop)) return false
  return outcome === 'succeeded' || outcome === 'checks_failed'
}

export function runOutcomeOf(attempt: StoredAttempt, outcome: AttemptOutcome): RunOutcome {
  if (outcome === 'no_changes' && !attempt.spec.run.loop) return 'no_result'
  if (!hasFinished(attempt, outcome)) return 'errored'
  return attempt.state.report ? 'ok' : 'no_result'
}

/** A flagged commit is pushed only when a person asks, and what they let through holds nothing back again. */
function acceptedFlags({ pushedCommit }: Item, attempts: StoredAttempt[]): string[] {
  const pushed = attempts.find(({ state }) => pushedCommit && state.verification?.commit === pushedCommit)
  return pushed?.state.verification?.flags ?? []
}

export function findObjection(
  { verification, runOutcome, errorPhase }: Item,
  accepted: string[] = [],
): string | null {
  if (!isFinished(runOutcome))
    return `The ${errorPhase === 'loop' ? 'loop' : 'agent'} did not finish its work.`
  if (verification.state === 'failed') return 'The checks failed.'
  return verification.flags.find((flag) => !accepted.includes(flag)) ?? null
}
