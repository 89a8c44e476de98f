import { StringDecoder } from 'node:string_decoder'
import { unfinishedEscape } from '../../platform/escapes.ts'
import { revealControls } from '../../protocol/text.ts'
import { plainText } from '../hosts/plain-text.ts'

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
    const text = (this.#held + this.#decoder.write(bytes)).replace(/\r+/g, '\r')
    // A line feed may follow a return.
    this.#held = text.endsWith('\r') ? '\r' : unfinishedEscape(text)
    return this.#clean(text.slice(0, text.length - this.#held.length))
  }

  end(): string {
    return this.#clean(this.#held + this.#decoder.end())
  }

  #clean(text: string): string {
    let cleaned = ''
    for (const [index, drawing] of text.replaceAll('\r\n', '\n').split('\r').entries()) {
      const shown = (index > 0 && !this.#isAtLineStart ? '\n' : '') + plain(drawing)
      if (shown) this.#isAtLineStart = shown.endsWith('\n')
      cleaned += shown
    }
    return cleaned
  }
}
