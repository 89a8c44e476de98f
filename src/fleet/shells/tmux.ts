import { COMMAND_NOT_FOUND, type ProcessResult } from '../../platform/process.ts'
import { HelmError } from '../../protocol/errors.ts'
import { formatTarget, parseTarget, type Target } from '../../protocol/shells.ts'
import { shellLine } from '../../protocol/text.ts'
import type { Reach } from '../hosts/invocation.ts'
import { hostFailure } from '../hosts/run.ts'

export const SESSION_PREFIX = 'helm'

/** One call of tmux, as a line of `sh`. The commands run in order, and stop at the first that fails. */
export function tmux({ tmuxFlags = ['-u'] }: Reach, ...commands: string[][]): string {
  const words = commands.flatMap((command, index) => (index === 0 ? command : [';', ...command]))
  return shellLine(['tmux', ...tmuxFlags, ...words])
}

export function sessionName(target: Target): string {
  const { label } = parseTarget(formatTarget(target))
  return label ? `${SESSION_PREFIX}-${label}` : SESSION_PREFIX
}

/** The session's active pane. Without the `=`, tmux would take `helm` for `helm-deploy`. */
export function exactly(target: Target): string {
  return `=${sessionName(target)}:`
}

/** tmux's words for a session that is not there, or for a server that is not. */
export function isAbsent({ exitCode, stderr }: ProcessResult): boolean {
  const absence =
    /can't find (session|pane)|no server running|no current target|server exited|error connecting to .*\(No such file/
  return exitCode === 1 && absence.test(stderr)
}

export function tmuxFailure(alias: string, result: ProcessResult): HelmError {
  if (result.exitCode !== COMMAND_NOT_FOUND) return hostFailure(alias, result)
  return new HelmError('unavailable', `tmux was not found on ${alias}. Install it there, then try again.`)
}
