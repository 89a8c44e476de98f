import { Unicode11Addon } from '@xterm/addon-unicode11'
import xterm, { type IBufferLine, type Terminal } from '@xterm/headless'
import { limitCounts } from '../../protocol/terminal-counts.ts'
import { TERMINAL_LIMITS, type TerminalSize } from '../../protocol/terminals.ts'
import { internalsOf } from './internals.ts'
import { usedRows } from './snapshot.ts'

export function createScreen(size: TerminalSize): Terminal {
  const screen = new xterm.Terminal({
    ...size,
    scrollback: TERMINAL_LIMITS.scrollbackLines,
    allowProposedApi: true,
    windowOptions: { getWinSizeChars: true, pushTitle: true, popTitle: true },
    logLevel: 'off',
  })
  screen.loadAddon(new Unicode11Addon())
  screen.unicode.activeVersion = '11'
  limitCounts(screen)
  return screen
}

/**
 * Parses at once, where `write` would queue. Nothing can pile up, then: a flooding program waits for the host's
 * next read, and each turn of the event loop gives every terminal one.
 */
export function draw(screen: Terminal, data: string | Uint8Array): void {
  internalsOf(screen)._inputHandler.parse(data)
}

function plainText(row: IBufferLine, cols: number): string {
  return row.translateToString(true, 0, cols)
}

/** The last lines, wrapped rows joined. Without a count, those that begin on the screen or reach it. */
export function readLines(screen: Terminal, count: number | undefined, textOf = plainText): string[] {
  const buffer = screen.buffer.active
  const lines: string[] = []
  let line = ''
  for (let y = usedRows(buffer) - 1; y >= 0; y--) {
    if (count === undefined ? y < buffer.baseY && line === '' : lines.length === count) break
    const row = buffer.getLine(y) as IBufferLine
    line = textOf(row, screen.cols) + line
    if (row.isWrapped && y > 0) continue
    lines.push(line.trimEnd())
    line = ''
  }
  return lines.reverse()
}
