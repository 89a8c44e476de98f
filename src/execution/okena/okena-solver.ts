import { Okena } from '../../okena/client.ts'
import { findParent } from '../../okena/projects.ts'
import type { Environment } from '../../platform/environment.ts'
import { messageOf } from '../../protocol/errors.ts'
import type { Job, Run, Solver } from '../job.ts'
import { createLocalSolver } from '../local-solver.ts'
import { isAlmanacAttempt } from '../loop/state.ts'
import { tell } from '../run-scope.ts'
import { runAgentInPane } from './pane-agent.ts'

/** Does all that the local Solver does, with the agent in a pane of Okena. So it also refuses a sandboxed Job. */
export function createOkenaSolver(agentVariables: (job: Job) => Environment): Solver {
  const solve = createLocalSolver(agentVariables, runAgentInPane)
  return async (run) => {
    const problem = run.journal.progress.phase ? null : await findProblem(run)
    if (problem && !run.signal.aborted) return { outcome: 'solver_unavailable', error: problem }
    if (isAlmanacAttempt(run.job)) {
      tell(run, 'notice', 'Almanac starts its own agents, so this loop has no pane in Okena.')
    }
    return solve(run)
  }
}

/** Asked before a worktree is made and set up for an agent that could not start. */
async function findProblem({ job, signal }: Run): Promise<string | null> {
  const { repoPath } = job.project
  try {
    findParent(await new Okena(repoPath).projects(signal), repoPath)
    return null
  } catch (error) {
    return messageOf(error)
  }
}
