import { DAY } from '../../platform/clock.ts'
import type { Arm, SessionRecord } from '../../protocol/skills.ts'
import { TOURNAMENT_LIMITS } from '../../protocol/tournaments.ts'
import { BASELINE, type Entrant, type Pair } from './tournament.ts'

/** A session as one tournament sees it. */
export interface Observation extends Arm {
  score: number | null
  isFinal: boolean
  /** Its prompts met the skill's triggers. */
  applied: boolean
}

/** The tournament's sessions in the order of assignment. One without an arm is not among them. */
export function observe(
  records: SessionRecord[],
  skill: string,
  tournament: string,
  time: number,
): Observation[] {
  const observations: Observation[] = []
  for (const record of records) {
    const arm = record.arms[skill]
    if (arm?.tournament !== tournament) continue
    const { round, position } = arm
    const applied = record.applied.includes(skill)
    const { score } = record
    observations.push({
      tournament,
      arm: arm.arm,
      round,
      position,
      score,
      applied,
      isFinal: isFinal(record, time),
    })
  }
  return observations.sort((one, other) => one.position - other.position)
}

/** Stops at the first pair that is not final, so that the evidence never depends on which outcomes came quickly. */
export function countPairs(entrant: Entrant, observations: Observation[]): void {
  for (const [earlier, later] of uncountedPairs(entrant, observations)) {
    if (!earlier.isFinal || !later.isFinal || entrant.pairs.length === TOURNAMENT_LIMITS.pairs) return
    entrant.pairs.push(...pairOf(earlier, later))
    entrant.countedTo = later.position
  }
}

/** The variant's session and the baseline's of each round that has both, in the order of the later one. */
export function uncountedPairs(
  { variant, firstRound, countedTo }: Entrant,
  observations: Observation[],
): [earlier: Observation, later: Observation][] {
  const isOwn = ({ round, arm }: Observation): boolean =>
    round >= firstRound && (arm === variant || arm === BASELINE)
  const pairs: [Observation, Observation][] = []
  for (const later of observations) {
    if (later.position <= countedTo || !isOwn(later)) continue
    const earlier = observations.find((other) => other.round === later.round && isOwn(other))
    if (earlier && earlier !== later) pairs.push([earlier, later])
  }
  return pairs
}

/** The counted pairs with the scores that their sessions have now. */
export function presentPairs({ variant, pairs }: Entrant, observations: Observation[]): Pair[] {
  const baselineScores: (number | null)[] = []
  const variantScores: (number | null)[] = []
  for (const { round, arm, score } of observations) {
    if (arm === BASELINE) baselineScores[round] = score
    else if (arm === variant) variantScores[round] = score
  }
  return pairs.map((pair) => ({
    round: pair.round,
    baseline: baselineScores[pair.round] ?? pair.baseline,
    variant: variantScores[pair.round] ?? pair.variant,
  }))
}

/** None where a score is missing, or where the skill had no bearing on either session. */
function pairOf(earlier: Observation, later: Observation): Pair[] {
  const [baseline, variant] = earlier.arm === BASELINE ? [earlier, later] : [later, earlier]
  if (baseline.score === null || variant.score === null || !(baseline.applied || variant.applied)) return []
  return [{ round: later.round, baseline: baseline.score, variant: variant.score }]
}

/** An Attempt's score is final with its verdict, and a conversation's with its end. Neither is awaited for ever. */
function isFinal({ source, startedAt, endedAt, outcome }: SessionRecord, time: number): boolean {
  const isAttempt = source === 'attempt'
  if (isAttempt ? outcome !== null && outcome.verdict !== 'pending' : endedAt !== null) return true
  const days = TOURNAMENT_LIMITS.waitDays[isAttempt ? 'attempt' : 'conversation']
  return time - Date.parse(startedAt) > days * DAY
}
