import { type Command, Option } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import type { PromptClient } from '../../protocol/prompt-client.ts'
import { contentsOf, type ListedNode } from '../../protocol/prompts.ts'
import { plural } from '../../protocol/text.ts'
import { type ClientOptions, clientCommand } from '../connection.ts'
import { oneLine, present, safe } from '../output.ts'
import { describeTemplates } from '../views/prompts.ts'
import { promptClient } from './clients.ts'
import { requireText, type TextOptions, withFileOption, withForceOption } from './prompt-input.ts'

interface MoveOptions extends ClientOptions {
  to?: string
  root?: boolean
  before?: string
  last?: boolean
}

const IN_FOLDER = ['--in <folder>', 'the folder that it goes into (default: the root)'] as const

export function defineTemplates(templates: Command): void {
  clientCommand(templates, 'list', 'Show the tree', { isDefault: true }).action(
    async (options: ClientOptions) =>
      present(options, await promptClient(options).templates(), describeTemplates),
  )

  clientCommand(templates, 'show <template>', "Print a template's text").action(
    async (reference: string, options: ClientOptions) => {
      const template = await promptClient(options).template(reference)
      present(options, template, () => [safe(bodyOf(template))])
    },
  )

  withFileOption(clientCommand(templates, 'add <name> [text...]', 'Add a template; "-" reads stdin'))
    .option(...IN_FOLDER)
    .action(async (name: string, words: string[], options: TextOptions & { in?: string }) => {
      const body = await requireText(words, options)
      await change('Added', options, (client) => client.addTemplate({ name, body, parent: options.in }))
    })

  clientCommand(templates, 'add-folder <name>', 'Add a folder')
    .option(...IN_FOLDER)
    .action((name: string, options: ClientOptions & { in?: string }) =>
      change('Added', options, (client) => client.addTemplate({ name, parent: options.in })),
    )

  withFileOption(clientCommand(templates, 'edit <template> [text...]', "Replace a template's text")).action(
    async (reference: string, words: string[], options: TextOptions) => {
      const body = await requireText(words, options)
      await change('Saved', options, (client) => client.updateTemplate(reference, { body }))
    },
  )

  clientCommand(templates, 'rename <template> <name>', 'Rename a template or a folder').action(
    (reference: string, name: string, options: ClientOptions) =>
      change('It is now', options, (client) => client.updateTemplate(reference, { name })),
  )

  clientCommand(templates, 'move <template>', 'Move a template or a folder, within its folder or to another')
    .addOption(new Option('--to <folder>', 'into that folder').conflicts('root'))
    .option('--root', 'out of every folder')
    .addOption(new Option('--before <template>', 'just before that one, in its folder').conflicts('last'))
    .option('--last', 'to the end of its folder')
    .action(move)

  clientCommand(templates, 'remove <template>', 'Delete a template or a folder')
    .option('-r, --recursive', 'with all that the folder holds')
    .action((reference: string, options: ClientOptions & { recursive?: boolean }) =>
      change('Deleted', options, async (client) => {
        const node = await client.template(reference)
        const count = contentsOf(await client.templates(), node).length
        if (count === 0 || options.recursive) return client.removeTemplate(node.id)
        throw new HelmError(
          'wrong_state',
          `${node.path} holds ${plural(count, 'other')}. --recursive deletes them too.`,
        )
      }),
    )

  withForceOption(clientCommand(templates, 'send <terminal> <template>', 'Send a template as it is')).action(
    (terminal: string, reference: string, options: ClientOptions & { force?: boolean }) =>
      change('Sent', options, async (client) => {
        const template = await client.template(reference)
        await client.send(terminal, { text: bodyOf(template), force: options.force })
        return template
      }),
  )
}

async function change(
  verb: string,
  options: ClientOptions,
  act: (client: PromptClient) => Promise<ListedNode>,
): Promise<void> {
  present(options, await act(promptClient(options)), ({ kind, path }) => [
    `${verb} the ${kind} ${oneLine(path)}.`,
  ])
}

function move(reference: string, options: MoveOptions): Promise<void> {
  const request = { parent: options.root ? null : options.to, before: options.last ? null : options.before }
  if (request.parent === undefined && request.before === undefined) {
    throw new HelmError('invalid_input', 'Say where to: --to, --root, --before or --last.')
  }
  return change('Moved', options, (client) => client.updateTemplate(reference, request))
}

function bodyOf(node: ListedNode): string {
  if (node.kind === 'template') return node.body
  throw new HelmError(
    'invalid_input',
    `${node.path} is a folder. \`helm term templates\` shows what it holds.`,
  )
}
