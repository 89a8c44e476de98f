import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Database } from '../platform/database.ts'
import { makePrivateFolder } from '../platform/files.ts'
import { lockDataFolder } from '../platform/lock.ts'
import { CONFIG_FILE, DATABASE_FILE } from '../platform/paths.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import { codeOf, HelmError } from '../protocol/errors.ts'
import { backupPath, copyIfPresent } from './backup.ts'
import { examineDatabase } from './storage.ts'
import { EARLIER_PROFILES_FILE } from './upgrade/earlier-profiles.ts'

/** Puts a backup in place while no daemon runs. Gives the folder that keeps the database it replaced, if any. */
export async function restoreBackup(backup: string, dataFolder: string): Promise<string | null> {
  const source = join(backup, DATABASE_FILE)
  if (!existsSync(source)) {
    throw new HelmError(
      'not_found',
      `${backup} is not a Helm backup: it has no ${DATABASE_FILE}. Nothing was changed.`,
    )
  }
  const unlock = lockDataFolder(dataFolder)
  const incoming = join(dataFolder, `${DATABASE_FILE}.incoming`)
  try {
    assertSound(source)
    await copyDatabase(source, incoming)
    chmodSync(incoming, 0o600)
    for (const name of ['profiles', CONFIG_FILE, EARLIER_PROFILES_FILE]) {
      await copyIfPresent(join(backup, name), join(dataFolder, name))
    }
    const replaced = setAside(dataFolder)
    renameSync(incoming, join(dataFolder, DATABASE_FILE))
    return replaced
  } catch (error) {
    throw asStorageError(error) ?? error
  } finally {
    rmSync(incoming, { force: true })
    unlock()
  }
}

function assertSound(path: string): void {
  try {
    examineDatabase(path, true)
  } catch (error) {
    if (codeOf(error) !== 'storage_damaged') throw error
    throw new HelmError('invalid_input', `${path} is damaged, so nothing was restored. Try an older backup.`)
  }
}

/** Through SQLite, since a database that was set aside may have its last changes in its write-ahead log. */
async function copyDatabase(from: string, to: string): Promise<void> {
  const database = new Database(from, { readonly: true })
  try {
    await database.copyTo(to)
  } finally {
    database.close()
  }
}

/** The log goes with its database: left behind, it would be played into the restored one. */
function setAside(dataFolder: string): string | null {
  const names = ['-wal', '-shm', '']
    .map((suffix) => DATABASE_FILE + suffix)
    .filter((name) => existsSync(join(dataFolder, name)))
  if (names.length === 0) return null
  const folder = backupPath(dataFolder, 'replaced')
  makePrivateFolder(folder)
  for (const name of names) renameSync(join(dataFolder, name), join(folder, name))
  return folder
}
