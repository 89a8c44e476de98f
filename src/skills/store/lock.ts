import { statSync, unlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { SECOND } from '../../platform/clock.ts'
import { ifExists, makePrivateFolder, readIfExists } from '../../platform/files.ts'
import { codeOf, HelmError } from '../../protocol/errors.ts'
import { cacheFolder, describeReadOnly, type Helix } from './helix.ts'

/** Work under the lock takes milliseconds, so a holder this old is another process with a reused id. */
const ABANDONED_AFTER = 30 * SECOND
const RETRY_MS = 5
const WRITE_REFUSALS = ['EACCES', 'EPERM', 'EROFS']

const held = new Set<string>()

/** Runs short, synchronous work while no other process changes this `.helix/`. Calls may be nested. */
export function withLock<Value>(helix: Helix, work: () => Value): Value {
  try {
    return whileHolding(helix, work)
  } catch (error) {
    const readOnly = WRITE_REFUSALS.includes(codeOf(error) ?? '') && describeReadOnly(helix)
    throw readOnly ? new HelmError('forbidden', readOnly) : error
  }
}

function whileHolding<Value>(helix: Helix, work: () => Value): Value {
  const path = join(cacheFolder(helix), 'lock')
  if (held.has(path)) return work()
  makePrivateFolder(cacheFolder(helix))
  acquire(path, Date.now() + helix.patienceMs)
  held.add(path)
  try {
    return work()
  } finally {
    held.delete(path)
    release(path)
  }
}

function acquire(path: string, deadline: number): void {
  while (!tryToTake(path)) {
    if (isAbandoned(path)) breakLock(path)
    if (Date.now() > deadline) {
      throw new HelmError('busy', `Another process holds ${path}. Try again in a moment.`)
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS)
  }
}

function tryToTake(path: string): boolean {
  try {
    writeFileSync(path, String(process.pid), { flag: 'wx' })
    return true
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false
    throw error
  }
}

function release(path: string): void {
  ifExists(() => unlinkSync(path))
}

/** One process at a time, or a second would remove the lock that the first has just taken. */
function breakLock(path: string): void {
  const turn = `${path}.breaking`
  if (tryToTake(turn)) {
    if (isAbandoned(path)) release(path)
    release(turn)
  } else if (isAbandoned(turn)) {
    release(turn)
  }
}

function isAbandoned(path: string): boolean {
  const stats = ifExists(() => statSync(path))
  if (!stats) return false
  if (Date.now() - stats.mtimeMs > ABANDONED_AFTER) return true
  const holder = readIfExists(path)
  // A holder that has just finished is gone too, but by then the lock is no longer in its name.
  return Number(holder) > 0 && !isRunning(Number(holder)) && readIfExists(path) === holder
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}
