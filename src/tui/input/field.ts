import { revealControls } from '../../protocol/text.ts'
import { graphemesOf, type Line, styled, widthOf } from '../drawing/line.ts'
import { type Input, isCharacter } from './keys.ts'

/** More than any one character takes, so that an edit need not read the whole of a long paste. */
const LONGEST_GRAPHEME = 256

/** One line of text that is being typed, with a shell's editing keys. */
export class Field {
  #before = ''
  #after = ''

  get text(): string {
    return this.#before + this.#after
  }

  set text(text: string) {
    this.#before = text
    this.#after = ''
  }

  take(input: Input): void {
    if ('paste' in input) this.#before += fromPaste(input.paste)
    else if (isCharacter(input.key)) this.#before += input.key
    else this.#edit(input.key)
  }

  /** The part around the cursor that fits. A command from History may hold controls, which must hide none of it. */
  draw(width: number): Line {
    const [under = ' ', ...after] = graphemesOf(revealControls(this.#after.slice(0, width * 4)))
    const before = graphemesOf(revealControls(this.#before.slice(-width * 4))).slice(-width)
    while (before.length > 0 && widthOf(before.join('')) > width - 3) before.shift()
    return [before.join(''), styled('inverse', under), after.join('')]
  }

  #edit(key: string): void {
    const last = graphemesOf(this.#before.slice(-LONGEST_GRAPHEME)).at(-1)?.length ?? 0
    const next = graphemesOf(this.#after.slice(0, LONGEST_GRAPHEME))[0]?.length ?? 0
    const cursor = this.#before.length
    const wordStart = this.#before.trimEnd().search(/(?<!\S)\S*$/)
    if (key === 'Left') this.#replace(cursor - last, cursor - last)
    else if (key === 'Right') this.#replace(cursor + next, cursor + next)
    else if (key === 'Home' || key === 'Ctrl+A') this.#replace(0, 0)
    else if (key === 'End' || key === 'Ctrl+E') this.#replace(Infinity, Infinity)
    else if (key === 'Backspace') this.#replace(cursor - last, cursor)
    else if (key === 'Delete' || key === 'Ctrl+D') this.#replace(cursor, cursor + next)
    else if (key === 'Ctrl+W' || key === 'Alt+Backspace') this.#replace(wordStart, cursor)
    else if (key === 'Ctrl+U') this.#replace(0, cursor)
    else if (key === 'Ctrl+K') this.#replace(cursor, Infinity)
  }

  /** Puts the cursor in place of what lies between two offsets. */
  #replace(from: number, to: number): void {
    const { text } = this
    this.#before = text.slice(0, from)
    this.#after = text.slice(to)
  }
}

/** A paste never presses Enter, and brings nothing that the screen would hide. */
function fromPaste(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .replace(/(?<!\n)\n+$/, '')
}
