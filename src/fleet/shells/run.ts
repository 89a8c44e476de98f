import { SECOND } from '../../platform/clock.ts'
import { HelmError } from '../../protocol/errors.ts'
import { formatTarget, type Target } from '../../protocol/shells.ts'
import {
  assertMayType,
  hasDraft,
  isAtPasswordPrompt,
  isAtShellPrompt,
  isEditingLine,
  isInFullScreenProgram,
  Refusal,
} from './etiquette.ts'
import { MarkedOutput, markedCommand } from './marked-command.ts'
import { type Pane, reachPane, watchPane } from './pane.ts'
import { previewOf } from './read.ts'
import { RunWatch, type Unfinished, type WaitOptions } from './run-watch.ts'
import { TAP_TAKEN, tapPane } from './tap.ts'
import { tmuxFailure } from './tmux.ts'
import { auditedTyping, uniqueId } from './typing.ts'

const MAX_COMMAND_LENGTH = 16_000
/** A prompt may still be on its way, after the command before. */
const PROMPT_WAIT = 3 * SECOND
const PREVIEW_ROOM = 10_000

/** Ctrl+E and Ctrl+U: whatever a prompt's looks hide must not become part of the command. Ctrl+Y brings it back. */
const CLEAR_LINE = '\x05\x15'

export interface RunResult {
  /** In the markers around the command's output. */
  id: string
  ending: 'exited' | Unfinished
  /** The command's own, or Helm's for an unfinished one. */
  exitCode: number
}

const EXIT_CODES: Record<Unfinished, number> = {
  timeout: 124,
  password: 125,
  'full-screen': 125,
  interrupted: 125,
  closed: 125,
  cancelled: 130,
}

export interface ShellRunOptions extends WaitOptions {
  /** Types although the pane does not look like an idle shell. A password prompt is refused all the same. */
  force: boolean
  /** Plain text, in whole lines until the last. */
  onOutput(text: string): void
}

/** Types a command into a shell, in the person's sight, and waits for its end. */
export function runInShell(target: Target, command: string, options: ShellRunOptions): Promise<RunResult> {
  return auditedTyping(target, { kind: 'shell_run', cmd: command }, async (entry) => {
    if (command.length > MAX_COMMAND_LENGTH) {
      throw new HelmError(
        'too_large',
        `A command may have ${MAX_COMMAND_LENGTH} characters. Put this one in a file.`,
      )
    }
    const pane = await idlePane(target, options)
    const id = uniqueId()
    const output = new MarkedOutput(id)
    const keys = `${CLEAR_LINE}${markedCommand(command, id, pane.command)}\r`
    let head = ''
    function pass(text: string): void {
      if (head.length < PREVIEW_ROOM) head += text
      if (text) options.onOutput(text)
    }

    const watch = new RunWatch(target.alias, pane.id, options)
    function onOutput(chunk: string): void {
      pass(output.take(chunk))
      watch.noteOutput(output.hasBegun)
      if (output.exitCode !== null) watch.end()
    }
    const tap = await tapPane(
      { alias: target.alias, pane, id, keys, force: options.force, onOutput },
      options,
    )
    void tap.ended.then(() => watch.end())
    const stopped = await watch.wait()
    const tapResult = await tap.close()
    pass(output.rest())
    entry.output_preview = previewOf(head.split('\n'))

    if (output.exitCode === null && stopped === 'closed' && tapResult.exitCode !== 0) {
      throw tapResult.exitCode === TAP_TAKEN ? taken(target) : tmuxFailure(target.alias, tapResult)
    }
    entry.exit = output.exitCode ?? EXIT_CODES[stopped]
    return { id, ending: output.exitCode === null ? stopped : 'exited', exitCode: entry.exit }
  })
}

async function idlePane(target: Target, options: ShellRunOptions): Promise<Pane> {
  const { force } = options
  const isSettled = (pane: Pane): boolean =>
    force ||
    isAtPasswordPrompt(pane) ||
    isInFullScreenProgram(pane) ||
    (isAtShellPrompt(pane) && !pane.isPiped)
  let pane = await reachPane(target, options)
  if (!isSettled(pane)) pane = await watchPane(target, PROMPT_WAIT, isSettled, options)
  assertMayType(target, pane, force)
  const name = formatTarget(target)
  if (pane.command.endsWith('csh')) {
    throw new HelmError(
      'unsupported',
      `${name} runs ${pane.command}. Use \`helm shell send\`, or start sh in it.`,
    )
  }
  if (force) return pane
  if (!isAtShellPrompt(pane) && !isEditingLine(pane)) {
    throw busy(`${name} is not at a shell's prompt: ${pane.command} is running`)
  }
  if (pane.isPiped) throw taken(target)
  if (hasDraft(pane)) throw busy(`Someone has begun to type a command in ${name}`)
  return pane
}

function taken(target: Target): Refusal {
  return busy(`Another \`helm shell run\`, or tmux's pipe-pane, has the output of ${formatTarget(target)}`)
}

function busy(cause: string): Refusal {
  return new Refusal(
    'busy',
    `${cause}. Nothing was typed. Wait, use another label, or put --force before the target.`,
  )
}
