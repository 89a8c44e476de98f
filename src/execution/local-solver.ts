import type { Environment } from '../platform/environment.ts'
import { COMMAND_NOT_FOUND } from '../platform/process.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import type { AttemptOutcome } from '../protocol/attempts.ts'
import { messageOf } from '../protocol/errors.ts'
import { codeBlock, inlineCode, listSome } from '../protocol/text.ts'
import { describeDenials, runAgent } from './agent-phase.ts'
import { collectWork, noteWhereAgentStopped } from './collect.ts'
import {
  type AgentOutcome,
  CANCELLED,
  type Ending,
  type Job,
  type Run,
  type Solver,
  type Work,
} from './job.ts'
import { NoPlaceForBrief } from './knowledge/files.ts'
import { takeBackKnowledge } from './knowledge/handover.ts'
import { judgeLoop, noteLoopAfterAgent, runAgentOrAlmanac } from './loop/loop.ts'
import { noteLeftOfLoop } from './loop/ticket-guard.ts'
import { prepareWorkspace } from './prepare.ts'
import { findMissingProgram } from './project-command.ts'
import { describeFailedChecks } from './prompt.ts'
import { removeReport } from './report.ts'
import { workspaceOf } from './run-scope.ts'
import { ensureSandbox } from './sandbox.ts'
import { verifyWork } from './verify.ts'

const AGENT_FAILURES: Partial<Record<AgentOutcome['kind'], AttemptOutcome>> = {
  timed_out: 'timed_out',
  budget_exceeded: 'budget_exceeded',
  interrupted: 'interrupted',
}

/**
 * Runs Attempts on this machine. `agentVariables` gives what the agent alone is told, such as its token, and `start`
 * says how it is run.
 */
export function createLocalSolver(agentVariables: (job: Job) => Environment, start = runAgent): Solver {
  return async (run) => {
    try {
      const unconfined = await ensureSandbox(run)
      if (unconfined) return unconfined
      if (!run.journal.progress.start) await prepareWorkspace(run)
      const agent =
        run.journal.progress.agent ?? (await runAgentOrAlmanac(run, agentVariables(run.job), start))
      const ofWork = await judgeWork(run, agent)
      const ending = run.job.loop ? await judgeLoop(run, ofWork) : ofWork
      return run.signal.aborted ? CANCELLED : ending
    } catch (error) {
      if (asStorageError(error)) throw error
      if (run.signal.aborted) return CANCELLED
      if (run.journal.progress.start) throw error
      const outcome = error instanceof NoPlaceForBrief ? 'knowledge_failed' : 'workspace_failed'
      return { outcome, error: messageOf(error) }
    }
  }
}

async function judgeWork(run: Run, agent: AgentOutcome): Promise<Ending> {
  const { journal, job } = run
  if (!journal.progress.work) {
    await takeBackKnowledge(run)
    await removeReport(workspaceOf(run).path, job.item.planDirName)
    if (job.loop) noteLoopAfterAgent(run, agent)
    if (job.formerLoop) noteLeftOfLoop(run, job.formerLoop)
    await noteWhereAgentStopped(run)
  }
  // These runs are to be continued, so the workspace stays as the agent left it.
  if (agent.kind === 'cancelled') return CANCELLED
  if (journal.progress.question) return { outcome: 'asked', error: null }
  if (agent.kind === 'usage_limit') {
    return { outcome: 'usage_limit', error: agent.message, resetsAt: agent.resetsAt }
  }
  if (agent.kind === 'login_required') return { outcome: 'login_required', error: agent.message }

  const work = journal.progress.work ?? (await collectWork(run))
  const ending = await proveWork(run, work)
  if (agent.kind !== 'completed') {
    return { outcome: AGENT_FAILURES[agent.kind] ?? 'agent_failed', error: agent.message }
  }
  if (ending) return ending
  if (job.baseUpdate)
    return { outcome: 'no_changes', error: `${job.baseRef} already has all of these changes.` }
  const refusals = agent.deniedTools.length > 0 ? ` ${describeDenials(agent)}` : ''
  return { outcome: 'no_changes', error: `The agent ended without changing anything.${refusals}` }
}

/** Null when there is no work to prove. */
async function proveWork(run: Run, work: Work): Promise<Ending | null> {
  const { journal } = run
  if (work.commitError) {
    const flags = [...work.flags, 'The work could not be committed, so nothing was checked.']
    journal.record({ verification: { state: 'failed', commit: null, checks: [], flags } })
    const repair = `Helm could not commit your work. Fix the cause and commit it.\n\n${codeBlock(work.commitError)}`
    return { outcome: 'checks_failed', error: work.commitError, repair }
  }
  if (!work.hasCommits) {
    if (!work.hasUncommitted) return null
    journal.record({ verification: { state: 'none', commit: null, checks: [], flags: work.flags } })
    return { outcome: 'succeeded', error: null }
  }

  const verification = await verifyWork(run, work)
  if (verification.state !== 'failed') return { outcome: 'succeeded', error: null }
  const { checks = [], drift } = journal.progress
  // No change to the code brings a missing program, so no repair is paid for.
  const missing = checks
    .map((check) => check.exitCode === COMMAND_NOT_FOUND && findMissingProgram(check.command))
    .find(Boolean)
  if (missing) return { outcome: 'checks_failed', error: `A check could not run: ${missing}` }
  const failed = checks.filter((check) => check.exitCode !== 0)
  const names = failed.map(({ command }) => inlineCode(command))
  const error = failed.length > 0 ? `Checks failed: ${listSome(names)}` : (drift ?? 'Checks failed')
  const ending: Ending = { outcome: 'checks_failed', error, repair: describeFailedChecks(checks, drift) }
  // Fixing it may be the task, so it gets one repair; but it may also be beyond the task, so it gets no more.
  const wasBroken = !drift && failed.every(({ finding }) => finding === 'already_broken')
  return wasBroken ? { ...ending, maxRepairs: 1 } : ending
}
