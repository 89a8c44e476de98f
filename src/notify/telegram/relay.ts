import { setTimeout as delay } from 'node:timers/promises'
import { SECOND } from '../../platform/clock.ts'
import { HelmError } from '../../protocol/errors.ts'
import { unknownTokensIn } from '../../protocol/sequence.ts'
import { untilAgentListens, waitsForAnswer } from '../../terminals/readiness.ts'
import type { OwnedRecord } from '../../terminals/store.ts'
import { PAUSE_AFTER_SUBMIT } from '../../terminals/typist.ts'
import type { Answer } from './offers.ts'
import type { BotParts } from './parts.ts'
import { recentOutput } from './screen.ts'
import type { Topic } from './topic-store.ts'
import { INTERRUPTED } from './updates.ts'

const DIALOG_LINES = 20
/** Every later update waits meanwhile, even the answer to a dialog that holds up the initial prompts. */
const START_PATIENCE = 15 * SECOND
/** One letter or digit, or nothing but keys in braces. */
const DIALOG_ANSWER = /^(\w|(\{[^{}]+\})+)$/

interface Relayed {
  text: string
  writeId: string
  /** An earlier daemon had begun to act on it. */
  isResumed: boolean
}

/** Notes each agent that shows itself in a terminal, since it may leave before the topic's next message. */
export function watchForAgents({ terminals, topics, chat }: BotParts): void {
  function look(record: OwnedRecord): void {
    if (terminals.holdsAgent(record)) topics.store.update(record.id, { hadAgent: true, heldText: '' })
  }
  for (const record of terminals.store.all()) look(record)

  // Only at a new state, since a title may change many times a second.
  const states = new Map<string, string | undefined>()
  const subscriptions = [
    terminals.removed.on(({ id }) => states.delete(id)),
    terminals.changed.on((event) => {
      if (event.type !== 'terminal') return
      const { id, live } = event.terminal
      if (states.get(id) !== live?.activity.state) look(event.terminal)
      states.set(id, live?.activity.state)
    }),
  ]
  for (const unsubscribe of subscriptions) chat.stopped.addEventListener('abort', unsubscribe)
}

export function untilStarted({ terminals, chat }: BotParts, record: OwnedRecord): Promise<void> {
  const signal = AbortSignal.any([chat.stopped, AbortSignal.timeout(START_PATIENCE)])
  return untilAgentListens(terminals, record, signal)
}

/** The screen, if it shows something that Enter would answer. */
export async function dialogIn({ terminals }: BotParts, record: OwnedRecord): Promise<string | null> {
  return (await waitsForAnswer(terminals, record)) ? recentOutput(terminals, record, DIALOG_LINES) : null
}

/** Types a message into its topic's terminal. Gives an answer only when it has not. */
export async function relay(
  parts: BotParts,
  topic: Topic,
  record: OwnedRecord,
  { text, writeId, isResumed }: Relayed,
): Promise<Answer | null> {
  const { terminals, topics } = parts
  // The dialog that it began to answer may have gone, or be another.
  if (isResumed && DIALOG_ANSWER.test(text)) return INTERRUPTED
  const showsDialog = async (): Promise<boolean> => (await dialogIn(parts, record)) !== null
  const isOpening = (): boolean => terminals.openings.has(record.id)
  if (isOpening() && !(await showsDialog())) await untilStarted(parts, record)

  const hasAgent = terminals.holdsAgent(record)
  const isOfAgent = Boolean(terminals.cliTypes.of(record)?.spawnCommand)
  // In a plain shell, a command can be told from a prompt for an agent that has left only by asking.
  const isInDoubt = !isOfAgent && topic.hadAgent && terminals.isAtPrompt(record)
  // A message that is resumed may be the very one that was held.
  if (isInDoubt && (isResumed || text !== topic.heldText)) {
    topics.store.update(record.id, { heldText: text })
    return {
      text: 'Nothing was typed: the agent has left. Send the same again, and the shell runs it as a command.',
    }
  }
  if (isInDoubt || hasAgent) topics.store.update(record.id, { hadAgent: hasAgent, heldText: '' })

  const dialog = await dialogIn(parts, record)
  const isForDialog = dialog !== null
  if (isForDialog && (!DIALOG_ANSWER.test(text) || unknownTokensIn(text).length > 0)) {
    return {
      text: 'Nothing was typed: a dialog is open, and Enter would answer it. Send one character, or keys such as {Down}{Enter} or {Esc}.',
      screen: dialog,
    }
  }

  let writes = 0
  async function check(): Promise<void> {
    const refuse = (reason: string): HelmError =>
      new HelmError('wrong_state', `${writes > 0 ? 'Only a part' : 'Nothing'} was typed: ${reason}`)
    if (!isForDialog && (await showsDialog())) throw refuse('a dialog has opened. /peek shows it.')
    if (terminals.view(record).live?.exit) {
      throw refuse(`its program has ended. \`helm term restart ${record.number}\` runs it again.`)
    }
    if ((hasAgent || isOfAgent) && terminals.isAtPrompt(record)) {
      throw refuse(
        `the agent has left, and the shell would run it. \`helm term resume ${record.number}\` brings it back.`,
      )
    }
    if (!isForDialog && isOpening()) throw refuse('its initial prompts come first. Send it again after them.')
    writes++
  }
  await terminals.typist.type(record, text, { mode: isForDialog ? 'keys' : 'relayed', writeId, check })
  // The next message may be waiting already.
  await delay(PAUSE_AFTER_SUBMIT)
  return null
}
