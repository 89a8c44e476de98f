import { existsSync } from 'node:fs'
import { homedir, userInfo } from 'node:os'
import { join } from 'node:path'
import { parse, TomlError } from 'smol-toml'
import { realPath } from '../../platform/files.ts'
import { expandPath } from '../../platform/paths.ts'
import { HelmError } from '../../protocol/errors.ts'
import { firstLine, revealControls } from '../../protocol/text.ts'
import type { Reach } from '../hosts/invocation.ts'
import { FLEET_CONFIG_FILE, ownConfigPaths } from './locate.ts'
import { readConfigText } from './read-text.ts'
import { isHelms, looksLikeHelms } from './recognise.ts'
import { readSettings, type Settings, USUAL_TMUX_FLAGS, usualSshConfig } from './settings.ts'
import { Table } from './table.ts'

/** These can neither run a program nor name a file. */
const HARMLESS_TMUX_FLAGS = /^( -[u2]+| -L ?\w[\w.-]*)*$/

export interface FleetConfig extends Settings {
  /** Null when there is no file, and the defaults apply. */
  path: string | null
  /** For `ssh -F`. Null leaves ssh to its own. */
  sshConfigFile: string | null
  warnings: string[]
}

interface Found {
  path: string
  text: string
  /** A file that merely lies in the current folder may have come with a repository. */
  isTrusted: boolean
}

/** Reads config.toml, and not the ssh config. The daemon passes null, as it has no current folder to speak of. */
export function loadFleetConfig(folder: string | null = process.cwd()): FleetConfig {
  const found = findNamed() ?? (folder === null ? null : findIn(folder)) ?? findOwn()
  const source = { path: found?.path ?? FLEET_CONFIG_FILE, warnings: [] }
  const settings = Table.read(found ? parseToml(found) : {}, source, (file) =>
    readSettings(file, source.path),
  )
  const config = {
    ...settings,
    path: found?.path ?? null,
    sshConfigFile: fileForSsh(settings.sshConfig.path),
    warnings: source.warnings,
  }
  return found?.isTrusted === false ? restrict(config) : config
}

export function reachOf(config: FleetConfig): Reach {
  return { sshConfig: config.sshConfigFile ?? undefined, tmuxFlags: config.tmuxFlags }
}

function findNamed(): Found | null {
  const named = process.env.HELM_FLEET_CONFIG
  if (!named) return null
  const path = expandPath(named)
  const text = readConfigText(path)
  if (text !== null) return { path, text, isTrusted: true }
  throw new HelmError('invalid_config', `HELM_FLEET_CONFIG names ${path}, which does not exist.`)
}

function findIn(folder: string): Found | null {
  const path = join(folder, FLEET_CONFIG_FILE)
  let text: string | null = null
  try {
    text = readConfigText(path)
    if (text === null || !isHelms(parse(text))) return null
  } catch {
    // What is wrong with another tool's file is none of Helm's business.
    if (text === null || !looksLikeHelms(text)) return null
  }
  return { path, text, isTrusted: ownConfigPaths().some((own) => realPath(own) === realPath(path)) }
}

function findOwn(): Found | null {
  for (const path of ownConfigPaths()) {
    const text = readConfigText(path)
    if (text !== null) return { path, text, isTrusted: true }
  }
  return null
}

function parseToml({ path, text }: Found): Record<string, unknown> {
  try {
    return parse(text)
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const cause = firstLine(error.message).replace('Invalid TOML document: ', '')
    const hint = /[“”‘’\u00A0]/.test(text.split('\n')[error.line - 1] ?? '')
      ? ' TOML needs straight quotes and plain spaces.'
      : ''
    const message = `${path}, line ${error.line}, column ${error.column}: ${cause}.${hint}\n${error.codeblock}`
    throw new HelmError('invalid_config', revealControls(message.trimEnd()))
  }
}

/** `-F` also turns the system's ssh config off, so it is given only for a file that ssh would not find. */
function fileForSsh(path: string): string | null {
  if (path !== usualSshConfig()) return path
  return homedir() !== accountHome() && existsSync(path) ? path : null
}

/** ssh goes by this, and not by `HOME`. */
function accountHome(): string {
  try {
    return userInfo().homedir
  } catch {
    return homedir()
  }
}

/** An ssh config can run programs or send an alias elsewhere, and tmux's flags can run programs or replace a file. */
function restrict(config: FleetConfig): FleetConfig {
  const restricted = { ...config, warnings: [...config.warnings] }
  const warn = (what: string): void => {
    restricted.warnings.push(
      `${config.path}: ${what}, since a file in the current folder may not be yours. If it is, name it in HELM_FLEET_CONFIG.`,
    )
  }
  if (config.sshConfig.path !== usualSshConfig()) {
    restricted.sshConfigFile = fileForSsh(usualSshConfig())
    warn('path in [ssh_config] lists hosts but is not given to ssh')
  }
  if (!HARMLESS_TMUX_FLAGS.test(config.tmuxFlags.map((flag) => ` ${flag}`).join(''))) {
    restricted.tmuxFlags = USUAL_TMUX_FLAGS
    warn('tmux_flags is ignored')
  }
  return restricted
}
