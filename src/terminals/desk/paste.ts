import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { SECOND } from '../../platform/clock.ts'
import { escapeSequence } from '../../protocol/sequence.ts'
import { assertAgentListens, untilAgentListens } from '../readiness.ts'
import type { OwnedRecord } from '../store.ts'
import type { Terminals } from '../terminals.ts'

const CHECK_INTERVAL = 100
const ECHO_PATIENCE = 5 * SECOND

/** Pastes text into an agent once it listens. It is not submitted, and never given to a shell. */
export async function pasteIntoAgent(
  terminals: Terminals,
  record: OwnedRecord,
  text: string,
  signal: AbortSignal,
): Promise<{ isShown: boolean }> {
  await untilAgentListens(terminals, record, signal)
  const before = await terminals.read(record, undefined, true)
  const pasted = asInertText(text, before.details?.takesPaste ?? false)
  await terminals.typist.type(record, `${escapeSequence(pasted)}{NoSend}`, {
    mode: 'relayed',
    check: () => assertAgentListens(terminals, record),
  })

  // A dialog that is neither reported nor known by its last line drops a paste without a sign.
  for (const deadline = Date.now() + ECHO_PATIENCE; Date.now() < deadline; await delay(CHECK_INTERVAL)) {
    const { lines } = await terminals.read(record, undefined)
    if (!isDeepStrictEqual(lines, before.lines)) return { isShown: true }
  }
  return { isShown: false }
}

/** With nothing that acts as a key. To a program that takes no bracketed paste, a line break is Enter. */
function asInertText(text: string, takesPaste: boolean): string {
  const printable = text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '')
  return takesPaste ? printable : printable.replace(/[\n\t]+/g, ' ')
}
