import { type Command, InvalidArgumentError, Option } from 'commander'
import type { HelmClient } from '../protocol/client.ts'
import { HelmError } from '../protocol/errors.ts'
import { LOOP_ENGINES } from '../protocol/plans.ts'
import type { SelectionRequest } from '../protocol/requests.ts'
import { listChoices } from '../protocol/text.ts'
import {
  AGENT_NAMES,
  type AgentName,
  EFFORTS,
  type Effort,
  SOLVER_TYPES,
  type SolverType,
  WORKSPACE_MODES,
  type WorkspaceMode,
} from '../protocol/values.ts'
import { collect, wholeNumber } from './input.ts'

/** The word that clears an Item's own choice. */
const DEFAULT = 'default'
/** The Solver that the config calls `default`, a word which is taken here. */
const LOCAL = 'local'

export const ITEM_ARGUMENT = ['<ref>', 'the Item: its number or its id'] as const

export interface SelectionOptions {
  agent?: AgentName
  model?: string
  effort?: Effort | typeof DEFAULT
  workspace?: WorkspaceMode | typeof DEFAULT
  solver?: SolverType | typeof LOCAL
  workerLabel?: string[] | false
}

export function withSelectionOptions(command: Command): Command {
  return command
    .addOption(new Option('--agent <name>', 'the agent').choices(AGENT_NAMES))
    .option('--model <id>', `the model, or "${DEFAULT}"`)
    .addOption(new Option('--effort <level>', 'how hard the model thinks').choices([...EFFORTS, DEFAULT]))
    .addOption(
      new Option('--workspace <kind>', 'a worktree, or your own checkout').choices([
        ...WORKSPACE_MODES,
        DEFAULT,
      ]),
    )
    .addOption(new Option('--solver <name>', 'where it runs').choices([LOCAL, ...SOLVER_TYPES]))
    .option('--worker-label <label>', 'a label that its worker must have; may be repeated', collect)
    .option('--no-worker-label', "clear the Item's labels")
}

export function selectionOf(options: SelectionOptions): SelectionRequest {
  const orCleared = <Value>(value: Value | typeof DEFAULT): Value | null => (value === DEFAULT ? null : value)
  return {
    solverAgent: options.agent,
    solverModel: orCleared(options.model),
    solverEffort: orCleared(options.effort),
    solverWorkspace: orCleared(options.workspace),
    solverType: options.solver === LOCAL ? 'default' : orCleared(options.solver),
    workerLabels: options.workerLabel === false ? null : options.workerLabel,
  }
}

export function withLoopOptions(command: Command): Command {
  return command
    .option('--iterations <count>', 'the most iterations of the loop', wholeNumber)
    .addOption(
      new Option('--engine <name>', 'what runs the loop (default: Almanac, if it is installed)').choices(
        LOOP_ENGINES,
      ),
    )
}

/** For a repeated `agent:model:effort`. A model's id may hold colons, so only a known effort ends it. */
export function collectVariants(text: string, earlier: SelectionRequest[] | undefined): SelectionRequest[] {
  const [name, ...rest] = text.split(':')
  const agent = AGENT_NAMES.find((known) => known === name)
  if (!agent) throw new InvalidArgumentError(`It must begin with ${listChoices(AGENT_NAMES)}.`)
  const effort = EFFORTS.find((known) => known === rest.at(-1))
  const model = (effort ? rest.slice(0, -1) : rest).join(':') || undefined
  return [...(earlier ?? []), selectionOf({ agent, model, effort })]
}

/** The project that holds the current folder. `otherwise` adds to the advice for when there is none. */
export async function projectHere(client: HelmClient, otherwise = ''): Promise<string> {
  const project = await client.projectAt(process.cwd())
  if (project) return project.slug
  throw new HelmError(
    'unknown_project',
    `${process.cwd()} is in none of Helm's projects. Name one with --project, or add it with \`helm project add\`.${otherwise}`,
  )
}
