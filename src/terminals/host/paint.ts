// Turns rows of cells back into escape sequences. xterm.js's serialize addon is not used: it restores colours
// wrongly under an alternate screen, and takes several times as long, during which every terminal stands still.

import type { IBuffer, IBufferCell, IBufferLine } from '@xterm/headless'
import { CSI } from '../../platform/terminal-modes.ts'
import type { Style } from './internals.ts'

export const PLAIN = `${CSI}m`

type Cell = IBufferCell & Style

/** Sets the whole style, whatever it was before. */
export function sgrOf(style: Style): string {
  if (style.isAttributeDefault()) return PLAIN
  let codes = '0'
  if (style.isBold()) codes += ';1'
  if (style.isDim()) codes += ';2'
  if (style.isItalic()) codes += ';3'
  if (style.isUnderline()) codes += ';4'
  if (style.isBlink()) codes += ';5'
  if (style.isInverse()) codes += ';7'
  if (style.isInvisible()) codes += ';8'
  if (style.isStrikethrough()) codes += ';9'
  if (style.isOverline()) codes += ';53'
  if (!style.isFgDefault()) codes += colorCodes(30, style.getFgColor(), style.isFgRGB())
  if (!style.isBgDefault()) codes += colorCodes(40, style.getBgColor(), style.isBgRGB())
  return `${CSI}${codes}m`
}

function colorCodes(base: number, color: number, isRgb: boolean): string {
  if (isRgb) return `;${base + 8};2;${color >> 16};${(color >> 8) & 255};${color & 255}`
  if (color >= 16) return `;${base + 8};5;${color}`
  return `;${color < 8 ? base + color : base + 52 + color}`
}

/**
 * The rows before `end`, from the cursor down, with as much of the scrollback as `maxCharacters` allows.
 * Rows that the terminal wrapped are made to wrap again, so that they still reflow.
 */
export function paintRows(buffer: IBuffer, cols: number, end: number, maxCharacters: number): string {
  const cell = buffer.getNullCell() as Cell
  const rows: string[] = []
  let characters = 0
  for (let y = end - 1; y >= 0 && (y >= buffer.baseY || characters < maxCharacters); y--) {
    const line = buffer.getLine(y) as IBufferLine
    const next = y + 1 < end ? buffer.getLine(y + 1) : undefined
    const row = paintRow(line, cols, cell) + (!next || wrapsInto(line, next, cols) ? '' : '\r\n')
    rows.push(row)
    characters += row.length
  }
  return rows.reverse().join('')
}

/** A row to be read rather than drawn: its colours, and no movement of the cursor. */
export function styledText(line: IBufferLine, cols: number): string {
  let end = Math.min(cols, line.length)
  while (end > 0 && widthAt(line, end - 1) === 0) end--
  let text = ''
  let style = PLAIN
  for (let x = 0; x < end; x += widthAt(line, x) || 1) {
    const cell = line.getCell(x) as Cell
    const sgr = sgrOf(cell)
    text += (sgr === style ? '' : sgr) + (cell.getChars() || ' ')
    style = sgr
  }
  return style === PLAIN ? text : text + PLAIN
}

/** Begins and ends in the plain style. */
function paintRow(line: IBufferLine, cols: number, cell: Cell): string {
  let text = ''
  let [fg, bg] = [0, 0]
  let blanks = 0
  // Wrapping gives a new row the colour of its first character, so there plain blanks are erased too.
  const erase = (): string => (bg !== 0 || line.isWrapped ? `${CSI}${blanks}X` : '')

  for (let x = 0; x < cols; ) {
    line.getCell(x, cell)
    const width = cell.getWidth()
    const chars = width > 0 && x + width <= cols ? cell.getChars() : ''
    const isRestyled = cell.fg !== fg || cell.bg !== bg
    if (blanks > 0 && (chars || isRestyled)) {
      text += `${erase()}${CSI}${x + 1}G`
      blanks = 0
    }
    if (isRestyled) {
      text += sgrOf(cell)
      fg = cell.fg
      bg = cell.bg
    }
    if (chars) text += chars
    else blanks++
    x += chars ? width : 1
  }
  if (blanks > 0) text += erase()
  return fg === 0 && bg === 0 ? text : text + PLAIN
}

/** Whether printing the two rows one after the other breaks the line at the same place. */
function wrapsInto(line: IBufferLine, next: IBufferLine, cols: number): boolean {
  if (!next.isWrapped || widthAt(next, 0) === 0) return false
  const isFilledTo = (end: number): boolean => widthAt(line, end - 1) === 1 || widthAt(line, end - 2) === 2
  return isFilledTo(cols) || (widthAt(next, 0) === 2 && widthAt(line, cols - 1) === 0 && isFilledTo(cols - 1))
}

/** Of the character that begins there, and 0 if none does. */
export function widthAt(line: IBufferLine, x: number): number {
  const cell = line.getCell(x)
  return cell?.getChars() ? cell.getWidth() : 0
}
