import { type Command, Option } from 'commander'
import { expandPath } from '../../platform/paths.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { UpdateCliTypeRequest } from '../../protocol/terminal-type-requests.ts'
import type { CliType, EnvEntry } from '../../protocol/terminal-types.ts'
import { type ClientOptions, clientCommand, readCommand } from '../connection.ts'
import { collect, collectPairs, wholeNumber } from '../input.ts'
import { oneLine, present } from '../output.ts'
import { describeDirectories, describeImport, describeType, describeTypes } from '../views/cli-types.ts'
import { cliTypeClient } from './clients.ts'

type Pairs = Record<string, string>

interface FieldOptions extends ClientOptions {
  spawn?: string
  resume?: string
  continue?: string
  env?: Pairs
  appendEnv?: Pairs
  prependEnv?: Pairs
  unsetEnv?: string[]
  submitSuffix?: string
  initialPrompt?: string[]
  initialPromptDelay?: number
  renameCommand?: string
  preamble?: 'on' | 'off'
}

export function defineTypes(types: Command): void {
  readCommand(types, 'list', 'List the CLI types', { isDefault: true }).action(
    async (options: ClientOptions) => present(options, await cliTypeClient(options).list(), describeTypes),
  )

  readCommand(types, 'show <type>', "Show a type's commands and variables").action(
    async (type: string, options: ClientOptions) =>
      present(options, await cliTypeClient(options).get(type), describeType),
  )

  withFieldOptions(clientCommand(types, 'add <name>', 'Add a CLI type')).action(
    async (displayName: string, options: FieldOptions) =>
      present(
        options,
        await cliTypeClient(options).add({ ...fieldsOf(options, []), displayName }),
        describeType,
      ),
  )

  withFieldOptions(clientCommand(types, 'set <type>', 'Change a type; an empty text clears a command'))
    .option('--unset-env <name>', 'drop a variable; repeatable', collect)
    .action(async (reference: string, options: FieldOptions) => {
      const client = cliTypeClient(options)
      const { id, env } = await client.get(reference)
      const request = fieldsOf(options, env)
      if (Object.values(request).every((value) => value === undefined)) {
        throw new HelmError(
          'invalid_input',
          'Say what to change. `helm term types set --help` lists the options.',
        )
      }
      present(options, await client.update(id, request), describeType)
    })

  clientCommand(types, 'clone <type> <name>', 'Copy a type under a new name').action(
    async (cloneOf: string, displayName: string, options: ClientOptions) =>
      present(options, await cliTypeClient(options).add({ cloneOf, displayName }), describeType),
  )

  clientCommand(types, 'rename <type> <name>', 'Give a type another name; nothing else changes').action(
    async (type: string, displayName: string, options: ClientOptions) =>
      present(options, await cliTypeClient(options).update(type, { displayName }), describeType),
  )

  clientCommand(types, 'remove <type>', 'Remove a type; its terminals go on').action(
    async (type: string, options: ClientOptions) =>
      present(options, await cliTypeClient(options).remove(type), ({ displayName }) => [
        `Removed ${oneLine(displayName)}.`,
      ]),
  )

  clientCommand(
    types,
    'import <folder>',
    'Bring in the types and directories of a config folder, which stays as it is',
  )
    .option('--from <name>', 'which of its profiles (default: the active one)')
    .action(async (folder: string, options: ClientOptions & { from?: string }) =>
      present(options, await cliTypeClient(options).import(expandPath(folder), options.from), describeImport),
    )
}

export function defineDirectories(dirs: Command): void {
  readCommand(dirs, 'list', 'List the directories', { isDefault: true }).action(
    async (options: ClientOptions) =>
      present(options, (await cliTypeClient(options).list()).directories, describeDirectories),
  )

  clientCommand(dirs, 'add <folder>', 'Add a directory')
    .option('--name <name>', "default: the folder's")
    .action(async (folder: string, options: ClientOptions & { name?: string }) => {
      const { directories } = await cliTypeClient(options).addDirectory({
        path: expandPath(folder),
        name: options.name,
      })
      present(options, directories, describeDirectories)
    })

  clientCommand(dirs, 'remove <folder>', 'Take a directory off the list').action(
    async (folder: string, options: ClientOptions) => {
      const { directories } = await cliTypeClient(options).removeDirectory(expandPath(folder))
      present(options, directories, describeDirectories)
    },
  )
}

function withFieldOptions(command: Command): Command {
  return command
    .option('--spawn <command>', 'typed into a new terminal; {cliSessionName} is a UUID of its own')
    .option('--resume <command>', 'reopens that session')
    .option('--continue <command>', 'used when there is no resume command')
    .option('--env <name=value>', 'set a variable; repeatable', collectPairs)
    .option('--append-env <name=value>', 'add to the end of a list such as PATH; repeatable', collectPairs)
    .option('--prepend-env <name=value>', 'add to its front; repeatable', collectPairs)
    .option(
      '--initial-prompt <sequence>',
      'submitted after a spawn; repeatable, and replaces the list',
      collect,
    )
    .option('--initial-prompt-delay <ms>', 'the least wait before the first', wholeNumber)
    .option('--rename-command <command>', 'submitted after them, such as "/rename {cliSessionName}"')
    .option('--submit-suffix <keys>', 'sent in place of Enter, such as \\n')
    .addOption(
      new Option('--preamble <state>', "tell it who sent another agent's message").choices(['on', 'off']),
    )
}

function fieldsOf(options: FieldOptions, env: CliType['env']): UpdateCliTypeRequest {
  const entriesOf = (pairs: Pairs | undefined, mode: EnvEntry['mode']): EnvEntry[] =>
    Object.entries(pairs ?? {}).map(([name, value]) => ({ name, value, mode }))
  const added = [
    ...entriesOf(options.env, 'replace'),
    ...entriesOf(options.appendEnv, 'append'),
    ...entriesOf(options.prependEnv, 'prepend'),
  ]
  const dropped = [...added.map(({ name }) => name), ...(options.unsetEnv ?? [])]
  return {
    spawnCommand: options.spawn,
    resumeCommand: options.resume,
    continueCommand: options.continue,
    env: dropped.length > 0 ? [...env.filter(({ name }) => !dropped.includes(name)), ...added] : undefined,
    initialPrompt: options.initialPrompt?.filter(Boolean).map((sequence) => ({ sequence })),
    initialPromptDelay: options.initialPromptDelay,
    renameCommand: options.renameCommand,
    submitSuffix: options.submitSuffix,
    helmPreambleForInterSession: options.preamble && options.preamble === 'on',
  }
}
