import { sum } from '../../protocol/numbers.ts'
import {
  type ScoreBaseline,
  type SessionFacts,
  type SessionOutcome,
  SIGNAL_NAMES,
  type Signals,
  type TestsState,
} from '../../protocol/skills.ts'

const TESTS: Record<TestsState, number> = { passed: 1, none: 0.4, failed: 0 }
const VERDICTS: Record<SessionOutcome['verdict'], number> = {
  merged: 1,
  pending: 0.5,
  set_aside: 0.5,
  rejected: 0,
}

/** A session that was asked nothing, or whose model failed before it did anything, says nothing of its skills. */
export function isScorable(facts: SessionFacts, outcome: SessionOutcome | null): boolean {
  if (facts.modelFailed && facts.toolCalls === 0) return false
  return facts.prompts > 0 || outcome !== null
}

export function signalsOf(
  facts: SessionFacts,
  outcome: SessionOutcome | null,
  baseline: ScoreBaseline,
): Signals {
  const completion = outcome
    ? completionOfAttempt(facts, outcome)
    : Math.min(1, completionOf(facts) / baseline.bestCompletion)
  const tolerance = 1 + baseline.meanCorrections
  const thrift = baseline.medianToolCalls / (baseline.medianToolCalls + toolCallsPerRequest(facts))
  const isDone = outcome?.finished ?? facts.done
  return {
    completion: rounded(completion),
    correction: rounded(tolerance / (tolerance + correctionsOf(facts, outcome))),
    // Giving up early saves nothing.
    efficiency: rounded(isDone ? thrift : Math.min(thrift, 0.5)),
  }
}

/** The weighted mean, so the weights need not add up to 1. */
export function scoreOf(signals: Signals, weights: Signals): number {
  const total = sum(SIGNAL_NAMES.map((name) => weights[name]))
  if (total === 0) return scoreOf(signals, { completion: 1, correction: 1, efficiency: 1 })
  return rounded(sum(SIGNAL_NAMES.map((name) => weights[name] * signals[name])) / total)
}

export function completionOf({ done, tests, committed }: SessionFacts): number {
  return 0.5 * Number(done) + 0.3 * TESTS[tests] + 0.2 * Number(committed)
}

export function correctionsOf(facts: SessionFacts, outcome: SessionOutcome | null): number {
  const inSession = facts.corrections + facts.denials + facts.interrupts
  if (!outcome) return inSession
  const { repairs, followUps, reviewComments, verdict } = outcome
  return inSession + repairs + followUps + reviewComments / 2 + (verdict === 'rejected' ? 2 : 0)
}

/** A correction asks for nothing new, so the calls that it causes count towards the request before it. */
export function toolCallsPerRequest({ toolCalls, prompts, corrections }: SessionFacts): number {
  return toolCalls / Math.max(1, prompts - corrections)
}

/** Helm's checks stand in for the agent's own test run, and the verdict for its commit. */
function completionOfAttempt(facts: SessionFacts, { finished, checks, verdict }: SessionOutcome): number {
  const tests = checks === 'none' ? facts.tests : checks
  const hasNothingToMerge = verdict !== 'merged' && (!finished || checks === 'failed')
  return 0.3 * Number(finished) + 0.3 * TESTS[tests] + 0.4 * (hasNothingToMerge ? 0 : VERDICTS[verdict])
}

function rounded(value: number): number {
  return Math.round(value * 10_000) / 10_000
}
