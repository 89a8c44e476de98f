import { mean } from '../../protocol/numbers.ts'
import { type SessionRecord, SIGNAL_NAMES, type Signals } from '../../protocol/skills.ts'
import { type SkillStanding, TOURNAMENT_LIMITS } from '../../protocol/tournaments.ts'
import { scoreOf } from '../scoring/score.ts'
import { usageOf } from '../sessions/usage.ts'
import type { Arena } from './arena.ts'
import { BASELINE, type Entrant, type Tournament } from './tournament.ts'

const LOW_SCORE = 0.6
const LAG_BEHIND_OTHERS = 0.05

export interface Promotion {
  tournament: Tournament
  entrant: Entrant
  isInDoubt: boolean
}

export function standingOf(arena: Arena): SkillStanding {
  const { skill, project } = arena
  const { sessions, lastUsedAt, isDormant } = usageOf(skill.name, project.records, project.config)
  const recent = recentSessions(arena)
  return {
    skill: skill.name,
    scope: skill.scope,
    sessions: sessions.length,
    lastSessionAt: lastUsedAt,
    isDormant,
    recentScore: recent.length > 0 ? scoreByMetrics(arena, recent) : null,
    weakness: weaknessOf(arena, recent),
    mutationFailure: arena.state.autoMutation?.failure ?? null,
    pending: arena.pending.map(({ name }) => name),
    testing: arena.entrants.map(({ variant }) => variant),
    winner: arena.winner?.variant ?? null,
    isPromotionInDoubt: presentPromotion(arena)?.isInDoubt ?? false,
  }
}

/** The scored sessions that the skill applied to since its last promotion or rollback, but for variants' own. */
export function baselineSessions({ skill, state, project }: Arena): SessionRecord[] {
  const since = state.versions.at(-1)?.replacedAt ?? ''
  return usageOf(skill.name, project.records, project.config).sessions.filter(
    ({ arms, startedAt }) => startedAt >= since && (arms[skill.name]?.arm ?? BASELINE) === BASELINE,
  )
}

export function recentSessions(arena: Arena): SessionRecord[] {
  return baselineSessions(arena).slice(-arena.project.config.efficiency_baseline_window)
}

/** The promotion that gave the skill the text that it has now. */
export function presentPromotion(arena: Arena): Promotion | null {
  for (const tournament of arena.archive(TOURNAMENT_LIMITS.shownTournaments)) {
    const entrant = tournament.entrants.find(
      ({ exit, body }) => exit?.reason === 'promoted' && body === arena.skill.body,
    )
    if (entrant) return { tournament, entrant, isInDoubt: arena.revisedEValue(tournament, entrant) !== null }
  }
  return null
}

function weaknessOf(arena: Arena, recent: SessionRecord[]): string | null {
  const { config, records } = arena.project
  const enough = config.gates.tier1_min_sessions
  if (recent.length < enough) return null
  const score = scoreByMetrics(arena, recent)
  const finding = `Its last ${recent.length} sessions scored ${score.toFixed(2)}`
  if (score < LOW_SCORE) return `${finding}, below ${LOW_SCORE.toFixed(2)}.`

  const others = records
    .filter(
      (record) =>
        record.score !== null && record.source !== 'import' && !record.applied.includes(arena.skill.name),
    )
    .slice(-config.efficiency_baseline_window)
  const usual = scoreByMetrics(arena, others)
  const lags = others.length >= enough && score < usual - LAG_BEHIND_OTHERS
  return lags ? `${finding}, and other sessions ${usual.toFixed(2)}.` : null
}

/** The mean score, counting only the signals that the skill's contract names. */
function scoreByMetrics({ skill, project }: Arena, records: SessionRecord[]): number {
  const weights: Signals = { ...project.config.score_weights }
  for (const name of SIGNAL_NAMES) if (!skill.contract.metrics.includes(name)) weights[name] = 0
  return mean(records.flatMap(({ signals }) => (signals ? [scoreOf(signals, weights)] : [])))
}
