import { copyFileSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import { almanacArguments, type ClosingLine, findAlmanac } from '../../agents/almanac.ts'
import { MINUTE, SECOND } from '../../platform/clock.ts'
import { describeMissingProgram, type Environment } from '../../platform/environment.ts'
import { withoutEscapes } from '../../platform/escapes.ts'
import { ifExists } from '../../platform/files.ts'
import { runStep, type StepResult } from '../../platform/steps/step.ts'
import type { AgentReport } from '../../protocol/attempts.ts'
import { messageOf } from '../../protocol/errors.ts'
import type { Ticket } from '../../protocol/plans.ts'
import { lastLines, plural } from '../../protocol/text.ts'
import { UNATTENDED } from '../../workspaces/git.ts'
import type { Loop } from '../../workspaces/loop.ts'
import { planFolder } from '../../workspaces/names.ts'
import { describeLeft } from '../../workspaces/tickets.ts'
import { AGENT_CANCELLED, type AgentOutcome, type Progress, type Run } from '../job.ts'
import { enterPhase, stepScope, tell, workspaceOf, workspaceVariables } from '../run-scope.ts'
import { accountFor, countDone } from './account.ts'
import { TOO_OLD } from './almanac-prepare.ts'
import { AlmanacWatch } from './almanac-watch.ts'
import { loopOf, progressOf, readQueue } from './state.ts'

const STATUS_INTERVAL = 2 * SECOND

/** Runs `almanac loop`, or picks up the one that is running, and records how it ended. */
export async function runAlmanac(run: Run, variables: Environment): Promise<AgentOutcome> {
  const { job, journal } = run
  enterPhase(run, 'agent', 'Almanac is working')
  if (job.settings.budgetUsd !== null) {
    tell(run, 'warning', "Almanac reports no cost, so solver.maxBudgetUsd can't limit it. The timeout does.")
  }
  const watch = new AlmanacWatch(run)
  const result = await follow(run, variables, watch)
  keepLogs(run, result.files.folder)
  const failure = findFailure(run, result, watch.closingLine)
  if (failure) {
    journal.record({ agent: failure })
    return failure
  }

  const progress = await recount(run, watch.closingLine)
  const agent: AgentOutcome = { kind: 'completed', message: progress.report.summary, deniedTools: [] }
  journal.record({ ...progress, agent })
  return agent
}

/** How the loop has ended, going by its tickets as they are now. */
async function recount(run: Run, line: ClosingLine | undefined): Promise<Progress & { report: AgentReport }> {
  const loop = loopOf(run)
  let tickets: Ticket[] = []
  let shortfall: string | null
  try {
    tickets = await readQueue(run)
    shortfall = findShortfall(loop, line, tickets)
  } catch (error) {
    shortfall = `Its tickets could not be counted again: ${messageOf(error)}`
  }
  const counted = progressOf(loop, tickets)
  const shown = run.journal.progress.loopProgress ?? counted
  const summary =
    tickets.length > 0
      ? `Almanac has done ${countDone(tickets)}.`
      : `Almanac worked on the spec for ${plural(Math.max(shown.iteration, 1), 'iteration')}.`
  return {
    report: accountFor(summary, loop, tickets),
    loop: { ...loop, end: { shortfall } },
    loopProgress: { ...shown, tickets: counted.tickets },
  }
}

async function follow(run: Run, variables: Environment, watch: AlmanacWatch): Promise<StepResult> {
  const { item, selection, settings } = run.job
  const workspace = workspaceOf(run)
  const loop = loopOf(run)
  const iterations = loop.iterations ?? 1
  const request = {
    planDirName: item.planDirName,
    mode: loop.mode,
    agent: selection.agent,
    model: selection.model,
    effort: selection.effort ?? loop.effort,
    iterations,
    oversee: loop.oversee,
  }
  // It is silent for as long as its agent works.
  const timer = setInterval(() => watch.tryLook(), STATUS_INTERVAL)
  try {
    const result = await runStep(
      {
        folder: stepScope(run).folderOf('agent'),
        argv: [findAlmanac() ?? 'almanac', ...almanacArguments(request)],
        cwd: workspace.path,
        env: { ...UNATTENDED, ...variables, ...workspaceVariables(item, workspace) },
        timeoutMs: iterations * settings.timeoutMinutes * MINUTE,
        leftovers: 'end',
        keepAwake: settings.keepAwake,
      },
      {
        signal: run.signal,
        onLines: (lines) => watch.read(lines.map(({ text }) => withoutEscapes(text))),
      },
    )
    watch.noteEnd()
    return result
  } finally {
    clearInterval(timer)
  }
}

/** No commit holds them, so they would go with the worktree. */
function keepLogs(run: Run, stepFolder: string): void {
  for (const name of ['agent-reports.log', 'overseer.log']) {
    const log = join(workspaceOf(run).path, planFolder(run.job.item.planDirName), name)
    if (ifExists(() => lstatSync(log))?.isFile()) copyFileSync(log, join(stepFolder, name))
  }
}

function findFailure({ job }: Run, result: StepResult, line: ClosingLine | undefined): AgentOutcome | null {
  const { stopped, exitCode, files } = result
  if (stopped === 'cancelled') return AGENT_CANCELLED
  if (stopped === 'timeout') {
    const limit = `${job.settings.timeoutMinutes} minutes for each iteration (solver.timeoutMinutes)`
    return { kind: 'timed_out', message: `Almanac did not finish within ${limit}.` }
  }
  if (stopped || exitCode === null || files.wasCutOff())
    return { kind: 'interrupted', message: 'Almanac was interrupted.' }
  if (exitCode === 0 || line === 'aborted') return null
  if (line === 'too_old') return { kind: 'failed', message: TOO_OLD }
  const cause = findAlmanac()
    ? lastLines(withoutEscapes(files.tail('stdout')), 5)
    : describeMissingProgram('almanac')
  return { kind: 'failed', message: `Almanac exited with code ${exitCode}. ${cause}`.trim() }
}

/** Exit code 0 also means that it ran out of iterations or was stopped, and "complete" is only its agent's word. */
function findShortfall({ mode }: Loop, line: ClosingLine | undefined, tickets: Ticket[]): string | null {
  if (line === 'aborted') return "Almanac's agent gave up. The log says why."
  const endings: Partial<Record<ClosingLine, string>> = {
    complete: 'Almanac called the loop complete',
    stopped: 'Almanac was told to stop',
    out_of_iterations: 'Almanac used up its iterations',
  }
  const ending = (line && endings[line]) ?? 'Almanac ended'
  if (tickets.length === 0)
    return line === 'complete' || mode === 'once' ? null : `${ending} before the spec was complete.`
  const left = describeLeft(tickets)
  return left && `${ending} with ${left}`
}
