import { mean } from '../../protocol/numbers.ts'
import type { SkillsConfig } from '../../protocol/skills.ts'
import type { Tier } from '../../protocol/tournaments.ts'
import { pick, seededRandom } from './random.ts'

const RESAMPLES = 2_000

/** What one look at these paired differences says. */
export function tiersOf(differences: number[], { gates, evolution }: SkillsConfig): Tier[] {
  const gap = mean(differences)
  const pValue = bootstrap(differences)
  const tierOf = (tier: Tier['tier'], minSessions: number, isClear: boolean): Tier => {
    if (differences.length < minSessions) return { tier, minSessions, result: 'waiting', pValue: null }
    const direction = gap > 0 ? 'better' : 'worse'
    const counts = isClear && gap !== 0 && Math.abs(gap) >= evolution.margin_delta
    return { tier, minSessions, result: counts ? direction : 'unclear', pValue: tier === 1 ? null : pValue }
  }
  const smallerTail = Math.min(pValue, 1 - pValue)
  return [
    tierOf(1, gates.tier1_min_sessions, Math.abs(gap) >= gates.tier1_outlier_threshold),
    tierOf(2, gates.tier2_min_sessions, smallerTail <= gates.tier2_p_value),
    tierOf(3, gates.tier3_min_sessions, smallerTail <= gates.tier3_p_value),
  ]
}

/** The share of resamples in which the variant is no better. Seeded, so that the same scores give the same p. */
function bootstrap(differences: number[]): number {
  const random = seededRandom('bootstrap')
  let noBetter = 0
  for (let resample = 0; resample < RESAMPLES; resample++) {
    if (mean(differences.map(() => pick(differences, random))) <= 0) noBetter++
  }
  return (noBetter + 1) / (RESAMPLES + 1)
}
