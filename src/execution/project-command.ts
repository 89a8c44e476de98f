import { basename } from 'node:path'
import { describeMissingProgram, findProgram } from '../platform/environment.ts'
import { withoutEscapes } from '../platform/escapes.ts'
import { runRepeatableStep, type Step } from '../platform/steps/step.ts'
import type { StepFiles } from '../platform/steps/step-files.ts'
import { readPage } from '../platform/text-pages.ts'
import type { CheckRun } from '../protocol/attempts.ts'
import { findFirstFailure } from '../protocol/failure-lines.ts'
import { lastLines } from '../protocol/text.ts'
import { runConfined } from '../workspaces/confinement/confined-step.ts'
import { UNATTENDED } from '../workspaces/git.ts'
import type { StepScope } from '../workspaces/git-step.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import type { Run } from './job.ts'
import { stepScope, workspaceVariables } from './run-scope.ts'

const SHELL_WORDS =
  /^(cd|if|for|while|until|case|set|unset|export|exec|eval|exit|test|true|false|echo|printf|trap|umask|ulimit|command)$/

const TAIL_BYTES = 8_000
const SEARCHED_BYTES = 2_000_000
const FAILURE_LINES = 30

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
  const result = await runConfined(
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
    { sandbox: scope.sandbox },
    (confined) => runRepeatableStep(confined, { signal: scope.signal }),
  )
  return {
    command,
    // A command that is told to stop may still exit 0, which proves nothing.
    exitCode: result.stopped ? null : result.exitCode,
    timedOut: result.stopped === 'timeout',
    durationMs: result.durationMs,
    output: result.exitCode === 0 ? result.files.tail('stdout', TAIL_BYTES) : readFailure(result.files),
    step: basename(result.files.folder),
  }
}

/** A runner that goes on to other packages after a failure leaves no trace of it at the end of its output. */
function readFailure(files: StepFiles): string {
  const tail = files.tail('stdout', TAIL_BYTES)
  const { content, size } = readPage(files.path('stdout'), 0, SEARCHED_BYTES)
  const failure = size > TAIL_BYTES && findFirstFailure(withoutEscapes(content), FAILURE_LINES)
  return failure && !tail.includes(failure) ? `[The first failure in the log]\n${failure}\n\n${tail}` : tail
}

/** The same, within an Attempt and shown on its timeline. */
export async function runOnTimeline(
  run: Run,
  request: Pick<ProjectCommand, 'step' | 'command' | 'place' | 'leftovers'>,
): Promise<CheckRun> {
  const { job, journal, signal } = run
  const full = { ...request, item: job.item, keepAwake: job.settings.keepAwake }
  journal.emit([[`${request.step}:start`, { type: 'command_started', command: request.command }]])
  const result = await runProjectCommand(full, stepScope(run))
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

/** Names the program that a command begins with, if that is a plain name which PATH lacks. */
export function findMissingProgram(command: string): string | null {
  const program = /^\s*([a-z][\w.+-]*)(\s|$)/i.exec(command)?.[1]
  if (!program || SHELL_WORDS.test(program) || findProgram(program)) return null
  return `${describeMissingProgram(program)} Install it, or run \`helm start\` from a shell that finds it.`
}
