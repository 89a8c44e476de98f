import { join } from 'node:path'
import type { Agent, StreamReader } from '../agents/agent.ts'
import { MCP_TOKEN_VARIABLE, MCP_URL_VARIABLE, mcpUrlOf } from '../agents/mcp.ts'
import { AGENTS } from '../agents/registry.ts'
import { sandboxNeedsOf } from '../agents/sandbox-needs.ts'
import { MINUTE } from '../platform/clock.ts'
import { describeMissingProgram, type Environment } from '../platform/environment.ts'
import { COMMAND_NOT_FOUND } from '../platform/process.ts'
import type { Line } from '../platform/steps/line-reader.ts'
import { runStep, type Step, type StepObserver, type StepResult } from '../platform/steps/step.ts'
import type { Activity } from '../protocol/attempts.ts'
import { listSome, truncate } from '../protocol/text.ts'
import { type Confinement, runConfined } from '../workspaces/confinement/confined-step.ts'
import { UNATTENDED } from '../workspaces/git.ts'
import { readPlanArtifacts } from '../workspaces/plan-files.ts'
import { stopAgentChecks } from './agent-checks.ts'
import { AGENT_CANCELLED, type AgentOutcome, type KeyedActivity, type Run } from './job.ts'
import { buildPrompt } from './prompt.ts'
import { readReport, reportFile } from './report.ts'
import { enterPhase, stepScope, tell, workspaceOf, workspaceVariables } from './run-scope.ts'

const MAX_ACTIVITIES = 5_000
const MAX_ACTIVITY_CHARACTERS = 4_000
const MAX_MESSAGE_CHARACTERS = 10_000

/** Runs the agent, or picks up the one that is running, and records how it ended. */
export async function runAgent(run: Run, variables: Environment): Promise<AgentOutcome> {
  const { job, journal } = run
  const agent = AGENTS[job.selection.agent]
  enterPhase(run, 'agent', `${agent.label} is working`)
  if (job.settings.budgetUsd !== null && agent.budgetKeeper === null) {
    tell(
      run,
      'warning',
      `${agent.label} reports no cost, so solver.maxBudgetUsd can't limit it. The timeout does.`,
    )
  }
  if (job.skills?.problem) tell(run, 'warning', job.skills.problem)

  const sessionId = job.session?.id ?? null
  const prompt = journal.progress.prompt ?? promptFor(run, sessionId !== null)
  if (journal.progress.prompt === undefined) journal.record({ prompt })
  let outcome = await converse(run, { step: 'agent', prompt, sessionId, variables })

  if (outcome.kind === 'unknown_session') {
    tell(
      run,
      'warning',
      `${agent.label} no longer has the earlier session. A new one starts with its context.`,
    )
    const replacementPrompt = journal.progress.replacementPrompt ?? promptFor(run, false)
    journal.record({ replacementPrompt })
    outcome = await converse(run, { step: 'agent-2', prompt: replacementPrompt, sessionId: null, variables })
  }
  if (outcome.kind === 'completed' && outcome.deniedTools.length > 0) {
    tell(run, 'warning', describeDenials(outcome))
  }
  return recordOutcome(run, outcome)
}

/** Records how the agent ended, with its report. */
export async function recordOutcome(run: Run, ending: AgentOutcome): Promise<AgentOutcome> {
  const { job, journal } = run
  const outcome = { ...ending, message: truncate(ending.message, MAX_MESSAGE_CHARACTERS) }
  const { usage } = journal.progress
  if (usage) journal.emit([['usage', { type: 'usage', usage }]])
  const report = readReport(workspaceOf(run).path, job.item.planDirName, (text) => tell(run, 'warning', text))
  journal.record({ agent: outcome, report })
  // They would write into the workspace while Helm commits and checks it.
  await stopAgentChecks(journal.folder)
  return outcome
}

export function describeDenials({ deniedTools }: { deniedTools: string[] }): string {
  return `The agent was refused ${listSome([...new Set(deniedTools)])}. The setting solver.permissions decides what it may use.`
}

export function promptFor(run: Run, inSession: boolean): string {
  const workspace = workspaceOf(run)
  const plan = readPlanArtifacts(workspace.path, run.job.item.planDirName)
  return buildPrompt({
    job: { ...run.job, instruction: run.journal.progress.instruction ?? run.job.instruction },
    workspace,
    plan,
    inSession,
    checks: run.journal.progress.commands?.verify ?? [],
  })
}

export function agentEnvironment(run: Run, variables: Environment): Environment {
  const { item, kind, selection } = run.job
  const workspace = workspaceOf(run)
  return {
    ...UNATTENDED,
    ...variables,
    [MCP_URL_VARIABLE]: mcpUrlOf(variables.HELM_URL),
    [MCP_TOKEN_VARIABLE]: variables.HELM_TOKEN ?? '',
    ...workspaceVariables(item, workspace),
    HELM_RESULT_FILE: join(workspace.path, reportFile(item.planDirName)),
    HELM_ATTEMPT_KIND: kind,
    HELM_MODEL: selection.model ?? '',
    HELM_EFFORT: selection.effort ?? '',
  }
}

interface Conversation {
  step: string
  prompt: string
  sessionId: string | null
  variables: Environment
}

async function converse(
  run: Run,
  { step, prompt, sessionId, variables }: Conversation,
): Promise<AgentOutcome> {
  const { job, signal } = run
  const { selection, settings } = job
  const agent = AGENTS[selection.agent]
  const workspace = workspaceOf(run)
  const mcpUrl = mcpUrlOf(variables.HELM_URL)
  const { argv, warnings } = agent.invoke({
    ...selection,
    ...settings,
    sessionId,
    mcpUrl,
    isSandboxed: Boolean(job.sandbox),
  })
  for (const warning of warnings) tell(run, 'warning', warning)

  const reader = agent.createReader(sessionId ? (job.session?.usage ?? null) : null)
  const relay = createRelay(run, step, reader)
  const scope = stepScope(run)
  const request: Step = {
    folder: scope.folderOf(step),
    argv,
    cwd: workspace.path,
    env: agentEnvironment(run, variables),
    stdin: prompt,
    timeoutMs: settings.timeoutMinutes * MINUTE,
    leftovers: 'end',
    separateErrors: true,
    keepAwake: settings.keepAwake,
  }
  const observer: StepObserver = {
    signal,
    onLines(lines, stop) {
      relay(lines)
      const spent = agent.budgetKeeper === 'helm' ? (reader.usage?.costUsd ?? 0) : 0
      if (settings.budgetUsd !== null && spent > settings.budgetUsd) stop('budget')
    },
  }
  const confinement: Confinement = {
    sandbox: scope.sandbox,
    branch: workspace.branch,
    needs: (cacheFolder) => sandboxNeedsOf(selection.agent, variables.HELM_URL, cacheFolder),
  }
  const result = await runConfined(request, confinement, (confined) => runStep(confined, observer))
  return judge(run, agent, reader, result)
}

/** Turns the agent's output into timeline entries, and records its session and usage as they become known. */
function createRelay({ journal }: Run, step: string, reader: StreamReader): (lines: Line[]) => void {
  let count = 0
  return (lines) => {
    const batch: KeyedActivity[] = []
    for (const line of lines) {
      for (const activity of readLine(reader, line)) {
        count++
        if (count <= MAX_ACTIVITIES) batch.push([`${step}:${count}`, shorten(activity)])
        if (count === MAX_ACTIVITIES + 1) {
          const text = `The timeline holds ${MAX_ACTIVITIES} entries of an agent. The rest is in the log.`
          batch.push([`${step}:full`, { type: 'notice', text }])
        }
      }
    }
    journal.emit(batch)

    const { sessionId, usage } = reader
    if (sessionId && sessionId !== journal.progress.sessionId) journal.record({ sessionId })
    if (usage && usage !== journal.progress.usage) journal.record({ usage })
  }
}

function readLine(reader: StreamReader, line: Line): Activity[] {
  if (!line.overlong) return reader.read(line.text)
  return [
    {
      type: 'notice',
      text: `A line of over 4 MiB is only in the log. It begins: ${line.text.slice(0, 200)}`,
    },
  ]
}

function shorten(activity: Activity): Activity {
  if (!('text' in activity) || activity.text.length <= MAX_ACTIVITY_CHARACTERS) return activity
  return { ...activity, text: truncate(activity.text, MAX_ACTIVITY_CHARACTERS) }
}

function judge({ job }: Run, agent: Agent, reader: StreamReader, result: StepResult): AgentOutcome {
  const { files, exitCode, stopped } = result
  const { timeoutMinutes, budgetUsd } = job.settings
  const overBudget = `${agent.label} reached the budget of $${budgetUsd} (solver.maxBudgetUsd).`
  if (stopped === 'cancelled') return AGENT_CANCELLED
  if (stopped === 'output_limit') return { kind: 'failed', message: `${agent.label} printed more than 2 GB.` }
  if (exitCode === COMMAND_NOT_FOUND && reader.sessionId === null && job.selection.agent !== 'command') {
    return {
      kind: 'login_required',
      message: `${files.tail('stderr', 500)} ${describeMissingProgram(agent.program)}`,
    }
  }

  // A command that is told to stop may exit 0; a stream that had closed well still counts.
  const end = {
    exitCode: stopped ? null : exitCode,
    stdoutTail: files.tail('stdout'),
    stderrTail: files.tail('stderr'),
  }
  const ending = reader.finish(end)
  if (ending.kind === 'completed') return ending
  if (stopped === 'timeout') {
    return {
      kind: 'timed_out',
      message: `${agent.label} did not finish within ${timeoutMinutes} minutes (solver.timeoutMinutes).`,
    }
  }
  if (stopped === 'budget' || ending.kind === 'budget_exceeded') {
    return { kind: 'budget_exceeded', message: overBudget }
  }
  if (ending.kind !== 'login_required') return ending
  return {
    kind: 'login_required',
    message: `${agent.label} could not log in: ${ending.message} ${agent.loginHint}`,
  }
}
