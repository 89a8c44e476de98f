// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are the subject here
// Output is handled here as text with one character for each byte.

/** A longer sequence, such as an image, is passed on in pieces. */
const MAX_HELD_BYTES = 64 * 1024

/**
 * A string (OSC, APC, PM, SOS, or a DCS, which no bell ends) up to the first half of its terminator, or the start of
 * a CSI or ESC sequence.
 */
const UNFINISHED = /^\x1b(?:[\]_^X][^\x07\x18\x1a\x1b]*\x1b?|P[^\x18\x1a\x1b]*\x1b?|\[[0-?]*[ -/]*|[ -/]*)$/

const UNFINISHED_CHARACTER = /(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/

/** The 8-bit controls that begin or end a sequence, in UTF-8. Each is short for ESC and a character. */
const EIGHT_BIT_FORM = /\xc2[\x90\x98\x9a-\x9f]/g

const NO_WHOLE_CSI = /\x1b(?!\[[ -?]*[@-~])/

const STRING_TERMINATOR = '\x1b\\'

/** The controls that do not end a CSI or ESC sequence. A terminal acts on them, and goes on with the sequence. */
const PASSING = String.raw`\x00-\x17\x19\x1c-\x1f\x7f`
const PASSING_CONTROLS = new RegExp(`[${PASSING}]`, 'g')

/** A CSI or ESC sequence that holds such a control, short of its final character. */
const INTERRUPTED = anyOf([
  String.raw`\x1b(?:[${PASSING}]+\[|\[[ -?]*[${PASSING}])[ -?${PASSING}]*`,
  String.raw`\x1b[ -/]*[${PASSING}][ -/${PASSING}]*`,
])

/** An OSC, or the head of a DCS, that holds a control. There a terminal ignores it. */
const WITH_IGNORED_CONTROLS = anyOf([
  String.raw`\x1b\][ -\xff]*(?!\x07)[\x00-\x17\x19\x1c-\x1f][^\x07\x18\x1a\x1b]*`,
  String.raw`\x1bP[ -?]*[${PASSING}][ -?${PASSING}]*`,
])

const QUERIES = anyOf([
  // Device attributes, status and cursor reports, modes, the version, the keyboard and graphics.
  /\x1b\[(?:[>=]?[\d;:]*c|\??[\d;:]*n|\??[\d;:]*\$p|>[\d;:]*q|\?u|\?\d+m|\?[\d;]*S)|\x1bZ/,
  // The window.
  /\x1b\[0*(?:1[13-689]|2[01])(?:[;:][\d;:]*)?t/,
  // Settings, terminfo and kitty's graphics. Any escape ends a string, and may have been held for the next piece.
  /\x1bP[\d;:]*[$+]q[^\x18\x1a\x1b]*(?:\x1b\\|(?=\x1b)|$)|\x1b_G[^\x1b]*\x1b\\/,
  // Colours and the clipboard.
  /\x1b\]0*(?:[45]|1\d|52);(?:[^\x07\x18\x1a\x1b]*;)?\?(?:;[^\x07\x18\x1a\x1b]*)?(?:\x07|\x1b\\|(?=[\x18\x1a\x1b])|$)/,
])

/** A far quicker search, which spares coloured text the one above. */
const MORE_THAN_COLOUR = /\x1b(?!\[[\d;]*m)/

function anyOf(patterns: (RegExp | string)[]): RegExp {
  return new RegExp(patterns.map((pattern) => new RegExp(pattern).source).join('|'), 'g')
}

/**
 * Cuts output only between escape sequences and UTF-8 characters, so that a viewer can begin at any piece. Every
 * sequence comes out in its plain form, the only one that is looked for later.
 */
export class SequenceJoiner {
  #held = ''

  next(chunk: string): string {
    const text = inPlainForm(this.#held + chunk)
    const end = startOfUnfinished(text)
    const cut = text.length - end > MAX_HELD_BYTES ? text.length : end
    this.#held = text.slice(cut)
    return text.slice(0, cut)
  }
}

/** The same to a terminal, with every sequence in its 7-bit form and no control inside it. */
function inPlainForm(text: string): string {
  const inSevenBits = text.includes('\xc2') ? text.replace(EIGHT_BIT_FORM, sevenBitForm) : text
  // Most output has nothing but whole CSI sequences, and one search tells.
  if (!NO_WHOLE_CSI.test(inSevenBits)) return inSevenBits
  return inSevenBits
    .replace(INTERRUPTED, withControlsFirst)
    .replace(WITH_IGNORED_CONTROLS, (sequence) => sequence.replace(PASSING_CONTROLS, ''))
}

/** The terminator keeps the controls out of a string that the sequence ended. DEL does nothing. */
function withControlsFirst(sequence: string): string {
  const controls = sequence.match(PASSING_CONTROLS)?.join('').replaceAll('\x7f', '')
  return (controls ? STRING_TERMINATOR + controls : '') + sequence.replace(PASSING_CONTROLS, '')
}

function sevenBitForm(control: string): string {
  return `\x1b${String.fromCharCode(control.charCodeAt(1) - 0x40)}`
}

function startOfUnfinished(text: string): number {
  const last = text.lastIndexOf('\x1b')
  const starts = last === text.length - 1 ? [text.lastIndexOf('\x1b', last - 1), last] : [last]
  const sequence = starts.find((start) => start >= 0 && UNFINISHED.test(text.slice(start)))
  return sequence ?? text.length - (UNFINISHED_CHARACTER.exec(text.slice(-3))?.[0].length ?? 0)
}

/**
 * The host alone answers. A viewer that saw the question would answer too, and the program would read that as keys.
 * What takes its place does nothing but end a broken sequence before it, as the question did.
 */
export function withoutQueries(text: string): string {
  return MORE_THAN_COLOUR.test(text) ? text.replace(QUERIES, STRING_TERMINATOR) : text
}
