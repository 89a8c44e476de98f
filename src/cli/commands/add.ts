import { type Command, Option } from 'commander'
import type { HelmClient } from '../../protocol/client.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { ItemReply } from '../../protocol/items.ts'
import { type LoopEngine, PLAN_TYPES, type PlanType } from '../../protocol/plans.ts'
import type { CreateItemInput, SelectionRequest } from '../../protocol/requests.ts'
import { AGENT_NAMES, type AgentName } from '../../protocol/values.ts'
import { readAttachments } from '../attachments.ts'
import { type ClientOptions, connect, withClientOptions } from '../connection.ts'
import {
  collect,
  missingPrompt,
  type PromptOptions,
  readPrompt,
  wholeNumber,
  withPromptOptions,
} from '../input.ts'
import {
  collectVariants,
  projectHere,
  type SelectionOptions,
  selectionOf,
  withLoopOptions,
  withSelectionOptions,
} from '../item-options.ts'
import { present, print, printWarning } from '../output.ts'
import { describeItem, headline } from '../views/item.ts'

interface CommonOptions extends ClientOptions {
  project?: string
  title?: string
  baseRef?: string
  baseItem?: string
  spawner?: string
  parallelism?: number
  dependsOn?: string[]
  type?: PlanType
  start?: boolean
  enqueue?: boolean
  watch?: boolean
}

interface SolveOptions extends CommonOptions, PromptOptions, SelectionOptions {
  attach?: string[]
  try?: SelectionRequest[]
  draft?: boolean
}

interface LoopOptions extends CommonOptions {
  title: string
  prdPath?: string
  prd?: string
  mode?: 'once' | 'afk'
  provider?: 'claude' | 'codex'
  model?: string
  effort?: string
  iterations?: number
  engine?: LoopEngine
  agent?: AgentName
  oversee: boolean
}

type CommonField =
  'title' | 'baseRef' | 'baseItemId' | 'spawner' | 'parallelism' | 'dependsOn' | 'planType' | 'run'

export function defineAdd(add: Command): void {
  add.showHelpAfterError(
    'The task goes in a flag: helm add --prompt "...". `helm add solve --help` lists the others.',
  )
  const solve = add.command('solve').description('Add a task for an agent to do')
  withSelectionOptions(withPromptOptions(withCommonOptions(solve)))
    .option('--title <text>', "the title (default: the prompt's first line)")
    .option('--attach <path>', 'a file for the agent to read; repeatable', collect)
    .addOption(
      new Option('--try <agent[:model[:effort]]>', 'make a sibling that runs this way; repeat it for each')
        .argParser(collectVariants)
        .conflicts('parallelism'),
    )
    .addOption(new Option('--draft', 'leave the project open for now').conflicts('project'))
    .addHelpText('after', '\n`helm add` is short for `helm add solve`. There is also `helm add loop`.')
    .action(addSolve)

  const loop = add.command('loop').description('Add a spec for agents to work through, one ticket at a time')
  withLoopOptions(withCommonOptions(loop))
    .requiredOption('--title <text>', 'the title')
    .option('--prd-path <path>', 'the spec, docs/plans/<name>/spec.md, as it is committed in the base')
    .addOption(new Option('--prd <path>').hideHelp())
    .addOption(
      new Option('--mode <mode>', 'one iteration (the default), or unattended').choices(['once', 'afk']),
    )
    .addOption(new Option('--agent <name>', 'the agent').choices(AGENT_NAMES).conflicts('provider'))
    .addOption(new Option('--provider <name>', 'the same as --agent').choices(['claude', 'codex']))
    .option('--model <id>', 'the model')
    .option('--effort <level>', 'how hard the model thinks')
    .option('--no-oversee', "run without Almanac's overseer")
    .action(addLoop)
}

function withCommonOptions(command: Command): Command {
  return withClientOptions(command)
    .option('--project <slug>', 'the project (default: the one that holds the current folder)')
    .option(
      '--base-ref <ref>',
      "the branch, tag or commit to start from (default: the project's base branch)",
    )
    .option('--base-item <ref>', "fork from another Item's branch")
    .option('--parallelism <count>', 'make this many siblings, to try it several ways', wholeNumber)
    .option('--spawner <name>', 'the spawner for planning')
    .option('--depends-on <ref>', 'an Item that must be done first; repeatable', collect)
    .addOption(new Option('--type <type>', 'what kind of work it is').choices(PLAN_TYPES))
    .addOption(new Option('--start', 'start it now, even while the queue is paused').conflicts('enqueue'))
    .option('--enqueue', 'hand it to the agent, to start when the queue has room')
    .option('--watch', 'follow it until its run ends')
}

async function addSolve(options: SolveOptions): Promise<void> {
  const prompt = await readPrompt(options, options.title !== undefined)
  if (!options.title && !prompt?.trim()) throw missingPrompt()
  const client = connect(options)
  const projectSlug = options.draft ? undefined : await findProject(client, options)
  const items = await client.createItems({
    kind: 'solve',
    ...commonFields(options),
    ...selectionOf(options),
    projectSlug,
    prompt,
    attachments: options.attach && (await readAttachments(options.attach)),
    variants: options.try,
  })
  await report(items, options)
}

async function addLoop(options: LoopOptions): Promise<void> {
  const prdPath = options.prdPath ?? options.prd
  if (!prdPath) throw new HelmError('invalid_input', 'A loop needs its PRD. Give it with --prd-path.')
  const { title, mode, provider, model, effort, iterations, engine } = options
  if (iterations && iterations > 1 && mode !== 'afk') {
    printWarning('Without --mode afk the loop runs one iteration, whatever --iterations says.')
  }
  const client = connect(options)
  const items = await client.createItems({
    kind: 'loop',
    ...commonFields(options),
    title,
    prdPath,
    mode,
    provider,
    model,
    effort,
    iterations,
    engine,
    projectSlug: await findProject(client, options),
    solverAgent: options.agent,
    noOversee: options.oversee ? undefined : true,
  })
  await report(items, options)
}

function commonFields(options: CommonOptions): Pick<CreateItemInput, CommonField> {
  const { title, baseRef, baseItem, spawner, parallelism, dependsOn, type } = options
  const queued = options.enqueue ? 'queue' : undefined
  const run = options.start ? 'now' : queued
  return { title, baseRef, baseItemId: baseItem, spawner, parallelism, dependsOn, planType: type, run }
}

async function findProject(client: HelmClient, options: CommonOptions): Promise<string> {
  if (options.project !== undefined) return options.project
  const related = options.baseItem ?? options.dependsOn?.[0]
  const ofRelated = related && (await client.item(related)).projectSlug
  return ofRelated || projectHere(client, ' With --draft it needs none yet.')
}

/** Scripts parse this line. */
function createdLine(items: ItemReply[]): string {
  const ids = items.map(({ id }) => id).join(', ')
  return `Created ${items.length} ${items[0]?.kind} ${items.length === 1 ? 'Item' : 'Items'}: ${ids}`
}

async function report(items: ItemReply[], options: CommonOptions): Promise<void> {
  const describe = (): string[] => [createdLine(items), ...items.flatMap((item) => describeItem(item))]
  if (!options.watch) return present(options, items.length === 1 ? items[0] : items, describe)
  if (!options.json) print(createdLine(items), ...items.map(headline))
  await (await import('./watch.ts')).watch(items, options)
}
