import { closeSync, existsSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf, HelmError } from '../protocol/errors.ts'
import { Database } from './database.ts'
import { makePrivateFolder } from './files.ts'
import { readOwner } from './owner.ts'

/**
 * Takes the data folder for this process alone, and returns the function that gives it up.
 * Node has no file locks, so SQLite holds one: the system drops it when the process dies, however it dies.
 */
export function lockDataFolder(dataFolder: string): () => void {
  makePrivateFolder(dataFolder)
  const path = join(dataFolder, 'helm.lock')
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600))
  const lock = new Database(path, { timeout: 500 })
  try {
    lock.script('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
  } catch (error) {
    lock.close()
    if (codeOf(error) !== 'SQLITE_BUSY') throw error
    const owner = readOwner(dataFolder)
    const who = owner ? `Helm (pid ${owner.pid}, ${owner.url})` : 'another Helm'
    throw new HelmError(
      'busy',
      `The data folder ${dataFolder} is in use by ${who}. Run \`helm stop\`, or set HELM_HOME to another folder.`,
    )
  }
  return () => lock.close()
}
