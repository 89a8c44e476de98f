import { plainText } from '../hosts/plain-text.ts'

/** Line editors and terminals limit a line's length, the strictest to 1,023 bytes. */
const PIECE_LENGTH = 600
/** A line that has not ended by now is passed on as it is. */
const MAX_LINE_LENGTH = 1_000_000
const MARKER_ROOM = 64

/** A line editor would act on a control character, and outside a UTF-8 locale on any that is not ASCII. */
const UNTYPABLE = /[^ -~]/

/**
 * What to type so that the shell itself runs a command between two markers, as `cd` has to last. The markers are put
 * together by printf, so the echo of this line is never taken for one.
 */
export function markedCommand(command: string, id: string, shell: string): string {
  const [word, status] = shell.endsWith('fish') ? [fishWord(command), '$status'] : [posixWord(command), '$?']
  return ` printf '[helm %s]\\n' ${id}; eval ${word}; printf '[helm %s: exit %s]\\n' ${id} ${status}`
}

function posixWord(command: string): string {
  // The space keeps eval from taking a leading dash for an option.
  const text = command.startsWith('-') ? ` ${command}` : command
  if (!UNTYPABLE.test(text)) return inPieces(text, (piece) => `'${piece.replaceAll("'", "'\\''")}'`)
  const octal = (byte: number): string => `\\0${byte.toString(8).padStart(3, '0')}`
  const escapes = (piece: string): string =>
    piece.replace(/[^ -~]|['\\!]/gu, (character) =>
      character === '\n' ? '\\n' : [...Buffer.from(character)].map(octal).join(''),
    )
  return `"$(printf %b ${inPieces(text, (piece) => `'${escapes(piece)}'`)})"`
}

function fishWord(command: string): string {
  const hex = (byte: number): string => `\\X${byte.toString(16).padStart(2, '0')}`
  const quoted = command
    .replace(/['\\]/g, '\\$&')
    .replace(/[^ -~]+/g, (characters) => `'${[...Buffer.from(characters)].map(hex).join('')}'`)
  return `'${quoted}'`
}

/** One word over as many typed lines as it takes. */
function inPieces(text: string, quote: (piece: string) => string): string {
  const lines = ['']
  for (const character of text) {
    if (quote(lines.at(-1) ?? '').length > PIECE_LENGTH) lines.push('')
    lines[lines.length - 1] += character
  }
  return lines.map(quote).join('\\\r')
}

/** Picks a marked command's output and exit code out of all that its pane prints. */
export class MarkedOutput {
  hasBegun = false
  exitCode: number | null = null
  readonly #begin: RegExp
  readonly #end: RegExp
  #pending = ''

  constructor(id: string) {
    this.#begin = new RegExp(`\\[helm ${id}\\]\\r*\\n`)
    this.#end = new RegExp(`\\[helm ${id}: exit (\\d+)\\]`)
  }

  /** Gives the output that this chunk completes, as plain text. */
  take(chunk: string): string {
    if (this.exitCode !== null) return ''
    this.#pending += chunk
    if (!this.hasBegun) {
      const begin = this.#begin.exec(this.#pending)
      this.#pending = this.#pending.slice(begin ? begin.index + begin[0].length : -MARKER_ROOM)
      if (!begin) return ''
      this.hasBegun = true
    }
    const end = this.#end.exec(this.#pending)
    if (end) {
      this.exitCode = Number(end[1])
      return this.#release(end.index)
    }
    const { length } = this.#pending
    return this.#release(
      length > MAX_LINE_LENGTH ? length - MARKER_ROOM : this.#pending.lastIndexOf('\n') + 1,
    )
  }

  /** The unfinished line of a command that has not ended. */
  rest(): string {
    return this.hasBegun && this.exitCode === null ? this.#release(this.#pending.length) : ''
  }

  #release(length: number): string {
    const text = this.#pending.slice(0, length)
    this.#pending = this.#pending.slice(length)
    return plainText(text)
  }
}
