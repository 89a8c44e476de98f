import { findSandboxProblem } from '../platform/sandbox/availability.ts'
import type { Selection } from '../protocol/attempts.ts'
import type { LoopEngine } from '../protocol/plans.ts'
import type { Ending, Run } from './job.ts'
import { tell } from './run-scope.ts'

/** Why such a run can't be confined on any machine; else null. */
export function findUnconfinable({ workspace, solver }: Selection, engine?: LoopEngine): string | null {
  const refusal = (what: string, advice: string): string => `solver.sandbox is on, and ${what}. ${advice}`
  if (solver === 'okena') return refusal("an agent in Okena can't be confined", 'Run it on this machine.')
  if (workspace === 'main') {
    return refusal(
      "an agent in the Main checkout can't be kept from git's own files",
      'Run it in a worktree.',
    )
  }
  if (engine === 'almanac') return refusal("Almanac can't be confined", 'Use the engine "builtin".')
  return null
}

/** Before anything else of an Attempt. Gives its ending if it is to be confined and can't be. */
export async function ensureSandbox(run: Run): Promise<Ending | null> {
  const { job, journal } = run
  if (!job.sandbox || journal.progress.isSandboxed) return null
  const refusal = findUnconfinable(job.selection, job.loop?.engine)
  if (refusal) return { outcome: 'error', error: refusal }
  const problem = await findSandboxProblem()
  if (problem) return { outcome: 'sandbox_failed', error: problem }
  tell(run, 'notice', 'The agent, set-up and checks run in the sandbox')
  journal.record({ isSandboxed: true })
  return null
}
