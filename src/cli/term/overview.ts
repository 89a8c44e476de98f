import { type Command, Option } from 'commander'
import { expandPath } from '../../platform/paths.ts'
import { HelmError } from '../../protocol/errors.ts'
import { TerminalClient } from '../../protocol/terminal-client.ts'
import { SORT_DIRECTIONS, SORT_FIELDS, type TerminalSort } from '../../protocol/terminal-desk.ts'
import { DeskClient } from '../../protocol/terminal-desk-client.ts'
import { groupByDirectory, sortTerminals } from '../../protocol/terminal-order.ts'
import { CliTypeClient } from '../../protocol/terminal-type-client.ts'
import { type ClientOptions, clientCommand, connect, readCommand, withReadOptions } from '../connection.ts'
import { present } from '../output.ts'
import { describeByDirectory } from '../views/terminal-overview.ts'
import { describeTerminals } from '../views/terminals.ts'
import { deskClient, terminalClient } from './clients.ts'

type OnOrOff = 'on' | 'off'

interface ArrangeOptions extends ClientOptions {
  sort?: TerminalSort['field']
  direction?: TerminalSort['direction']
  byDirectory?: boolean
}

const onOrOff = (flags: string, summary: string): Option => new Option(flags, summary).choices(['on', 'off'])
const isOn = (state: OnOrOff | undefined): boolean | undefined => state && state === 'on'

function withArrangeOptions(command: Command): Command {
  return command
    .addOption(new Option('--sort <field>', 'sort them by this').choices(SORT_FIELDS))
    .addOption(new Option('--direction <direction>', 'of the sorting').choices(SORT_DIRECTIONS))
    .option('--by-directory', 'group them by directory')
}

/** With no option they are in the order of their tabs. The options change nothing that is saved. */
export function defineList(list: Command): void {
  withArrangeOptions(withReadOptions(list)).action(async (options: ArrangeOptions) => {
    const { sort, direction = sort && 'asc', byDirectory = false } = options
    if (direction || byDirectory) return show({ ...options, direction, byDirectory })
    present(options, await terminalClient(options).list(), describeTerminals)
  })
}

export function defineOverview(overview: Command): void {
  readCommand(overview, 'show', 'List them as it has them', { isDefault: true }).action(
    (options: ClientOptions) => show(options),
  )

  withArrangeOptions(clientCommand(overview, 'set', 'Change its sorting or grouping'))
    .option('--no-by-directory', 'leave them in one list')
    .action(async (options: ArrangeOptions) => {
      const { sort: field, direction, byDirectory: isGrouped } = options
      requireOne([field, direction, isGrouped], '--sort, --direction, --by-directory or --no-by-directory')
      await deskClient(options).updateOverview({ sort: { field, direction }, isGrouped })
      await show(options)
    })

  clientCommand(overview, 'dir <folder>', "Bookmark or collapse a directory's group")
    .addOption(onOrOff('--bookmark <state>', 'show it even when it is empty'))
    .addOption(onOrOff('--collapse <state>', 'hide its terminals in the app'))
    .action(async (folder: string, options: ClientOptions & { bookmark?: OnOrOff; collapse?: OnOrOff }) => {
      const [isBookmarked, isCollapsed] = [isOn(options.bookmark), isOn(options.collapse)]
      requireOne([isBookmarked, isCollapsed], '--bookmark or --collapse')
      await deskClient(options).updateDirectory({ path: expandPath(folder), isBookmarked, isCollapsed })
      await show(options)
    })

  clientCommand(overview, 'order <folders...>', 'Put these directories first, in this order').action(
    async (folders: string[], options: ClientOptions) => {
      await deskClient(options).updateOverview({ order: folders.map((folder) => expandPath(folder)) })
      await show(options)
    },
  )
}

function requireOne(values: unknown[], flags: string): void {
  if (values.every((value) => value === undefined))
    throw new HelmError('invalid_input', `Say what to change: ${flags}.`)
}

/** What the options leave open is as the overview has it. */
async function show(options: ArrangeOptions): Promise<void> {
  const { call } = connect(options)
  const [listing, { types }, saved] = await Promise.all([
    new TerminalClient(call).list(),
    new CliTypeClient(call).list(),
    new DeskClient(call).overview(),
  ])
  const sort = {
    field: options.sort ?? saved.sort.field,
    direction: options.direction ?? saved.sort.direction,
  }
  const sorted = sortTerminals(listing.terminals, sort, types)
  const isGrouped = options.byDirectory ?? saved.isGrouped
  if (!isGrouped) return present(options, { ...listing, terminals: sorted }, describeTerminals)

  const groups = groupByDirectory(sorted, { ...saved, sort })
  const terminals = groups.flatMap((group) => group.terminals)
  const directories = groups.map((group) => ({ ...group, terminals: group.terminals.map(({ id }) => id) }))
  present(options, { ...listing, terminals, directories }, () => describeByDirectory(listing, groups))
}
