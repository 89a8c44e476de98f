import { randomUUID } from 'node:crypto'
import { fromNow, SECOND } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import type { Timers } from '../../platform/timers.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { PendingSend } from '../../protocol/terminals.ts'
import { untilAgentListens } from '../readiness.ts'
import type { OwnedRecord } from '../store.ts'
import type { Terminals } from '../terminals.ts'
import { addresseeOf, assertNoDialog, assertStillThere, isDialogError } from './addressee.ts'
import type { RuleStates } from './states.ts'

const TIMER = 'pending-send'
const DIALOG_RETRY = 5 * SECOND
/** For so long after its start, an agent may still be loading. */
const STARTING_TIME = 30 * SECOND

interface Dependencies {
  database: Database
  timers: Timers
  terminals: Terminals
  states: RuleStates
  notify(record: OwnedRecord, text: string): void
  reportUntyped(record: OwnedRecord, what: string, reason: string): void
}

/** What `wait-until` rules will type. A terminal has at most one, which is kept in its record. */
export class PendingSends {
  readonly #dependencies: Dependencies
  readonly #startedAt = new Map<string, number>()
  /** By terminal, the pending send of which a person has been told that it waits for them. */
  readonly #held = new Map<string, string>()

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  start(): void {
    const { terminals, timers } = this.#dependencies
    timers.handle(TIMER, (id) => this.#send(id))
    terminals.started.on(({ record, start }) => {
      this.#startedAt.set(record.id, performance.now())
      // It belongs to a conversation that is over.
      if (start === 'spawn') this.#drop(record.id)
    })
    terminals.removed.on(({ id }) => {
      this.#startedAt.delete(id)
      this.#held.delete(id)
      timers.clear(TIMER, id)
    })
  }

  /** Replaces the one before. Joins the caller's transaction. */
  set(record: OwnedRecord, ruleKey: string, send: Omit<PendingSend, 'id'>): void {
    const { terminals, timers, states } = this.#dependencies
    terminals.store.update(record, { pendingSend: { id: randomUUID(), ...send } })
    states.update(record.id, { waiting: { ruleKey, job: addresseeOf(terminals, record) } })
    timers.set(TIMER, record.id, send.dueAt)
  }

  cancel(record: OwnedRecord): OwnedRecord {
    if (!record.pendingSend)
      throw new HelmError('wrong_state', `Terminal ${record.number} has no pending send.`)
    this.#drop(record.id)
    return { ...record, pendingSend: undefined }
  }

  /** The host drops a repeated write, so after a crash in here nothing is typed twice. */
  async #send(id: string): Promise<void> {
    const { database, terminals, reportUntyped } = this.#dependencies
    const record = terminals.store.find(id)
    const pending = record?.pendingSend
    if (!pending) return
    const isWanted = (): boolean => terminals.store.find(id)?.pendingSend?.id === pending.id
    try {
      await this.#type(record, pending, isWanted)
      if (isWanted()) this.#drop(id)
    } catch (error) {
      if (!isWanted()) return
      // The timer fires again, by when there is a host.
      if (error instanceof HelmError && error.code === 'unavailable') throw error
      if (isDialogError(error)) return this.#hold(record, pending)
      database.transaction(() => {
        this.#drop(id)
        reportUntyped(record, 'The pending send', messageOf(error))
      })
    }
  }

  #hold(record: OwnedRecord, pending: PendingSend): void {
    const { timers, notify } = this.#dependencies
    timers.set(TIMER, record.id, fromNow(DIALOG_RETRY))
    if (this.#held.get(record.id) === pending.id) return
    this.#held.set(record.id, pending.id)
    notify(record, 'Its agent asks something. The pending send waits for your answer.')
  }

  async #type(record: OwnedRecord, pending: PendingSend, isWanted: () => boolean): Promise<void> {
    const { terminals, states } = this.#dependencies
    await terminals.supervisor.linkTo(record)
    const job = states.of(record.id).waiting?.job ?? null
    const startedAt = this.#startedAt.get(record.id)
    if (startedAt !== undefined && performance.now() - startedAt < STARTING_TIME) {
      await untilAgentListens(terminals, record, AbortSignal.timeout(STARTING_TIME))
    }
    await terminals.typist.type(record, pending.sequence, {
      mode: 'keys',
      writeId: pending.id,
      async check() {
        // The agent that hit a limit may show a menu, for which the sequence was written. A new one asks something else.
        await assertNoDialog(terminals, record, { answersMenu: addresseeOf(terminals, record) === job })
        if (!isWanted()) throw new HelmError('wrong_state', 'It was cancelled.')
        assertStillThere(terminals, record, job)
      },
    })
  }

  #drop(id: string): void {
    const { terminals, timers } = this.#dependencies
    const record = terminals.store.find(id)
    if (!record?.pendingSend) return
    terminals.store.update(record, { pendingSend: undefined })
    timers.clear(TIMER, id)
  }
}
