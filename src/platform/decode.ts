import { isUtf8 } from 'node:buffer'

/** What bytes 0x80 to 0x9F mean in Windows-1252. Some Node releases decode that range as Latin-1. */
const WINDOWS_1252 = '€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ'

/** Reads text as editors save it: UTF-8 or UTF-16, with or without a BOM, or Windows-1252; any line ends. */
export function decodeText(bytes: Buffer): string {
  return decodeBytes(bytes)
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n?/g, (ends) => (ends.endsWith('\n') ? '\n' : '\n'.repeat(ends.length)))
}

/** Each line by itself, so that a character which a crash cut in two makes no other line Windows-1252. */
export function decodeLines(bytes: Buffer): string[] {
  if (isUtf16(bytes) || isUtf8(bytes)) return decodeText(bytes).split('\n')
  const lines = bytes.toString('latin1').split('\n')
  return lines.flatMap((line) => decodeText(Buffer.from(line, 'latin1')).replace(/\n$/, '').split('\n'))
}

export function isUtf16(bytes: Buffer): boolean {
  return utf16Encoding(bytes) !== null
}

/** For Windows-1252 that was decoded as Latin-1, which turns its quotes and dashes into control characters. */
export function mendWindows1252(text: string): string {
  return text.replace(/[\u0080-\u009f]/g, (character) => WINDOWS_1252.charAt(character.charCodeAt(0) - 0x80))
}

function decodeBytes(bytes: Buffer): string {
  const utf16 = utf16Encoding(bytes)
  if (utf16) return new TextDecoder(utf16).decode(bytes)
  if (isUtf8(bytes)) return bytes.toString('utf8')
  return mendWindows1252(bytes.toString('latin1'))
}

function utf16Encoding([first, second]: Buffer): string | null {
  if (first === 0xff && second === 0xfe) return 'utf-16le'
  if (first === 0xfe && second === 0xff) return 'utf-16be'
  if (first && second === 0) return 'utf-16le'
  if (first === 0 && second) return 'utf-16be'
  return null
}
