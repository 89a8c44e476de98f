// The flags of `helm schedule add`, `edit` and `preview`, and the request that they make.
import { type Command, InvalidArgumentError, Option } from 'commander'
import { expandPath } from '../../platform/paths.ts'
import type { HelmClient } from '../../protocol/client.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { DefinitionInput, PreviewInput } from '../../protocol/schedule-requests.ts'
import {
  ACTION_LABELS,
  type Cadence,
  RISK_ACKNOWLEDGEMENT,
  SCHEDULED_AGENTS,
  type ScheduleAction,
  type ScheduledAgent,
  type ScheduleTarget,
} from '../../protocol/schedules.ts'
import { EFFORTS, type Effort } from '../../protocol/values.ts'
import { collect, flagOf, wholeNumber } from '../input.ts'
import { projectHere } from '../item-options.ts'

/** The word that clears a value in an edit. */
const NONE = 'none'
const UNIT_MS: Record<string, number> = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 }

export interface CadenceOptions {
  cron?: string
  every?: number
  at?: string
  start?: string
  until?: string
  timezone?: string
}

export interface ActionOptions {
  agent?: ScheduledAgent
  model?: string
  effort?: Effort | typeof NONE
  project?: string
  baseRef?: string
  system?: boolean
  maxRuntime?: number
  type?: string
  folder?: string
  params?: string
  report?: boolean
  terminal?: string
  plan?: string[]
  item?: boolean
  title?: string
  handToAgent?: boolean
}

type Kind = ScheduleAction['kind']

/** The kinds of action that each flag is for. */
const KINDS_OF: Record<keyof ActionOptions, Kind[]> = {
  agent: ['agent', 'item'],
  model: ['agent', 'item'],
  effort: ['agent', 'item'],
  project: ['agent', 'item'],
  baseRef: ['agent', 'item'],
  system: ['agent'],
  maxRuntime: ['agent', 'terminal'],
  type: ['terminal'],
  folder: ['terminal'],
  params: ['terminal'],
  report: ['terminal'],
  terminal: ['send'],
  plan: ['terminal', 'send'],
  item: ['item'],
  title: ['item'],
  handToAgent: ['item'],
}

export function withCadenceOptions(command: Command): Command {
  return command
    .optionsGroup('When:')
    .addOption(new Option('--cron <line>', 'five fields, such as "0 9 * * 1-5"').conflicts(['every', 'at']))
    .addOption(new Option('--every <span>', 'such as 30m, 2h or 1d').argParser(spanOf).conflicts('at'))
    .addOption(new Option('--at <time>', 'once, such as 2030-01-31T09:00').conflicts(['start', 'until']))
    .option('--start <time>', 'the first time of --every, or the earliest of --cron')
    .option('--until <time>', 'the last day or time')
    .option('--timezone <name>', "an IANA name (default: this machine's)")
}

export function withActionOptions(command: Command): Command {
  return command
    .optionsGroup('Run an agent (the default):')
    .addOption(new Option('--agent <name>', 'the agent (default: solver.agent)').choices(SCHEDULED_AGENTS))
    .option('--model <id>', 'the model')
    .addOption(new Option('--effort <level>', 'how hard the model thinks').choices([...EFFORTS, NONE]))
    .option('--project <slug>', "in a worktree of this project (default: this folder's)")
    .option('--base-ref <ref>', 'where the worktree starts')
    .addOption(
      new Option('--system', 'in no project; you accept its broad access to this machine').conflicts([
        'project',
        'baseRef',
      ]),
    )
    .option('--max-runtime <minutes>', 'when it is stopped (default: 120)', wholeNumber)
    .optionsGroup('Or open a terminal:')
    .option('--type <type>', 'of this CLI type')
    .option('--folder <path>', 'where it starts (default: here)')
    .option('--params <text>', "added to the type's command")
    .option('--report', 'ask its agent for a report')
    .option('--no-report', "don't; the run then ends when the program exits")
    .option(
      '--plan <item>',
      'an Item to name in the prompt, of which the first is claimed; repeatable',
      collect,
    )
    .optionsGroup('Or type into a terminal:')
    .option('--terminal <terminal>', 'by number, name or id')
    .optionsGroup('Or file an Item:')
    .option('--item', 'in the --project, with the prompt as its task')
    .option('--title <text>', "its title (default: the schedule's name)")
    .option('--hand-to-agent', 'let the queue start it')
    .option('--no-hand-to-agent', 'leave that to a person')
}

/** `before` gives whatever the flags leave open. */
export function cadenceOf(options: CadenceOptions, before?: Cadence): PreviewInput {
  const timezone =
    options.timezone ?? before?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC'
  if (options.at) return { cadenceKind: 'once', timezone, startAt: options.at }
  const endAt = changed(options.until, before?.endAt)
  if (options.every !== undefined) {
    return {
      cadenceKind: 'interval',
      timezone,
      intervalMs: options.every,
      startAt: changed(options.start),
      endAt,
    }
  }
  if (options.cron !== undefined) {
    const startAt = changed(options.start, before?.cron ? before.startAt : undefined)
    return { cadenceKind: 'cron', timezone, cron: options.cron, startAt, endAt }
  }
  if (!before) throw new HelmError('invalid_input', 'Say when, with --cron, --every or --at.')
  const { cadenceKind, cron, intervalMs } = before
  return { cadenceKind, timezone, cron, intervalMs, startAt: changed(options.start, before.startAt), endAt }
}

export async function definitionOf(
  options: ActionOptions,
  prompt: string,
  client: HelmClient,
  before?: ScheduleAction,
): Promise<DefinitionInput> {
  const kind = kindOf(options, before)
  const earlier = <Wanted extends Kind>(wanted: Wanted) =>
    before?.kind === wanted ? (before as Extract<ScheduleAction, { kind: Wanted }>) : undefined
  const plansOver = (planIds: string[] = []): string[] =>
    options.plan?.filter((plan) => plan !== NONE) ?? planIds

  switch (kind) {
    case 'agent': {
      const old = earlier(kind)
      return {
        kind,
        prompt,
        ...selectionOf(options, old),
        agent: options.agent ?? old?.agent ?? (await usualAgent(client)),
        target: await targetOf(options, client, old?.target),
        maximumRuntimeMinutes: options.maxRuntime ?? old?.maximumRuntimeMinutes,
      }
    }
    case 'terminal': {
      const old = earlier(kind)
      return {
        kind,
        prompt,
        cliType: options.type ?? old?.cliType ?? '',
        cliParams: changed(options.params, old?.cliParams),
        dirPath: expandPath(options.folder ?? old?.dirPath ?? '.'),
        planIds: plansOver(old?.planIds),
        expectsReport: options.report ?? (options.type ? undefined : old?.expectsReport),
        maximumRuntimeMinutes: options.maxRuntime ?? old?.maximumRuntimeMinutes,
      }
    }
    case 'send': {
      const old = earlier(kind)
      return {
        kind,
        prompt,
        terminalId: options.terminal ?? old?.terminalId ?? '',
        planIds: plansOver(old?.planIds),
        expectsAgent: options.terminal ? undefined : old?.expectsAgent,
      }
    }
    case 'item': {
      const old = earlier(kind)
      return {
        kind,
        prompt,
        ...selectionOf(options, old),
        agent: options.agent ?? old?.agent,
        projectSlug: options.project ?? old?.projectSlug ?? (await projectHere(client)),
        baseRef: changed(options.baseRef, old?.baseRef),
        title: changed(options.title, old?.title),
        handToAgent: options.handToAgent ?? old?.handToAgent,
      }
    }
  }
}

function kindOf(options: ActionOptions, before: ScheduleAction | undefined): Kind {
  const asked = (options.type && 'terminal') || (options.terminal && 'send') || (options.item && 'item')
  // Naming an agent makes a schedule that types into one that runs it.
  const wantsAgent = options.system || (options.agent && before?.kind !== 'item')
  const kind = asked || (wantsAgent ? 'agent' : (before?.kind ?? 'agent'))
  for (const [name, kinds] of Object.entries(KINDS_OF)) {
    if (options[name as keyof ActionOptions] === undefined || kinds.includes(kind)) continue
    throw new HelmError(
      'invalid_input',
      `${flagOf(name)} does not go with "${ACTION_LABELS[kind]}". \`helm schedule add --help\` lists the flags of each action.`,
    )
  }
  return kind
}

/** A model and an effort mean nothing to another agent. */
function selectionOf(
  options: ActionOptions,
  before: { agent?: string | undefined; model?: string | undefined; effort?: Effort | undefined } | undefined,
): { model: string | undefined; effort: Effort | undefined } {
  const kept = (options.agent ?? before?.agent) === before?.agent ? before : undefined
  return { model: changed(options.model, kept?.model), effort: changed(options.effort, kept?.effort) }
}

async function targetOf(
  options: ActionOptions,
  client: HelmClient,
  before?: ScheduleTarget,
): Promise<ScheduleTarget> {
  if (options.system) return { kind: 'system', riskAcknowledgement: RISK_ACKNOWLEDGEMENT }
  if (before?.kind === 'system' && !options.project && !options.baseRef) return before
  const old = before?.kind === 'project' ? before : undefined
  const projectSlug = options.project ?? old?.projectSlug ?? (await projectHere(client))
  return { kind: 'project', projectSlug, baseRef: changed(options.baseRef, old?.baseRef) }
}

async function usualAgent(client: HelmClient): Promise<ScheduledAgent> {
  const { solver } = await client.call<{ solver: { agent: string } }>('GET', '/config')
  return SCHEDULED_AGENTS.find((agent) => agent === solver.agent) ?? 'claude'
}

function changed<Value extends string>(
  given: Value | typeof NONE | undefined,
  before?: Value | null,
): Value | undefined {
  return given === NONE ? undefined : (given ?? before ?? undefined)
}

function spanOf(text: string): number {
  const parts = [...text.toLowerCase().matchAll(/(\d+) ?([smhd])/g)]
  const span = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0)
  if (/^(\d+ ?[smhd] ?)+$/i.test(text) && span >= 60_000) return span
  throw new InvalidArgumentError('It must be a minute or more, such as 30m, 1h30m or 1d.')
}
