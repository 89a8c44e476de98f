import * as z from 'zod'
import { toDotPath } from 'zod/v4/core'
import { isObject, type JsonObject } from '../../../platform/json.ts'
import { readExpression } from './expression.ts'
import type { Flaw, Inspection } from './inspection.ts'
import { type Keys, readYaml, Structured } from './structured.ts'

const CONJUNCTIONS = ['and', 'or', 'not']

const expressions = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean()], 'must be an expression, as text'),
)

// Plugins add view types and keys of their own, so unknown ones pass.
const baseSchema = z.object({
  filters: z.unknown().optional(),
  formulas: expressions.nullish(),
  summaries: expressions.nullish(),
  views: z.array(
    z.object({
      type: z.string().min(1),
      filters: z.unknown().optional(),
      order: z.array(z.coerce.string()).nullish(),
      limit: z.int().min(0).nullish(),
    }),
  ),
})

export function inspectBase(text: string): Inspection {
  const yaml = readYaml(text)
  if (!(yaml instanceof Structured)) return { flaws: [yaml], links: [] }
  const base = yaml.shaped(baseSchema)
  return { flaws: Array.isArray(base) ? base : new BaseCheck(yaml, base).flaws, links: [] }
}

class BaseCheck {
  readonly flaws: Flaw[] = []
  readonly #yaml: Structured
  /** Each formula, with those that it uses. */
  readonly #uses = new Map<string, string[]>()

  constructor(yaml: Structured, { filters, formulas, summaries, views }: z.output<typeof baseSchema>) {
    this.#yaml = yaml
    for (const [name, source] of Object.entries(formulas ?? {})) {
      this.#uses.set(name, readExpression(String(source)).formulas)
    }
    for (const [name, source] of Object.entries(formulas ?? {})) {
      this.#expression(['formulas', name], String(source))
      if (this.#usesItself(name)) this.#report(['formulas', name], 'formula', 'depends on itself')
    }
    for (const [name, source] of Object.entries(summaries ?? {}))
      this.#expression(['summaries', name], String(source))
    if (filters != null) this.#filter(['filters'], filters)
    for (const [index, view] of views.entries()) {
      if (view.filters != null) this.#filter(['views', index, 'filters'], view.filters)
      for (const [place, column] of (view.order ?? []).entries()) {
        const name = /^formula\.(.*)/.exec(column)?.[1]
        if (name !== undefined) this.#requireFormula(['views', index, 'order', place], name)
      }
    }
  }

  #filter(keys: Keys, filter: unknown): void {
    if (filter === null || filter === '') {
      this.#report(keys, 'filter', 'is empty. A statement that begins with "!" needs quotes around it')
    } else if (typeof filter === 'string' || typeof filter === 'boolean') {
      this.#expression(keys, String(filter))
    } else {
      this.#conjunction(keys, isObject(filter) ? filter : {})
    }
  }

  #conjunction(keys: Keys, filter: JsonObject): void {
    const [word = '', ...others] = Object.keys(filter)
    const parts = filter[word]
    if (CONJUNCTIONS.includes(word) && others.length === 0 && Array.isArray(parts)) {
      for (const [index, part] of parts.entries()) this.#filter([...keys, word, index], part)
    } else {
      this.#report(keys, 'filter', 'must be a statement, or one of "and", "or" and "not" with a list')
    }
  }

  #expression(keys: Keys, source: string): void {
    const { fault, formulas } = readExpression(source)
    if (fault) this.#report(keys, 'expression', fault)
    for (const name of new Set(formulas)) this.#requireFormula(keys, name)
  }

  #requireFormula(keys: Keys, name: string): void {
    if (!this.#uses.has(name))
      this.#report(keys, 'formula', `uses the formula "${name}", which is not defined`)
  }

  #usesItself(name: string): boolean {
    const reached = new Set(this.#uses.get(name))
    for (const used of reached) for (const next of this.#uses.get(used) ?? []) reached.add(next)
    return reached.has(name)
  }

  #report(keys: Keys, rule: string, fault: string): void {
    this.flaws.push(this.#yaml.flawAt(keys, rule, `${toDotPath(keys)} ${fault}.`))
  }
}
