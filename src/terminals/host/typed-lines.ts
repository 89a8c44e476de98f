// biome-ignore-all lint/suspicious/noControlCharactersInRegex: keys are the subject here
import { SECOND } from '../../platform/clock.ts'

/** A new shell may keep a line waiting for five of them. */
const ECHO_TIME = 15 * SECOND
const MAX_CHARACTERS = 32_000

/** A key's escape sequence, a control character, or a run of text. */
const INPUT = /\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)|[\x00-\x1f\x7f]|[^\x00-\x1f\x7f]+/g
/** Ctrl+C and Ctrl+U. */
const CLEARING_KEYS = ['\x03', '\x15']
const PASTE = { start: '\x1b[200~', end: '\x1b[201~' }

/** What was typed lately, so that its echo can be told from a program's own words. */
export class TypedLines {
  #ended: { text: string; at: number }[] = []
  /** With the line breaks of a paste, which submit nothing. */
  #open = ''
  #isInPaste = false

  /** Gives the lines that it submits. */
  add(data: string): string[] {
    const submitted: string[] = []
    for (const piece of data.match(INPUT) ?? []) {
      const isBreak = piece === '\r' || piece === '\n'
      if (piece === PASTE.start || piece === PASTE.end) this.#isInPaste = piece === PASTE.start
      else if (isBreak && !this.#isInPaste) submitted.push(this.#endLine())
      else if (CLEARING_KEYS.includes(piece)) this.#endLine()
      else if (piece === '\x7f') this.#open = withoutLastCharacter(this.#open)
      else if (isBreak || piece >= ' ') this.#open = (this.#open + piece).slice(-MAX_CHARACTERS)
    }
    this.#forgetOld()
    return submitted
  }

  recent(): string[] {
    this.#forgetOld()
    return [...this.#ended.map(({ text }) => text), this.#open].flatMap(
      (text) => text.match(/[^\r\n]+/g) ?? [],
    )
  }

  #endLine(): string {
    const text = this.#open
    if (text) this.#ended.push({ text, at: performance.now() })
    this.#open = ''
    return text
  }

  #forgetOld(): void {
    const oldest = performance.now() - ECHO_TIME
    let characters = 0
    const lastOld = this.#ended.findLastIndex(({ text, at }) => {
      characters += text.length
      return at < oldest || characters > MAX_CHARACTERS
    })
    this.#ended.splice(0, lastOld + 1)
  }
}

function withoutLastCharacter(text: string): string {
  return text.slice(0, -2) + text.slice(-2).replace(/.$/su, '')
}
