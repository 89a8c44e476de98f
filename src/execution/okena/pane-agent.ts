import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { mcpUrlOf } from '../../agents/mcp.ts'
import { AGENTS } from '../../agents/registry.ts'
import { HOUR, SECOND } from '../../platform/clock.ts'
import type { Environment } from '../../platform/environment.ts'
import { isFolder, writeAnew } from '../../platform/files.ts'
import type { Step } from '../../platform/steps/step.ts'
import { StepFiles } from '../../platform/steps/step-files.ts'
import { asStorageError } from '../../platform/storage-errors.ts'
import { messageOf } from '../../protocol/errors.ts'
import { agentEnvironment, promptFor, recordOutcome } from '../agent-phase.ts'
import { AGENT_CANCELLED, type AgentOutcome, type Run } from '../job.ts'
import { enterPhase, stepScope, tell, workspaceOf } from '../run-scope.ts'
import { HARD_CAP_HOURS, judgePane } from './judge.ts'
import { launchInPane, paneOf } from './launch.ts'
import { watchPane } from './watch.ts'

const PROMPT_FILE = '.helm-prompt.txt'
const FIRST_MESSAGE = `Read ${PROMPT_FILE} and do what it says.`
const HOW_TO_END = `## This terminal

Helm ends this session once solver-result.json exists, and reads nothing that you print. So write that file even if you give up, and end its summary with whatever you were asked to end your last message with.
`

/** Runs the agent in a pane, or picks up the one that is running, and records how it ended. */
export async function runAgentInPane(run: Run, variables: Environment): Promise<AgentOutcome> {
  const { job, journal } = run
  const agent = AGENTS[job.selection.agent]
  enterPhase(run, 'agent', `${agent.label} is working in Okena`)
  if (job.settings.budgetUsd !== null) {
    tell(run, 'warning', "An agent in Okena reports no cost, so solver.maxBudgetUsd can't limit it.")
  }
  if (job.skills?.problem) tell(run, 'warning', job.skills.problem)

  // An interactive agent tells nobody its session, so each Attempt has a new one.
  const prompt =
    journal.progress.prompt ?? [promptFor(run, false), ...(agent.unattended ? [HOW_TO_END] : [])].join('\n')
  if (journal.progress.prompt === undefined) journal.record({ prompt })

  const outcome = await converse(run, stepOf(run, prompt, variables), prompt)
  const { path, branch } = workspaceOf(run)
  // A worktree can go when its project is closed in Okena.
  if (!isFolder(path)) {
    throw new Error(
      `${path} was removed during the run. Its commits are on ${branch}, and a retry goes on from there.`,
    )
  }
  rmSync(join(path, PROMPT_FILE), { force: true })
  // Repairs and loops would fill the project with panes. One that shows a failure is left to be read.
  if (outcome.kind === 'completed') {
    await paneOf(run, AbortSignal.timeout(2 * SECOND))
      ?.close()
      .catch(() => {})
  }
  return recordOutcome(run, outcome)
}

async function converse(run: Run, step: Step, prompt: string): Promise<AgentOutcome> {
  const files = new StepFiles(step.folder)
  files.prepare(step.stdin ?? '')
  if (!files.isClaimed()) {
    try {
      writeAnew(join(step.cwd, PROMPT_FILE), prompt)
      await launchInPane(run, step, files)
    } catch (error) {
      if (asStorageError(error)) throw error
      if (run.signal.aborted) return AGENT_CANCELLED
      return { kind: 'failed', message: `The agent could not be started in Okena. ${messageOf(error)}` }
    }
  }
  return judgePane(run, await watchPane(run, step, files))
}

function stepOf(run: Run, prompt: string, variables: Environment): Step {
  const { selection, settings } = run.job
  const { unattended, invoke } = AGENTS[selection.agent]
  const request = { ...selection, ...settings, sessionId: null, mcpUrl: mcpUrlOf(variables.HELM_URL ?? '') }
  const command = unattended
    ? { argv: [...unattended({ ...request, isOutsideHelm: true }), FIRST_MESSAGE] }
    : { argv: invoke(request).argv, stdin: prompt }
  return {
    ...command,
    folder: stepScope(run).folderOf('agent'),
    cwd: workspaceOf(run).path,
    env: agentEnvironment(run, variables),
    timeoutMs: HARD_CAP_HOURS * HOUR,
    leftovers: 'end',
    keepAwake: settings.keepAwake,
  }
}
