import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { SECOND } from '../../platform/clock.ts'
import { HelmError } from '../../protocol/errors.ts'
import { escapeSequence } from '../../protocol/sequence.ts'
import { untilAgentListens, waitsForAnswer } from '../readiness.ts'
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
    check: () => assertListens(terminals, record),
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

async function assertListens(terminals: Terminals, record: OwnedRecord): Promise<void> {
  const isAsking = await waitsForAnswer(terminals, record)
  if (!terminals.holdsAgent(record)) {
    throw new HelmError(
      'wrong_state',
      `No agent runs in terminal ${record.number}, and a shell might run the text. Start its agent first.`,
    )
  }
  if (isAsking) {
    throw new HelmError('blocked', `The agent in terminal ${record.number} asks something. Answer it first.`)
  }
}
