import { StringDecoder } from 'node:string_decoder'
import { revealControls } from '../../protocol/text.ts'
import { plainText } from '../hosts/plain-text.ts'

/** The beginning of an escape sequence, of a length that one may have, or returns that a line feed may follow. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it is there to find them
const UNFINISHED = /(\x1b(\[[0-?]{0,64}|\][^\x07\x1b\n]{0,2048}\x1b?|[()#])?|\r{1,8})$/

/** Most output is plain already, and `plainText` goes line by line. */
function plain(text: string): string {
  return revealControls(text) === text ? text : plainText(text)
}

/** Makes plain text of output that arrives in pieces, wherever they are cut. Each redrawing of a line is a line. */
export class TextStream {
  readonly #decoder = new StringDecoder()
  #held = ''
  #isAtLineStart = true

  push(bytes: Buffer): string {
    const text = this.#held + this.#decoder.write(bytes)
    this.#held = UNFINISHED.exec(text)?.[0] ?? ''
    return this.#clean(text.slice(0, text.length - this.#held.length))
  }

  end(): string {
    return this.#clean(this.#held + this.#decoder.end())
  }

  #clean(text: string): string {
    let cleaned = ''
    for (const [index, drawing] of text
      .replace(/\r+(\n?)/g, (_, feed) => feed || '\r')
      .split('\r')
      .entries()) {
      const shown = (index > 0 && !this.#isAtLineStart ? '\n' : '') + plain(drawing)
      if (shown) this.#isAtLineStart = shown.endsWith('\n')
      cleaned += shown
    }
    return cleaned
  }
}
