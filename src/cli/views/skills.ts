import {
  type ImportedTranscript,
  type SessionView,
  SIGNAL_NAMES,
  SKILL_LIMITS,
  type SkillProblem,
  type SkillSummary,
  type SkillsStatus,
} from '../../protocol/skills.ts'
import { plural } from '../../protocol/text.ts'
import { color, facts, formatTime, headedTable, oneLine, safe, table } from '../output.ts'

export const formatScore = (score: number | null | undefined): string => score?.toFixed(2) ?? '-'

export function describeSkillsStatus(status: SkillsStatus): string[] {
  const { root, working, hooks, contextCharacters, sessions, skills, problems } = status
  const counts = [
    `${sessions.scored} scored`,
    sessions.open > 0 && `${sessions.open} open`,
    sessions.lastAt && `the last at ${formatTime(sessions.lastAt)}`,
  ]
  const isUncertain = hooks === 'outdated' || hooks === 'unconfirmed'
  const failure = isUncertain ? color.yellow('Skills may not work') : color.red('Skills do not work')
  return [
    `${working ? color.green('Skills work') : failure} for Claude Code in ${safe(root)}`,
    ...facts([
      ['Hooks', hooks.replace('_', ' ')],
      ['Context', `${contextCharacters} of ${SKILL_LIMITS.contextCharacters} characters`],
      ['Sessions', counts.filter(Boolean).join(', ')],
    ]),
    '',
    ...headedTable(['Skill', 'Scope', 'Sessions', 'Score', 'State'], skills.map(skillRow)),
    ...(problems.length > 0 ? ['', ...describeProblems(problems)] : []),
  ]
}

function skillRow(skill: SkillSummary): string[] {
  return [skill.name, skill.scope, String(skill.sessions), formatScore(skill.meanScore), stateOf(skill)]
}

function stateOf(skill: SkillSummary): string {
  const { given, weakness, testing, pending, winner, isPromotionInDoubt } = skill
  return [
    given ? lastUse(skill) : color.yellow('left out'),
    weakness && 'could improve',
    testing.length > 0 && `testing ${testing.join(', ')}`,
    winner && color.green(`${winner} has won`),
    pending.length > 0 && color.yellow(`${pending.join(', ')} to approve`),
    isPromotionInDoubt && color.yellow('its promotion is in doubt'),
  ]
    .filter(Boolean)
    .join('; ')
}

function lastUse({ dormant, lastUsedAt }: SkillSummary): string {
  if (!lastUsedAt) return 'dormant, not used yet'
  return `${dormant ? 'dormant since' : 'last used'} ${formatTime(lastUsedAt)}`
}

export function describeProblems(problems: SkillProblem[]): string[] {
  return problems.map(
    ({ severity, message }) =>
      `${severity === 'error' ? color.red('Error:') : color.yellow('Warning:')} ${safe(message)}`,
  )
}

export function describeSessions(sessions: SessionView[]): string[] {
  if (sessions.length === 0)
    return ['No sessions yet. Run `claude` here, or `helm skills import` for earlier ones.']
  const rows = sessions.map(({ id, startedAt, endedAt, source, score, signals, title }) => [
    id.slice(0, 8),
    formatTime(startedAt),
    source,
    endedAt ? formatScore(score) : 'open',
    ...SIGNAL_NAMES.map((name) => formatScore(signals?.[name])),
    oneLine(title, 50),
  ])
  return headedTable(
    ['Session', 'Started', 'From', 'Score', 'Completion', 'Correction', 'Efficiency', 'First prompt'],
    rows,
  )
}

export function describeImports(results: ImportedTranscript[]): string[] {
  if (results.length === 0) return ['Claude Code has no transcripts of this project.']
  const rows = results
    .filter(({ result }) => result !== 'failed')
    .map(({ id, path, result, score, note }) => [
      oneLine(id ?? path),
      result,
      formatScore(score),
      safe(note ?? ''),
    ])
  const count = (wanted: ImportedTranscript['result']): number =>
    results.filter(({ result }) => result === wanted).length
  return [
    ...table(rows),
    `Imported ${plural(count('imported'), 'session')}, updated ${count('updated')}, skipped ${count('skipped')}.`,
  ]
}
