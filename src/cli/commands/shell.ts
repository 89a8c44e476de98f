import { type Command, InvalidArgumentError } from 'commander'
import { attachShell, audited, closeShell, listShells, openShell } from '../../fleet/shells/sessions.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { formatTarget, parseAlias, parseTarget, type Target } from '../../protocol/shells.ts'
import { print, printAside, printJson } from '../output.ts'
import { onHost } from '../shell/on-host.ts'
import { printShell, USUAL_LINES } from '../shell/read.ts'
import { collectKeys } from '../term/keys.ts'
import { exitOnBadUsage } from '../usage.ts'

const MAX_LINES = 1_000_000
const MAX_WAIT_SECONDS = 86_400

export function defineShell(shell: Command): void {
  exitOnBadUsage(shell)
  const onTarget = (name: string, summary: string): Command =>
    shell
      .command(name)
      .description(summary)
      .argument(
        '<target>',
        '<alias> or <alias>:<label>; the alias is "local" or an ssh Host',
        usage(parseTarget),
      )

  onTarget('open', 'Attach this terminal to a shell, which is created if need be')
    .option('-d, --detach', 'only make sure that it exists')
    .action(open)

  onTarget('read', "Print a shell's active pane with its scrollback")
    .option('-n, --lines <count>', 'how many of the last lines', upTo(MAX_LINES), USUAL_LINES)
    .action((target: Target, options: { lines: number }) => printShell(target, options.lines))

  onTarget('send', 'Type text and Enter into a shell; options go before the target')
    .argument('[text...]', 'joined with spaces, and typed as it is')
    .option('--no-enter', 'leave out the Enter')
    .option('--key <name>', 'press a key in place of Enter, such as ctrl+c or esc; repeatable', collectKeys)
    .option('--force', 'type into a full-screen program too, but never at a password prompt')
    .passThroughOptions()
    .action(send)

  onTarget(
    'run',
    'Run a command in a shell, print its output and exit with its code; options go before the target',
  )
    .argument('<command...>', 'joined with spaces')
    .option('--timeout <seconds>', 'how long to wait; the command goes on', upTo(MAX_WAIT_SECONDS), 100)
    .option('--force', 'type although the shell looks busy, but never at a password prompt')
    .passThroughOptions()
    .action(
      async (target: Target, words: string[], options: { timeout: number; force?: boolean }, command) => {
        const text = (words[0] === '--' ? words.slice(1) : words).join(' ')
        if (text.trim() === '') command.error("missing required argument 'command'")
        const { runAndPrint } = await import('../shell/run.ts')
        await onHost(target.alias, (reach) => runAndPrint(target, text, { ...reach, ...options }))
      },
    )

  shell
    .command('list')
    .description("List a host's shells, one target a line")
    .argument('<alias>', '"local" or an ssh Host', usage(parseAlias))
    .option('--json', 'print JSON, with the program and folder of each')
    .action(list)

  onTarget('close', 'End a shell and all that runs in it').action(async (target: Target) => {
    await onHost(target.alias, (reach) => closeShell(target, reach))
    printAside(`Closed ${formatTarget(target)}.`)
  })

  shell
    .command('init')
    .description('Install the etiquette of shared shells as a Claude Code skill, in this folder')
    .option('--global', 'for all of your projects')
    .option('--force', 'replace one that differs')
    .action(async (options: { global?: boolean; force?: boolean }) => {
      const { path, isNew } = (await import('../../fleet/shells/skill.ts')).installSkill(options)
      printAside(isNew ? `Installed ${path}` : `${path} is up to date.`)
    })
}

async function open(target: Target, options: { detach?: boolean }): Promise<void> {
  const name = formatTarget(target)
  if (options.detach) {
    const isNew = await onHost(target.alias, (reach) => openShell(target, reach))
    printAside(`${name} is ${isNew ? 'open' : 'already open'}. \`helm shell open ${name}\` attaches.`)
  } else if (process.stdin.isTTY) {
    process.exitCode = (await onHost(target.alias, (reach) => attachShell(target, reach))) === 0 ? 0 : 1
  } else {
    await audited(target, { kind: 'shell_open', cmd: `attach ${name}` }, async () => {
      throw new HelmError(
        'wrong_state',
        `Attaching needs a terminal. \`helm shell open -d ${name}\` needs none.`,
      )
    })
  }
}

async function send(
  target: Target,
  words: string[],
  { enter, key, force }: { enter: boolean; key?: string[]; force?: boolean },
  command: Command,
): Promise<void> {
  if (words.length === 0 && !key) command.error("missing required argument 'text'")
  const keys = key?.join('') ?? (enter ? '\r' : '')
  const { sendToShell } = await import('../../fleet/shells/typing.ts')
  await onHost(target.alias, (reach) => sendToShell(target, words.join(' '), { ...reach, keys, force }))
}

async function list(alias: string, options: { json?: boolean }): Promise<void> {
  const shells = await onHost(alias, (reach) =>
    audited({ alias, label: '' }, { kind: 'shell_list', cmd: '' }, async (entry) => {
      const found = await listShells(alias, reach)
      entry.output_preview = `${found.length} sessions`
      return found
    }),
  )
  if (options.json) printJson(shells)
  else if (shells.length > 0) print(...shells.map(({ target }) => target))
  else printAside(`There are no shells on ${alias}.`)
}

/** Makes what a parser refuses a matter of bad usage. */
function usage<Value>(parse: (text: string) => Value): (text: string) => Value {
  return (text) => {
    try {
      return parse(text)
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error))
    }
  }
}

function upTo(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text)
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`)
  }
}
