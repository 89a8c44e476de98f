import { writePrivateFile } from '../../platform/files.ts'
import { codeOf, HelmError, isUnreachable, messageOf } from '../../protocol/errors.ts'
import type { LedgerClient } from '../../protocol/ledger/client.ts'
import { type Clearance, EXIT_CODES, type Preflight } from '../../protocol/ledger/commands.ts'
import { warningsAbout } from '../../protocol/ledger/policies.ts'
import type { CommandRequest, CommandResult } from '../../protocol/ledger/requests.ts'
import { isOpen, shortId, type TaskRecord } from '../../protocol/ledger/tasks.ts'
import { printAside, printJson, printWarning } from '../output.ts'
import { untilAnswered } from '../reach.ts'
import { describeWaiting } from '../views/approvals.ts'
import { describeEnding } from '../views/task-ending.ts'
import { execute, releaseSignals } from './execute.ts'
import type { RunOptions } from './options.ts'

const KILLED_BY_SIGINT = 130
const REFUSALS = ['invalid_input', 'invalid_config', 'already_exists', 'forbidden', 'too_large']

export interface Governed {
  /** Still `running` if the daemon could not be told of the end. */
  task: TaskRecord
  approval: Clearance['approval']
  exitCode: number
  diedOfCtrlC?: boolean
}

/** Has the daemon clear a command, runs it here if it may run, and has the end recorded. */
export async function govern(
  ledger: LedgerClient,
  request: CommandRequest,
  options: RunOptions,
): Promise<Governed> {
  const clearance = await obtainClearance(ledger, request, options)
  const { task, approval } = clearance
  if (task.status !== 'running') return { task, approval, exitCode: exitCodeWithoutRunning(task) }

  await attend(ledger, task.task_id)
  const result = await execute(task, options)
  const exitCode = exitCodeAfter(result)
  const diedOfCtrlC = result.ending === 'aborted' && exitCode === KILLED_BY_SIGINT
  return { task: await handIn(ledger, clearance, result), approval, exitCode, diedOfCtrlC }
}

export function preflight(ledger: LedgerClient, request: CommandRequest): Promise<Preflight> {
  return refusalExitsWith2(ledger.preflight(request))
}

/** Says how it ended, and exits without waiting for a daemon that is away. */
export function conclude({ task, approval, exitCode, diedOfCtrlC }: Governed, options: RunOptions): void {
  if (options.json) printJson(task)
  else if (!isOpen(task)) printAside(...describeEnding(task, approval))
  function exit(): void {
    // A shell gives up its loop or script only when what it waits for has died of the signal too.
    if (diedOfCtrlC) process.kill(process.pid, 'SIGINT')
    process.exit(exitCode)
  }
  process.stderr.write('', () => process.stdout.write('', exit))
}

async function obtainClearance(
  ledger: LedgerClient,
  request: CommandRequest,
  options: RunOptions,
): Promise<Clearance> {
  const clearance = await refusalExitsWith2(ledger.begin(request))
  const { task, approval } = clearance
  for (const warning of warningsAbout(task.skill, task.meta.harness.contract)) printWarning(warning)
  if (!options.wait || task.status !== 'blocked' || approval?.status !== 'pending') return clearance

  printAside(...describeWaiting(approval))
  const answer = await untilAnswered(() => ledger.awaitAnswer(approval.approval_id))
  if (answer.status === 'approved') {
    return ledger.begin({ ...request, task_id: task.task_id }).catch((error) => {
      throw codeOf(error) === 'already_exists' ? noLongerOurs(task) : error
    })
  }
  const refused = await ledger.task(task.task_id)
  if (refused.status !== 'blocked') throw noLongerOurs(task)
  return { ...clearance, task: refused, approval: answer }
}

function noLongerOurs({ task_id }: TaskRecord): HelmError {
  process.exitCode = EXIT_CODES.approvalRequired
  return new HelmError(
    'wrong_state',
    `Nothing was run here: while this waited, the command was given elsewhere, or its policy changed. \`helm ops show ${shortId(task_id)}\` has its task.`,
  )
}

/** A failure needs no word: the result is sent apart from this, and takes the place of "missing". */
async function attend(ledger: LedgerClient, id: string): Promise<void> {
  untilAnswered(() => ledger.attend(id)).catch(() => {})
  // That call has no answer before the end. Once a later one has, it has left this process, whose death then shows.
  await ledger.task(id).catch(() => {})
}

/** The result is left in its file first, so that Helm gets it even if this process is ended while it waits. */
async function handIn(
  ledger: LedgerClient,
  { task, result_file }: Clearance,
  result: CommandResult,
): Promise<TaskRecord> {
  const whereabouts = leave(result, result_file)
  releaseSignals()
  try {
    return await ledger.finish(task.task_id, result)
  } catch (error) {
    const cause = isUnreachable(error) ? 'Helm is not running.' : messageOf(error)
    printWarning(`The result is not in the ledger yet. ${cause} ${whereabouts}`)
    return task
  }
}

function leave(result: CommandResult, file: string): string {
  try {
    writePrivateFile(file, JSON.stringify(result))
    return `It is kept in ${file} for Helm to take in.`
  } catch (error) {
    return `It could not be kept either, so the task will have none: ${messageOf(error)}`
  }
}

/** Never 0 for a command that was stopped, however calmly it took that. */
function exitCodeAfter({ ending, exit_code }: CommandResult): number {
  if (ending === 'timeout' || (ending === 'aborted' && exit_code === 0)) return 1
  return exit_code ?? 1
}

function exitCodeWithoutRunning({ status, observation, failure_stage }: TaskRecord): number {
  if (status === 'blocked') return observation === 'denial' ? EXIT_CODES.denied : EXIT_CODES.approvalRequired
  if (status === 'failed') return failure_stage === 'handoff' ? EXIT_CODES.preflight : 1
  return 0
}

/** A script can then tell a request that was refused from most commands that fail. */
async function refusalExitsWith2<Answer>(asked: Promise<Answer>): Promise<Answer> {
  try {
    return await asked
  } catch (error) {
    if (REFUSALS.includes(codeOf(error) ?? '')) process.exitCode = EXIT_CODES.preflight
    throw error
  }
}
