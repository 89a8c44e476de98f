import { Argument, type Command, Option } from 'commander'
import { MEMORY_OPERATIONS, MEMORY_SCOPES, PROMOTED_RUNGS } from '../../protocol/ledger/memory.ts'
import type { MemoryRequest } from '../../protocol/ledger/requests.ts'
import { type ClientOptions, withClientOptions, withReadOptions } from '../connection.ts'
import { collect } from '../input.ts'
import {
  connectToMemory,
  type ListOptions,
  type ScopeOptions,
  scopeOf,
  type TaskOptions,
  withLimit,
  withScopeOptions,
  withTaskOption,
} from '../ledger.ts'
import { present } from '../output.ts'
import { describeCoherence, describeHistory, describeOperation } from '../views/memory.ts'
import { folderOf, type WorkspaceOptions, withWorkspaceOptions } from '../workspace.ts'

type OperationOptions = WorkspaceOptions &
  Omit<MemoryRequest, 'folder' | 'operation' | 'task_id'> & { taskId?: string }

interface CrystallizeOptions extends TaskOptions {
  subject?: string
  question?: string
  action?: string
  result?: string
  lesson?: string
  entity?: string[]
}

interface HistoryOptions extends ListOptions {
  subject?: string
  taskId?: string
  current?: boolean
}

export function addOperationCommands(memory: Command): void {
  defineOperation(memory.command('op').description('Record what was done to a memory'))
  defineCrystallize(memory.command('crystallize').description('Save a finished task as an episode'))
  defineHistory(memory.command('history').description('List the memory operations, newest first'))

  withReadOptions(memory.command('show <id>').description('Show a memory operation in full')).action(
    async (id: string, options: ClientOptions) => {
      present(options, await (await connectToMemory(options)).operation(id), describeOperation)
    },
  )
  withClientOptions(
    memory.command('approve <id>').description('Accept an operation that waits for review'),
  ).action(async (id: string, options: ClientOptions) => {
    present(options, await (await connectToMemory(options)).approve(id), describeOperation)
  })
  withScopeOptions(
    memory.command('audit-coherence').description('Check the memory against the ledger; exit 1 on a finding'),
  ).action(async (options: ScopeOptions) => {
    const coherence = await (await connectToMemory(options)).audit(scopeOf(options).folder)
    present(options, coherence, describeCoherence)
    if (!coherence.ok) process.exitCode = 1
  })
}

function defineOperation(command: Command): void {
  withWorkspaceOptions(command)
    .addArgument(new Argument('<operation>', 'what was done').choices(MEMORY_OPERATIONS))
    .requiredOption('--subject <name>', 'what the memory is called, such as its file')
    .requiredOption('--reason <text>', 'why it was done')
    .requiredOption('--evidence <text>', 'what bears it out; may be repeated', collect)
    .addOption(
      new Option('--scope <scope>', 'who may see it (default: as before, or private)').choices(MEMORY_SCOPES),
    )
    .addOption(new Option('--task-id <id>', 'the task that it comes from').env('HELM_TASK_ID'))
    .addOption(new Option('--to <rung>', 'for promote (default: the next up)').choices(PROMOTED_RUNGS))
    .option('--supersedes <subject>', "for supersede: another subject, or its record's id")
    .option('--undoes <id>', "for rollback: refuse unless this is the subject's last operation")
    .option('--approve', 'you have reviewed it yourself')
    .action(async (operation: MemoryRequest['operation'], options: OperationOptions) => {
      const { subject, reason, evidence, scope, to, supersedes, undoes, approve } = options
      const recorded = await (await connectToMemory(options)).record({
        folder: folderOf(options),
        operation,
        subject,
        reason,
        evidence,
        scope,
        task_id: options.taskId || undefined,
        to,
        supersedes,
        undoes,
        approve,
      })
      present(options, recorded, describeOperation)
    })
}

function defineCrystallize(command: Command): void {
  withTaskOption(command)
    .option('--subject <name>', "what the memory is called (default: the task's name)")
    .option('--question <text>', "what was asked (default: the task's name)")
    .option('--action <text>', 'what was done (default: its command)')
    .option('--result <text>', 'what came of it (default: how it ended)')
    .option('--lesson <text>', "what to keep of it (default: its plan's first reason)")
    .option('--entity <name>', 'something that it affected; may be repeated', collect)
    .action(async (options: CrystallizeOptions) => {
      const { subject, question, action, result, lesson, entity: affected_entities } = options
      const episode = { subject, question, action, result, lesson, affected_entities }
      const saved = await (await connectToMemory(options)).crystallize(options.taskId, episode)
      present(options, saved, describeOperation)
    })
}

function defineHistory(command: Command): void {
  withLimit(withScopeOptions(command), 20)
    .option('--subject <name>', 'only those on this memory')
    .option('--task-id <id>', 'only those from this task')
    .option('--current', 'only the last record of each memory that is in use')
    .action(async (options: HistoryOptions) => {
      const { subject, taskId: task, current, limit } = options
      const filter = { ...scopeOf(options), subject, task, current, limit }
      present(options, await (await connectToMemory(options)).history(filter), describeHistory)
    })
}
