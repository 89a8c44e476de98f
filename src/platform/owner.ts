import { join } from 'node:path'
import type { DaemonInfo } from '../protocol/daemon.ts'
import { readIfExists, writePrivateFile } from './files.ts'

const OWNER_FILE = 'daemon.json'

/** The daemon that last held a data folder. It may be gone: only the lock, or an answer, proves it alive. */
export function readOwner(dataFolder: string): DaemonInfo | null {
  try {
    return JSON.parse(readIfExists(join(dataFolder, OWNER_FILE)) ?? 'null')
  } catch {
    return null
  }
}

export function writeOwner(info: DaemonInfo): void {
  writePrivateFile(join(info.dataFolder, OWNER_FILE), `${JSON.stringify(info, null, 2)}\n`)
}
