import { fromNow, MINUTE, now, SECOND } from '../platform/clock.ts'
import type { Database } from '../platform/database.ts'
import type { Timers } from '../platform/timers.ts'
import { STALLED } from '../protocol/schedules.ts'
import type { LiveState } from '../protocol/terminals.ts'
import { reportsDialog, waitsForAnswer } from '../terminals/readiness.ts'
import type { OwnedRecord } from '../terminals/store.ts'
import type { Terminals } from '../terminals/terminals.ts'
import type { RunEndings } from './endings.ts'
import { owesReport, type StoredRun } from './run.ts'
import type { RunStore } from './run-store.ts'

const STALL_TIMER = 'schedule-stall'
const LOOK_EVERY = 10 * SECOND
/** An agent at work keeps redrawing its screen. */
const STILL_MINUTES = 2

interface Dependencies {
  database: Database
  timers: Timers
  terminals: Terminals
  runs: RunStore
  endings: RunEndings
}

/** Tells when a run's agent gets no further by itself. It would else pass for running until its deadline. */
export class StallWatch {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  start(): void {
    this.#dependencies.timers.handle(STALL_TIMER, (id) => this.#look(id))
  }

  follow({ id, state, usesSlot }: StoredRun): void {
    if (state === 'running' && usesSlot) this.#dependencies.timers.set(STALL_TIMER, id, fromNow(LOOK_EVERY))
  }

  async #look(id: string): Promise<void> {
    const { runs, terminals } = this.#dependencies
    const run = runs.find(id)
    if (run?.state !== 'running') return
    const record = terminals.store.find(run.terminalId ?? '')
    const live = terminals.supervisor.liveOf(run.terminalId ?? '')
    if (record && live) {
      // A host that does not answer says nothing of the agent.
      const stall = await this.#findStall(run, record, live).catch(() => run.stall)
      if (stall !== run.stall) this.#record(runs.reload(run), stall, live)
    }
    this.follow(run)
  }

  async #findStall(run: StoredRun, record: OwnedRecord, live: LiveState): Promise<string | null> {
    const { terminals } = this.#dependencies
    const { state, detail } = live.activity
    if (state === 'working') return null
    if (await waitsForAnswer(terminals, record)) {
      return reportsDialog(terminals, record)
        ? `Its agent waits for you: ${detail ?? 'a dialog'}.`
        : 'Its agent asks something, perhaps whether you trust the folder.'
    }
    if (!owesReport(run)) return null
    // An agent is also idle before its first turn, but its terminal then calls nobody.
    if (state === 'idle' && (live.needsAttention || run.stall))
      return 'Its agent has stopped without a report.'
    const { lastOutputAt } = await terminals.inspect(record, 1)
    const isStill = (lastOutputAt ?? Date.parse(run.createdAt)) <= Date.now() - STILL_MINUTES * MINUTE
    return isStill ? `Its agent has shown no sign of work for ${STILL_MINUTES} minutes.` : null
  }

  /** One notice for a run, and none where its terminal has sent its own. */
  #record(run: StoredRun, stall: string | null, live: LiveState): void {
    const { database, runs, endings } = this.#dependencies
    if (run.state !== 'running') return
    database.transaction(() => {
      runs.update(run, { stall })
      if (!stall || run.notifiedAt || live.needsAttention) return
      endings.notify(run, STALLED.label, stall)
      runs.update(run, { notifiedAt: now() })
    })
  }
}
