import { chmodSync, readFileSync, statSync, watch } from 'node:fs'
import { basename, dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Config } from '../../protocol/config.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { ChannelSettings } from '../../protocol/notify-config.ts'
import { decodeText } from '../decode.ts'
import { ifExists, realPath, writePrivateFile } from '../files.ts'
import type { Log } from '../log.ts'
import { CONFIG_FILE, type ConfigLocation, VIGIL_CONFIG_FILE } from '../paths.ts'
import { Signal } from '../signal.ts'
import { asSubmitted, rewriteConfig } from './edit.ts'
import { type McpSettings, resolveMcpSettings } from './mcp-settings.ts'
import { type ParsedConfig, parseConfig, parseConfigText } from './parse.ts'
import { withoutOwnSecrets } from './secrets.ts'

const MAX_CONFIG_BYTES = 1_000_000
/** Editors save in several writes; a reload waits for the last. */
const SETTLE_MS = 100

/** The config as it is now. A file that turns invalid leaves the last good config in force. */
export class ConfigFile {
  readonly path: string
  readonly changed = new Signal<Config>()
  #parsed: ParsedConfig
  #current: Config
  #problem: string | null = null

  /** Throws when the file is invalid. */
  constructor(location: ConfigLocation) {
    this.path = location.path
    const text = this.#read()
    if (text === null && location.explicit) {
      throw new HelmError(
        'invalid_config',
        `The config file ${this.path} does not exist. Create it, or name another.`,
      )
    }
    this.#parsed = parseConfigText(text ?? '', this.path)
    this.#current = withoutOwnSecrets(this.#parsed.config)
  }

  /** The secrets of MCP, notifications and Redis are redacted, so that nothing which shows it can give them away. */
  get current(): Config {
    return this.#current
  }

  /** As they are in force, with the token. */
  get mcp(): McpSettings {
    return resolveMcpSettings(this.#parsed.config.mcp, process.env)
  }

  /** With their secrets. */
  get channels(): ChannelSettings {
    const { notifications, telegram } = this.#parsed.config
    return { ...notifications, telegram }
  }

  /** With the address of Redis, which holds its password. */
  get workers(): Config['workers'] {
    return this.#parsed.config.workers
  }

  get warnings(): string[] {
    const warnings = [...this.#parsed.warnings]
    if (basename(this.path) === VIGIL_CONFIG_FILE) {
      warnings.push(`${this.path} has the old Vigil name. Rename it to ${CONFIG_FILE}.`)
    }
    if (this.#problem) warnings.push(`The last good config is still in use. ${this.#problem}`)
    return warnings
  }

  /** Validates what `change` makes of the config on disk, saves it, and returns its warnings. */
  update(change: (config: Config) => unknown): string[] {
    const text = this.#read() ?? ''
    const before = parseConfigText(text, this.path).config
    const submitted = change(structuredClone(before))
    const { config: after, warnings } = parseConfig(submitted, this.path)
    const edited = this.#edit(text, before, after, submitted)
    writePrivateFile(realPath(this.path), edited.endsWith('\n') ? edited : `${edited}\n`)
    this.#adopt(parseConfigText(edited, this.path))
    return warnings
  }

  /** Reloads whenever the file is saved. */
  watch(log: Log): void {
    let timer: NodeJS.Timeout | undefined
    // The folder is watched, since editors replace the file; for a link, its target's folder too.
    for (const path of new Set([this.path, realPath(this.path)])) {
      const onChange = (_event: string, name: string | null): void => {
        if (name !== basename(path)) return
        clearTimeout(timer)
        timer = setTimeout(() => this.#reload(log), SETTLE_MS)
      }
      try {
        watch(dirname(path), onChange)
      } catch (error) {
        log.warn(`Edits to ${path} will need a restart, as it can't be watched: ${messageOf(error)}`)
      }
    }
  }

  #edit(text: string, before: Config, after: Config, submitted: unknown): string {
    try {
      const edited = rewriteConfig(text.trim() === '' ? '{}' : text, before, asSubmitted(after, submitted))
      if (isDeepStrictEqual(parseConfigText(edited, this.path).config, after)) return edited
    } catch {
      // Some layouts, such as a key written twice, can't be edited in place.
    }
    writePrivateFile(`${this.path}.bak`, text)
    return JSON.stringify(after, null, 2)
  }

  #reload(log: Log): void {
    try {
      const text = this.#read()
      if (text === null) throw new HelmError('invalid_config', `${this.path} is gone.`)
      const parsed = parseConfigText(text, this.path)
      if (!this.#problem && isDeepStrictEqual(parsed, this.#parsed)) return
      this.#adopt(parsed)
      log.info(`Reloaded ${this.path}`)
    } catch (error) {
      this.#problem = messageOf(error)
    }
    for (const warning of this.warnings) log.warn(warning)
  }

  #adopt(parsed: ParsedConfig): void {
    this.#parsed = parsed
    this.#current = withoutOwnSecrets(parsed.config)
    this.#problem = null
    this.changed.emit(this.#current)
  }

  /** The config names commands to run and holds secrets, so it must be the user's own and is made private. */
  #read(): string | null {
    const stats = ifExists(() => statSync(this.path))
    if (!stats) return null
    const refuse = (reason: string): HelmError => new HelmError('invalid_config', `${this.path} ${reason}`)
    if (!stats.isFile()) throw refuse('is not a file.')
    if (stats.size > MAX_CONFIG_BYTES) throw refuse('is larger than 1 MB, which no config is.')
    if (stats.uid !== process.getuid?.()) throw refuse('belongs to another user. Make it yours with chown.')
    if (stats.mode & 0o077) chmodSync(this.path, 0o600)
    return decodeText(readFileSync(this.path))
  }
}
