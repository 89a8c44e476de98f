import { attachShell, listShells, openShell } from '../../fleet/shells/sessions.ts'
import { formatTarget, LOCAL, type Shell, type Target } from '../../protocol/shells.ts'
import { plural } from '../../protocol/text.ts'
import { dim, green, joined, type Line, type Size } from '../drawing/line.ts'
import { Cursor } from '../input/cursor.ts'
import type { Binding, Pane, Stage } from '../pane.ts'
import { abortAll, progressOf, Reading, refreshAll } from '../reading.ts'
import { refreshKey } from './report.ts'

/** A session, or a host that has none to show. */
interface Row extends Target {
  description: Line
}

export class SessionsPane implements Pane {
  readonly title = 'Sessions'
  readonly #stage: Stage
  readonly #byHost = new Map<string, Reading<Shell[]>>()
  readonly #cursor = new Cursor(() => this.#rows(), formatTarget)

  constructor(stage: Stage) {
    this.#stage = stage
    for (const alias of new Set([LOCAL, ...stage.fleet.hosts.map((host) => host.alias)])) {
      const shells = new Reading((signal) => listShells(alias, { ...stage.reach, signal }), stage.redraw)
      this.#byHost.set(alias, shells.refresh())
    }
  }

  keys(): Binding[] {
    const attach = { keys: ['Enter'], help: 'Attach, creating the session if need be', hint: 'attach' }
    const ensure = { keys: ['d'], help: 'Make sure that it exists, detached', hint: 'start detached' }
    return [
      ...this.#cursor.bind(attach, (row) => this.#attach(row)),
      ...this.#cursor.bind(ensure, (row) => this.#ensure(row)),
      refreshKey(() => refreshAll(this.#readings)),
      ...this.#cursor.keys(),
    ]
  }

  status(): Line {
    const count = this.#readings.reduce((sum, { value }) => sum + (value?.length ?? 0), 0)
    return joined([dim(plural(count, 'session')), progressOf(this.#readings)])
  }

  body(size: Size): Line[] {
    return this.#cursor.table(size, ['TARGET', 'SESSION'], (row) => [formatTarget(row), row.description])
  }

  close(): void {
    abortAll(this.#readings)
  }

  get #readings(): Reading<Shell[]>[] {
    return [...this.#byHost.values()]
  }

  #rows(): Row[] {
    return [...this.#byHost].flatMap(([alias, shells]) =>
      shells.value?.length
        ? shells.value.map((shell) => ({ alias, label: shell.label, description: describeShell(shell) }))
        : [{ alias, label: '', description: shells.line(() => dim('none')) }],
    )
  }

  async #attach(target: Target): Promise<void> {
    await this.#stage.lend(async () => (await attachShell(target, this.#stage.reach)) !== 0)
    this.#byHost.get(target.alias)?.refresh()
  }

  async #ensure(target: Target): Promise<void> {
    const name = formatTarget(target)
    this.#stage.notify(dim(`Starting ${name}…`))
    const isNew = await openShell(target, this.#stage.reach)
    this.#stage.notify(green(isNew ? `Started ${name}.` : `${name} is running already.`))
    this.#byHost.get(target.alias)?.refresh()
  }
}

function describeShell({ attached, command, folder }: Shell): Line {
  return joined([attached > 0 ? green('attached') : 'detached', command, dim(folder)])
}
