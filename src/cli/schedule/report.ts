import { Argument, type Command } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { REPORT_STATUSES, type ReportStatus, RUN_VARIABLES } from '../../protocol/schedules.ts'
import { connect } from '../connection.ts'
import { readWords } from '../input.ts'
import { print } from '../output.ts'
import { untilAnswered } from '../reach.ts'

/** Long enough for a restart of the daemon, and short of the time that an agent gives a command. */
const PATIENCE = 60_000

export function defineReport(schedule: Command): void {
  schedule
    .command('report')
    .description("In a scheduled run's terminal: say how it went")
    .addArgument(new Argument('<status>', 'whether a person is needed').choices(REPORT_STATUSES))
    .argument('<summary...>', 'a sentence or two; "-" reads stdin')
    // A summary may begin with a dash.
    .allowUnknownOption()
    .action(report)
}

async function report(status: ReportStatus, words: string[]): Promise<void> {
  const [url, runId, token] = [RUN_VARIABLES.daemonUrl, RUN_VARIABLES.runId, RUN_VARIABLES.token].map(
    (name) => process.env[name],
  )
  if (!url || !runId || !token) {
    throw new HelmError(
      'wrong_state',
      "Only a scheduled run can report, and this terminal has no HELM_SCHEDULED_* variables. `helm schedule resolve` is a person's way to end one.",
    )
  }
  const body = { status, summary: await readWords(words) }
  const path = `/scheduled-runs/${encodeURIComponent(runId)}/report`
  await untilAnswered(() => connect({ url }, token).call('POST', path, body), PATIENCE)
  print(
    status === 'quiet'
      ? 'Reported. This terminal closes.'
      : 'Reported. This terminal stays open for a person.',
  )
}
