import { dirname } from 'node:path'
import { sum } from '../../protocol/numbers.ts'
import { SKILL_LIMITS, type Skill } from '../../protocol/skills.ts'
import { truncate } from '../../protocol/text.ts'
import { buildPipeline } from './graph.ts'
import { matchTriggers } from './triggers.ts'

const PREFACE =
  "# Skills\n\nWays of working for this project, in the order in which they usually apply. Follow those that fit the task. The user's instructions come first."
/** The folders that the Agent Skills format has beside a `SKILL.md`, or a relative link. */
const NAMES_OWN_FILES = /(?<![\w/])(scripts|references|assets)\/|\]\([\w./-]+\)/
const SEPARATOR = '\n\n'
/** Kept free for saying what was left out. */
const NOTE_CHARACTERS = 600

export interface Context {
  /** At most `SKILL_LIMITS.contextCharacters`, and empty when there is no skill. */
  text: string
  given: Skill[]
  leftOut: Skill[]
}

/** Reconciles the pipeline with the prompt, where there is one yet, and with the room that there is. */
export function assembleContext(skills: Skill[], prompt: string | null): Context {
  const triggered = skills.map(({ name, contract }) => ({ name, triggers: contract.triggers }))
  const confidences = matchTriggers(triggered, prompt === null ? null : [prompt])
  const confidenceOf = ({ name }: Skill): number => confidences.get(name) ?? -1
  const ranked = skills.toSorted((one, other) => confidenceOf(other) - confidenceOf(one))

  const pipeline = buildPipeline(ranked).skills
  const kept = thoseThatFit(pipeline)
  const given = pipeline.filter((skill) => kept.has(skill))
  const leftOut = pipeline.filter((skill) => !kept.has(skill))
  const parts = [PREFACE, ...given.map(section), ...(leftOut.length > 0 ? [describeLeftOut(leftOut)] : [])]
  return { text: skills.length > 0 ? parts.join(SEPARATOR) : '', given, leftOut }
}

/** Whole skills only. The pipeline's order has the most confident first, each after what it relies on. */
function thoseThatFit(pipeline: Skill[]): Set<Skill> {
  const sizeOf = (skill: Skill): number => SEPARATOR.length + section(skill).length
  let room = SKILL_LIMITS.contextCharacters - PREFACE.length
  if (sum(pipeline.map(sizeOf)) <= room) return new Set(pipeline)

  room -= SEPARATOR.length + NOTE_CHARACTERS
  const kept = new Set<Skill>()
  for (const skill of pipeline) {
    if (sizeOf(skill) > room) continue
    room -= sizeOf(skill)
    kept.add(skill)
  }
  return kept
}

function section({ name, description, body, path }: Skill): string {
  const files = NAMES_OWN_FILES.test(body) ? ` Its own files are in ${dirname(path)}.` : ''
  return `## ${name}\n\n${description}${files}\n\n${body}`
}

function describeLeftOut(skills: Skill[]): string {
  const heading = `## Left out for lack of room: ${skills.length}\n\nRead one if the task calls for it:`
  const withPaths = [heading, ...skills.map(({ path }) => `- ${path}`)].join('\n')
  if (withPaths.length <= NOTE_CHARACTERS) return withPaths
  const names = skills.map(({ name }) => name).join(', ')
  return truncate(`${heading} \`helm skills status --json\` has the paths of ${names}`, NOTE_CHARACTERS)
}
