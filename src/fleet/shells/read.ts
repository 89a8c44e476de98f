import { HelmError } from '../../protocol/errors.ts'
import { formatTarget, type Target } from '../../protocol/shells.ts'
import { truncate } from '../../protocol/text.ts'
import { type RunOptions, runOnHost } from '../hosts/run.ts'
import { audited } from './sessions.ts'
import { exactly, isAbsent, tmux, tmuxFailure } from './tmux.ts'

/** The last lines of a shell's active pane and its scrollback, with wrapped lines joined. Creates the shell if need be. */
export function readShell(target: Target, count: number, options: RunOptions = {}): Promise<string[]> {
  return audited(target, { kind: 'shell_read', cmd: `-n ${count}` }, async (entry) => {
    let seen = await capture(target, `-${count}`, options)
    if (!seen) await (await import('./pane.ts')).reachPane(target, options)
    // tmux counts rows, and a wrapped line takes several.
    if (!seen || (seen.lines.length <= count && seen.historyRows > count))
      seen = await capture(target, '-', options)
    if (!seen) throw new HelmError('not_found', `The shell ${formatTarget(target)} has ended.`)
    const lines = seen.lines.slice(-count).map((line) => line.trimEnd())
    entry.output_preview = previewOf(lines)
    return lines
  })
}

/** Null when there is no such shell. `firstRow` is as tmux takes it: `-` is the start of the scrollback. */
async function capture(
  target: Target,
  firstRow: string,
  options: RunOptions,
): Promise<{ lines: string[]; historyRows: number } | null> {
  const script = tmux(
    options,
    ['capture-pane', '-p', '-J', '-S', firstRow, '-t', exactly(target)],
    ['display-message', '-p', '-t', exactly(target), '#{history_size}'],
  )
  const result = await runOnHost(target.alias, script, options)
  if (isAbsent(result)) return null
  if (result.exitCode !== 0) throw tmuxFailure(target.alias, result)
  const rows = result.stdout.trimEnd().split('\n')
  const historyRows = Number(rows.pop())
  return { lines: rows.slice(0, rows.findLastIndex((row) => row.trim() !== '') + 1), historyRows }
}

export function previewOf(lines: string[]): string {
  const first = lines.filter((line) => line.trim() !== '').slice(0, 2)
  return first.map((line) => truncate(line, 120)).join(' ⏎ ')
}
