import {
  chmodSync,
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { Database } from '../platform/database.ts'
import { ifExists, realPath } from '../platform/files.ts'
import type { Log } from '../platform/log.ts'
import { applyMigrations, type Migration, pendingMigrations } from '../platform/migrations.ts'
import { DATABASE_FILE, VIGIL_DATABASE_FILE } from '../platform/paths.ts'
import { damagedDatabase } from '../platform/storage-errors.ts'
import { plural } from '../protocol/text.ts'
import { backupPath, writeBackup } from './backup.ts'
import { MIGRATIONS } from './migrations.ts'
import { isEarlierHelm, upgradeEarlierHelm } from './upgrade/earlier-helm.ts'

/** A larger file would slow every start, so it is read whole only before a migration and by `helm doctor`. */
const ALWAYS_CHECKED_BYTES = 32_000_000

export interface Storage {
  database: Database
  warnings: string[]
}

interface Condition {
  isEarlier: boolean
  pending: Migration[]
}

/** Opens the database, bringing it up to date. The caller holds the data folder's lock. */
export async function openStorage(dataFolder: string, config: ConfigFile, log: Log): Promise<Storage> {
  const path = join(dataFolder, DATABASE_FILE)
  const warnings = adoptVigilDatabase(dataFolder, log)
  const isNew = !holdsData(path, dataFolder)
  const { isEarlier, pending } = isNew
    ? { isEarlier: false, pending: [...MIGRATIONS] }
    : examineDatabase(path)

  makePrivate(dataFolder)
  const database = new Database(path)
  const backup = !isNew && pending.length > 0 ? backupPath(dataFolder, 'before-upgrade') : null
  if (backup) await writeBackup({ database, dataFolder, configPath: config.path }, backup, isEarlier)
  try {
    database.prepareForWriting()
    if (isEarlier) {
      const count = upgradeEarlierHelm(database, dataFolder, config.current)
      log.info(`Upgraded ${plural(count, 'Item')} from earlier Helm`)
    } else if (pending.length > 0) {
      applyMigrations(database, pending)
    }
  } catch (error) {
    // The upgrade has rolled back, and a service that keeps restarting would fill the disk with copies.
    if (backup) rmSync(backup, { recursive: true })
    throw error
  }
  if (backup) log.info(`The data from before the upgrade is in ${backup}`)
  return { database, warnings }
}

/** Reads without writing, and throws for a file that is damaged or from a newer Helm. */
export function examineDatabase(path: string, thoroughly = false): Condition {
  const database = new Database(path, { readonly: true })
  try {
    const condition = { isEarlier: isEarlierHelm(database), pending: pendingMigrations(database, MIGRATIONS) }
    const readsAll = thoroughly || condition.pending.length > 0 || statSync(path).size < ALWAYS_CHECKED_BYTES
    const damage = readsAll ? database.findDamage() : null
    if (damage) throw damagedDatabase(`${path}: ${damage}`)
    return condition
  } finally {
    database.close()
  }
}

/** SQLite takes an emptied or missing file for a new database, which would hide the loss behind an empty list. */
function holdsData(path: string, dataFolder: string): boolean {
  const size = ifExists(() => statSync(path).size)
  if (size) return true
  const hasHadRuns = ifExists(() => readdirSync(join(dataFolder, 'profiles')))?.some((profile) =>
    existsSync(join(dataFolder, 'profiles', profile, 'attempts')),
  )
  if (!hasHadRuns) return false
  throw damagedDatabase(
    `${path} is ${size === null ? 'missing' : 'empty'}; to start anew instead, move profiles/ away`,
  )
}

function adoptVigilDatabase(dataFolder: string, log: Log): string[] {
  const [vigil, helm] = [join(dataFolder, VIGIL_DATABASE_FILE), join(dataFolder, DATABASE_FILE)]
  if (!existsSync(vigil)) return []
  if (existsSync(helm)) {
    return [
      `${dataFolder} holds both ${DATABASE_FILE} and ${VIGIL_DATABASE_FILE}. Helm uses the first; move the other away.`,
    ]
  }
  examineDatabase(vigil)
  // Folds the write-ahead log into the file, so that one rename moves all of it.
  const database = new Database(vigil)
  try {
    database.script('PRAGMA journal_mode = DELETE')
  } finally {
    database.close()
  }
  renameSync(vigil, helm)
  log.info(`Renamed ${vigil} to ${DATABASE_FILE}`)
  return []
}

/** Helm's own files are private wherever they lie. A folder that the user shares with other things is left open. */
function makePrivate(dataFolder: string): void {
  const isShared = existsSync(join(dataFolder, '.git')) || dataFolder === realPath(homedir())
  const stats = statSync(dataFolder)
  const isSticky = (stats.mode & 0o1000) !== 0
  if (!isShared && !isSticky && stats.uid === process.getuid?.()) chmodSync(dataFolder, 0o700)

  const path = join(dataFolder, DATABASE_FILE)
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600))
  for (const file of [path, `${path}-wal`, `${path}-shm`]) ifExists(() => chmodSync(file, 0o600))
  for (const folder of ['profiles', 'logs', 'backups']) {
    ifExists(() => chmodSync(join(dataFolder, folder), 0o700))
  }
}
