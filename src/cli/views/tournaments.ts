import { plural } from '../../protocol/text.ts'
import {
  type Decision,
  ENTRANT_LABELS,
  type EntrantView,
  type Evidence,
  type SkillEvolution,
  type SkillStanding,
  type Tier,
  type TournamentView,
} from '../../protocol/tournaments.ts'
import { color, facts, formatTime, headedTable, indent, oneLine, safe } from '../output.ts'
import { formatScore } from './skills.ts'

const BARS = '▁▂▃▄▅▆▇█'
const MOST_BARS = 50

export function describeEvolution(evolution: SkillEvolution): string[] {
  const { skill, sessions, recentScore, isDormant, tournaments, versions, global } = evolution
  const howToBegin = evolution.pending.length > 0 ? '' : ` \`helm skills mutate ${skill}\` writes a variant.`
  const versionRows = versions.map(({ version, replacedAt, note, path }) => [
    String(version),
    formatTime(replacedAt),
    safe(note),
    safe(path),
  ])
  return [
    `${color.bold(skill)}${isDormant ? color.yellow('  dormant') : ''}`,
    ...facts([
      ['Sessions', String(sessions)],
      ['Recent score', recentScore !== null && formatScore(recentScore)],
      ['For all projects', versions.length > 0 && `${global.isEligible ? 'Yes' : 'No'}. ${global.reason}`],
    ]),
    ...(tournaments.length > 0
      ? tournaments.flatMap(describeTournament)
      : ['', `It has had no tournament.${howToBegin}`]),
    ...(versions.length > 0 ? ['', ...headedTable(['Version', 'Until', 'Then', 'File'], versionRows)] : []),
    ...describeNextSteps([evolution], []),
  ]
}

export function describeDecisions(decisions: Decision[]): string[] {
  if (decisions.length === 0) return ['No variant is under test.']
  const rows = decisions.map(({ skill, variant, state, evidence }) => [
    `${skill}/${variant}`,
    String(evidence.pairs),
    formatEValue(evidence),
    String(evidence.tier || '-'),
    ENTRANT_LABELS[state],
  ])
  const hints = decisions.flatMap(({ skill, variant, state }) => {
    if (state === 'promoted') return [`\`helm skills rollback ${skill}\` undoes it.`]
    return state === 'won' ? [`Decide with \`helm skills promote ${skill}/${variant}\` or \`veto\`.`] : []
  })
  return [...headedTable(['Variant', 'Pairs', 'E-value', 'Tier', 'State'], rows), ...hints]
}

/** What is under way or waits for a person, after an empty line. Nothing if there is none. */
export function describeNextSteps(standings: SkillStanding[], candidates: string[]): string[] {
  const lines = standings.flatMap(nextStepsOf)
  if (candidates.length > 0)
    lines.push(`Discovered: ${candidates.join(', ')}. See \`helm skills discover --list\`.`)
  return lines.length > 0 ? ['', ...lines] : []
}

function nextStepsOf(standing: SkillStanding): string[] {
  const { skill, winner, testing, pending, weakness, isDormant, isPromotionInDoubt, mutationFailure } =
    standing
  const isIdle = testing.length + pending.length === 0
  const steps = [
    isPromotionInDoubt &&
      color.yellow(
        `revised scores no longer bear out its promotion. \`helm skills rollback ${skill}\` undoes it.`,
      ),
    winner && `${winner} has won. Decide with \`helm skills promote ${skill}\` or \`veto\`.`,
    !winner && testing.length > 0 && `testing ${testing.join(', ')}.`,
    pending.length > 0 && `approve or reject ${pending.join(', ')}. See \`helm skills mutate --list\`.`,
    isIdle && !isDormant && weakness && `underperforms. ${weakness} Try \`helm skills mutate ${skill}\`.`,
    weakness && mutationFailure && color.yellow(`auto_mutate failed. ${oneLine(mutationFailure, 400)}`),
  ]
  return steps.flatMap((step) => (step ? [`${skill}: ${step}`] : []))
}

function describeTournament({ id, startedAt, endedAt, sessions, entrants }: TournamentView): string[] {
  const period = endedAt
    ? `${formatTime(startedAt)} to ${formatTime(endedAt)}`
    : `since ${formatTime(startedAt)}`
  return [
    '',
    `${color.bold(id)}  ${period}, ${plural(sessions, 'session')}`,
    ...entrants.flatMap(describeEntrant).map((line) => indent(line, 2)),
  ]
}

function describeEntrant({ variant, state, rationale, evidence, revisedEValue }: EntrantView): string[] {
  const { pairs, waitingPairs, baselineMean, variantMean, tiers } = evidence
  return [
    `${color.bold(variant)}  ${ENTRANT_LABELS[state]}`,
    ...facts([
      ['Change', oneLine(rationale, 500)],
      ['Pairs', `${pairs}${waitingPairs > 0 ? `, and ${waitingPairs} waiting for a final score` : ''}`],
      [
        'Score',
        pairs > 0 && `${formatScore(variantMean)} against the baseline's ${formatScore(baselineMean)}`,
      ],
      ['E-value', `${formatEValue(evidence)}  ${sparkline(evidence)}`],
      [
        'Revised',
        revisedEValue !== null && color.yellow(`now ${revisedEValue.toFixed(1)} for the same pairs`),
      ],
      ['Tiers', tiers.map(describeTier).join('; ')],
    ]),
  ]
}

function describeTier({ tier, minSessions, result, pValue }: Tier): string {
  if (result === 'waiting') return `${tier} at ${plural(minSessions, 'pair')}`
  return `${tier} ${result}${pValue === null ? '' : ` (p ${pValue < 0.001 ? '< 0.001' : pValue.toFixed(3)})`}`
}

function formatEValue({ eValue, threshold }: Evidence): string {
  return `${eValue.toFixed(eValue < 100 ? 1 : 0)} of ${threshold}`
}

/** On a log scale, with 1 in the middle and the threshold at the top. */
function sparkline({ history, threshold }: Evidence): string {
  const step = Math.ceil(history.length / MOST_BARS)
  const shown = history.filter((_, index) => (history.length - 1 - index) % step === 0)
  const top = BARS.length - 1
  const heights = shown.map((eValue) => Math.floor(((Math.log(eValue) / Math.log(threshold) + 1) / 2) * top))
  return heights.map((height) => BARS[Math.max(0, Math.min(top, height))]).join('')
}
