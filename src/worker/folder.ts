import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { makePrivateFolder, readIfExists, realPath, writePrivateFile } from '../platform/files.ts'
import { HelmError } from '../protocol/errors.ts'
import { isUuid } from '../protocol/values.ts'

/** Relative, since a socket's path may be only about 100 bytes long. */
const LOCK = 'worker.sock'

/** All that a worker keeps. */
export interface WorkerFolder {
  root: string
  /** Outlasts a restart, so that the daemon finds its Attempts again. */
  workerId: string
  /** For each Attempt: what was sent, its journal, its steps and its result. */
  attempts: string
  /** For each repository: its objects. */
  cache: string
  /** For each Item that runs: a repository and a worktree. */
  work: string
  /** Work that could not be returned. Helm never removes it. */
  kept: string
}

/** Takes the folder for this process alone, and makes it the current one. */
export async function openWorkerFolder(path: string): Promise<WorkerFolder> {
  makePrivateFolder(path)
  const root = realPath(path)
  process.chdir(root)
  await lock(root)
  const idFile = join(root, 'id')
  const stored = readIfExists(idFile)?.trim() ?? ''
  const workerId = isUuid(stored) ? stored : randomUUID()
  if (workerId !== stored) writePrivateFile(idFile, `${workerId}\n`)
  const within = (name: string): string => {
    makePrivateFolder(join(root, name))
    return join(root, name)
  }
  return {
    root,
    workerId,
    attempts: within('attempts'),
    cache: within('cache'),
    work: within('work'),
    kept: within('kept'),
  }
}

/** A socket is answered only while its process lives, and needs no SQLite as the daemon's lock does. */
async function lock(root: string): Promise<void> {
  const probe = connect(LOCK)
  const isTaken = await once(probe, 'connect').then(
    () => true,
    () => false,
  )
  probe.destroy()
  if (isTaken) {
    throw new HelmError(
      'busy',
      `Another worker is using ${root}. Stop it, or give this one a --folder of its own.`,
    )
  }
  rmSync(LOCK, { force: true })
  await once(createServer((socket) => socket.destroy()).listen(LOCK), 'listening')
}
