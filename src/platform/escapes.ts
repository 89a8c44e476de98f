// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are the subject here
// Node's stripVTControlCharacters leaves parts of common sequences behind, such as a title with a space in it.

/**
 * A string (OSC, DCS, APC, PM, SOS), a CSI sequence, or any other. A string that does not end on its line loses only
 * its opening, so that it hides no output.
 */
const SEQUENCE =
  /\x1b[\]P_^X][^\x07\x1b\r\n]*(?:\x07|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/g

const UNFINISHED = /(?:\x1b[\]P_^X][^\x07\x1b\r\n]*\x1b?|(?:\x1b\[|\x9b)[0-?]*[ -/]*|\x1b[ -/]*)$/
const MAX_UNFINISHED_CHARACTERS = 4_096

export function withoutEscapes(text: string): string {
  return text.replace(SEQUENCE, '')
}

/** The end of a text, if what comes next may make an escape sequence of it. */
export function unfinishedEscape(text: string): string {
  return UNFINISHED.exec(text.slice(-MAX_UNFINISHED_CHARACTERS))?.[0] ?? ''
}
