import type { Command } from 'commander'
import { isObject } from '../../platform/json.ts'
import { HelmError } from '../../protocol/errors.ts'
import { providerIdOf } from '../../protocol/values.ts'
import { type ClientOptions, clientCommand, connect } from '../connection.ts'
import { present, printJson, safe } from '../output.ts'

export function defineConfig(config: Command): void {
  clientCommand(
    config,
    'show',
    'Print the config in force, with its defaults and without its secrets',
  ).action(async (options: ClientOptions) => printJson((await connect(options).config()).config))
  clientCommand(config, 'path', 'Print where the config file is').action(async (options: ClientOptions) => {
    const { path } = await connect(options).config()
    present(options, { path }, () => [safe(path)])
  })
  clientCommand(config, 'set <key> <value>', 'Change one setting, such as solver.concurrency 4').action(
    (key: string, value: string, options: ClientOptions) => save(key, parseValue(value), options),
  )
  clientCommand(config, 'unset <key>', 'Give one setting its default again').action(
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
  if (key.startsWith('projects.')) {
    throw new HelmError('invalid_input', 'Change a project with `helm project set <slug>`.')
  }
  // A model's id may have dots of its own.
  const model = /^solver\.modelGuidance\.(.+)/.exec(key)?.[1]
  const path = model ? ['solver', 'modelGuidance', model] : key.split('.')
  const client = connect(options)
  if (value === undefined && valueAt((await client.config()).config, path) === undefined) {
    throw new HelmError('invalid_input', `${key} is not set. \`helm config\` shows what is.`)
  }
  const saved = await client.changeConfig([{ path, value }])
  // The daemon drops a key that it does not know, so nothing has changed.
  if (saved.warnings.length > 0) throw new HelmError('invalid_config', saved.warnings.join('\n'))
  present(options, saved, () => [safe(saved.message)])
}

function valueAt(config: unknown, path: string[]): unknown {
  return path.reduce(childOf, config)
}

/** A provider is named by its id. */
function childOf(parent: unknown, name: string): unknown {
  if (Array.isArray(parent)) return parent.find((entry) => providerIdOf(entry) === name)
  return isObject(parent) && Object.hasOwn(parent, name) ? parent[name] : undefined
}
