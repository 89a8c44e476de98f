import { type Command, Option } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { isSameName } from '../../protocol/names.ts'
import type { TerminalClient } from '../../protocol/terminal-client.ts'
import type { UpdateTerminalRequest } from '../../protocol/terminal-requests.ts'
import { GROUP_COLORS, type TerminalGroup } from '../../protocol/terminals.ts'
import { type ClientOptions, clientCommand, readCommand } from '../connection.ts'
import { wholeNumber } from '../input.ts'
import { present, safe } from '../output.ts'
import { defineApply } from '../term/apply.ts'
import { defineBin } from '../term/bin.ts'
import { defineBindings } from '../term/bindings.ts'
import { defineChips } from '../term/chips.ts'
import { terminalClient } from '../term/clients.ts'
import { defineDrafts, warnOfDrafts } from '../term/drafts.ts'
import { DETACH_KEY } from '../term/local-tty.ts'
import { defineAttach, defineNew, defineTakeOver } from '../term/open.ts'
import { defineList, defineOverview } from '../term/overview.ts'
import { definePrompts } from '../term/prompts.ts'
import { defineRules } from '../term/rules.ts'
import { defineSend } from '../term/send.ts'
import { defineSetup } from '../term/setup.ts'
import { defineTemplates } from '../term/templates.ts'
import { defineDirectories, defineTypes } from '../term/types.ts'
import { describeClosed, describeTerminals } from '../views/terminals.ts'

interface MoveOptions extends ClientOptions {
  toProfile?: string
  before?: string
  last?: boolean
  background?: boolean
  strip?: boolean
}

export function defineTerm(term: Command): void {
  defineList(term.command('list').description('List the terminals'))

  defineNew(
    clientCommand(
      term,
      'new [command...]',
      'Open a terminal with your shell, a CLI type, or the command after --',
    ),
  )

  defineTakeOver(
    clientCommand(
      term,
      'take-over <item>',
      "Stop an Item's run, and go on with its agent session in a terminal",
    ),
  )

  defineApply(
    clientCommand(term, 'apply <terminal> <item>', 'Give a queued Item to the agent in an open terminal'),
  )

  defineAttach(
    clientCommand(term, 'attach <terminal>', `Work in a terminal from this one; ${DETACH_KEY} detaches`),
  )

  readCommand(term, 'read <terminal>', "Print a terminal's screen as plain text")
    .option('-n, --lines <count>', 'the last lines instead, scrollback included', wholeNumber)
    .action(async (reference: string, options: ClientOptions & { lines?: number }) => {
      present(options, await terminalClient(options).read(reference, options.lines), ({ lines }) =>
        lines.map(safe),
      )
    })

  defineSend(
    clientCommand(term, 'send <terminal> [text...]', 'Type text and Enter into a terminal; "-" reads stdin'),
  )

  clientCommand(term, 'close [terminal]', 'Close a terminal; for a short while this can be undone')
    .option('--all', 'every terminal of the active Profile')
    .option('--now', 'end its program at once, with no undo')
    .action(
      async (reference: string | undefined, options: ClientOptions & { all?: boolean; now?: boolean }) => {
        if (Boolean(reference) === Boolean(options.all)) {
          throw new HelmError('invalid_input', 'Name one terminal, or give --all.')
        }
        await warnOfDrafts(reference, options)
        const client = terminalClient(options)
        const closed = reference
          ? [await client.close(reference, options.now)]
          : await client.closeAll(options.now)
        present(options, closed, () => describeClosed(closed, Boolean(options.now)))
      },
    )

  clientCommand(term, 'undo [terminal]', 'Bring back a closed terminal, or the last one').action(
    (reference: string | undefined, options: ClientOptions) =>
      change(options, async (client) => client.undoClose(reference ?? (await lastClosed(client)))),
  )

  clientCommand(
    term,
    'restart <terminal>',
    'Run the shell or command again in a terminal where it has exited',
  ).action((reference: string, options: ClientOptions) =>
    change(options, (client) => client.restart(reference)),
  )

  clientCommand(term, 'resume <terminal>', "Reopen the agent's session in a terminal of a CLI type")
    .addOption(new Option('--continue', "use the type's continue command").conflicts('fresh'))
    .option('--fresh', 'begin a new session instead')
    .action((reference: string, options: ClientOptions & { continue?: boolean; fresh?: boolean }) => {
      const earlier = options.continue ? 'continue' : 'resume'
      const how = options.fresh ? 'spawn' : earlier
      return change(options, (client) => client.resume(reference, { how }))
    })

  clientCommand(
    term,
    'rename <terminal> [name]',
    'Name a terminal; with no name, it shows its title again',
  ).action((reference: string, name: string | undefined, options: ClientOptions) =>
    change(options, (client) => client.update(reference, { name: name || null })),
  )

  clientCommand(term, 'move <terminal>', 'Move a terminal among the tabs, or to another Profile')
    .addOption(new Option('--before <terminal>', 'just before that one').conflicts('last'))
    .option('--last', 'to the end')
    .addOption(new Option('--background', 'out of the tab strip').conflicts('strip'))
    .option('--strip', 'back into the tab strip')
    .addOption(
      new Option('--to-profile <name>', 'to that Profile').conflicts([
        'before',
        'last',
        'background',
        'strip',
      ]),
    )
    .action(move)

  clientCommand(term, 'group <name> <terminals...>', 'Put terminals in a group, which is made if it is new')
    .addOption(new Option('--color <color>', "the group's colour").choices(GROUP_COLORS))
    .action(group)

  clientCommand(term, 'ungroup <terminal>', 'Take a terminal out of its group').action(
    (reference: string, options: ClientOptions) =>
      change(options, (client) => client.update(reference, { group: null })),
  )

  defineTypes(term.command('types').description('List and edit the CLI types, such as Claude Code'))
  defineSetup(term.command('setup').description("Show, check and edit the Profile's terminal YAML"))
  defineRules(
    term.command('rules').description("List, edit and try the rules that answer a terminal's output"),
  )
  defineDrafts(term.command('drafts').description('Keep notes for a terminal, to send later'))
  definePrompts(term.command('prompts').description('Send a prompt, and list the recent ones'))
  defineTemplates(term.command('templates').description('List, edit and send prompt templates'))
  defineChips(term.command('chips').description('List, edit and press the buttons above every terminal'))
  defineOverview(term.command('overview').description("Show and arrange the app's overview of the terminals"))
  defineBin(term.command('bin').description('List and resume closed agent terminals'))
  defineBindings(term.command('bindings').description("List and edit a CLI type's gamepad bindings"))
  defineDirectories(
    term.command('dirs').description('List and edit the directories that agents may start in'),
  )
}

/** Ends by showing the terminals as they now are. */
async function change(
  options: ClientOptions,
  act: (client: TerminalClient) => Promise<unknown>,
): Promise<void> {
  const client = terminalClient(options)
  await act(client)
  present(options, await client.list(), describeTerminals)
}

async function lastClosed(client: TerminalClient): Promise<string> {
  const closed = (await client.list()).terminals.flatMap(({ id, closesAt }) =>
    closesAt ? [{ id, closesAt }] : [],
  )
  const last = closed.toSorted((first, second) => first.closesAt.localeCompare(second.closesAt)).at(-1)
  if (last) return last.id
  throw new HelmError(
    'not_found',
    'No closed terminal can be brought back. `helm term new` opens a fresh one.',
  )
}

function move(reference: string, options: MoveOptions): Promise<void> {
  const { toProfile, before, last, background, strip } = options
  if (toProfile) return change(options, (client) => client.move(reference, toProfile))
  const request: UpdateTerminalRequest = { before: last ? null : before }
  if (background || strip) request.placement = background ? 'background' : 'strip'
  if (request.before === undefined && !request.placement) {
    throw new HelmError(
      'invalid_input',
      'Say where to: --before, --last, --background, --strip or --to-profile.',
    )
  }
  return change(options, (client) => client.update(reference, request))
}

function group(
  name: string,
  terminals: string[],
  options: ClientOptions & { color?: TerminalGroup['color'] },
): Promise<void> {
  const { color } = options
  return change(options, async (client) => {
    const known = (await client.list()).groups.find((other) => isSameName(other.name, name))
    if (!known) return void (await client.createGroup({ name, color, terminals }))
    for (const terminal of terminals) await client.update(terminal, { group: known.id })
    if (color) await client.updateGroup(known.id, { color })
  })
}
