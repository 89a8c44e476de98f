import type { IBuffer, IBufferCell, IBufferLine, Terminal } from '@xterm/headless'
import { CSI } from '../../platform/terminal-modes.ts'
import { internalsOf, type Style } from './internals.ts'
import { PLAIN, paintRows, sgrOf, widthAt } from './paint.ts'

/** Older scrollback is left out beyond this, which only very wide or colourful rows reach. */
const MAX_CHARACTERS = 2_000_000

const MOUSE_MODES = { none: null, x10: 9, vt200: 1000, drag: 1002, any: 1003 }
const MOUSE_ENCODINGS: Record<string, number> = { SGR: 1006, SGR_PIXELS: 1016 }
const CURSOR_STYLES = { block: 2, underline: 4, bar: 6 }

/** What brings a reset terminal of the same size to the same state: both screens, the cursor and the modes. */
export function snapshotOf(terminal: Terminal, withScrollback: boolean): string {
  const { normal, active } = terminal.buffer
  const { buffers, _inputHandler, _charsetService } = internalsOf(terminal)
  const paint = (buffer: IBuffer): string =>
    paintRows(buffer, terminal.cols, buffer.baseY + terminal.rows, withScrollback ? MAX_CHARACTERS : 0)
  const toSavedCursor = (state: typeof buffers.normal, { baseY }: IBuffer): string =>
    moveTo(state.savedX, Math.max(state.savedY - baseY, 0)) + sgrOf(state.savedCurAttrData)

  let text = paint(normal)
  if (active.type === 'alternate') {
    text += `${toSavedCursor(buffers.normal, normal)}${CSI}?1049h${PLAIN}${CSI}H${CSI}J${paint(active)}`
  }
  text += `${toSavedCursor(buffers.active, active)}\x1b7`

  const { scrollTop, scrollBottom } = buffers.active
  if (scrollTop > 0 || scrollBottom < terminal.rows - 1) text += `${CSI}${scrollTop + 1};${scrollBottom + 1}r`
  if (terminal.modes.originMode) text += `${CSI}?6h`
  text += toCursor(terminal, terminal.modes.originMode ? scrollTop : 0) + sgrOf(_inputHandler._curAttrData)
  const drawsLines = _charsetService.charset?.q === '─'
  return text + modesOf(terminal) + (drawsLines ? '\x1b(0' : '')
}

/** Only the text and its colours, as whole lines. A full-screen program's last picture follows the scrollback. */
export function transcriptOf(terminal: Terminal): string {
  return [...new Set([terminal.buffer.normal, terminal.buffer.active])]
    .map((buffer) => paintRows(buffer, terminal.cols, usedRows(buffer), MAX_CHARACTERS))
    .map((rows) => rows && `${rows}\r\n`)
    .join('')
}

export function usedRows(buffer: IBuffer): number {
  const isBlank = (y: number): boolean => !buffer.getLine(y)?.translateToString().trim()
  let count = buffer.length
  while (count > 0 && isBlank(count - 1)) count--
  return count
}

function moveTo(x: number, y: number): string {
  return `${CSI}${y + 1};${x + 1}H`
}

function toCursor({ buffer: { active }, cols }: Terminal, top: number): string {
  const y = Math.max(active.cursorY - top, 0)
  if (active.cursorX < cols) return moveTo(active.cursorX, y)
  // The cursor is about to wrap, and only printing the last character leaves it so.
  const line = active.getLine(active.baseY + active.cursorY) as IBufferLine
  const x = widthAt(line, cols - 2) === 2 ? cols - 2 : cols - 1
  const cell = line.getCell(x) as IBufferCell & Style
  return moveTo(x, y) + sgrOf(cell) + (x + widthAt(line, x) === cols ? cell.getChars() : ' ')
}

function modesOf(terminal: Terminal): string {
  const { modes } = terminal
  const { coreService, coreMouseService } = internalsOf(terminal)
  const { cursorStyle, cursorBlink } = coreService.decPrivateModes
  const privateModes = [
    modes.applicationCursorKeysMode && 1,
    modes.reverseWraparoundMode && 45,
    modes.sendFocusMode && 1004,
    modes.bracketedPasteMode && 2004,
    MOUSE_MODES[modes.mouseTrackingMode],
    MOUSE_ENCODINGS[coreMouseService.activeEncoding],
  ]
  return [
    ...privateModes.map((mode) => mode && `${CSI}?${mode}h`),
    modes.applicationKeypadMode && '\x1b=',
    modes.insertMode && `${CSI}4h`,
    !modes.wraparoundMode && `${CSI}?7l`,
    coreService.isCursorHidden && `${CSI}?25l`,
    cursorStyle && `${CSI}${CURSOR_STYLES[cursorStyle] - (cursorBlink ? 1 : 0)} q`,
  ]
    .filter(Boolean)
    .join('')
}
