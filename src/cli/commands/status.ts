import type { Command } from 'commander'
import type { DaemonStatus } from '../../protocol/daemon.ts'
import { messageOf } from '../../protocol/errors.ts'
import { listLooseEnds } from '../../protocol/ledger/labels.ts'
import { formatDuration, plural } from '../../protocol/text.ts'
import { type ClientOptions, connect, withClientOptions } from '../connection.ts'
import { color, facts, oneLine, present, print, safe } from '../output.ts'
import { describeFinalization } from '../views/captures.ts'
import { describeLoad, describeStoppages, describeWorkers } from '../views/queue.ts'
import { describeSources, describeWatches } from '../views/sources.ts'

export function defineStatus(command: Command): void {
  withClientOptions(command).action(async (options: ClientOptions) => {
    present(options, await connect(options).status(), describeStatus)
  })
}

/** For a bare `helm`, where a daemon that is not running is no error. */
export async function printOverview(): Promise<void> {
  const lines = await connect({})
    .status()
    .then(describeStatus, (error) => [safe(messageOf(error))])
  print(...lines, '')
}

export function describeStatus(status: DaemonStatus): string[] {
  const { daemon, queue, profile, scheduledRuns } = status
  const manner = daemon.service ?? 'in the foreground'
  const details = `pid ${daemon.pid}, ${manner}, up ${formatDuration(status.uptime * 1000)}`
  const projects = profile.enabledProjects.filter((slug) => status.projects.includes(slug))
  const notices = [
    ...describeStoppages(queue),
    ...describeNeeds(status.ledger),
    ...status.warnings.map((text) => `${color.yellow('Warning:')} ${safe(text)}`),
  ]
  return [
    `Helm ${daemon.version} is ${color.green('running')} at ${daemon.url} ${color.dim(`(${details})`)}`,
    ...facts([
      ['Data', safe(daemon.dataFolder)],
      ['Config', safe(daemon.configPath)],
      ['Profile', safe(profile.name)],
      ['Projects', safe(projects.join(', ')) || 'none yet; add one with `helm project add <path>`'],
      ['Trackers', describeSources(status.sources).join('\n')],
      ['Pull requests', describeWatches(status.watches).join('\n')],
      ['Queue', describeLoad(queue)],
      ['Workers', describeWorkers(queue)],
      ['Running', queue.activeTasks.map((task) => `${task.number}  ${oneLine(task.title, 70)}`).join('\n')],
      ['Scheduled', scheduledRuns.running > 0 && `${plural(scheduledRuns.running, 'run')} under way`],
      ['Ledger', describeLedger(status.ledger)],
    ]),
    ...(notices.length > 0 ? ['', ...notices] : []),
  ]
}

function describeLedger(ledger: DaemonStatus['ledger']): string | null {
  if (ledger.tasks === 0) return null
  return `${[plural(ledger.tasks, 'task'), ...listLooseEnds(ledger)].join(', ')}\nCaptures: ${describeFinalization(ledger)}`
}

function describeNeeds({ pending_approvals, unreviewed_operations }: DaemonStatus['ledger']): string[] {
  const describe = (count: number, noun: string, command: string): string[] =>
    count > 0 ? [`${color.yellow('Needs you:')} ${plural(count, noun)}. See \`${command}\`.`] : []
  return [
    ...describe(pending_approvals, 'approval', 'helm harness approvals'),
    ...describe(unreviewed_operations, 'memory operation', 'helm memory review-queue --all'),
  ]
}
