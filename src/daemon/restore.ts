import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { glob } from 'tinyglobby'
import { Database } from '../platform/database.ts'
import { makePrivateFolder, readIfExists, realPath, writePrivateFile } from '../platform/files.ts'
import { lockDataFolder } from '../platform/lock.ts'
import { CONFIG_FILE, DATABASE_FILE } from '../platform/paths.ts'
import { isStepRunning, untilStepEnds } from '../platform/steps/step.ts'
import { StepFiles } from '../platform/steps/step-files.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import { codeOf, HelmError } from '../protocol/errors.ts'
import { setupFolder } from '../terminals/cli-types/cli-types.ts'
import { readyMadeYaml } from '../terminals/cli-types/ready-made.ts'
import { PROFILE_FILE } from '../terminals/cli-types/setup.ts'
import { backupPath, copyIfPresent } from './backup.ts'
import { examineDatabase } from './storage.ts'
import { EARLIER_PROFILES_FILE } from './upgrade/earlier-profiles.ts'

/** Tells the next daemon that the database is older than the repositories and logs around it. */
export const RESTORED_MARKER = 'restored'

/** Puts a backup in place while no daemon runs. Gives the folder that keeps the database it replaced, if any. */
export async function restoreBackup(
  backup: string,
  dataFolder: string,
  stopsRuns: boolean,
): Promise<string | null> {
  const source = join(backup, DATABASE_FILE)
  if (!existsSync(source)) {
    throw new HelmError(
      'not_found',
      `${backup} is not a Helm backup: it has no ${DATABASE_FILE}. Nothing was changed.`,
    )
  }
  if (realPath(backup) === dataFolder) {
    throw new HelmError(
      'invalid_input',
      `${backup} would be restored into itself. Run this from another folder, or set HELM_HOME.`,
    )
  }
  const unlock = lockDataFolder(dataFolder)
  const incoming = join(dataFolder, `${DATABASE_FILE}.incoming`)
  try {
    assertSound(source)
    await endLiveSteps(dataFolder, stopsRuns)
    await copyDatabase(source, incoming)
    chmodSync(incoming, 0o600)
    await dropUneditedTypes(dataFolder)
    for (const name of ['profiles', CONFIG_FILE, EARLIER_PROFILES_FILE]) {
      await copyIfPresent(join(backup, name), join(dataFolder, name))
    }
    writePrivateFile(join(dataFolder, RESTORED_MARKER), `${backup}\n`)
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

/** The restored database would know nothing of these processes, and could start a second agent beside one. */
async function endLiveSteps(dataFolder: string, stopsRuns: boolean): Promise<void> {
  const scripts = await glob('profiles/*/attempts/*/*/run.sh', { cwd: dataFolder, absolute: true })
  const steps = scripts
    .map((script) => new StepFiles(dirname(script)))
    .filter((files) => files.exitCode() === null)
  for (const files of steps) {
    if (!(await isStepRunning(files))) continue
    if (!stopsRuns) {
      throw new HelmError(
        'runs_active',
        'A run is still going, and nothing was restored. Wait for it, or use --stop-runs; its worktree stays as it is.',
      )
    }
    files.requestStop('cancelled')
    await untilStepEnds(files)
  }
}

/** Helm wrote these by itself and would again, so they must not keep the backup's out. */
async function dropUneditedTypes(dataFolder: string): Promise<void> {
  const paths = await glob(join(setupFolder('', '*'), PROFILE_FILE), { cwd: dataFolder, absolute: true })
  for (const path of paths) if (readIfExists(path) === readyMadeYaml()) rmSync(path)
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
