import { join } from 'node:path'
import { mcpUrlOf } from '../../agents/mcp.ts'
import { AGENTS } from '../../agents/registry.ts'
import { NO_SELECTION } from '../../items/item.ts'
import { makePrivateFolder, writePrivateFile } from '../../platform/files.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { AgentAction } from '../../protocol/schedules.ts'
import { resolveSelection } from '../../runs/freeze.ts'
import { runsFolder, systemFolder } from '../run-folder.ts'
import { RunWorktree } from '../worktree.ts'
import { enter, findTerminalAgain, type Launch, markRunning, openTerminal } from './action.ts'
import { reportCommand, reportInstructions } from './report-instructions.ts'

/** Adds the file's text as the last argument, so that the prompt is in no listing of terminals. */
const WITH_PROMPT_FROM_FILE = ['/bin/sh', '-c', 'prompt=$(cat "$0") && exec "$@" "$prompt"']

/** Runs the agent in a terminal, where a person can go on with it. */
export async function launchAgent(launch: Launch, action: AgentAction): Promise<void> {
  if (launch.run.state === 'launching') await findTerminalAgain(launch)
  else await startAgent(launch, action)
  markRunning(launch)
}

async function startAgent(launch: Launch, action: AgentAction): Promise<void> {
  const { run, prompt, config, availability, dataFolder, info } = launch
  const { agent } = action
  const { permissions } = config.current.solver
  const chosen = { agent, model: action.model ?? null, effort: action.effort ?? null, workspace: null }
  const { model, effort } = resolveSelection({ ...NO_SELECTION, ...chosen }, config.current)
  enter(launch, 'preparing')
  const problem = await availability.findProblem(agent, model, undefined)
  if (problem) throw new HelmError('agent_unavailable', problem)
  const folder = await prepareFolder(launch, action)

  const promptPath = join(runsFolder(dataFolder), run.id, 'prompt.md')
  // The heading also keeps a prompt that begins with a dash from being read as a flag.
  const parts = [
    `# ${run.scheduleName}`,
    prompt.trim(),
    '---',
    reportInstructions(action.maximumRuntimeMinutes),
  ]
  writePrivateFile(promptPath, parts.join('\n\n'))
  const request = {
    model,
    effort,
    permissions,
    mcpUrl: mcpUrlOf(info().url),
    allowedCommand: reportCommand(),
  }
  const argv = AGENTS[agent].unattended?.(request) ?? []
  await openTerminal(launch, { folder, command: [...WITH_PROMPT_FROM_FILE, promptPath, ...argv] })
}

async function prepareFolder(launch: Launch, { target }: AgentAction): Promise<string> {
  const { run, profiles, dataFolder, signal } = launch
  if (target.kind === 'system') {
    makePrivateFolder(systemFolder(dataFolder))
    return systemFolder(dataFolder)
  }
  const project = profiles.requireProject(run.profileId, target.projectSlug)
  return (await new RunWorktree(run, launch).prepare({ project, baseRef: target.baseRef }, signal)).path
}
