import type { Target } from '../../protocol/shells.ts'
import type { AuditEntry } from '../audit/log.ts'
import type { Reach } from '../hosts/invocation.ts'
import { type RunOptions, runOnHost } from '../hosts/run.ts'
import { assertFits, assertMayType, Refusal } from './etiquette.ts'
import { type Pane, reachPane } from './pane.ts'
import { audited } from './sessions.ts'
import { tmux, tmuxFailure } from './tmux.ts'

export interface SendOptions extends RunOptions {
  /** Types into a full-screen program too. */
  force?: boolean | undefined
  /** The bytes that follow the text. Enter by default. */
  keys?: string | undefined
}

/** Types text into a shell, which is created if need be. */
export function sendToShell(target: Target, text: string, options: SendOptions = {}): Promise<void> {
  const { force = false, keys = '\r' } = options
  const cmd = text + keys.replace(/\r$/, '')
  return auditedTyping(target, { kind: 'shell_send', cmd }, async () => {
    const pane = await reachPane(target, options)
    assertMayType(target, pane, force)
    assertFits(text, pane)
    // One paste where possible, so that another caller's text can't come between this one and its Enter.
    const isBracketed = needsBrackets(text, pane)
    if (isBracketed) await type(target, pane, text, { ...options, isBracketed })
    await type(target, pane, isBracketed ? keys : text + keys, options)
  })
}

/** Logs an attempt to type, without its text if that was refused. */
export function auditedTyping<Result>(
  target: Target,
  begun: Pick<AuditEntry, 'kind' | 'cmd'>,
  work: (entry: AuditEntry) => Promise<Result>,
): Promise<Result> {
  return audited(target, begun, (entry) =>
    work(entry).catch((error) => {
      if (error instanceof Refusal) entry.cmd = `[refused: ${error.reason}]`
      throw error
    }),
  )
}

/** Marked as a paste, a tab completes nothing, and a second line can't answer what the first one asks. */
function needsBrackets(text: string, { isFullScreen }: Pane): boolean {
  return !isFullScreen && /[\t\n]/.test(text) && !/[^\P{Cc}\t\n]/u.test(text)
}

async function type(
  target: Target,
  pane: Pane,
  text: string,
  options: RunOptions & { isBracketed?: boolean },
): Promise<void> {
  if (text === '') return
  const buffer = `helm-${uniqueId()}`
  const paste = pasteScript(options, buffer, pane, options.isBracketed)
  const script = `${tmux(options, ['load-buffer', '-b', buffer, '-'])} && ${paste}`
  const result = await runOnHost(target.alias, script, { ...options, input: text })
  if (result.exitCode !== 0) throw tmuxFailure(target.alias, result)
}

/**
 * A buffer, unlike `send-keys`, takes any text of any length, and reaches the program while the person scrolls back.
 * From 3.7 tmux rewrites control characters unless given -S, which earlier versions refuse.
 */
export function pasteScript(reach: Reach, buffer: string, pane: Pane, isBracketed = false): string {
  const paste = ['paste-buffer', '-d', '-r', ...(isBracketed ? ['-p'] : []), '-b', buffer, '-t', pane.id]
  return `{ ${tmux(reach, [...paste, '-S'])} 2>/dev/null || ${tmux(reach, paste)}; }`
}

export function uniqueId(): string {
  return Math.random().toString(36).slice(2, 8).padEnd(6, '0')
}
