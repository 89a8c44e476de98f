import type { Step } from '../platform/steps/step.ts'
import { UNATTENDED } from './git.ts'

/** Where the steps of one piece of work keep their files, and what bounds them. */
export interface StepScope {
  folderOf(name: string): string
  timeoutMs: number
  signal?: AbortSignal | undefined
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
