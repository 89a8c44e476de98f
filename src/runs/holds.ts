import type { AgentAvailability } from '../agents/availability.ts'
import { fromNow, now, SECOND } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Database } from '../platform/database.ts'
import { Setting } from '../platform/setting.ts'
import { Signal } from '../platform/signal.ts'
import type { Timers } from '../platform/timers.ts'
import type { AgentHold } from '../protocol/daemon.ts'
import type { AgentName } from '../protocol/values.ts'

const TIMER = 'agent-hold'
const PROBE_INTERVAL = 30 * SECOND

interface StoredHold extends AgentHold {
  since: string
  model: string | null
  /** A key that the API rejects passes the login check, so only a check that has failed can lift a hold. */
  probeHasFailed: boolean
}

interface Dependencies {
  database: Database
  timers: Timers
  config: ConfigFile
  availability: AgentAvailability
}

/** The agents whose queued work waits: for a usage limit to end, or for an install or a login. */
export class AgentHolds {
  /** Fires after the commit, with the agent concerned. */
  readonly changed = new Signal<AgentName>()
  readonly #dependencies: Dependencies
  readonly #setting: Setting<StoredHold[]>

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    this.#setting = new Setting<StoredHold[]>(dependencies.database, 'agent-holds', [])
    dependencies.timers.handle(TIMER, (agent) => this.#review(agent as AgentName))
  }

  list(): AgentHold[] {
    return this.#setting.get().map(({ agent, reason, message, until }) => ({ agent, reason, message, until }))
  }

  on(agent: AgentName): StoredHold | undefined {
    return this.#setting.get().find((hold) => hold.agent === agent)
  }

  /** Gives the time at which the hold ends, which an earlier limit may have put later. */
  holdUntil(agent: AgentName, until: string, message: string): string {
    const earlier = this.on(agent)?.until
    const end = earlier && earlier > until ? earlier : until
    const hold = { agent, reason: 'usage_limit', message, until: end } as const
    this.#put({ ...hold, since: now(), model: null, probeHasFailed: false }, end)
    return end
  }

  holdUntilAvailable(agent: AgentName, model: string | null, message: string, probeHasFailed: boolean): void {
    this.#dependencies.availability.forgetLogins()
    const hold = { agent, reason: 'unavailable', message, until: null } as const
    this.#put(
      { ...hold, since: now(), model, probeHasFailed },
      probeHasFailed ? fromNow(PROBE_INTERVAL) : now(),
    )
  }

  /** A run that began under the hold and got through shows that its cause is gone. */
  noteSuccess(agent: AgentName, startedAt: string): void {
    const hold = this.on(agent)
    if (hold && hold.since < startedAt) this.#release(agent)
  }

  /** For a person who says that the agents are ready again. Usage limits stay. */
  releaseUnavailable(): void {
    for (const hold of this.#setting.get()) if (hold.reason === 'unavailable') this.#release(hold.agent)
  }

  async #review(agent: AgentName): Promise<void> {
    const hold = this.on(agent)
    if (hold?.reason !== 'unavailable') return this.#release(agent)
    const { availability, config, timers } = this.#dependencies
    availability.forgetLogins()
    const problem = await availability.findProblem(agent, hold.model, config.current.solver.command)
    if (this.on(agent)?.since !== hold.since) return
    if (!problem && hold.probeHasFailed) return this.#release(agent)
    if (!problem) return
    if (hold.probeHasFailed) timers.set(TIMER, agent, fromNow(PROBE_INTERVAL))
    else this.#put({ ...hold, probeHasFailed: true }, fromNow(PROBE_INTERVAL))
  }

  #put(hold: StoredHold, reviewAt: string): void {
    this.#change(hold.agent, [hold], () => this.#dependencies.timers.set(TIMER, hold.agent, reviewAt))
  }

  #release(agent: AgentName): void {
    this.#change(agent, [], () => this.#dependencies.timers.clear(TIMER, agent))
  }

  #change(agent: AgentName, replacement: StoredHold[], changeTimer: () => void): void {
    const { database } = this.#dependencies
    database.transaction(() => {
      this.#setting.set([...this.#setting.get().filter((hold) => hold.agent !== agent), ...replacement])
      changeTimer()
      database.afterCommit(() => this.changed.emit(agent))
    })
  }
}
