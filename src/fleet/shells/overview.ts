import { now, SECOND } from '../../platform/clock.ts'
import { messageOf } from '../../protocol/errors.ts'
import {
  type Activity,
  type FleetShells,
  type HostShells,
  LOCAL,
  type Target,
} from '../../protocol/shells.ts'
import { readActivity, watchActivity } from '../audit/reader.ts'
import { type FleetConfig, loadFleetConfig, reachOf } from '../config/config.ts'
import { loadFleet } from '../config/hosts.ts'
import { hostInvocation, type Reach } from '../hosts/invocation.ts'
import { withKeyAdvice } from '../key-advice.ts'
import { beginAttach, closeShell, ensureShell, listShells } from './sessions.ts'

const MOST_AT_ONCE = 32
const ANSWER_WITHIN = 15 * SECOND
const FEED_LENGTH = 200

type Answer = Pick<HostShells, 'shells' | 'error' | 'checkedAt'>
const NO_ANSWER: Answer = { shells: [], error: null, checkedAt: null }

/**
 * Keeps each host's last answer. A request never waits for a host: a browser has six connections, which a few
 * silent hosts would use up. Each answer is announced instead.
 */
export class ShellOverview {
  readonly #announce: (type: 'shells' | 'shell-activity') => void
  readonly #answers = new Map<string, Answer>()
  readonly #waiting = new Set<string>()
  readonly #asking = new Set<string>()
  #isWatching = false
  #activityReadAt = Date.now()

  constructor(announce: (type: 'shells' | 'shell-activity') => void) {
    this.#announce = announce
  }

  /** Begins to ask the hosts that were never asked. */
  list(): FleetShells {
    const { hosts, warnings } = loadFleet(null)
    const local = hosts.find(({ alias }) => alias === LOCAL) ?? { alias: LOCAL, name: 'This computer' }
    const all = [local, ...hosts.filter((host) => host !== local)]
    this.#ask(all.map(({ alias }) => alias).filter((alias) => !this.#answers.has(alias)))
    return {
      hosts: all.map(({ alias, name }) => ({
        alias,
        name,
        ...(this.#answers.get(alias) ?? NO_ANSWER),
        isChecking: this.#waiting.has(alias) || this.#asking.has(alias),
      })),
      warnings,
    }
  }

  refresh(): FleetShells {
    this.#ask(this.list().hosts.flatMap(({ alias, isChecking }) => (isChecking ? [] : [alias])))
    this.#announce('shells')
    return this.list()
  }

  /** The next change is announced once, so the log is watched only for as long as someone keeps reading it. */
  activity(): Activity {
    if (!this.#isWatching) {
      const stop = watchActivity(() => {
        stop()
        this.#isWatching = false
        this.#announce('shell-activity')
      })
      this.#isWatching = true
    }
    const since = Math.floor(this.#activityReadAt / SECOND)
    this.#activityReadAt = Date.now()
    const activity = readActivity(FEED_LENGTH)
    const touched = activity.records.filter(({ ts_unix, kind }) => ts_unix >= since && kind !== 'exec')
    this.#ask(touched.map(({ alias }) => alias).filter((alias) => this.#answers.has(alias)))
    return activity
  }

  /** Creates the shell if need be, so that a host's refusal is an error here and not a tab that dies. */
  async attachCommand(target: Target): Promise<string[]> {
    const config = loadFleetConfig(null)
    const reach = reachFor(config)
    await withKeyAdvice(target.alias, config, ensureShell(target, reach))
    this.#ask([target.alias])
    const script = beginAttach(target, reach)
    const { program, args } = hostInvocation(target.alias, script, { ...reach, terminal: 'interactive' })
    return [program, ...args]
  }

  async close(target: Target): Promise<Target> {
    await closeShell(target, reachFor(loadFleetConfig(null))).finally(() => this.#ask([target.alias]))
    return target
  }

  /** A host that is being asked is asked once more afterwards, as that answer may be from before a change. */
  #ask(aliases: string[]): void {
    for (const alias of aliases) {
      this.#waiting.add(alias)
      if (!this.#answers.has(alias)) this.#answers.set(alias, NO_ANSWER)
    }
    for (const alias of this.#waiting) {
      if (this.#asking.size < MOST_AT_ONCE && !this.#asking.has(alias)) void this.#askNow(alias)
    }
  }

  async #askNow(alias: string): Promise<void> {
    this.#waiting.delete(alias)
    this.#asking.add(alias)
    this.#answers.set(alias, await this.#answerOf(alias))
    this.#asking.delete(alias)
    this.#ask([])
    this.#announce('shells')
  }

  async #answerOf(alias: string): Promise<Answer> {
    try {
      const config = loadFleetConfig(null)
      const listing = listShells(alias, { ...reachFor(config), timeoutMs: ANSWER_WITHIN })
      return { shells: await withKeyAdvice(alias, config, listing), error: null, checkedAt: now() }
    } catch (error) {
      return { shells: [], error: messageOf(error), checkedAt: now() }
    }
  }
}

/** A tab is outside any tmux that the daemon was started in, and both have to mean the same server. */
function reachFor(config: FleetConfig): Reach {
  return { ...reachOf(config), env: { TMUX: '' } }
}
