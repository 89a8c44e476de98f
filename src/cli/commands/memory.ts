import { type Command, InvalidArgumentError } from 'commander'
import { LAYERS, type Layer } from '../../protocol/ledger/capture.ts'
import { listChoices } from '../../protocol/text.ts'
import {
  connectToLedger,
  connectToMemory,
  type ListOptions,
  scopeOf,
  type TaskOptions,
  withLimit,
  withScopeOptions,
  withTaskOption,
} from '../ledger.ts'
import { present } from '../output.ts'
import { describeCapture, describePending, describeRecent, describeReviewQueue } from '../views/captures.ts'
import { describeUnreviewed } from '../views/memory.ts'
import { describeHeading } from '../views/tasks.ts'
import { addOperationCommands } from './memory-operations.ts'

export function defineContext(context: Command): void {
  const recent = context
    .command('recent-state')
    .description('List the latest finished tasks, with their capture plans')
  withLimit(withScopeOptions(recent), 10).action(async (options: ListOptions) => {
    const ledger = await connectToLedger(options)
    present(
      options,
      await ledger.tasks({ ...scopeOf(options), finished: true, limit: options.limit }),
      describeRecent,
    )
  })
}

export function defineMemory(memory: Command): void {
  const pending = memory
    .command('pending-captures')
    .description('List the tasks whose capture is not all written')
  withLimit(withScopeOptions(pending), 20).action(async (options: ListOptions) => {
    const ledger = await connectToLedger(options)
    present(
      options,
      await ledger.tasks({ ...scopeOf(options), pending: true, limit: options.limit }),
      describePending,
    )
  })

  const flagged = memory
    .command('review-queue')
    .description('List the flagged tasks, and the memory operations that wait for review')
  withLimit(withScopeOptions(flagged), 20).action(async (options: ListOptions) => {
    const filter = { ...scopeOf(options), review: true, limit: options.limit }
    const tasks = await (await connectToLedger(options)).tasks(filter)
    const unreviewed = await (await connectToMemory(options)).history(filter)
    present(options, { ...tasks, operations: unreviewed.operations }, () => [
      ...describeReviewQueue(tasks),
      ...describeUnreviewed(unreviewed),
    ])
  })

  withTaskOption(memory.command('mark-written').description("Record that you have written a task's capture"))
    .option(
      '--layer <layer>',
      `${listChoices(LAYERS)}; may be repeated (default: all in its plan)`,
      collectLayers,
    )
    .option('--note <text>', 'where you wrote it')
    .action(async (options: TaskOptions & { layer?: Layer[]; note?: string }) => {
      const ledger = await connectToLedger(options)
      const task = await ledger.markWritten(options.taskId, { layers: options.layer, note: options.note })
      present(options, task, () => [describeHeading(task), ...describeCapture(task)])
    })

  addOperationCommands(memory)
}

function collectLayers(text: string, earlier: Layer[] = []): Layer[] {
  const layer = LAYERS.find((known) => known === text)
  if (!layer) throw new InvalidArgumentError(`It must be ${listChoices(LAYERS)}.`)
  return [...earlier, layer]
}
