import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { packagePath } from '../platform/build-info.ts'
import { HelmError } from '../protocol/errors.ts'

/** Builds SQLite's addon if it is missing, as when npm blocked its install script, or is for another Node. */
export function ensureAddon(): void {
  if (addonLoads()) return
  const { status } = spawnSync(process.execPath, [packagePath('scripts/bootstrap.mjs'), 'addon'], {
    stdio: 'inherit',
  })
  if (status !== 0) {
    throw new HelmError('unavailable', "SQLite's addon could not be built; the lines above say why.")
  }
}

function addonLoads(): boolean {
  try {
    createRequire(import.meta.url)('better-sqlite3/build/Release/better_sqlite3.node')
    return true
  } catch {
    return false
  }
}
