import { basename, dirname } from 'node:path'
import { stringify } from 'yaml'
import { isObject } from '../../platform/json.ts'
import type { Contract, Skill, SkillScope, Trigger } from '../../protocol/skills.ts'
import { singleSpaced } from '../../protocol/text.ts'
import { YamlSource } from '../store/yaml-source.ts'
import { CONTRACT_KEYS, isSkillName, NAME_RULE, readContract } from './contract.ts'
import { type SkillParts, splitSkill } from './skill-text.ts'

/** The Agent Skills format allows further keys only under `metadata`, and only with text as their values. */
const CONTRACT_PLACE = ['metadata', 'helix']
const MAX_DESCRIPTION_CHARACTERS = 1_024

export interface FrontMatter extends Pick<Skill, 'name' | 'description' | 'contract'> {
  warnings: string[]
}

/** Of a `SKILL.md` whose folder has the skill's name. Refuses with the file and the line. */
export function parseFrontMatter({ path, yaml, linesBeforeYaml }: SkillParts): FrontMatter {
  const source = new YamlSource(path, yaml, linesBeforeYaml)
  const fields = isObject(source.value) ? source.value : {}
  return {
    name: readName(source, fields.name),
    description: readDescription(source, fields.description),
    contract: contractIn(source, fields.metadata),
    warnings: CONTRACT_KEYS.filter((key) => key in fields).map((key) =>
      source.describe([key], `${key} has no effect here. A contract goes under metadata.helix.`),
    ),
  }
}

export function parseSkill(
  text: string,
  path: string,
  scope: SkillScope,
): { skill: Skill; warnings: string[] } {
  const parts = splitSkill(text, path)
  const { warnings, ...fields } = parseFrontMatter(parts)
  return { skill: { ...fields, scope, path, body: parts.body }, warnings }
}

/** The text of a new `SKILL.md`. */
export function formatSkill(skill: Pick<Skill, 'name' | 'description' | 'contract' | 'body'>): string {
  const { name, description, contract, body } = skill
  const helix = stringify({ ...contract, triggers: contract.triggers.map(asWritten) }, { lineWidth: 0 })
  return `---\n${stringify({ name, description, metadata: { helix } }, { lineWidth: 0 })}---\n\n${body.trim()}\n`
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
