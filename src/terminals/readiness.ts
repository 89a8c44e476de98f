import { setTimeout as delay } from 'node:timers/promises'
import { SECOND } from '../platform/clock.ts'
import { poll } from '../platform/poll.ts'
import { HelmError } from '../protocol/errors.ts'
import type { OwnedRecord } from './store.ts'
import type { Terminals } from './terminals.ts'

const CHECK_INTERVAL = 100
const PATIENCE = 15 * SECOND
/** An agent turns bracketed paste on when it begins to read keys. Without that sign it may still be loading. */
const QUIET = { withPaste: SECOND, without: 2.5 * SECOND }
/** In a conversation the agent's input box stands below any such words. */
const MENU_FOOTERS = [
  /\benter (?:to )?(?:confirm|continue|select)\b.{1,40}\besc\b/i,
  /\benter to\b.{1,60}\besc to cancel\b/i,
  /^\s*press enter to continue\W*$/i,
]

/** Waits until a new terminal's agent takes keys and has been given its type's initial prompts, or shows a menu. */
export async function untilAgentListens(
  terminals: Terminals,
  record: OwnedRecord,
  signal: AbortSignal,
): Promise<void> {
  if (!terminals.openings.has(record.id)) return untilAgentIsDrawn(terminals, record, signal)
  while (terminals.openings.has(record.id) && !signal.aborted && !(await showsMenu(terminals, record))) {
    await delay(CHECK_INTERVAL)
  }
}

/** For a person's message, which should not overtake the initial prompts. */
export async function untilInitialPromptsTyped(terminals: Terminals, record: OwnedRecord): Promise<void> {
  if (!terminals.openings.has(record.id)) return
  await untilAgentListens(terminals, record, AbortSignal.timeout(PATIENCE))
}

/** No agent reports its first dialogs, such as whether to trust the folder, so only the screen tells of them. */
async function showsMenu(terminals: Terminals, record: OwnedRecord): Promise<boolean> {
  const { lines } = await terminals.read(record)
  const lastLine = lines.findLast((line) => line !== '') ?? ''
  return MENU_FOOTERS.some((footer) => footer.test(lastLine))
}

/** An error in a progress bar asks nothing, and may stand until the next message. */
export function reportsDialog(terminals: Terminals, { id }: OwnedRecord): boolean {
  const activity = terminals.supervisor.liveOf(id)?.activity
  return activity?.state === 'blocked' && !(activity.source === 'progress' && activity.detail === 'error')
}

/** Whether an Enter would answer what is a person's to answer. The report is read last, so that it is the latest. */
export async function waitsForAnswer(terminals: Terminals, record: OwnedRecord): Promise<boolean> {
  return (await showsMenu(terminals, record)) || reportsDialog(terminals, record)
}

/** Refuses a shell, which might run text, and a dialog, which would take it for an answer. */
export async function assertAgentListens(terminals: Terminals, record: OwnedRecord): Promise<void> {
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

/** Codex and Pi drop an Enter that comes sooner. */
export async function untilAgentIsDrawn(
  terminals: Terminals,
  record: OwnedRecord,
  signal: AbortSignal,
): Promise<void> {
  if (!terminals.cliTypes.of(record)?.spawnCommand) return
  await poll({ limitMs: PATIENCE, intervalMs: CHECK_INTERVAL }, async () => {
    if (signal.aborted) return true
    if (terminals.isAtPrompt(record)) return false
    const { lastOutputAt, takesPaste } = await terminals.inspect(record, 1)
    const quietFor = lastOutputAt === null ? 0 : Date.now() - lastOutputAt
    return quietFor > (takesPaste ? QUIET.withPaste : QUIET.without)
  })
}
