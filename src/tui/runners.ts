import type { Daemon, Stage } from './pane.ts'
import { Runner } from './panes/runner.ts'

/** One Runner for each host, kept when its pane is left, so that leaving cancels no command and loses no draft. */
export class Runners {
  readonly #stage: Stage
  readonly #daemon: Daemon
  readonly #byAlias = new Map<string, Runner>()

  constructor(stage: Stage, daemon: Daemon) {
    this.#stage = stage
    this.#daemon = daemon
  }

  get busyHosts(): string[] {
    return [...this.#byAlias].flatMap(([alias, runner]) => (runner.isRunning ? [alias] : []))
  }

  open(alias: string): Runner {
    const runner = this.#byAlias.get(alias) ?? new Runner(this.#stage, this.#daemon, alias)
    this.#byAlias.set(alias, runner)
    this.#stage.open(runner)
    runner.enter()
    return runner
  }
}
