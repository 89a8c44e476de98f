import { runStep, type Step } from '../platform/steps/step.ts'
import type { CheckRun } from '../protocol/attempts.ts'
import { lastLines } from '../protocol/text.ts'
import { UNATTENDED } from '../workspaces/git.ts'
import type { StepScope } from '../workspaces/git-step.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import type { Run } from './job.ts'
import { stepScope, workspaceVariables } from './run-scope.ts'

export type Place = Pick<Workspace, 'path' | 'port' | 'repoPath'>

export interface ProjectCommand extends Pick<Step, 'leftovers' | 'keepAwake'> {
  step: string
  command: string
  item: { id: string; number: string }
  place: Place
}

/** Runs one of a project's set-up, check or teardown commands. */
export async function runProjectCommand(request: ProjectCommand, scope: StepScope): Promise<CheckRun> {
  const { step, command, place } = request
  const result = await runStep(
    {
      folder: scope.folderOf(step),
      argv: ['/bin/sh', '-c', command],
      cwd: place.path,
      // CI keeps test runners out of watch mode, and installers from asking questions.
      env: { ...UNATTENDED, CI: 'true', ...workspaceVariables(request.item, place) },
      timeoutMs: scope.timeoutMs,
      leftovers: request.leftovers,
      keepAwake: request.keepAwake ?? false,
    },
    { signal: scope.signal },
  )
  return {
    command,
    // A command that is told to stop may still exit 0, which proves nothing.
    exitCode: result.stopped ? null : result.exitCode,
    timedOut: result.stopped === 'timeout',
    durationMs: result.durationMs,
    output: result.files.tail('stdout'),
    step,
  }
}

/** The same, within an Attempt and shown on its timeline. One that a reboot cut off is run once more. */
export async function runOnTimeline(
  run: Run,
  request: Pick<ProjectCommand, 'step' | 'command' | 'place' | 'leftovers'>,
): Promise<CheckRun> {
  const { job, journal, signal } = run
  const full = { ...request, item: job.item, keepAwake: job.settings.keepAwake }
  journal.emit([[`${request.step}:start`, { type: 'command_started', command: request.command }]])
  let result = await runProjectCommand(full, stepScope(run))
  if (result.exitCode === null && !result.timedOut && !signal.aborted) {
    result = await runProjectCommand({ ...full, step: `${request.step}-again` }, stepScope(run))
  }
  signal.throwIfAborted()
  journal.emit([[`${request.step}:end`, { type: 'command_finished', ...result }]])
  return result
}

export function describeExit(result: Pick<CheckRun, 'exitCode' | 'timedOut'>): string {
  if (result.timedOut) return 'timed out'
  return result.exitCode === null ? 'was killed' : `exited with code ${result.exitCode}`
}

export function describeFailure(result: CheckRun): string {
  return `\`${result.command}\` ${describeExit(result)}.\n${lastLines(result.output, 15)}`.trim()
}
