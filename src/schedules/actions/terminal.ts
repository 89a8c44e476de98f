// The two actions that type: into a new terminal of a CLI type, and into one that is open.
import { HelmError } from '../../protocol/errors.ts'
import type { SendAction, TerminalAction } from '../../protocol/schedules.ts'
import { escapeSequence } from '../../protocol/sequence.ts'
import type { CliType } from '../../protocol/terminal-types.ts'
import { untilAgentListens, waitsForAnswer } from '../../terminals/readiness.ts'
import { addresseeOf, assertNoDialog } from '../../terminals/rules/addressee.ts'
import type { OwnedRecord } from '../../terminals/store.ts'
import type { Terminals } from '../../terminals/terminals.ts'
import { enter, findTerminalAgain, type Launch, markRunning, openTerminal } from './action.ts'
import { claimFirstPlan, planReferences } from './plans.ts'
import { reportInstructions } from './report-instructions.ts'

/** The shell goes with its program. That ends the run with the program's code, and leaves no shell to type into. */
const THEN_EXIT = '; exit'
/** The tokens that say how a prompt ends. What Helm adds has to come before them. */
const ENDING_TOKENS = /(?:(?<!\{)\{(?:enter|send|nosend|noenter)\}\s*)+$/i
const ASKS_AT_START =
  'Its agent asked something as it started, perhaps whether you trust the folder. Open that CLI type there once yourself, and answer it.'

export async function launchTerminal(launch: Launch, action: TerminalAction): Promise<void> {
  const { run, runs, terminals, signal } = launch
  const { cliType, cliParams = '', dirPath, planIds, expectsReport, maximumRuntimeMinutes } = action
  const terminal =
    run.state === 'launching'
      ? await findTerminalAgain(launch)
      : await openTerminal(launch, { type: cliType, folder: dirPath }, `${cliParams}${THEN_EXIT}`)
  await untilAgentListens(terminals, terminal, signal)
  const isPlainShell = !terminals.cliTypes.of(terminal)?.spawnCommand
  if (isPlainShell) await holdUntilPrompt(terminals, terminal)
  const instructions = expectsReport ? reportInstructions(maximumRuntimeMinutes) : null
  // A plain shell would run them as commands.
  const additions = isPlainShell ? [] : [planReferences(launch, planIds), instructions]
  if (await waitsForAnswer(terminals, terminal)) throw new HelmError('busy', ASKS_AT_START)
  assertListening(terminals, terminal.id, false)
  const note = claimFirstPlan(launch, planIds, terminal)
  if (note) runs.update(run, { detail: note })
  await typePrompt(launch, terminal, additions, false)
  markRunning(launch)
}

export async function sendPrompt(launch: Launch, action: SendAction): Promise<void> {
  const { run, terminals, endings, signal } = launch
  const { terminalId, planIds, expectsAgent } = action
  const terminal = terminals.store.find(terminalId)
  if (terminal?.profileId !== run.profileId || terminal.closesAt) {
    throw new HelmError('not_found', 'Nothing was typed: its terminal is gone. Give the schedule another.')
  }
  if (run.state === 'launching') await findTerminalAgain(launch)
  else {
    // Just after a reboot, the terminal may still be coming back.
    await terminals.supervisor.linkTo(terminal)
    enter(launch, 'launching', { terminalId, pid: terminals.supervisor.liveOf(terminalId)?.pid ?? null })
    await untilAgentListens(terminals, terminal, signal)
  }
  await typePrompt(launch, terminal, [planReferences(launch, planIds)], expectsAgent)
  signal.throwIfAborted()
  endings.end(run, { state: 'completed', detail: claimFirstPlan(launch, planIds, terminal) })
}

/** Never throws, for a label or a count. */
export function findCliType(terminals: Terminals, profileId: string, reference: string): CliType | undefined {
  try {
    return terminals.cliTypes.require(profileId, reference)
  } catch {
    return undefined
  }
}

/** A shell's start-up file may swallow what is typed before its first prompt. */
async function holdUntilPrompt(terminals: Terminals, terminal: OwnedRecord): Promise<void> {
  const link = await terminals.supervisor.linkTo(terminal)
  await link.call('send', { id: terminal.id, data: '', awaitsPrompt: true })
}

async function typePrompt(
  { run, prompt, terminals, signal }: Launch,
  terminal: OwnedRecord,
  additions: (string | null)[],
  expectsAgent: boolean,
): Promise<void> {
  // A file's last line break would be pasted as an empty line.
  const written = prompt.replaceAll('\r\n', '\n').trimEnd()
  const ending = ENDING_TOKENS.exec(written.slice(-200))?.[0] ?? ''
  const body = written.slice(0, written.length - ending.length)
  const added = additions.flatMap((text) => (text ? escapeSequence(text) : []))
  await terminals.typist.type(terminal, `${[body, ...added].join('\n\n')}${ending}`, {
    mode: 'relayed',
    writeId: `schedule:${run.id}`,
    async check() {
      await assertNoDialog(terminals, terminal)
      signal.throwIfAborted()
      assertListening(terminals, terminal.id, expectsAgent)
    },
  })
}

/** A shell would run a prompt as a command. */
function assertListening(terminals: Terminals, terminalId: string, expectsAgent: boolean): void {
  const refuse = (reason: string): HelmError =>
    new HelmError('wrong_state', `The prompt was not sent: ${reason}.`)
  const record = terminals.store.find(terminalId)
  const live = terminals.supervisor.liveOf(terminalId)
  if (!record || record.closesAt || !live) throw refuse('its terminal has closed')
  if (live.exit) throw refuse(`the program in its terminal has exited with code ${live.exit.code}`)
  const hasLeft =
    Boolean(terminals.cliTypes.of(record)?.spawnCommand) && addresseeOf(terminals, record) === null
  if (hasLeft || (expectsAgent && !terminals.holdsAgent(record)))
    throw refuse('no agent runs in its terminal')
}
