import { bold, cyan, fit, type Line, type Size } from '../drawing/line.ts'
import { table } from '../drawing/table.ts'
import type { Binding } from '../pane.ts'

/** The keys that move through a list or a text. `move` gets rows, or an infinity for either end. */
export function movementKeys(move: (rows: number) => void, page: () => number): Binding[] {
  return [
    { keys: ['j', 'Down'], help: 'Down', run: () => move(1) },
    { keys: ['k', 'Up'], help: 'Up', run: () => move(-1) },
    { keys: ['PgDn'], help: 'A page down', run: () => move(page()) },
    { keys: ['PgUp'], help: 'A page up', run: () => move(-page()) },
    { keys: ['g', 'Home'], help: 'To the top', run: () => move(-Infinity) },
    { keys: ['G', 'End'], help: 'To the end', run: () => move(Infinity) },
  ]
}

/** The chosen entry of a list. It stays on that entry when others arrive or leave. */
export class Cursor<Entry> {
  readonly #entries: () => readonly Entry[]
  readonly #idOf: (entry: Entry) => string | number
  #id: string | number | undefined
  /** Where it stays if its entry leaves. */
  #movedTo = 0
  #top = 0
  #page = 1

  constructor(entries: () => readonly Entry[], idOf: (entry: Entry) => string | number) {
    this.#entries = entries
    this.#idOf = idOf
  }

  get chosen(): Entry | undefined {
    return this.#entries()[this.#index]
  }

  keys(): Binding[] {
    return movementKeys(
      (rows) => this.#move(rows),
      () => this.#page,
    )
  }

  /** A binding that is there only while an entry is chosen. */
  bind(binding: Omit<Binding, 'run'>, run: (entry: Entry) => unknown): Binding[] {
    const { chosen } = this
    return chosen === undefined ? [] : [{ ...binding, run: () => run(chosen) }]
  }

  /** The entries that fit, with a marker on the chosen one. */
  list({ width, height }: Size, lineOf: (entry: Entry, width: number) => Line): Line[] {
    const lines = this.#visible(height).map((entry) => fit(lineOf(entry, width - 2), width - 2))
    return this.#marked(lines)
  }

  table({ width, height }: Size, headings: string[], cellsOf: (entry: Entry) => Line[]): Line[] {
    const [heading = '', ...rows] = table(headings, this.#visible(height - 1).map(cellsOf), width - 2)
    return [['  ', heading], ...this.#marked(rows)]
  }

  get #index(): number {
    const index = this.#entries().findIndex((entry) => this.#idOf(entry) === this.#id)
    return index >= 0 ? index : Math.min(this.#movedTo, this.#entries().length - 1)
  }

  #move(rows: number): void {
    const entries = this.#entries()
    this.#movedTo = Math.max(0, Math.min(entries.length - 1, this.#index + rows))
    const entry = entries[this.#movedTo]
    this.#id = entry && this.#idOf(entry)
  }

  #visible(height: number): Entry[] {
    const entries = this.#entries()
    const index = this.#index
    this.#page = Math.max(1, height)
    this.#top = Math.max(0, index - this.#page + 1, Math.min(this.#top, index, entries.length - this.#page))
    return entries.slice(this.#top, this.#top + this.#page)
  }

  #marked(lines: Line[]): Line[] {
    const chosen = this.#index - this.#top
    return lines.map((line, row) => (row === chosen ? bold([cyan('› '), line]) : ['  ', line]))
  }
}
