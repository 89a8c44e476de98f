import { isDeepStrictEqual } from 'node:util'
import { SECOND } from '../../platform/clock.ts'
import { poll } from '../../platform/poll.ts'
import { escapeSequence } from '../../protocol/sequence.ts'
import { assertAgentListens, untilAgentListens } from '../readiness.ts'
import type { OwnedRecord } from '../store.ts'
import type { Terminals } from '../terminals.ts'

const ECHO_PATIENCE = { limitMs: 5 * SECOND, intervalMs: 100 }

/** Pastes text into an agent once it listens. It is not submitted, and never given to a shell. */
export async function pasteIntoAgent(
  terminals: Terminals,
  record: OwnedRecord,
  text: string,
  signal: AbortSignal,
): Promise<{ isShown: boolean }> {
  await untilAgentListens(terminals, record, signal)
  const before = await terminals.inspect(record)
  const pasted = asInertText(text, before.takesPaste)
  await terminals.typist.type(record, `${escapeSequence(pasted)}{NoSend}`, {
    mode: 'relayed',
    check: () => assertAgentListens(terminals, record),
  })

  // A dialog that is neither reported nor known by its last line drops a paste without a sign.
  const hasChanged = async (): Promise<boolean> =>
    !isDeepStrictEqual((await terminals.read(record)).lines, before.lines)
  return { isShown: (await poll(ECHO_PATIENCE, hasChanged)) ?? false }
}

/** With nothing that acts as a key. To a program that takes no bracketed paste, a line break is Enter. */
function asInertText(text: string, takesPaste: boolean): string {
  const printable = text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '')
  return takesPaste ? printable : printable.replace(/[\n\t]+/g, ' ')
}
