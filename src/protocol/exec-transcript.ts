import { EXEC_LIMITS, type ExecLine, type LineKind } from './exec.ts'

/** Gathers a run's output into its last lines, in the order in which they began. */
export class Transcript {
  readonly #lines: ExecLine[] = []
  readonly #unfinished = new Map<LineKind, ExecLine>()
  #characters = 0
  #omittedLines = 0

  /** Unfinished lines too. */
  get lines(): ExecLine[] {
    return this.#lines.map((line) => ({ ...line }))
  }

  get omittedLines(): number {
    return this.#omittedLines
  }

  append(kind: LineKind, text: string): void {
    const pieces = text.split('\n')
    const rest = pieces.pop()
    this.#skip(kind, pieces.length - EXEC_LIMITS.lines)
    for (const piece of pieces.slice(-EXEC_LIMITS.lines)) {
      this.#extend(kind, piece)
      this.#unfinished.delete(kind)
    }
    if (rest) this.#extend(kind, rest)
    this.#dropOldest()
  }

  /** In a flood, lines that would be dropped at once are only counted. */
  #skip(kind: LineKind, count: number): void {
    if (count <= 0) return
    const continuesALine = this.#unfinished.delete(kind)
    this.#omittedLines += continuesALine ? count - 1 : count
  }

  #extend(kind: LineKind, text: string): void {
    let line = this.#unfinished.get(kind) ?? this.#begin(kind)
    line.text += text
    this.#characters += text.length
    while (line.text.length > EXEC_LIMITS.lineCharacters) {
      const whole = line.text
      line.text = whole.slice(0, EXEC_LIMITS.lineCharacters).replace(/[\uD800-\uDBFF]$/, '')
      line = this.#begin(kind, whole.slice(line.text.length))
    }
  }

  #begin(kind: LineKind, text = ''): ExecLine {
    const line = { kind, text }
    this.#lines.push(line)
    this.#unfinished.set(kind, line)
    return line
  }

  #dropOldest(): void {
    let count = 0
    for (const line of this.#lines) {
      const fits =
        this.#lines.length - count <= EXEC_LIMITS.lines && this.#characters <= EXEC_LIMITS.characters
      if (fits) break
      count++
      this.#characters -= line.text.length
      if (this.#unfinished.get(line.kind) === line) this.#unfinished.delete(line.kind)
    }
    this.#lines.splice(0, count)
    this.#omittedLines += count
  }
}
