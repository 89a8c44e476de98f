import { basename, dirname } from 'node:path'
import { stringify } from 'yaml'
import { isObject } from '../../platform/json.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { Contract, Skill, SkillScope, Trigger } from '../../protocol/skills.ts'
import { singleSpaced } from '../../protocol/text.ts'
import { YamlSource } from '../store/yaml-source.ts'
import { CONTRACT_KEYS, isSkillName, NAME_RULE, readContract } from './contract.ts'

const FRONT_MATTER = /^(\s*---[^\S\n]*\n)([\s\S]*?)(?<=\n)---[^\S\n]*(?:\n|$)/
/** The Agent Skills format allows further keys only under `metadata`, and only with text as their values. */
const CONTRACT_PLACE = ['metadata', 'helix']
const MAX_DESCRIPTION_CHARACTERS = 1_024

/** Reads the text of a `SKILL.md`, whose folder has the skill's name. Refuses with the file and the line. */
export function parseSkill(
  text: string,
  path: string,
  scope: SkillScope,
): { skill: Skill; warnings: string[] } {
  const [head, opening = '', yaml = ''] = FRONT_MATTER.exec(text) ?? []
  if (!head) {
    const problem = 'a skill begins with its name and description between two lines of ---.'
    throw new HelmError('invalid_config', `${path}, line 1: ${problem}`)
  }
  const source = new YamlSource(path, yaml, opening.split('\n').length - 1)
  const fields = isObject(source.value) ? source.value : {}
  const body = text.slice(head.length).trim()
  const skill: Skill = {
    name: readName(source, fields.name),
    description: readDescription(source, fields.description),
    scope,
    path,
    contract: contractIn(source, fields.metadata),
    body,
  }
  if (!body) {
    const line = head.trimEnd().split('\n').length
    throw new HelmError('invalid_config', `${path}, line ${line}: no instructions follow. Write them below.`)
  }
  const warnings = CONTRACT_KEYS.filter((key) => key in fields).map((key) =>
    source.describe([key], `${key} has no effect here. A contract goes under metadata.helix.`),
  )
  return { skill, warnings }
}

/** The text of a new `SKILL.md`. */
export function formatSkill(skill: Pick<Skill, 'name' | 'description' | 'contract' | 'body'>): string {
  const { name, description, contract, body } = skill
  const helix = stringify({ ...contract, triggers: contract.triggers.map(asWritten) }, { lineWidth: 0 })
  return `---\n${stringify({ name, description, metadata: { helix } }, { lineWidth: 0 })}---\n\n${body.trim()}\n`
}

/** The text of a `SKILL.md` with other instructions, and its front matter as it was. */
export function withBody(text: string, body: string): string {
  return `${FRONT_MATTER.exec(text)?.[0].trimEnd() ?? ''}\n\n${body.trim()}\n`
}

function asWritten(trigger: Trigger): object {
  const { confidence } = trigger
  if (trigger.on === 'any') return { any: true, confidence }
  return trigger.on === 'after'
    ? { after: trigger.skill, confidence }
    : { pattern: trigger.pattern, confidence }
}

function readName(source: YamlSource, written: unknown): string {
  const folder = basename(dirname(source.path)).normalize()
  const name = String(written ?? folder).normalize()
  if (!isSkillName(name)) throw source.refuse(['name'], `name must be ${NAME_RULE}.`)
  if (name !== folder) throw source.refuse(['name'], `name must be that of its folder, ${folder}.`)
  return name
}

function readDescription(source: YamlSource, written: unknown): string {
  const description = typeof written === 'string' ? singleSpaced(written) : ''
  if (description && description.length <= MAX_DESCRIPTION_CHARACTERS) return description
  const problem = `description must say what the skill does and when, in at most ${MAX_DESCRIPTION_CHARACTERS} characters.`
  throw source.refuse(['description'], problem)
}

function contractIn(source: YamlSource, metadata: unknown): Contract {
  const written = isObject(metadata) ? metadata.helix : null
  if (typeof written !== 'string') return readContract(source, CONTRACT_PLACE, written)
  const block = new YamlSource(source.path, written, source.lineOf(CONTRACT_PLACE))
  return readContract(block, [], block.value)
}
