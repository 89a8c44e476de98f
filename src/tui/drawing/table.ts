import { dim, fit, joined, type Line, widthOf } from './line.ts'

const GAP = '  '
const NARROWEST = 4
/** The last column is cut first, down to this. */
const LAST_COLUMN = 24

/** A heading that begins with `>` is for a column of numbers. The first line holds the headings. */
export function table(headings: string[], rows: Line[][], width: number): Line[] {
  const all = [headings.map((heading) => dim(heading.replace('>', ''))), ...rows]
  const widths = headings.map((_, column) =>
    all.reduce((widest, row) => Math.max(widest, Math.min(width, widthOf(row[column] ?? ''))), 0),
  )
  narrow(widths, width - GAP.length * (widths.length - 1))
  return all.map((row) =>
    joined(
      widths.map((size, column) =>
        fit(row[column] ?? '', size, headings[column]?.[0] === '>' ? 'right' : 'left'),
      ),
      GAP,
    ),
  )
}

/** Names and values; those without a value are left out. */
export function facts(pairs: [name: string, value: Line | null | undefined | false][]): Line[] {
  return pairs.flatMap(([name, value]) => (value ? [[dim(name.padEnd(9)), value]] : []))
}

function narrow(widths: number[], room: number): void {
  const last = widths.length - 1
  for (let excess = widths.reduce((sum, width) => sum + width, 0) - room; excess > 0; excess--) {
    const column = (widths[last] ?? 0) > LAST_COLUMN ? last : widths.lastIndexOf(Math.max(...widths))
    const width = widths[column] ?? 0
    if (width <= NARROWEST) return
    widths[column] = width - 1
  }
}
