import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { SECOND } from '../../platform/clock.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import { ifExists } from '../../platform/files.ts'
import { importModule } from '../../platform/import-module.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { SpawnerView } from '../../protocol/plans.ts'
import { listChoices } from '../../protocol/text.ts'
import { SLUG } from '../../protocol/values.ts'
import * as helmTerminal from './default/index.ts'
import * as manual from './manual/index.ts'
import * as okena from './okena/index.ts'
import type { Spawner, SpawnerModule } from './spawner.ts'
import { withinLimit } from './time-limit.ts'

const BUILT_IN = new Map<string, SpawnerModule>([
  ['default', helmTerminal],
  ['manual', manual],
  ['okena', okena],
])
const LOAD_LIMIT = 10 * SECOND
const ENTRY_FILES = ['index.mjs', 'index.js']

/** Helm's own spawners, and those installed as folders in the data folder's `spawners`. */
export class Spawners {
  readonly #folder: string
  readonly #config: ConfigFile

  constructor(dataFolder: string, config: ConfigFile) {
    this.#folder = join(dataFolder, 'spawners')
    this.#config = config
  }

  /** Runs none of their code. */
  names(): string[] {
    const installed = (ifExists(() => readdirSync(this.#folder)) ?? []).filter(
      (name) => SLUG.test(name) && this.#entryOf(name),
    )
    return [...new Set([...BUILT_IN.keys(), ...installed])]
  }

  list(): Promise<SpawnerView[]> {
    const view = (name: string): Promise<SpawnerView> =>
      this.require(name)
        .then((spawner) => ({
          name,
          label: typeof spawner.label === 'string' ? spawner.label : name,
          problem: spawner.findProblem?.()?.toString() ?? null,
        }))
        .catch((error) => ({ name, label: name, problem: messageOf(error) }))
    return Promise.all(this.names().map(view))
  }

  async require(name: string): Promise<Spawner> {
    if (!this.names().includes(name)) {
      const choices = listChoices(this.names())
      throw new HelmError(
        'invalid_input',
        `There is no spawner "${name}". Use ${choices}, or install it in ${this.#folder}.`,
      )
    }
    try {
      return await withinLimit(LOAD_LIMIT, this.#create(name))
    } catch (error) {
      throw new HelmError(
        'invalid_config',
        `The spawner in ${join(this.#folder, name)} can't be used. ${messageOf(error)}`,
      )
    }
  }

  async #create(name: string): Promise<Spawner> {
    const { createSpawner } = BUILT_IN.get(name) ?? (await this.#load(name))
    if (typeof createSpawner !== 'function') throw new Error('It does not export createSpawner.')
    const spawner = await createSpawner(structuredClone(this.#config.current))
    if (typeof spawner?.open !== 'function') {
      throw new Error('Its createSpawner gives nothing that has open().')
    }
    return spawner
  }

  #load(name: string): Promise<Partial<SpawnerModule>> {
    const entry = this.#entryOf(name) ?? ''
    // Node keeps a module by its address, so an edited one needs another.
    return importModule(`${pathToFileURL(entry)}?modified=${statSync(entry).mtimeMs}`)
  }

  #entryOf(name: string): string | undefined {
    return ENTRY_FILES.map((file) => join(this.#folder, name, file)).find(existsSync)
  }
}
