import type { ReadStream, WriteStream } from 'node:tty'
import { CSI, PLAIN_MODES } from '../platform/terminal-modes.ts'
import type { Size } from './drawing/line.ts'
import { type Input, readKeys } from './input/keys.ts'

/** The alternate screen, no cursor, no wrapping at the margin, and bracketed paste. */
const TAKE = `${CSI}?1049h${CSI}?25l${CSI}?7l${CSI}?2004h`
const GIVE_BACK = `${CSI}0m${CSI}?2004l${CSI}?7h${CSI}?25h${CSI}?1049l`

/**
 * The operator's terminal. Ink's own output would clear it, scrollback and all, for every frame of a program that
 * fills the screen; this writes only the rows that changed.
 */
export class Terminal {
  readonly #input: ReadStream
  readonly #output: WriteStream
  #shown: string[] = []
  #isTaken = false

  constructor(input: ReadStream, output: WriteStream) {
    this.#input = input
    this.#output = output
  }

  get size(): Size {
    return { width: this.#output.columns || 80, height: this.#output.rows || 24 }
  }

  get isTaken(): boolean {
    return this.#isTaken
  }

  listen(onInput: (input: Input) => void, onResize: () => void): void {
    readKeys(this.#input, (input) => this.#isTaken && onInput(input))
    this.#output.on('resize', () => {
      this.forget()
      onResize()
    })
  }

  take(): void {
    this.#isTaken = true
    this.forget()
    this.#input.setRawMode(true).resume()
    this.#output.write(TAKE)
    // Node hears of a resize only while it is in the foreground, and this makes it look again.
    process.emit('SIGWINCH')
  }

  /** Safe to repeat, and done at once, so that it can run as the process exits. */
  giveBack(): void {
    if (!this.#isTaken) return
    this.#isTaken = false
    this.#output.write(GIVE_BACK)
    this.#input.setRawMode(false).pause()
  }

  /** After a lost connection the host's modes are still set, and a mouse's reports would be read as keys. */
  tidy(): void {
    this.#output.write(PLAIN_MODES)
  }

  /** The next frame is then written whole. */
  forget(): void {
    this.#shown = []
  }

  show(rows: string[]): void {
    const changes = rows.map((row, index) =>
      row === this.#shown[index] ? '' : `${CSI}${index + 1}H${CSI}2K${row}`,
    )
    this.#shown = rows
    // A terminal that knows synchronised output shows the frame in one go.
    if (changes.some(Boolean)) this.#output.write(`${CSI}?2026h${changes.join('')}${CSI}?2026l`)
  }

  /** For the time that it is given back. */
  async waitForKey(): Promise<void> {
    this.#output.write('\nPress any key to go back to Helm. ')
    await new Promise((resolve) => this.#input.setRawMode(true).once('keypress', resolve).resume())
    this.#output.write('\r\n')
  }
}
