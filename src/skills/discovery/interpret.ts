import type { ToolKind } from '../../protocol/attempts.ts'
import { mean } from '../../protocol/numbers.ts'
import type { Skill } from '../../protocol/skills.ts'
import { listChoices } from '../../protocol/text.ts'
import { matchTriggers } from '../pipeline/triggers.ts'
import type { Finding } from './candidates.ts'
import type { Cluster, Session } from './clusters.ts'

const COVERED_SHARE = 0.7
const EXPLORATION_WORDS = ['explain', 'explore', 'where is', 'how does']

const STEPS = {
  exploration: [
    'Search for the names in the question first, and then read only the files that the search points to.',
    'Follow the code from its entry point, and do not guess from names.',
    'Answer with the files and lines that show it, and say what you did not check.',
    'Change nothing unless you are asked to.',
  ],
  operation: [
    "Look for the project's own script or documented steps, and use those.",
    'Check the present state before you change it, and ask before a step that cannot be undone.',
    'Run one step at a time, and read its output before the next.',
    'End by checking the result, and report what you ran.',
  ],
  change: [
    'Find the last change of this kind with `git log`, and see which files it had to touch.',
    'Follow that example, and keep to what was asked.',
    'Look for every other place that has to agree with the change.',
  ],
}

/** The skill that a cluster suggests, or why it suggests none. */
export function interpret({ sessions, keywords }: Cluster, skills: Skill[]): Finding | string {
  const about = `${sessions.length} sessions${keywords.length > 0 ? ` about "${keywords.join(', ')}"` : ''}`
  const covering = skills.find((skill) => covers(skill, sessions))
  if (covering) return `${about} are covered by ${covering.name}.`
  const kind = kindOf(sessions)
  if (kind !== 'exploration' && keywords.length === 0) return `${about} have no words in common.`

  const percent = (tool: ToolKind): string => `${Math.round(100 * shareOf(sessions, tool))}%`
  const score = mean(sessions.map((session) => session.score)).toFixed(2)
  const reason = `${about}, with a mean score of ${score}. Their tool calls: ${percent('read')} reads, ${percent('edit')} edits, ${percent('command')} commands.`
  const steps = [...STEPS[kind], ...lessonsOf(sessions)]
  const body = steps.map((step, index) => `${index + 1}. ${step}`).join('\n')
  const found = { source: 'local', sessions: sessions.length, reason, body } as const
  if (kind === 'exploration') {
    const description = 'Find out how the code works. Use for a question that asks for no change.'
    return { ...found, name: kind, description, keywords: [...new Set([...EXPLORATION_WORDS, ...keywords])] }
  }
  const description = `A job that recurs in this project. Use when a request mentions ${listChoices(keywords)}.`
  return { ...found, name: keywords.slice(0, 2).join('-'), description, keywords }
}

/** By its patterns alone: a skill for any input says nothing about this job. */
function covers({ name, contract }: Skill, sessions: Session[]): boolean {
  const triggers = contract.triggers.filter(({ on }) => on === 'pattern')
  if (triggers.length === 0) return false
  // A session from before the skill does not have it among those that applied.
  const isMet = ({ applied, title }: Session): boolean =>
    applied.includes(name) || matchTriggers([{ name, triggers }], [title]).size > 0
  return sessions.filter(isMet).length >= COVERED_SHARE * sessions.length
}

function kindOf(sessions: Session[]): keyof typeof STEPS {
  if (shareOf(sessions, 'edit') >= 0.1) return 'change'
  return shareOf(sessions, 'read') >= 0.5 ? 'exploration' : 'operation'
}

function shareOf(sessions: Session[], tool: ToolKind): number {
  return mean(sessions.map(({ facts }) => facts.toolKinds[tool] / facts.toolCalls))
}

/** A step for each thing that is true of at least a third of the sessions. */
function lessonsOf(sessions: Session[]): string[] {
  const lessons: [(session: Session) => boolean, string][] = [
    [
      ({ facts }) => facts.corrections > 0,
      'Say in a sentence what you take the request to mean before you begin.',
    ],
    [({ facts }) => facts.denials > 0, 'Say why you need a command that could do harm before you run it.'],
    [({ facts }) => facts.toolFailures > 1, 'When a command fails, read its error before you try another.'],
    [({ facts }) => facts.tests !== 'none', 'Run the tests after your last edit, and report their result.'],
  ]
  return lessons
    .filter(([holds]) => sessions.filter(holds).length >= sessions.length / 3)
    .map(([, step]) => step)
}
