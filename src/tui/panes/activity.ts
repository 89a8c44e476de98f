import { isDeepStrictEqual } from 'node:util'
import { readActivity, watchActivity } from '../../fleet/audit/reader.ts'
import { type Activity, type AuditRecord, formatTarget } from '../../protocol/shells.ts'
import { plural, revealControls, truncate } from '../../protocol/text.ts'
import { bold, dim, fit, green, joined, type Line, red, type Size, yellow } from '../drawing/line.ts'
import { Viewport } from '../input/viewport.ts'
import type { Binding, Pane, Stage } from '../pane.ts'
import { refreshKey } from './report.ts'
import { describeExit, describeTime } from './wording.ts'

/** A command is wrapped and not cut to the row, so that its end can't be kept out of sight. */
const SHOWN_CHARACTERS = 2_000

export class ActivityPane implements Pane {
  readonly title = 'Agent activity'
  readonly close: () => void
  readonly #viewport = new Viewport('follow')
  #activity: Activity = readActivity()
  #dropped = 0

  constructor(stage: Stage) {
    this.close = watchActivity(() => stage.attempt(() => this.#read()))
  }

  keys(): Binding[] {
    return [refreshKey(() => this.#read()), ...this.#viewport.keys()]
  }

  status(): Line {
    const { skipped } = this.#activity
    return joined([
      skipped > 0 && yellow(`${plural(skipped, 'malformed line')} skipped`),
      this.#viewport.isAtEnd ? green('following') : yellow('paused, G follows'),
    ])
  }

  body(size: Size): Line[] {
    const { records } = this.#activity
    if (records.length === 0) return [dim('Nothing yet. Every `helm shell` and `helm exec` shows up here.')]
    const widest = (textOf: (record: AuditRecord) => string): number =>
      Math.min(24, Math.max(...records.map((record) => textOf(record).length)))
    const widths = { time: widest(timeOf), target: widest(targetOf) }
    return this.#viewport.show(records, size, {
      dropped: this.#dropped,
      lineOf: (record) => describeRecord(record, widths),
    })
  }

  #read(): void {
    const before = this.#activity.records
    this.#activity = readActivity()
    // So that what is being read stays in place as the oldest records leave.
    const [oldest] = this.#activity.records
    this.#dropped += Math.max(
      0,
      before.findIndex((record) => isDeepStrictEqual(record, oldest)),
    )
  }
}

function timeOf(record: AuditRecord): string {
  return describeTime(record.ts_unix * 1000)
}

function targetOf({ alias, session }: AuditRecord): string {
  return formatTarget({ alias, label: session })
}

function describeRecord(record: AuditRecord, widths: { time: number; target: number }): Line {
  const { kind, exit, cmd, output_preview: preview } = record
  return joined(
    [
      dim(fit(timeOf(record), widths.time)),
      fit(describeExit(exit), 8),
      fit(kind.replace('shell_', ''), 5),
      bold(fit(targetOf(record), widths.target)),
      record.has_privilege_escalation && bold(red('[DOAS]')),
      revealControls(truncate(cmd, SHOWN_CHARACTERS)),
      preview && dim(`→ ${truncate(preview, SHOWN_CHARACTERS)}`),
    ],
    '  ',
  )
}
