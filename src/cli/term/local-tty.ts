// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are the subject here
import { spawnSync } from 'node:child_process'
import { writeSync } from 'node:fs'
import { constants } from 'node:os'
import { CSI, PLAIN_MODES } from '../../platform/terminal-modes.ts'
import { HelmError } from '../../protocol/errors.ts'
import { TERMINAL_LIMITS, type TerminalSize } from '../../protocol/terminals.ts'

export const DETACH_KEY = 'Ctrl+\\'

const SIGNALS = ['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGQUIT'] as const
/** Private modes that are set or reset, or a full reset. */
const MODE_CHANGES = /\x1b\[\?([\d;]+)([hl])|\x1bc/g
const ALTERNATE_SCREEN = /\b(47|1047|1049)\b/

/** The user's own terminal, while it shows another. However the process ends, it is left as it was found. */
export class LocalTty {
  #isOnAlternateScreen = false
  #isTaken = false

  constructor() {
    if (process.stdin.isTTY && process.stdout.isTTY) return
    throw new HelmError(
      'invalid_input',
      'Attaching needs a terminal. Over ssh, add -t; in a script, use `helm term read` and `helm term send`.',
    )
  }

  get size(): TerminalSize {
    return {
      cols: Math.min(Math.max(process.stdout.columns || 80, 2), TERMINAL_LIMITS.cols),
      rows: Math.min(process.stdout.rows || 24, TERMINAL_LIMITS.rows),
    }
  }

  /** Makes the screen blank and plain, for a snapshot. */
  reset(): void {
    // The first time, what the user had on screen is scrolled away rather than erased.
    const kept = this.#isTaken ? '' : `${CSI}22;0t${'\n'.repeat(this.size.rows)}`
    if (!this.#isTaken) this.#take()
    this.write(`${this.#leaveProgram()}${kept}${CSI}H${CSI}J`)
  }

  write(data: string | Buffer, onDrawn?: () => void): void {
    for (const [, modes, direction] of data.toString('latin1').matchAll(MODE_CHANGES)) {
      if (modes === undefined || ALTERNATE_SCREEN.test(modes)) this.#isOnAlternateScreen = direction === 'h'
    }
    process.stdout.write(data, onDrawn)
  }

  /** On the last row, until something draws over it. */
  notify(text: string): void {
    const shown = text.slice(0, this.size.cols - 1)
    this.write(`\x1b7${CSI}${this.size.rows}H${CSI}0;7m${shown}${CSI}K\x1b8`)
  }

  release(): void {
    if (!this.#isTaken) return
    this.#isTaken = false
    try {
      writeSync(process.stdout.fd, `${this.#leaveProgram()}${CSI}23;0t\r\n${CSI}J`)
      process.stdin.setRawMode(false)
    } catch {
      // The terminal is gone, as when ssh has lost its connection.
    }
  }

  #take(): void {
    this.#isTaken = true
    process.on('exit', () => this.release())
    for (const signal of SIGNALS) process.on(signal, () => process.exit(128 + constants.signals[signal]))
    process.stdin.setRawMode(true)
    // Node's raw mode still turns a line feed into CR LF, which moves a full-screen program's cursor.
    spawnSync('/bin/stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] })
  }

  /** A terminal keeps some modes for each of its two screens. */
  #leaveProgram(): string {
    return this.#isOnAlternateScreen ? `${PLAIN_MODES}${CSI}?1049l${PLAIN_MODES}` : PLAIN_MODES
  }
}
