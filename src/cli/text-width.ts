import { createRequire } from 'node:module'
import { stripVTControlCharacters } from 'node:util'
import type * as WideText from './wide-text.ts'

/** One column each: Latin, Greek and Cyrillic letters, and the marks that Helm itself prints. */
const NARROW = /^[ -\u02ff\u0370-\u0482–—‘’“”…→✓✗✖▁-█]*$/

let wideText: typeof WideText | undefined

/** The columns that a terminal gives it, colours aside. */
export function widthOf(colored: string): number {
  const text = stripVTControlCharacters(colored)
  if (NARROW.test(text)) return text.length
  // Not `import()`, which would make every view asynchronous. All bundles lie in one folder.
  wideText ??= createRequire(import.meta.url)('./wide-text.cjs') as typeof WideText
  return wideText.stringWidth(text)
}
