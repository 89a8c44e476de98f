import { stripVTControlCharacters } from 'node:util'
import picocolors from 'picocolors'
import { revealControls, singleSpaced, truncate } from '../protocol/text.ts'
import { widthOf } from './text-width.ts'

function wantsColor(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env
  if (NO_COLOR) return false
  return FORCE_COLOR ? FORCE_COLOR !== '0' : Boolean(stream.isTTY) && TERM !== 'dumb'
}

export const color = picocolors.createColors(wantsColor(process.stdout))

/** Text from an agent, a repository or a tracker must not drive the terminal. */
export function safe(text: string): string {
  return revealControls(text.replace(/\r\n/g, '\n'))
}

export function oneLine(text: string, limit = 200): string {
  return safe(truncate(singleSpaced(text), limit))
}

export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`)
}

/** Unchanged into a pipe or a file, and made safe for a terminal. Waits for a slow reader. */
export function printVerbatim(text: string): Promise<void> {
  const shown = process.stdout.isTTY ? safe(stripVTControlCharacters(text)) : text
  return new Promise((resolve) => process.stdout.write(shown, () => resolve()))
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2))
}

/** Prints the data itself for `--json`, and otherwise what `describe` makes of it. */
export function present<Data>(
  options: { json?: boolean },
  data: Data,
  describe: (data: Data) => string[],
): void {
  if (options.json) printJson(data)
  else print(...describe(data))
}

export function printError(message: string): void {
  const { red } = picocolors.createColors(wantsColor(process.stderr))
  process.stderr.write(`${red('Error:')} ${safe(message)}\n`)
}

export function printWarning(message: string): void {
  const { yellow } = picocolors.createColors(wantsColor(process.stderr))
  process.stderr.write(`${yellow('Warning:')} ${safe(message)}\n`)
}

/** For what Helm says beside a command's own output, which has stdout to itself. */
export function printAside(...lines: string[]): void {
  const text = `${lines.join('\n')}\n`
  process.stderr.write(wantsColor(process.stderr) ? text : stripVTControlCharacters(text))
}

export function indent(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces))
}

/** Lines up columns, colours aside. The last column is free, and its further lines stay under it. */
export function table(rows: string[][]): string[] {
  const widths: number[] = []
  for (const row of rows) {
    for (const [column, cell] of row.slice(0, -1).entries()) {
      widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))
    }
  }
  return rows.map((row) => {
    const padded = row
      .slice(0, -1)
      .map((cell, column) => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell) + 2))
      .join('')
    return (padded + indent(row.at(-1) ?? '', widthOf(padded)).trimStart()).trimEnd()
  })
}

export function headedTable(headings: string[], rows: string[][]): string[] {
  return table([headings.map(color.dim), ...rows])
}

/** Name and value lines; those without a value are left out. */
export function facts(pairs: [name: string, value: string | null | undefined | false][]): string[] {
  return table(pairs.flatMap(([name, value]) => (value ? [[`  ${color.dim(name)}`, value]] : [])))
}

/** The local time, with the date unless it is today. Unlike the app's, it has one form in every locale, and needs no Intl. */
export function formatTime(iso: string): string {
  const time = new Date(iso)
  const clock = time.toTimeString().slice(0, 5)
  return time.toDateString() === new Date().toDateString()
    ? clock
    : `${time.toDateString().slice(4, 10)} ${clock}`
}
