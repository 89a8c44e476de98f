import { isObject } from '../../platform/json.ts'
import { didYouMean } from '../../platform/suggest.ts'
import { HelmError } from '../../protocol/errors.ts'
import { listChoices, revealControls } from '../../protocol/text.ts'

type Values = Record<string, unknown>

export interface Source {
  path: string
  warnings: string[]
}

export function isTable(value: unknown): value is Values {
  return isObject(value) && !(value instanceof Date)
}

/** Reads one TOML table key by key, since the CLI loads no zod. A refusal names the file, the table and the key. */
export class Table {
  readonly #values: Values
  readonly #source: Source
  readonly #place: string
  readonly #known: string[] = []

  private constructor(values: Values, source: Source, place: string) {
    this.#values = values
    this.#source = source
    this.#place = place
  }

  /** A key that `read` does not ask for gets a warning. */
  static read<Value>(values: Values, source: Source, read: (table: Table) => Value, place = ''): Value {
    const table = new Table(values, source, place)
    const value = read(table)
    for (const key of table.keys.filter((name) => !table.#known.includes(name))) {
      source.warnings.push(table.#describe(key, `is unknown, and ignored.${didYouMean(key, table.#known)}`))
    }
    return value
  }

  get keys(): string[] {
    return Object.keys(this.#values)
  }

  refuse(key: string, problem: string): never {
    throw new HelmError('invalid_config', this.#describe(key, problem))
  }

  /** Trimmed, and null if that leaves nothing. */
  text(key: string): string | null {
    const value = this.#take(key) ?? ''
    // `key = 1` and an id of digits are easily written without their quotes.
    if (typeof value !== 'string' && !Number.isInteger(value)) this.refuse(key, 'must be text in quotes.')
    return this.#plain(key, String(value).trim()) || null
  }

  required(key: string): string {
    const text = this.text(key)
    if (text !== null) return text
    const misspelt = this.keys.find((name) => name !== key && didYouMean(name, [key]))
    return this.refuse(key, misspelt ? `is required. Is "${misspelt}" meant to be it?` : 'is required.')
  }

  flag(key: string, otherwise: boolean): boolean {
    const value = this.#take(key) ?? otherwise
    return typeof value === 'boolean' ? value : this.refuse(key, 'must be true or false, without quotes.')
  }

  /** In any case. */
  choice<Choice extends string>(key: string, choices: readonly Choice[]): Choice | null {
    const text = this.text(key)
    if (text === null) return null
    const allowed = listChoices(choices.map((choice) => `"${choice}"`))
    return (
      choices.find((choice) => choice === text.toLowerCase()) ??
      this.refuse(key, `must be ${allowed}, not "${text}".${didYouMean(text, choices)}`)
    )
  }

  /** One text stands for a list of one. */
  texts(key: string): string[] | null {
    const value = this.#take(key)
    if (value === undefined) return null
    return [value]
      .flat()
      .map((entry) =>
        typeof entry === 'string'
          ? this.#plain(key, entry.trim())
          : this.refuse(key, 'must be a list of texts, such as ["a", "b"].'),
      )
  }

  table<Value>(key: string, read: (table: Table) => Value): Value {
    const value = this.#take(key) ?? {}
    const name = this.#place ? `${this.#place.slice(0, -1)}.${key}]` : `[${key}]`
    if (!isTable(value)) this.refuse(key, `must be a table, under the heading ${name}.`)
    return Table.read(value, this.#source, read, name)
  }

  tables<Value>(key: string, read: (table: Table) => Value): Value[] {
    const value = this.#take(key) ?? []
    if (!Array.isArray(value) || !value.every(isTable)) {
      this.refuse(key, `must be a list of tables, each under the heading [[${key}]].`)
    }
    return value.map((entry, index) =>
      Table.read(entry, this.#source, read, `[[${key}]] number ${index + 1}`),
    )
  }

  #take(key: string): unknown {
    this.#known.push(key)
    return this.#values[key]
  }

  /** What passes here can be shown on a terminal as it is. */
  #plain(key: string, text: string): string {
    return revealControls(text) === text ? text : this.refuse(key, 'must not hold control characters.')
  }

  #describe(key: string, problem: string): string {
    return revealControls(`${this.#source.path}: ${key}${this.#place && ` in ${this.#place}`} ${problem}`)
  }
}
