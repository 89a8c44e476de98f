import { runRepeatableStep, type Step, type StepResult } from '../platform/steps/step.ts'
import { runConfined, type Sandbox } from './confinement/confined-step.ts'
import { UNATTENDED } from './git.ts'

/** Where the steps of one piece of work keep their files, and what bounds them. */
export interface StepScope {
  folderOf(name: string): string
  timeoutMs: number
  signal?: AbortSignal | undefined
  /** Confines the steps that run a project's code. */
  sandbox?: Sandbox | undefined
}

/** For git commands that run the user's hooks or may take minutes: a restarted daemon waits for the same one. */
export function gitStep(
  scope: StepScope,
  name: string,
  step: Pick<Step, 'argv' | 'cwd' | 'env' | 'stdin'>,
): Step {
  const env = { ...UNATTENDED, ...step.env }
  return { ...step, env, folder: scope.folderOf(name), timeoutMs: scope.timeoutMs, leftovers: 'keep' }
}

/** Runs a step that commits on a worktree's branch. Its hooks run the project's code, so it is confined like that. */
export function runCommitting(step: Step, scope: StepScope, branch: string | null): Promise<StepResult> {
  return runConfined(step, { sandbox: scope.sandbox, branch }, (confined) =>
    runRepeatableStep(confined, scope),
  )
}
