import { SKILL_LIMITS } from '../../protocol/skills.ts'

export type SettingValue = number | boolean

interface Kind {
  /** Ends the sentence "It must be". */
  expected: string
  accepts(value: unknown): boolean
}

export interface SettingDefinition extends Kind {
  fallback: SettingValue
  meaning: string
}

const between = (value: unknown, least: number, most: number): boolean =>
  typeof value === 'number' && value >= least && value <= most

const count = (most: number): Kind => ({
  expected: `a whole number from 1 to ${most}`,
  accepts: (value) => Number.isInteger(value) && between(value, 1, most),
})
const WEIGHT: Kind = { expected: 'a number from 0 to 100', accepts: (value) => between(value, 0, 100) }
const SHARE: Kind = { expected: 'a number from 0 to 1', accepts: (value) => between(value, 0, 1) }
const P_VALUE: Kind = {
  expected: 'a number above 0 and below 1',
  accepts: (value) => between(value, 0, 1) && value !== 0 && value !== 1,
}
const SWITCH: Kind = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' }
const SESSIONS = count(10_000)

function setting(fallback: SettingValue, kind: Kind, meaning: string): SettingDefinition {
  return { fallback, meaning, ...kind }
}

/** By dotted key. `SkillsConfig` has the same shape. */
export const SETTINGS: Record<string, SettingDefinition> = {
  'score_weights.completion': setting(0.4, WEIGHT, 'Weight of finished, tested and committed work'),
  'score_weights.correction': setting(0.35, WEIGHT, 'Weight of needing no correction'),
  'score_weights.efficiency': setting(0.25, WEIGHT, 'Weight of needing few tool calls'),
  'gates.tier1_min_sessions': setting(5, SESSIONS, 'Sessions before a tier 1 comparison'),
  'gates.tier1_outlier_threshold': setting(0.15, SHARE, "Tier 1's outlier threshold"),
  'gates.tier2_min_sessions': setting(12, SESSIONS, 'Sessions before a tier 2 test'),
  'gates.tier2_p_value': setting(0.1, P_VALUE, "Tier 2's significance level"),
  'gates.tier3_min_sessions': setting(20, SESSIONS, 'Sessions before a tier 3 test'),
  'gates.tier3_p_value': setting(0.05, P_VALUE, "Tier 3's significance level"),
  efficiency_baseline_window: setting(
    20,
    count(SKILL_LIMITS.baselineWindow),
    'Past sessions that a score is measured against',
  ),
  'evolution.dormancy_days': setting(14, count(3_650), 'Days without a session before a skill is dormant'),
  'evolution.margin_delta': setting(0.01, SHARE, 'The smallest difference in score that counts'),
  'evolution.auto_mutate': setting(false, SWITCH, 'Write variants without being asked'),
  'evolution.auto_promote': setting(false, SWITCH, 'Promote a variant that has won without being asked'),
  'evolution.max_active_variants': setting(3, count(20), 'Variants of one skill under test at once'),
}

export function findSetting(key: string): SettingDefinition | undefined {
  return Object.hasOwn(SETTINGS, key) ? SETTINGS[key] : undefined
}
