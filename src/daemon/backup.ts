import { constants, existsSync, lstatSync, readdirSync, statSync } from 'node:fs'
import { cp, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { now } from '../platform/clock.ts'
import { Database } from '../platform/database.ts'
import { ifExists, isInside, makePrivateFolder, realPath } from '../platform/files.ts'
import { CONFIG_FILE, DATABASE_FILE } from '../platform/paths.ts'
import { asStorageError, damagedDatabase } from '../platform/storage-errors.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { EARLIER_PROFILES_FILE } from './upgrade/earlier-profiles.ts'

export interface BackupSource {
  database: Database
  dataFolder: string
  configPath: string
}

export function backupPath(dataFolder: string, occasion: string): string {
  return join(dataFolder, 'backups', `${occasion}-${now().replace(/[:.]/g, '-')}`)
}

/**
 * Copies the database, the config and, with `withFiles`, the attachments and logs into a new folder. The folder
 * gets its name only once it is whole and its database has been read back.
 */
export async function writeBackup(source: BackupSource, target: string, withFiles: boolean): Promise<number> {
  const { database, dataFolder, configPath } = source
  const files = join(dataFolder, 'profiles')
  if (existsSync(target) && !isEmptyFolder(target)) {
    throw new HelmError(
      'already_exists',
      `${target} exists, and a backup never overwrites. Name a new folder.`,
    )
  }
  if (isInside(realPath(target), realPath(files))) {
    throw new HelmError('invalid_input', `A backup can't lie within ${files}.`)
  }

  const partial = `${target}.partial-${process.pid}`
  try {
    makePrivateFolder(partial)
    await database.copyTo(join(partial, DATABASE_FILE))
    sealDatabase(join(partial, DATABASE_FILE))
    await copyIfPresent(realPath(configPath), join(partial, CONFIG_FILE))
    await copyIfPresent(join(dataFolder, EARLIER_PROFILES_FILE), join(partial, EARLIER_PROFILES_FILE))
    if (withFiles) await copyIfPresent(files, join(partial, 'profiles'))
    await rename(partial, target)
  } catch (error) {
    await rm(partial, { recursive: true, force: true }).catch(() => {})
    if (error instanceof HelmError) throw error
    throw (
      asStorageError(error) ??
      new HelmError('invalid_input', `No backup could be written in ${dirname(target)}: ${messageOf(error)}`)
    )
  }
  return statSync(join(target, DATABASE_FILE)).size
}

/** Adds to the target, and overwrites nothing in it. */
export async function copyIfPresent(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return
  // A running step renames its `.tmp` files away, and a claim is a link that leads nowhere.
  const filter = (source: string, destination: string): boolean =>
    !source.endsWith('/exit.tmp') && !ifExists(() => lstatSync(destination))?.isSymbolicLink()
  await cp(from, to, {
    recursive: true,
    force: false,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
    filter,
  })
}

function isEmptyFolder(path: string): boolean {
  return statSync(path).isDirectory() && readdirSync(path).length === 0
}

/** Makes the copy a single file that can be read from a read-only disk, and proves it sound. */
function sealDatabase(path: string): void {
  const copy = new Database(path)
  try {
    copy.script('PRAGMA journal_mode = DELETE')
    const damage = copy.findDamage()
    if (damage) throw damagedDatabase(damage)
  } finally {
    copy.close()
  }
}
