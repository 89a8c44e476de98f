import { EXEC_LIMITS, type ExecRun } from '../../protocol/exec.ts'
import { formatDuration, plural, revealControls, truncate } from '../../protocol/text.ts'
import { dim, type Line, wrap } from '../drawing/line.ts'
import { Cursor } from '../input/cursor.ts'
import type { Daemon, Pane, Stage } from '../pane.ts'
import { progressOf, Reading } from '../reading.ts'
import type { Runners } from '../runners.ts'
import { refreshKey } from './report.ts'
import { describeOutcome, describeTime } from './wording.ts'

const HEADINGS = ['STARTED', 'BY', 'HOST', 'RESULT', '>TOOK', 'COMMAND']

export function historyPane(stage: Stage, daemon: Daemon, runners: Runners): Pane {
  const runs = new Reading(
    async () => (await daemon.connect()).history({ limit: EXEC_LIMITS.runs }),
    stage.redraw,
  )
  const cursor = new Cursor(
    () => runs.value ?? [],
    ({ id }) => id,
  )

  async function load({ id }: ExecRun): Promise<void> {
    const run = await (await daemon.connect()).get(id)
    if (stage.current === pane) runners.open(run.alias).load(run)
  }

  const pane: Pane = {
    title: 'History',
    keys: () => [
      ...cursor.bind(
        { keys: ['Enter'], help: 'Show it in the Runner, ready to run again', hint: 'load' },
        load,
      ),
      refreshKey(() => runs.refresh()),
      ...cursor.keys(),
    ],
    status: () => progressOf([runs]) ?? dim(runs.value ? plural(runs.value.length, 'run') : ''),
    body: (size) =>
      cursor.chosen
        ? cursor.table(size, HEADINGS, cellsOf)
        : runs
            .lines(() => [dim('No runs yet. Those of the Runner and of `helm exec` show up here.')])
            .flatMap((line) => wrap(line, size.width)),
    resume: () => runs.refresh(),
    close: () => runs.abort(),
  }
  runs.refresh()
  return pane
}

function cellsOf(run: ExecRun): Line[] {
  return [
    dim(describeTime(run.startedAt)),
    run.source,
    run.alias,
    describeOutcome(run),
    run.durationMs === null ? '' : formatDuration(run.durationMs),
    revealControls(truncate(run.cmd, 500)),
  ]
}
