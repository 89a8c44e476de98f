import { withoutEscapes } from '../../platform/escapes.ts'
import { revealControls } from '../../protocol/text.ts'

/**
 * A host's output as text that can't drive a terminal: escape sequences are dropped, and any other control character
 * but a line feed or a tab is marked. Of a line that was redrawn after a carriage return, the last drawing is kept.
 */
export function plainText(output: string): string {
  const lines = withoutEscapes(output).split('\n')
  return revealControls(lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n'))
}
