import { lstatSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { packagePath } from '../../platform/build-info.ts'
import { ifExists, replaceUserFile } from '../../platform/files.ts'
import { sha256 } from '../../platform/hash.ts'
import type { HookStatus } from '../../protocol/ledger/edits.ts'
import { shellLine } from '../../protocol/text.ts'
import {
  type HookSet,
  hooksStatus,
  installHooks,
  LOCAL_SETTINGS,
  uninstallHooks,
} from '../../workspaces/claude-hooks.ts'
import { HOOK_EVENTS } from '../hooks/events.ts'
import { readJsonFile, writeJsonFile } from '../store/files.ts'
import { cacheFolder, type Helix } from '../store/helix.ts'

const TIMEOUT_SECONDS = 10

/** Lets `deinit` give back the very bytes, as long as nothing else has changed the file. */
interface Undo {
  /** In Base64, or null when there was no file. */
  before: string | null
  hashAfter: string
}

/** An upgrade often moves Node, so the one on `PATH` stands in. If Helm is gone, the session must see no error. */
export function hookCommand(): string {
  const script = packagePath('dist/skill-hook.cjs')
  return `{ ${shellLine([process.execPath, script])} || ${shellLine(['node', script])}; } 2>/dev/null || true`
}

export function registrationOf(helix: Helix): HookStatus {
  return hooksStatus(helix.root, skillHooks())
}

export async function register(helix: Helix): Promise<void> {
  const { state } = registrationOf(helix)
  const before = readSettings(helix)?.toString('base64') ?? null
  await installHooks(helix.root, skillHooks())
  if (state === 'not_installed') writeJsonFile(undoPath(helix), { before, hashAfter: hashOfSettings(helix) })
}

/** False when there was nothing to remove. */
export function unregister(helix: Helix): boolean {
  const { state, settings_path: path } = registrationOf(helix)
  if (state === 'not_installed') return false
  const undo = readJsonFile<Undo>(undoPath(helix))
  if (undo?.hashAfter !== hashOfSettings(helix)) uninstallHooks(helix.root, skillHooks())
  else if (undo.before === null) removeSettings(path)
  else replaceUserFile(path, Buffer.from(undo.before, 'base64'))
  rmSync(undoPath(helix), { force: true })
  return true
}

function skillHooks(): HookSet {
  const groups = ['SessionStart', ...Object.keys(HOOK_EVENTS)].map((event) => {
    // A timeout on SessionEnd would let it delay the exit.
    const limit = event === 'SessionEnd' ? {} : { timeout: TIMEOUT_SECONDS }
    return [event, { hooks: [{ type: 'command', command: hookCommand(), ...limit }] }]
  })
  return { groups: Object.fromEntries(groups), ownCommand: /\/dist\/skill-hook\.cjs\b/ }
}

function removeSettings(path: string): void {
  rmSync(path)
  if (readdirSync(dirname(path)).length === 0 && !lstatSync(dirname(path)).isSymbolicLink())
    rmdirSync(dirname(path))
}

function undoPath(helix: Helix): string {
  return join(cacheFolder(helix), 'settings-undo.json')
}

function readSettings(helix: Helix): Buffer | null {
  return ifExists(() => readFileSync(join(helix.root, LOCAL_SETTINGS)))
}

function hashOfSettings(helix: Helix): string {
  return sha256(readSettings(helix) ?? '')
}
