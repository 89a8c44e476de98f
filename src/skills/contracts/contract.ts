import { isObject } from '../../platform/json.ts'
import { didYouMean } from '../../platform/suggest.ts'
import { messageOf } from '../../protocol/errors.ts'
import { type Contract, SIGNAL_NAMES, type Trigger, VALUE_TYPES } from '../../protocol/skills.ts'
import { listChoices } from '../../protocol/text.ts'
import type { Keys, YamlSource } from '../store/yaml-source.ts'

export const CONTRACT_KEYS = ['inputs', 'outputs', 'triggers', 'dependencies', 'metrics']
export const NAME_RULE = 'at most 64 lower-case letters, digits and single hyphens'

const TRIGGER_KINDS = ['pattern', 'any', 'after']
const USUAL_CONFIDENCE = 0.5

export function isSkillName(name: unknown): name is string {
  return (
    typeof name === 'string' && name.length <= 64 && /^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u.test(name)
  )
}

/** Reads the contract that is written at `base`. With nothing written, a skill applies to any input. */
export function readContract(source: YamlSource, base: Keys, written: unknown): Contract {
  return new ContractReader(source, base).read(written ?? {})
}

class ContractReader {
  readonly #source: YamlSource
  readonly #base: Keys

  constructor(source: YamlSource, base: Keys) {
    this.#source = source
    this.#base = base
  }

  read(written: unknown): Contract {
    const parts = this.#map([], written, 'The contract', CONTRACT_KEYS)
    const triggers = this.#list('triggers', parts, (keys, value) => this.#trigger(keys, value))
    const metrics = this.#list('metrics', parts, (keys, value) =>
      this.#choice(keys, value, 'A metric', SIGNAL_NAMES),
    )
    return {
      inputs: this.#types('inputs', parts),
      outputs: this.#types('outputs', parts),
      triggers: triggers.length > 0 ? triggers : [{ on: 'any', confidence: USUAL_CONFIDENCE }],
      dependencies: this.#list('dependencies', parts, (keys, value) => this.#skillName(keys, value)),
      metrics: metrics.length > 0 ? metrics : [...SIGNAL_NAMES],
    }
  }

  #types(part: string, parts: Record<string, unknown>): Contract['inputs'] {
    const types = Object.entries(this.#map([part], parts[part] ?? {}, part)).map(([name, type]) => [
      name,
      this.#choice([part, name], type, `The type of ${name}`, VALUE_TYPES),
    ])
    return Object.fromEntries(types)
  }

  #trigger(keys: Keys, written: unknown): Trigger {
    const fields = this.#map(keys, written, 'A trigger', [...TRIGGER_KINDS, 'confidence'])
    const [kind, another] = TRIGGER_KINDS.filter((name) => name in fields)
    if (!kind || another) this.#refuse(keys, `A trigger has exactly one of ${listChoices(TRIGGER_KINDS)}.`)
    const confidence = fields.confidence ?? USUAL_CONFIDENCE
    if (typeof confidence !== 'number' || !(confidence >= 0 && confidence <= 1)) {
      this.#refuse([...keys, 'confidence'], 'confidence must be a number from 0 to 1.')
    }
    const place = [...keys, kind]
    if (kind === 'after') return { on: 'after', skill: this.#skillName(place, fields.after), confidence }
    if (kind === 'pattern')
      return { on: 'pattern', pattern: this.#pattern(place, fields.pattern), confidence }
    if (fields.any !== true) this.#refuse(place, 'any must be true.')
    return { on: 'any', confidence }
  }

  #pattern(keys: Keys, pattern: unknown): string {
    if (typeof pattern !== 'string' || pattern === '') this.#refuse(keys, 'pattern must be text.')
    if (pattern.includes('\b')) this.#refuse(keys, 'In double quotes, \\b is a backspace. Use single quotes.')
    try {
      new RegExp(pattern, 'i')
    } catch (error) {
      this.#refuse(keys, `${messageOf(error)}.`)
    }
    return pattern
  }

  #skillName(keys: Keys, name: unknown): string {
    if (!isSkillName(name)) this.#refuse(keys, `This must be a skill's name: ${NAME_RULE}.`)
    return name
  }

  #choice<Choice extends string>(
    keys: Keys,
    value: unknown,
    what: string,
    choices: readonly Choice[],
  ): Choice {
    const choice = choices.find((known) => known === value)
    return choice ?? this.#refuse(keys, `${what} must be ${listChoices(choices)}.`)
  }

  #list<Entry>(
    part: string,
    parts: Record<string, unknown>,
    read: (keys: Keys, value: unknown) => Entry,
  ): Entry[] {
    const entries = parts[part] ?? []
    if (!Array.isArray(entries)) this.#refuse([part], `${part} must be a list.`)
    return entries.map((entry, index) => read([part, index], entry))
  }

  #map(keys: Keys, value: unknown, what: string, known?: string[]): Record<string, unknown> {
    if (!isObject(value)) this.#refuse(keys, `${what} must be a map of keys and values.`)
    const stray = known && Object.keys(value).find((key) => !known.includes(key))
    if (known && stray !== undefined) {
      const hint = didYouMean(stray, known) || ` It takes ${listChoices(known)}.`
      this.#refuse([...keys, stray], `${what} has no key "${stray}".${hint}`)
    }
    return value
  }

  #refuse(keys: Keys, problem: string): never {
    throw this.#source.refuse([...this.#base, ...keys], problem)
  }
}
