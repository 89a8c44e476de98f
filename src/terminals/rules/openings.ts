import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { MINUTE, SECOND } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { fillVariables } from '../../protocol/sequence.ts'
import type { CliType } from '../../protocol/terminal-types.ts'
import { untilAgentIsDrawn, waitsForAnswer } from '../readiness.ts'
import type { OwnedRecord } from '../store.ts'
import type { Terminals } from '../terminals.ts'
import { PAUSE_AFTER_SUBMIT } from '../typist.ts'
import { addresseeOf, assertNoDialog, assertStillThere, isDialogError } from './addressee.ts'
import type { Opening, RuleStates } from './states.ts'

const AGENT_DELAY = 2 * SECOND
/** Later than this, a person has taken the conversation elsewhere. */
const LIFETIME = 10 * MINUTE
const DIALOG_RETRY = SECOND

interface Dependencies {
  log: Log
  terminals: Terminals
  states: RuleStates
  notify(record: OwnedRecord, text: string): void
  reportUntyped(record: OwnedRecord, what: string, reason: string): void
}

/** Types a CLI type's initial prompts, and then its rename command, after a fresh spawn. */
export class Openings {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  start(): void {
    const { terminals, states } = this.#dependencies
    for (const record of terminals.store.all()) {
      const { opening } = states.of(record.id)
      if (opening) this.#begin(record, opening)
    }
    terminals.started.on(({ record, start }) => {
      this.#end(record.id)
      const type = start === 'spawn' ? terminals.cliTypes.of(record) : undefined
      const opening = type && openingOf(type, record)
      if (!opening) return
      states.update(record.id, { opening })
      this.#begin(record, opening)
    })
    terminals.removed.on(({ id }) => this.#end(id))
  }

  #begin(record: OwnedRecord, opening: Opening): void {
    const { log, terminals, reportUntyped } = this.#dependencies
    const controller = new AbortController()
    const { signal } = controller
    terminals.openings.set(record.id, controller)
    this.#typeAll(record, opening, signal)
      .catch((error) => {
        const isOpen = terminals.store.find(record.id)?.closesAt === null
        if (isOpen && !signal.aborted) reportUntyped(record, 'The initial prompt', messageOf(error))
      })
      .then(() => signal.aborted || this.#end(record.id))
      .catch((error) => log.error('The end of an initial prompt could not be recorded.', error))
  }

  #end(id: string): void {
    const { terminals, states } = this.#dependencies
    terminals.openings.get(id)?.abort()
    if (terminals.openings.delete(id)) states.update(id, { opening: null })
  }

  async #typeAll(record: OwnedRecord, opening: Opening, signal: AbortSignal): Promise<void> {
    const { terminals, notify } = this.#dependencies
    const readyAt = opening.startedAt + opening.delay
    // The turn in which it starts must be over, and its command typed.
    await terminals.supervisor.inTurn(async () => {})
    const link = await terminals.supervisor.linkTo(record)
    if (!terminals.cliTypes.of(record)?.spawnCommand) {
      await link.call('send', { id: record.id, data: '', awaitsPrompt: true })
    }
    await delay(Math.max(readyAt - Date.now(), 0), undefined, { signal })
    await untilAgentIsDrawn(terminals, record, signal)
    if (await waitsForAnswer(terminals, record))
      notify(record, 'Its agent asks something. The initial prompt waits for your answer.')

    const job = addresseeOf(terminals, record)
    const check = async (): Promise<void> => {
      if (Date.now() > readyAt + LIFETIME)
        throw new HelmError('wrong_state', 'It has waited for ten minutes.')
      await assertNoDialog(terminals, record)
      signal.throwIfAborted()
      assertStillThere(terminals, record, job)
    }
    for (const [index, sequence] of opening.sequences.entries()) {
      const options = { mode: 'prompt', writeId: `${opening.id}:${index}`, check } as const
      await this.#pastDialogs(record, signal, () => terminals.typist.type(record, sequence, options))
      await delay(PAUSE_AFTER_SUBMIT)
    }
  }

  /** A repeat goes on where the dialog stopped it. */
  async #pastDialogs(
    record: OwnedRecord,
    signal: AbortSignal,
    type: () => Promise<unknown>,
  ): Promise<unknown> {
    for (;;) {
      try {
        return await type()
      } catch (error) {
        if (!isDialogError(error)) throw error
      }
      await delay(DIALOG_RETRY, undefined, { signal })
      // An agent loads only once its first dialogs are answered.
      await untilAgentIsDrawn(this.#dependencies.terminals, record, signal)
    }
  }
}

function openingOf(type: CliType, { cliType }: OwnedRecord): Opening | null {
  const sequences = [...type.initialPrompt.map(({ sequence }) => sequence), type.renameCommand ?? '']
    .filter(Boolean)
    .map((sequence) => fillVariables(sequence, { cliSessionName: cliType?.sessionName ?? '' }))
  if (sequences.length === 0) return null
  const delay = type.initialPromptDelay ?? (type.spawnCommand ? AGENT_DELAY : 0)
  return { id: randomUUID(), startedAt: Date.now(), delay, sequences }
}
