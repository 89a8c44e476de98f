import { HelmError } from '../../protocol/errors.ts'
import { formatTarget, isLabel, LOCAL, type Shell, type Target } from '../../protocol/shells.ts'
import { type AuditEntry, audit } from '../audit/log.ts'
import type { Reach } from '../hosts/invocation.ts'
import { plainText } from '../hosts/plain-text.ts'
import { interactWithHost, type RunOptions, runOnHost } from '../hosts/run.ts'
import { exactly, isAbsent, SESSION_PREFIX, sessionName, tmux, tmuxFailure } from './tmux.ts'

/** A session's name holds no colon. The folder may, so it comes last. */
const LISTING =
  '#{session_name}:#{session_attached}:#{session_created}:#{pane_current_command}:#{pane_current_path}'
const LISTED = new RegExp(`^${SESSION_PREFIX}(?:-([^:]+))?:(\\d+):(\\d+):([^:]*):(.*)$`)

/** A host's shells by label. It writes no audit record, as screens call it to stay current. */
export async function listShells(alias: string, options: RunOptions = {}): Promise<Shell[]> {
  const result = await runOnHost(alias, tmux(options, ['list-sessions', '-F', LISTING]), options)
  if (isAbsent(result)) return []
  if (result.exitCode !== 0) throw tmuxFailure(alias, result)
  return plainText(result.stdout)
    .split('\n')
    .flatMap((line) => {
      const [listed, label = '', attached, created, command = '', folder = ''] = LISTED.exec(line) ?? []
      if (!listed || !isLabel(label)) return []
      const target = formatTarget({ alias, label })
      const createdAt = new Date(Number(created) * 1000).toISOString()
      return [{ alias, label, target, attached: Number(attached), command, folder, createdAt }]
    })
}

/** Makes sure that the shell exists, and says whether it is new. */
export async function ensureShell(target: Target, options: RunOptions = {}): Promise<boolean> {
  const exists = tmux(options, ['has-session', '-t', exactly(target)])
  const create = tmux(options, ['new-session', '-d', '-s', sessionName(target), '-x', '200', '-y', '50'])
  // Another caller may create it between the look and the creation.
  const script = `${exists} 2>/dev/null || { ${create} && echo created; } || ${exists}`
  const result = await runOnHost(target.alias, script, options)
  if (result.exitCode !== 0) throw tmuxFailure(target.alias, result)
  return result.stdout.endsWith('created\n')
}

/** `ensureShell`, with its audit record. */
export function openShell(target: Target, options: RunOptions = {}): Promise<boolean> {
  const cmd = `-d ${formatTarget(target)}`
  return audited(target, { kind: 'shell_open', cmd }, () => ensureShell(target, options))
}

/** Hands this process's terminal to the shell until the person detaches, and gives tmux's exit code. */
export async function attachShell(target: Target, reach: Reach = {}): Promise<number> {
  const { alias } = target
  const script = beginAttach(target, reach)
  if (alias !== LOCAL || !process.env.TMUX) return interactWithHost(alias, script, reach)
  // tmux refuses to nest, so the client that the person is in moves over.
  await ensureShell(target, reach)
  return interactWithHost(alias, tmux(reach, ['switch-client', '-t', exactly(target)]), reach)
}

/** Logs an attach, and gives the script that does it. */
export function beginAttach(target: Target, reach: Reach): string {
  const { alias, label } = target
  audit({ kind: 'shell_open', alias, session: label, cmd: `attach ${formatTarget(target)}`, exit: null })
  return `exec ${tmux(reach, ['new-session', '-A', '-s', sessionName(target)])}`
}

export function closeShell(target: Target, options: RunOptions = {}): Promise<void> {
  const name = formatTarget(target)
  return audited(target, { kind: 'shell_close', cmd: name }, async () => {
    const script = tmux(options, ['kill-session', '-t', exactly(target)])
    const result = await runOnHost(target.alias, script, options)
    if (isAbsent(result)) throw new HelmError('not_found', `There is no shell ${name}.`)
    if (result.exitCode !== 0) throw tmuxFailure(target.alias, result)
  })
}

/** Logs `work` however it ends. It may fill in the entry as it goes; its exit is otherwise 0, or 1 if it throws. */
export async function audited<Result>(
  { alias, label }: Target,
  begun: Pick<AuditEntry, 'kind' | 'cmd'>,
  work: (entry: AuditEntry) => Promise<Result>,
): Promise<Result> {
  const entry: AuditEntry = { ...begun, alias, session: label, exit: null }
  try {
    const result = await work(entry)
    entry.exit ??= 0
    return result
  } finally {
    audit({ ...entry, exit: entry.exit ?? 1 })
  }
}
