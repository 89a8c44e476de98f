import stringWidth from 'string-width'
import { plainText } from '../../fleet/hosts/plain-text.ts'

export type Style = 'bold' | 'dim' | 'inverse' | 'red' | 'green' | 'yellow' | 'blue' | 'magenta' | 'cyan'

export interface Span {
  text: string
  styles: Style[]
}

/** Everything on the screen is one of these. Style is kept apart from text, so any text may come from anywhere. */
export type Line = string | Span | Line[]

export interface Size {
  width: number
  height: number
}

const TAB_STOP = 8
/** Printable, and one column for each character. Most text is, and then needs no closer look. */
const SIMPLE = /^[ -~·…›⏎●•×]*$/
const segmenter = new Intl.Segmenter()

export function styled(style: Style | null, line: Line): Line {
  return style ? spansOf(line).map(({ text, styles }) => ({ text, styles: [...styles, style] })) : line
}

export const bold = (line: Line): Line => styled('bold', line)
export const dim = (line: Line): Line => styled('dim', line)
export const red = (line: Line): Line => styled('red', line)
export const green = (line: Line): Line => styled('green', line)
export const yellow = (line: Line): Line => styled('yellow', line)
export const cyan = (line: Line): Line => styled('cyan', line)

/** The only way from a string to a span, and so to the screen: it takes out whatever could drive a terminal. */
export function spansOf(line: Line): Span[] {
  if (Array.isArray(line)) return line.flatMap(spansOf)
  return [typeof line === 'string' ? { text: printable(line), styles: [] } : line]
}

export function graphemesOf(text: string): string[] {
  return SIMPLE.test(text) ? [...text] : Array.from(segmenter.segment(text), ({ segment }) => segment)
}

export function widthOf(line: Line): number {
  return spansOf(line).reduce((width, { text }) => width + columnsOf(text), 0)
}

/** Leaves out the parts that are absent. */
export function joined(parts: (Line | null | undefined | false)[], separator: Line = dim(' · ')): Line {
  return parts
    .filter((part): part is Line => Boolean(part))
    .map((part, index) => (index ? [separator, part] : part))
}

/** Exactly `width` columns: padded, or cut with an ellipsis. */
export function fit(line: Line, width: number, align: 'left' | 'right' = 'left'): Line {
  const spans = spansOf(line)
  const shown = widthOf(spans) > width ? [split(spans, width - 1)[0], width > 0 ? '…' : ''] : spans
  const padding = ' '.repeat(Math.max(0, width - widthOf(shown)))
  return align === 'left' ? [shown, padding] : [padding, shown]
}

/** Breaks after a space where there is one in the second half of a row. */
export function wrap(line: Line, width: number): Line[] {
  const rows: Line[] = []
  let rest = spansOf(line)
  do {
    let [row, after] = split(rest, Math.max(2, width))
    const text = row.map((span) => span.text).join('')
    const atSpace = columnsOf(text.slice(0, text.lastIndexOf(' ') + 1))
    if (after.length > 0 && atSpace > width / 2) [row, after] = split(rest, atSpace)
    // One character can be wider than the row.
    if (after.length > 0 && text === '') break
    rows.push(row)
    rest = after
  } while (rest.length > 0)
  return rows
}

/** What fits in `width` columns, and the rest. */
function split(spans: Span[], width: number): [Span[], Span[]] {
  let room = Math.max(0, width)
  for (const [index, { text, styles }] of spans.entries()) {
    const fitting = prefixOf(text, room)
    if (fitting.length < text.length) {
      return [
        [...spans.slice(0, index), { text: fitting, styles }],
        [{ text: text.slice(fitting.length), styles }, ...spans.slice(index + 1)],
      ]
    }
    room -= columnsOf(text)
  }
  return [spans, []]
}

function prefixOf(text: string, width: number): string {
  if (SIMPLE.test(text.slice(0, width + 1))) return text.slice(0, width)
  let used = 0
  for (const { segment, index } of segmenter.segment(text)) {
    used += columnsOf(segment)
    if (used > width) return text.slice(0, index)
  }
  return text
}

function columnsOf(text: string): number {
  return SIMPLE.test(text) ? text.length : stringWidth(text)
}

function printable(raw: string): string {
  if (SIMPLE.test(raw)) return raw
  // Terminals differ on whether a character of no width takes a column.
  const text = plainText(raw)
    .replaceAll('\n', '⏎')
    .replace(/(?!\u200D)[\p{Cf}\p{Zl}\p{Zp}]|^[\p{M}\u200D]/gu, '\uFFFD')
  const parts = text.split('\t')
  const last = parts.pop()
  return parts.map((part) => part + ' '.repeat(TAB_STOP - (columnsOf(part) % TAB_STOP))).join('') + last
}
