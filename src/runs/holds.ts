import { type AgentAvailability, loginOf } from '../agents/availability.ts'
import { fromNow, now, SECOND } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Database } from '../platform/database.ts'
import { findSandboxProblem } from '../platform/sandbox/availability.ts'
import { Setting } from '../platform/setting.ts'
import { Signal } from '../platform/signal.ts'
import type { Timers } from '../platform/timers.ts'
import type { Selection } from '../protocol/attempts.ts'
import type { AgentHold } from '../protocol/daemon.ts'
import type { AgentName } from '../protocol/values.ts'

const TIMER = 'agent-hold'
const PROBE_INTERVAL = 30 * SECOND

type Choice = Pick<Selection, 'agent' | 'model' | 'solver' | 'worker'>

interface StoredHold extends AgentHold {
  key: string
  since: string
  model: string | null
  /** A key that the API rejects passes the login check, so only a check that has failed can lift a hold. */
  probeHasFailed: boolean
  /** No check on this machine says anything of it. */
  isOfWorker?: boolean
}

interface Dependencies {
  database: Database
  timers: Timers
  config: ConfigFile
  availability: AgentAvailability
}

const limitKey = (agent: AgentName): string => `limit ${agent}`
/** Each worker has logins of its own. */
const loginKey = ({ agent, model, solver, worker }: Choice): string =>
  `login ${loginOf(agent, model)}${solver === 'worker' ? ` on ${worker?.id}` : ''}`

/** The agents whose queued work waits: for a usage limit to end, for an install or a login, or for both. */
export class AgentHolds {
  /** Fires after the commit, with the agent concerned. */
  readonly changed = new Signal<AgentName>()
  readonly #dependencies: Dependencies
  readonly #setting: Setting<StoredHold[]>

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    this.#setting = new Setting<StoredHold[]>(dependencies.database, 'agent-holds', [])
    dependencies.timers.handle(TIMER, (key) => this.#review(key))
  }

  list(): AgentHold[] {
    return this.#setting.get().map(({ agent, reason, message, until }) => ({ agent, reason, message, until }))
  }

  on(choice: Choice): StoredHold[] {
    return this.#setting.get().filter(({ key }) => key === limitKey(choice.agent) || key === loginKey(choice))
  }

  limitedUntil(agent: AgentName): string | null {
    return this.#find(limitKey(agent))?.until ?? null
  }

  /** Gives the time at which the hold ends, which an earlier limit may have put later. */
  holdUntil(agent: AgentName, until: string, message: string): string {
    const earlier = this.limitedUntil(agent)
    const end = earlier && earlier > until ? earlier : until
    const hold = { key: limitKey(agent), agent, reason: 'usage_limit', message, until: end } as const
    this.#put({ ...hold, since: now(), model: null, probeHasFailed: false }, end)
    return end
  }

  holdUntilAvailable(choice: Choice, message: string, probeHasFailed: boolean): void {
    const { agent, model, worker } = choice
    this.#dependencies.availability.forgetLogins()
    const hold = {
      key: loginKey(choice),
      isOfWorker: worker !== undefined,
      agent,
      reason: 'unavailable',
      message,
      until: null,
    } as const
    this.#put({ ...hold, since: now(), model, probeHasFailed }, fromNow(probeHasFailed ? PROBE_INTERVAL : 0))
  }

  /** A run that began under a hold and got through shows that its cause is gone. */
  noteSuccess(choice: Choice, startedAt: string): void {
    for (const hold of this.on(choice)) if (hold.since < startedAt) this.#release(hold)
  }

  /** For a person who says that the agents are ready again. Usage limits stay. */
  releaseUnavailable(): void {
    for (const hold of this.#setting.get()) if (hold.reason === 'unavailable') this.#release(hold)
  }

  async #review(key: string): Promise<void> {
    const hold = this.#find(key)
    if (!hold || hold.isOfWorker) return
    if (hold.reason === 'usage_limit') return this.#release(hold)

    const { availability, config, timers } = this.#dependencies
    availability.forgetLogins()
    const { command, sandbox } = config.current.solver
    const problem =
      (await availability.findProblem(hold.agent, hold.model, command)) ??
      (sandbox ? await findSandboxProblem() : null)
    if (this.#find(key)?.since !== hold.since) return
    if (problem && hold.probeHasFailed) timers.set(TIMER, key, fromNow(PROBE_INTERVAL))
    else if (problem) this.#put({ ...hold, probeHasFailed: true }, fromNow(PROBE_INTERVAL))
    else if (hold.probeHasFailed) this.#release(hold)
  }

  #find(key: string): StoredHold | undefined {
    return this.#setting.get().find((hold) => hold.key === key)
  }

  #put(hold: StoredHold, reviewAt: string): void {
    this.#change(hold, [hold], () => this.#dependencies.timers.set(TIMER, hold.key, reviewAt))
  }

  #release(hold: StoredHold): void {
    this.#change(hold, [], () => this.#dependencies.timers.clear(TIMER, hold.key))
  }

  #change({ key, agent }: StoredHold, replacement: StoredHold[], changeTimer: () => void): void {
    const { database } = this.#dependencies
    database.transaction(() => {
      this.#setting.set([...this.#setting.get().filter((hold) => hold.key !== key), ...replacement])
      changeTimer()
      database.afterCommit(() => this.changed.emit(agent))
    })
  }
}
