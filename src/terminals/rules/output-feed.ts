import { setTimeout as delay } from 'node:timers/promises'
import type { Log } from '../../platform/log.ts'
import { messageOf } from '../../protocol/errors.ts'
import type { HostLink } from '../host-link.ts'
import type { Terminals } from '../terminals.ts'
import type { ChangePosition, ScreenChange } from '../wire.ts'
import type { RuleStates } from './states.ts'

/** The host reads a flood only as fast as it is taken, so this bounds what one costs both. */
const CHARACTERS_A_MILLISECOND = 1_000

interface Dependencies {
  log: Log
  terminals: Terminals
  states: RuleStates
  onChange(terminalId: string, change: ScreenChange, lastInputAt: number): Promise<void>
}

/** Has the host watch the terminals that have rules, and hands on their changes in order. */
export class OutputFeed {
  readonly #dependencies: Dependencies
  /** What the present host was last told of each terminal. */
  readonly #watched = new Map<string, boolean>()
  readonly #reading = new Set<string>()
  readonly #unread = new Set<string>()

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  start(): void {
    const { terminals } = this.#dependencies
    const { supervisor } = terminals
    supervisor.printed.on((id) => void this.#read(id))
    supervisor.changed.on((id) => {
      if (id !== null) return
      this.#watched.clear()
      this.#review()
    })
    for (const { changed } of [terminals.cliTypes, terminals.store]) changed.on(() => this.#review())
    terminals.started.on(({ record }) => this.#watched.set(record.id, terminals.hasRules(record)))
    terminals.removed.on(({ id }) => this.#watched.delete(id))
  }

  #review(): void {
    const { terminals } = this.#dependencies
    const { link } = terminals.supervisor
    for (const record of terminals.store.all()) {
      const { id } = record
      const isWatched = terminals.hasRules(record)
      if (!link?.terminals.has(id) || this.#watched.get(id) === isWatched) continue
      this.#watched.set(id, isWatched)
      link.call('watch', { id, isWatched }).catch(() => this.#watched.delete(id))
      if (isWatched) void this.#read(id)
    }
  }

  async #read(id: string): Promise<void> {
    const { log, terminals } = this.#dependencies
    this.#unread.add(id)
    if (this.#reading.has(id)) return
    this.#reading.add(id)
    while (this.#unread.delete(id)) {
      const { link } = terminals.supervisor
      if (!link?.terminals.has(id)) break
      await this.#drain(link, id).catch((error) =>
        log.warn(`Pattern rules could not be applied: ${messageOf(error)}`),
      )
    }
    this.#reading.delete(id)
  }

  /** Asks until there is nothing more, which also lets the host forget the last. */
  async #drain(link: HostLink, id: string): Promise<void> {
    const { states, onChange } = this.#dependencies
    let after: ChangePosition | null = states.of(id).position
    while (link.terminals.has(id)) {
      const { changes, lastInputAt } = await link.call('changes', { id, after })
      if (changes.length === 0) return
      let characters = 0
      for (const change of changes) {
        await onChange(id, change, lastInputAt)
        characters += change.after.length
        after = change.position
      }
      await delay(characters / CHARACTERS_A_MILLISECOND)
    }
  }
}
