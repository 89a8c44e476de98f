import { dim, type Line, type Size, wrap } from '../drawing/line.ts'
import type { Binding } from '../pane.ts'
import { movementKeys } from './cursor.ts'

/** A row of a wrapped line. Lines count from the first that there ever was, so dropping old ones moves nothing. */
interface Position {
  line: number
  row: number
}

const START: Position = { line: 0, row: 0 }

/** Scrolls through lines, and wraps only those that it shows or passes. */
export class Viewport {
  readonly #follows: boolean
  /** Null at the end. */
  #top: Position | null
  /** Rows to move at the next drawing, when the lines and the size are known. */
  #pending = 0
  #height = 1

  /** With `follow` it begins at the end, and keeps to it until it is scrolled away. */
  constructor(mode?: 'follow') {
    this.#follows = mode === 'follow'
    this.#top = this.#follows ? null : START
  }

  get isAtEnd(): boolean {
    return this.#top === null
  }

  keys(): Binding[] {
    return movementKeys(
      (rows) => this.move(rows),
      () => Math.max(1, this.#height - 1),
    )
  }

  move(rows: number): void {
    if (Number.isFinite(rows)) {
      this.#pending += rows
    } else {
      this.#top = rows < 0 ? START : null
      this.#pending = 0
    }
  }

  /** `dropped` is how many lines there were before the first of these. */
  show<Entry = Line>(
    entries: readonly Entry[],
    { width, height }: Size,
    { dropped = 0, lineOf = (entry: Entry) => entry as Line } = {},
  ): Line[] {
    const text = new WrappedText(dropped, dropped + entries.length, (line) =>
      wrap(lineOf(entries[line - dropped] as Entry), width),
    )
    const end = text.moved({ line: dropped + entries.length, row: 0 }, -height)
    const wanted = text.moved(this.#top && isBefore(this.#top, end) ? this.#top : end, this.#pending)
    const top = isBefore(wanted, end) ? wanted : end
    this.#top = this.#follows && top === end ? null : top
    this.#pending = 0
    this.#height = height
    const hasMore = top !== end && height > 2
    return hasMore ? [...text.rowsFrom(top, height - 1), dim('↓ more')] : text.rowsFrom(top, height)
  }
}

function isBefore(a: Position, b: Position): boolean {
  return (a.line - b.line || a.row - b.row) < 0
}

class WrappedText {
  readonly #first: number
  readonly #end: number
  readonly #wrapLine: (line: number) => Line[]
  readonly #wrapped = new Map<number, Line[]>()

  constructor(first: number, end: number, wrapLine: (line: number) => Line[]) {
    this.#first = first
    this.#end = end
    this.#wrapLine = wrapLine
  }

  moved(from: Position, rows: number): Position {
    let { line, row } = from.line < this.#first ? { line: this.#first, row: 0 } : from
    row += rows
    while (row < 0 && line > this.#first) row += this.#rowsOf(--line).length
    while (line < this.#end && row >= this.#rowsOf(line).length) row -= this.#rowsOf(line++).length
    return { line, row: Math.max(0, row) }
  }

  rowsFrom(top: Position, count: number): Line[] {
    const rows: Line[] = []
    for (let line = top.line; line < this.#end && rows.length < top.row + count; line++) {
      rows.push(...this.#rowsOf(line))
    }
    return rows.slice(top.row, top.row + count)
  }

  #rowsOf(line: number): Line[] {
    const rows = this.#wrapped.get(line) ?? this.#wrapLine(line)
    this.#wrapped.set(line, rows)
    return rows
  }
}
