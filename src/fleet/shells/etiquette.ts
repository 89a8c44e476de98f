import { HelmError } from '../../protocol/errors.ts'
import { formatTarget, type Target } from '../../protocol/shells.ts'
import { showsPasswordPrompt } from '../hosts/password-prompt.ts'
import type { Pane } from './pane.ts'

const SHELLS = /^-?(sh|ash|dash|bash|zsh|fish|t?csh|[mo]?ksh(93)?)$/
/** These may have a shell inside them, which only its prompt gives away. */
const CARRIERS = /^(ssh|su|sudo|doas|docker|podman|kubectl|lxc|incus)$/
/** Some keep to the main screen, as git's pager does, and as all do where the alternate screen is turned off. */
const FULL_SCREEN_PROGRAMS = /^(less|more|most|man|vi|n?vim|nvi|nano|mg|emacs|h?top)$/
const PAGER_PROMPT = /^(:|\(END\)|--More--.*|lines \d+-\d+.*)$/

const PROMPT_END = /[$#%>❯] ?$/

/** Nothing was typed. The text may have been a secret, so it stays out of the audit log. */
export class Refusal extends HelmError {
  readonly reason: string

  constructor(reason: string, message: string) {
    super('blocked', message)
    this.reason = reason
  }
}

/** By its words, or in any language by a terminal that hides the answer to a question. */
export function isAtPasswordPrompt({ lastLine, beforeCursor, readsLines, echoes }: Pane): boolean {
  if (showsPasswordPrompt(lastLine) || showsPasswordPrompt(beforeCursor)) return true
  return readsLines && !echoes && (beforeCursor !== '' || /pass(word|phrase)/i.test(lastLine))
}

export function isInFullScreenProgram({ isFullScreen, command, readsLines, beforeCursor }: Pane): boolean {
  if (isFullScreen) return true
  return !readsLines && (FULL_SCREEN_PROGRAMS.test(command) || PAGER_PROMPT.test(beforeCursor.trim()))
}

export function isAtShellPrompt(pane: Pane): boolean {
  const { command, beforeCursor } = pane
  if (beforeCursor === '' || isInFullScreenProgram(pane)) return false
  const looksLikePrompt = /([$#]|(?<!(^|[ ([])[\d.]+)%) $/.test(beforeCursor)
  if (CARRIERS.test(command)) return looksLikePrompt
  // A shell that runs a script has the same name, but no line editor at work.
  return (SHELLS.test(command) && looksLikePrompt) || isEditingLine(pane)
}

/** Also true when a background job has printed over the prompt. */
export function isEditingLine({ command, readsLines, echoes }: Pane): boolean {
  return SHELLS.test(command) && !readsLines && !echoes
}

/** Someone has begun a command, on this line or on one before it. */
export function hasDraft({ beforeCursor }: Pane): boolean {
  if (/^(d?quote|heredoc|for|while|if|then)?> /.test(beforeCursor)) return true
  return /[$#%❯] +\S/.test(beforeCursor) && !PROMPT_END.test(beforeCursor)
}

/** What holds for all typing. `force` lifts the refusal in a full-screen program, and never the one at a password. */
export function assertMayType(target: Target, pane: Pane, force: boolean): void {
  const name = formatTarget(target)
  if (pane.isDead) {
    throw new HelmError(
      'wrong_state',
      `The shell in ${name} has exited. \`helm shell close ${name}\` clears it.`,
    )
  }
  if (isAtPasswordPrompt(pane)) {
    throw new Refusal(
      'password prompt',
      `${name} asks for a password, so nothing was typed. Tell the operator, who answers it in \`helm shell open ${name}\`.`,
    )
  }
  if (!force && isInFullScreenProgram(pane)) {
    throw new Refusal(
      'full-screen program',
      `${name} is in a full-screen program, so nothing was typed. To type into it all the same, put --force before the target.`,
    )
  }
}

export function assertFits(text: string, { readsLines, longestLine, command }: Pane): void {
  if (!readsLines || text.split(/[\r\n]/).every((line) => Buffer.byteLength(line) <= longestLine)) return
  throw new HelmError(
    'too_large',
    `${command} reads by lines, and the system would cut one of more than ${longestLine} bytes, so nothing was typed. Send shorter lines.`,
  )
}
