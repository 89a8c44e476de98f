import { type Command, InvalidArgumentError, Option } from 'commander'
import { TASK_STATUSES, type TaskStatus } from '../../protocol/ledger/tasks.ts'
import { type ClientOptions, readCommand } from '../connection.ts'
import {
  connectToLedger,
  type ListOptions,
  type ScopeOptions,
  scopeOf,
  withLimit,
  withScopeOptions,
} from '../ledger.ts'
import { color, present, printVerbatim } from '../output.ts'
import { describeFinalization, describePending } from '../views/captures.ts'
import { describeScope } from '../views/listing.ts'
import { describeTask } from '../views/task.ts'
import { describeSummary, describeTasks } from '../views/tasks.ts'

interface TasksOptions extends ListOptions {
  status?: TaskStatus
  policy?: string
  skill?: string
  failedOnly?: boolean
  missing?: boolean
  summary?: boolean
}

export function defineOps(ops: Command): void {
  const listing = (name: string, summary: string, limit: number): Command =>
    withLimit(withScopeOptions(ops.command(name).description(summary)), limit)

  listing('tasks', 'List Attempts and governed commands, newest first', 20)
    .addOption(new Option('--status <status>', 'only those with this status').choices(TASK_STATUSES))
    .option('--policy <name>', 'only those under this policy')
    .option('--skill <name>', 'only those of this skill')
    .option('--failed-only', 'only those that failed, timed out or were blocked')
    .option('--missing', 'only those with a result that never came')
    .option(
      '--latest',
      'each task once, as it stands now (always so; `ops export --history` has every change)',
    )
    .option('--summary', 'only the counts')
    .action(listTasks)

  readCommand(ops, 'show <id>', 'Show a task in full').action(async (id: string, options: ClientOptions) => {
    present(options, await (await connectToLedger(options)).task(id), describeTask)
  })

  listing('daily', "Sum up one day's tasks", 50)
    .option('--date <yyyy-mm-dd>', 'the day, in local time (default: today)', parseDay)
    .action(reportDay)

  listing('capture-state', 'Count the captures, and list those that are pending', 20).action(reportCaptures)

  withScopeOptions(ops.command('export').description('Print the ledger as JSON Lines, oldest first'))
    .option('--history', "the whole task after each change; a task's last row is current")
    .action(exportLedger)
}

async function listTasks(options: TasksOptions): Promise<void> {
  const { status, policy, skill, missing } = options
  const limit = options.summary ? 0 : options.limit
  const filter = { ...scopeOf(options), status, policy, skill, missing, failed: options.failedOnly, limit }
  const isFiltered = Boolean(status || policy || skill || missing || options.failedOnly)
  present(options, await (await connectToLedger(options)).tasks(filter), (listing) => {
    if (listing.summary.tasks === 0)
      return [`No task ${isFiltered ? 'matches' : 'yet'} ${describeScope(listing)}`]
    return [...(limit > 0 ? [...describeTasks(listing), ''] : []), ...describeSummary(listing.summary)]
  })
}

async function reportDay(options: ListOptions & { date?: Date }): Promise<void> {
  const day = options.date ?? new Date()
  const midnight = (offset: number): Date =>
    new Date(day.getFullYear(), day.getMonth(), day.getDate() + offset)
  const period = { since: midnight(0).toISOString(), until: midnight(1).toISOString() }
  const ledger = await connectToLedger(options)
  const listing = await ledger.tasks({ ...scopeOf(options), ...period, limit: options.limit })
  present(options, { date: formatDay(day), ...listing }, () => {
    if (listing.summary.tasks === 0) return [`No task began on ${formatDay(day)} ${describeScope(listing)}`]
    return [color.bold(formatDay(day)), ...describeSummary(listing.summary), '', ...describeTasks(listing)]
  })
}

async function reportCaptures(options: ListOptions): Promise<void> {
  const ledger = await connectToLedger(options)
  const [{ workspace, summary }, pending] = await Promise.all([
    ledger.tasks({ ...scopeOf(options), limit: 0 }),
    ledger.tasks({ ...scopeOf(options), pending: true, limit: options.limit }),
  ])
  const state = { workspace, finalization_counts: summary.finalization_counts, pending_tasks: pending.tasks }
  present(options, state, () => [
    `Captures: ${describeFinalization(summary)}`,
    '',
    ...describePending(pending),
  ])
}

async function exportLedger(options: ScopeOptions & { history?: boolean }): Promise<void> {
  const ledger = await connectToLedger(options)
  let after: number | null = 0
  while (after !== null) {
    const page = await ledger.exportPage({ ...scopeOf(options), history: options.history ?? false, after })
    await printVerbatim(page.rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
    after = page.next
  }
}

function formatDay(day: Date): string {
  return [day.getFullYear(), day.getMonth() + 1, day.getDate()]
    .map((part) => String(part).padStart(2, '0'))
    .join('-')
}

function parseDay(text: string): Date {
  const day = new Date(`${text}T12:00`)
  if (formatDay(day) !== text) throw new InvalidArgumentError('It must be a date such as 2026-03-31.')
  return day
}
