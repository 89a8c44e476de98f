import { setTimeout as delay } from 'node:timers/promises'
import { SECOND } from '../../platform/clock.ts'
import { HelmError } from '../../protocol/errors.ts'
import { formatTarget, type Target } from '../../protocol/shells.ts'
import { type RunOptions, runOnHost } from '../hosts/run.ts'
import { ensureShell } from './sessions.ts'
import { exactly, isAbsent, tmux, tmuxFailure } from './tmux.ts'

const POLL_MS = 50
const SHELL_START = 10 * SECOND

/** The command comes last, as it may hold spaces. */
const FACTS =
  '#{pane_id} #{alternate_on} #{pane_pipe} #{pane_dead} #{cursor_x} #{cursor_y} #{pane_current_command}'
const DIVIDER = 'helm-divider'

/** A shell's active pane at one moment. */
export interface Pane {
  /** Such as `%3`. Keys go to the pane that was looked at, even if the person has moved to another since. */
  id: string
  /** The program in the foreground. */
  command: string
  isFullScreen: boolean
  /** Its output goes to a program: another `run`, or a person's `pipe-pane`. */
  isPiped: boolean
  isDead: boolean
  /** The last line with text in it, with its wrapped parts joined. */
  lastLine: string
  /** What stands left of the cursor. */
  beforeCursor: string
  /** Its terminal holds input back until Enter. A line editor or a full-screen program takes each key instead. */
  readsLines: boolean
  /** Its terminal shows what is typed, which a line editor does for itself. */
  echoes: boolean
  /** With input by lines, the system drops what goes beyond this many bytes. */
  longestLine: number
}

/** Null when the session or pane that `address` names is not there. */
export async function inspectPane(alias: string, address: string, options: RunOptions): Promise<Pane | null> {
  const divider = ['display-message', '-p', DIVIDER]
  const look = tmux(
    options,
    ['capture-pane', '-p', '-J', '-t', address],
    divider,
    ['capture-pane', '-p', '-t', address],
    divider,
    ['display-message', '-p', '-t', address, FACTS],
  )
  const device = tmux(options, ['display-message', '-p', '-t', address, '#{pane_tty}'])
  const script = `${look} || exit; uname -s; stty -a < "$(${device})"; exit 0`
  const result = await runOnHost(alias, script, options)
  if (isAbsent(result)) return null
  if (result.exitCode !== 0) throw tmuxFailure(alias, result)
  return parsePane(result.stdout)
}

function parsePane(output: string): Pane {
  // The screen may show the divider too, so the parts are counted from the end.
  const parts = output.split(`\n${DIVIDER}\n`)
  const [facts = '', system, ...settings] = (parts.pop() ?? '').split('\n')
  const modes = settings.join(' ').split(/\s+/)
  const rows = (parts.pop() ?? '').split('\n')
  const [id = '', alternate, piped, dead, x, y, ...command] = facts.split(' ')
  return {
    id,
    command: command.join(' '),
    isFullScreen: alternate === '1',
    isPiped: piped === '1',
    isDead: dead === '1',
    lastLine: parts.join('\n').trimEnd().split('\n').at(-1) ?? '',
    beforeCursor: (rows[Number(y)] ?? '').padEnd(Number(x)).slice(0, Number(x)),
    readsLines: modes.includes('icanon'),
    echoes: modes.includes('echo'),
    longestLine: system === 'Linux' ? 4095 : 1023,
  }
}

/** The shell's pane. A shell that had to be created is given time to show its prompt. */
export async function reachPane(target: Target, options: RunOptions): Promise<Pane> {
  const pane = await inspectPane(target.alias, exactly(target), options)
  if (pane) return pane
  await ensureShell(target, options)
  return watchPane(target, SHELL_START, ({ beforeCursor }) => beforeCursor !== '', options)
}

/** Looks until the pane is as wanted or the time is up, and gives it as it was last seen. */
export async function watchPane(
  target: Target,
  milliseconds: number,
  isWanted: (pane: Pane) => boolean,
  options: RunOptions,
): Promise<Pane> {
  const deadline = Date.now() + milliseconds
  for (;;) {
    const pane = await inspectPane(target.alias, exactly(target), options)
    if (!pane) throw new HelmError('not_found', `The shell ${formatTarget(target)} has ended.`)
    if (isWanted(pane) || Date.now() > deadline) return pane
    await delay(POLL_MS)
  }
}
