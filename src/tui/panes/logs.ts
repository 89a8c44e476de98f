import { type Log, logsOf, tailLog } from '../../fleet/probes/logs.ts'
import type { FleetHost } from '../../protocol/fleet.ts'
import { plural } from '../../protocol/text.ts'
import { dim, green, joined, type Line, red, type Size, wrap, yellow } from '../drawing/line.ts'
import { Viewport } from '../input/viewport.ts'
import type { Binding, Pane, Prompt, Stage } from '../pane.ts'
import { Reading } from '../reading.ts'
import { picker } from './picker.ts'
import { refreshKey } from './report.ts'

const KEPT_LINES = 5_000

export function logsPane(stage: Stage, host: FleetHost): Pane {
  return picker({
    title: 'Logs',
    subject: host.alias,
    verb: 'follow',
    detailHeading: 'PATH',
    choices: logsOf(host, stage.fleet.logs).map((log) => ({
      key: log.key,
      label: log.label,
      detail: log.path,
      choose: () => stage.open(new Tail(stage, host.alias, log)),
    })),
    whenEmpty: 'No logs.',
  })
}

class Tail implements Pane {
  readonly title = 'Logs'
  readonly subject: string
  readonly #tail: Reading<void>
  readonly #viewport = new Viewport('follow')
  #lines: string[] = []
  #dropped = 0

  constructor(stage: Stage, alias: string, { path }: Log) {
    this.subject = `${alias} › ${path}`
    const follow = (signal: AbortSignal): Promise<void> =>
      tailLog(alias, path, { ...stage.reach, signal }, (lines) => {
        if (signal.aborted) return
        this.#append(lines)
        stage.redraw()
      })
    this.#tail = new Reading(follow, stage.redraw).refresh()
  }

  keys(): Binding[] {
    return [refreshKey(() => this.#restart()), ...this.#viewport.keys()]
  }

  status(): Line {
    if (!this.#tail.isLoading) return red('ended')
    if (this.#lines.length === 0) return ''
    const place = this.#viewport.isAtEnd ? green('following') : yellow('paused, G follows')
    return joined([dim(`${this.#dropped > 0 ? 'last ' : ''}${plural(this.#lines.length, 'line')}`), place])
  }

  body(size: Size): Line[] {
    if (this.#lines.length === 0) return this.#tail.isLoading ? [dim('No lines yet.')] : []
    return this.#viewport.show(this.#lines, size, { dropped: this.#dropped })
  }

  prompt(width: number): Prompt | null {
    const { error, isLoading } = this.#tail
    return error && !isLoading ? { color: 'red', lines: wrap(error, width).slice(0, 2) } : null
  }

  close(): void {
    this.#tail.abort()
  }

  #restart(): void {
    this.#lines = []
    this.#dropped = 0
    this.#viewport.move(Infinity)
    this.#tail.refresh()
  }

  #append(lines: string[]): void {
    const all = this.#lines.concat(lines)
    this.#lines = all.slice(-KEPT_LINES)
    this.#dropped += all.length - this.#lines.length
  }
}
