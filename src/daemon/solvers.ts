import type { Job, Solver } from '../execution/job.ts'
import { createLocalSolver } from '../execution/local-solver.ts'
import type { Reach } from '../execution/remote/contact.ts'
import type { Environment } from '../platform/environment.ts'
import type { SolverType } from '../protocol/values.ts'

interface Dependencies {
  workers: Reach
  /** What an agent on this machine is told, such as its token. */
  agentVariables(job: Job): Environment
}

const SOLVERS: Record<SolverType, (dependencies: Dependencies) => Promise<Solver>> = {
  default: async ({ agentVariables }) => createLocalSolver(agentVariables),
  async okena({ agentVariables }) {
    const { createOkenaSolver } = await import('../execution/okena/okena-solver.ts')
    return createOkenaSolver(agentVariables)
  },
  worker: async ({ workers }) =>
    (await import('../execution/remote/worker-solver.ts')).createWorkerSolver(workers),
}

/** Hands each Attempt to the Solver that it was frozen with, which is loaded on first use. */
export function createSolver(dependencies: Dependencies): Solver {
  return async (run) => {
    const solve = await SOLVERS[run.job.selection.solver ?? 'default'](dependencies)
    return solve(run)
  }
}
