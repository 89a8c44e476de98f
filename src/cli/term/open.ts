import { type Command, Option } from 'commander'
import { expandPath } from '../../platform/paths.ts'
import type { TerminalClient } from '../../protocol/terminal-client.ts'
import type { TerminalSize, TerminalView } from '../../protocol/terminals.ts'
import { type ClientOptions, daemonUrl } from '../connection.ts'
import { oneLine, present } from '../output.ts'
import { findOrStart } from '../reach.ts'
import { terminalClient } from './clients.ts'
import { DETACH_KEY, LocalTty } from './local-tty.ts'

interface NewOptions extends ClientOptions {
  name?: string
  type?: string
  continue?: boolean
  folder?: string
  item?: string
  group?: string
  background?: boolean
  attach?: boolean
}

const attachOption = (): Option => new Option('-a, --attach', 'attach to it at once').conflicts('json')

export function defineNew(command: Command): void {
  command
    .option('--type <type>', 'start this CLI type in it, such as "Claude Code"')
    .option('--continue', "with --type: go on with that agent's last conversation there")
    .option('--name <name>', 'a name that no title overwrites')
    .addOption(
      new Option(
        '--folder <path>',
        'where it starts (default: terminals.startFolder; with --type, here)',
      ).conflicts('item'),
    )
    .option('--item <ref>', "start in this Item's workspace")
    .option('--group <name>', 'put it in this group')
    .option('--background', 'keep it out of the tab strip')
    .addOption(attachOption())
    .action(openNew)
}

export function defineTakeOver(command: Command): void {
  command
    .addOption(attachOption())
    .action((item: string, options: NewOptions) =>
      open(options, (client, size) => client.takeOver({ item, ...size })),
    )
}

export function defineAttach(command: Command): void {
  command.action(async (reference: string, given: ClientOptions) => {
    const tty = new LocalTty()
    const options = await findOrStart(given)
    await attachTo(await terminalClient(options).get(reference), tty, options)
  })
}

function openNew(command: string[], options: NewOptions): Promise<void> {
  // An agent works on the folder that it starts in, and Home is never meant.
  const folder = options.folder ?? (options.type && !options.item ? '.' : undefined)
  const request = {
    name: options.name,
    type: options.type,
    continue: options.continue,
    folder: folder && expandPath(folder),
    item: options.item,
    command: command.length > 0 ? command : undefined,
    group: options.group,
    placement: options.background ? ('background' as const) : undefined,
  }
  return open(options, (client, size) => client.open({ ...request, ...size }))
}

async function open(
  given: NewOptions,
  ask: (client: TerminalClient, size: TerminalSize | undefined) => Promise<TerminalView>,
): Promise<void> {
  const tty = given.attach ? new LocalTty() : null
  const options = await findOrStart(given)
  const terminal = await ask(terminalClient(options), tty?.size)
  if (tty) return attachTo(terminal, tty, options)
  present(options, terminal, ({ number, folder }) => [
    `Opened terminal ${number} in ${oneLine(folder)}. \`helm term attach ${number}\` enters it, and ${DETACH_KEY} leaves.`,
  ])
}

async function attachTo(terminal: TerminalView, tty: LocalTty, options: ClientOptions): Promise<void> {
  const { attach } = await import('./attach.ts')
  process.exitCode = await attach(daemonUrl(options), terminal, tty)
}
