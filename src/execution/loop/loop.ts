import type { Environment } from '../../platform/environment.ts'
import { HelmError } from '../../protocol/errors.ts'
import { planFolder } from '../../workspaces/names.ts'
import { findSpec } from '../../workspaces/plan-files.ts'
import type { runAgent } from '../agent-phase.ts'
import type { AgentOutcome, Ending, Progress, Run } from '../job.ts'
import { workspaceOf } from '../run-scope.ts'
import { prepareAlmanac } from './almanac-prepare.ts'
import { runAlmanac } from './almanac-run.ts'
import { beginIteration } from './begin-iteration.ts'
import { findProblemInMain } from './in-main.ts'
import { judgeIteration, noteClaim } from './judge-iteration.ts'
import { isAlmanacAttempt, loopOf } from './state.ts'
import { guardTickets, readOpenStatuses } from './ticket-guard.ts'

const NO_TICKET_IS_READY = 'The loop had nothing to do: none of its tickets has `status: ready-for-agent`.'

/** The last step of preparing any Attempt of a loop. Gives the record with which it starts. */
export async function enterLoop(run: Run): Promise<Progress> {
  const begun = run.job.kind === 'loop' ? await beginLoop(run) : {}
  return { ...begun, openTickets: readOpenStatuses(run) }
}

async function beginLoop(run: Run): Promise<Progress> {
  const { planDirName } = run.job.item
  const { path, mode } = workspaceOf(run)
  const { engine } = loopOf(run)
  // The checkout, or the default workspace, may have changed while it was in the queue.
  const problem = mode === 'main' && (await findProblemInMain(engine, path, run.job.baseRef))
  if (problem) throw new HelmError('invalid_input', `It can't run as a loop: ${problem}`)
  const spec = findSpec(path, planDirName)
  if (!spec) {
    throw new HelmError(
      'invalid_input',
      `${path} has no ${planFolder(planDirName)}/spec.md, which a loop needs. Write it there, or commit it to ${run.job.baseRef} and use \`retry --fresh\`.`,
    )
  }
  const specPath = `${planFolder(planDirName)}/${spec}`
  return engine === 'almanac' ? prepareAlmanac(run, specPath) : beginIteration(run, specPath)
}

export function runAgentOrAlmanac(
  run: Run,
  variables: Environment,
  start: typeof runAgent,
): Promise<AgentOutcome> {
  return isAlmanacAttempt(run.job) ? runAlmanac(run, variables) : start(run, variables)
}

/** However the agent has ended, and before its work is committed. */
export function noteLoopAfterAgent(run: Run, agent: AgentOutcome): void {
  guardTickets(run)
  noteClaim(run, agent)
}

/** What an Attempt's own ending means for the loop that it is part of. */
export async function judgeLoop(run: Run, ending: Ending): Promise<Ending> {
  const { end, current } = loopOf(run)
  if (current) return judgeIteration(run, current, ending)
  const hasRunItsCourse = ending.outcome === 'succeeded' || ending.outcome === 'no_changes'
  if (end?.shortfall && hasRunItsCourse) return { outcome: 'unfinished', error: end.shortfall }
  const hadNoAgent = ending.outcome === 'no_changes' && run.journal.progress.prompt === undefined
  return hadNoAgent ? { ...ending, error: NO_TICKET_IS_READY } : ending
}
