import { Argument, type Command, Option } from 'commander'
import type { ItemCommand } from '../../protocol/client.ts'
import type { LoopEngine } from '../../protocol/plans.ts'
import { MERGE_METHODS, type MergeMethod } from '../../protocol/pull-requests.ts'
import type { StartRequest } from '../../protocol/requests.ts'
import { describeRemains, rollBack } from '../../protocol/rollback.ts'
import { shortCommit } from '../../protocol/text.ts'
import { AI_PASSES, type AiPass, type Status } from '../../protocol/values.ts'
import { type ClientOptions, clientCommand, connect } from '../connection.ts'
import { missingPrompt, type PromptOptions, readPrompt, wholeNumber, withPromptOptions } from '../input.ts'
import {
  ITEM_ARGUMENT,
  type SelectionOptions,
  selectionOf,
  withLoopOptions,
  withSelectionOptions,
} from '../item-options.ts'
import { oneLine, present, safe } from '../output.ts'
import { describeItem } from '../views/item.ts'
import { defineItemContext } from './item-context.ts'
import { defineItemEvidence } from './item-evidence.ts'
import { defineItemPlan } from './item-plan.ts'
import { defineItemReview } from './item-review.ts'
import { parseStatus } from './list.ts'

interface ActionOptions extends ClientOptions, SelectionOptions, PromptOptions {
  watch?: boolean
  fresh?: boolean
  loop?: boolean
  iterations?: number
  engine?: LoopEngine
  force?: boolean
  method?: MergeMethod
  provider?: string
  project?: string
  title?: string
}

export function defineItem(item: Command): void {
  const action = (name: string, summary: string): Command =>
    clientCommand(item, name, summary).argument(...ITEM_ARGUMENT)
  const runAction = (name: string, summary: string): Command =>
    withSelectionOptions(action(name, summary)).option('--watch', 'follow it until its run ends')
  const startAction = (name: string, summary: string): Command =>
    withLoopOptions(
      runAction(name, summary)
        .option('--loop', 'work through its plan with a fresh agent for each ticket')
        .option('--no-loop', 'give one agent all of it'),
    )
  const sends =
    (command: ItemCommand, bodyOf: (options: ActionOptions) => object = () => ({})) =>
    (reference: string, options: ActionOptions) =>
      send(reference, command, bodyOf(options), options)

  item.commandsGroup('Run:')
  startAction('start', 'Start the agent now, even while the queue is paused').action(
    sends('start', choicesOf),
  )
  startAction('enqueue', 'Hand it to the agent, to start when the queue has room').action(
    sends('enqueue', choicesOf),
  )
  withPromptOptions(runAction('follow-up', 'Ask for more, in the same agent session')).action(followUp)
  runAction('resume', 'Continue a run that was cut short, in the same agent session').action(
    sends('resume', selectionOf),
  )
  startAction('retry', 'Queue it to run again, on top of its earlier work')
    .option('--fresh', "start over from today's base; the old branch is kept")
    .action(sends('retry', (options) => ({ ...choicesOf(options), fresh: options.fresh })))
  action('cancel', 'Stop its run, or take it out of the queue').action(sends('cancel'))

  item.commandsGroup('Plan:')
  defineItemPlan(item)

  item.commandsGroup('Review:')
  defineItemEvidence(item)
  defineItemReview(item)
  action('keep', 'Choose it among its siblings: open its pull request, and archive the others').action(
    sends('keep'),
  )
  action('update-base', 'Merge its base into its branch and check the result; the agent resolves conflicts')
    .option('--watch', 'follow it until its run ends')
    .action(sends('update-base'))
  action('rollback', 'Put its files and branch back to before an Attempt; nothing is lost or pushed')
    .argument('[attempt]', 'its number (default: the latest)', wholeNumber)
    .action(rollBackItem)
  action('open-pr', 'Push the branch and open its pull request, whatever held it back').action(
    sends('open-pr'),
  )
  action('repair', "Have the agent mend its pull request's red CI, conflicts and review comments")
    .option('--watch', 'follow it until its run ends')
    .action(sends('repair'))
  action('merge', 'Merge its pull request, or without one its branch in the local repository')
    .addOption(
      new Option('--method <how>', 'for a pull request (default: one that the repository allows)').choices(
        MERGE_METHODS,
      ),
    )
    .option('--force', 'merge even though CI or the checks are not green')
    .action(sends('merge', ({ force, method }) => ({ force, method })))
  action('refresh', 'Read its task and look at its pull request again, now').action(sends('refresh'))

  item.commandsGroup('Organise:')
  withSelectionOptions(action('approve', 'Move it from Inbox to Queue')).action(sends('approve', selectionOf))
  action('reject', 'Turn down an Item in Inbox').action(sends('reject'))
  action('manual', 'Work on it yourself').action(sends('status', () => ({ status: 'active' })))
  action('done', 'Mark it Done').action(sends('status', () => ({ status: 'done' })))
  action('reopen', 'Move a failed Item to Review without running it').action(sends('reopen'))
  action('status', 'Move it to any state but Running')
    .argument('<status>', 'the new state', parseStatus)
    .action((reference: string, status: Status, options: ActionOptions) =>
      send(reference, 'status', { status }, options),
    )
  action('assign', 'Give a draft its project')
    .requiredOption('--project <slug>', 'the project')
    .option('--title <text>', 'a new title')
    .action(sends('assign', ({ project, title }) => ({ projectSlug: project, title })))
  action('source-task', 'Create a task at the tracker from an ingested Item')
    .option('--provider <id>', 'which one, if several serve its project')
    .action(sends('source-task', ({ provider }) => ({ providerId: provider })))
  action('ai', 'Have a model name it, name its branch or triage it again')
    .addArgument(new Argument('<pass>', 'which').choices(AI_PASSES))
    .action((reference: string, pass: AiPass, options: ActionOptions) =>
      send(reference, `ai/${pass}`, {}, options),
    )
  defineItemContext(item)
  action('clean', 'Save what is uncommitted, then remove its worktree')
    .option('--force', "discard ignored files that Helm can't save, and go on if teardown fails")
    .action(sends('clean', ({ force }) => ({ force })))
  action('restore', 'Bring a cleaned worktree back').action(sends('restore'))
}

function choicesOf(options: ActionOptions): StartRequest {
  const { loop, iterations, engine } = options
  const chosen = loop ? 'loop' : 'agent'
  return {
    ...selectionOf(options),
    executionMode: loop === undefined ? undefined : chosen,
    iterations,
    engine,
  }
}

async function followUp(reference: string, options: ActionOptions): Promise<void> {
  const prompt = await readPrompt(options, false)
  if (!prompt?.trim()) throw missingPrompt()
  await send(reference, 'follow-up', { ...selectionOf(options), prompt }, options)
}

async function rollBackItem(
  reference: string,
  attempt: number | undefined,
  options: ActionOptions,
): Promise<void> {
  const client = connect(options)
  const reply = await rollBack(client.call, reference, attempt)
  const { commit, replaced, remains } = reply.rollback
  const item = await client.item(reply.id)
  present(options, reply, () =>
    describeItem(item, [
      ['Now at', shortCommit(commit)],
      ['Saved', `\`helm checkpoint restore ${replaced} --exact\` brings the undone files back`],
      ['Not undone', remains.length > 0 && oneLine(describeRemains(remains), 1000)],
    ]),
  )
}

async function send(
  reference: string,
  command: ItemCommand,
  body: object,
  options: ActionOptions,
): Promise<void> {
  const item = await connect(options).command(reference, command, body)
  if (options.watch) return (await import('./watch.ts')).watch([item], { ...options, since: item.queuedAt })
  const isAboutWorktree = command === 'clean' || command === 'restore'
  const lastEvent = item.runObservation.events.at(-1)
  const outcome = lastEvent?.type.startsWith('workspace_') ? lastEvent.label : 'It has no worktree.'
  const undo =
    lastEvent?.type === 'workspace_cleaned' ? `\n\`helm item restore ${item.number}\` brings it back.` : ''
  present(options, item, () => describeItem(item, [['Workspace', isAboutWorktree && safe(outcome) + undo]]))
}
