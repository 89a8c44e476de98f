import type { Command } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { type ClientOptions, connect, withClientOptions } from '../connection.ts'
import { present, printJson, safe } from '../output.ts'

type Settings = Record<string, unknown>

export function defineConfig(config: Command): void {
  const subcommand = (usage: string, summary: string): Command =>
    withClientOptions(config.command(usage).description(summary))

  subcommand('show', 'Print the config in force, with its defaults and without its secrets').action(
    async (options: ClientOptions) => printJson((await connect(options).config()).config),
  )
  subcommand('path', 'Print where the config file is').action(async (options: ClientOptions) => {
    const { path } = await connect(options).config()
    present(options, { path }, () => [safe(path)])
  })
  subcommand('set <key> <value>', 'Change one setting, such as solver.concurrency 4').action(
    (key: string, value: string, options: ClientOptions) => save(key, parseValue(value), options),
  )
  subcommand('unset <key>', 'Give one setting its default again').action(
    (key: string, options: ClientOptions) => save(key, undefined, options),
  )
}

/** JSON where it is JSON, and otherwise text. */
function parseValue(typed: string): unknown {
  try {
    return JSON.parse(typed)
  } catch {
    return typed
  }
}

async function save(key: string, value: unknown, options: ClientOptions): Promise<void> {
  const client = connect(options)
  const { config } = await client.config()
  if (key.startsWith('projects.')) {
    throw new HelmError('invalid_input', 'Change a project with `helm project set <slug>`.')
  }
  // A model's id may have dots of its own.
  const model = /^solver\.modelGuidance\.(.+)/.exec(key)?.[1]
  const path = model ? ['solver', 'modelGuidance', model] : key.split('.')
  let parent = config
  for (const name of path.slice(0, -1)) {
    if (!Object.hasOwn(parent, name)) parent[name] = {}
    if (typeof parent[name] !== 'object' || parent[name] === null || Array.isArray(parent[name])) {
      throw new HelmError('invalid_input', `${key} is not a setting. \`helm config\` shows them.`)
    }
    parent = parent[name] as Settings
  }
  const name = path.at(-1) ?? ''
  if (value === undefined && !Object.hasOwn(parent, name)) {
    throw new HelmError('invalid_input', `${key} is not set. \`helm config\` shows what is.`)
  }
  parent[name] = value

  const saved = await client.saveConfig(config)
  // The daemon drops a key that it does not know, so nothing has changed.
  if (saved.warnings.length > 0) throw new HelmError('invalid_config', saved.warnings.join('\n'))
  present(options, saved, () => [safe(saved.message)])
}
