// The terminal host. It runs detached in the folder that it is given, and has all of its code loaded from the
// start, since an upgrade replaces the files under it.

import { once } from 'node:events'
import { chmodSync, rmSync, statSync } from 'node:fs'
import { createServer } from 'node:net'
import { now, SECOND } from '../../platform/clock.ts'
import { ifExists } from '../../platform/files.ts'
import { rotateIfFull } from '../../platform/log.ts'
import { dialHost, SOCKET_FILE } from '../wire.ts'
import { Host } from './host.ts'

const CHECK_INTERVAL = 0.5 * SECOND

const [folder = '', logPath = ''] = process.argv.slice(2)
process.chdir(folder)
// One terminal's fault must not end the programs of all the others.
process.on('uncaughtException', logError)

// A daemon that was killed while it started a host leaves the next one to start a second.
if (await dialHost(folder)) process.exit(0)
rmSync(SOCKET_FILE, { force: true })

const host = new Host(folder, logError)
// Half open, so that a viewer that leaves is still sent what was gathered for it.
const server = createServer({ allowHalfOpen: true }, (socket) => {
  host.accept(socket)
  socket.on('end', () => setImmediate(() => socket.end()))
  socket.on('close', exitIfIdle)
})
await once(server.listen(SOCKET_FILE), 'listening')
chmodSync(SOCKET_FILE, 0o600)
const socketInode = statSync(SOCKET_FILE).ino

/** Its stderr is the log file. */
function logError(error: unknown): void {
  console.error(now(), error)
  try {
    rotateIfFull(logPath)
  } catch {
    // The log was deleted, or the disk is full. Neither must end the host.
  }
}

function exitIfIdle(): void {
  if (!host.isNeeded) process.exit(0)
}

const watch = setInterval(async () => {
  if (ifExists(() => statSync(SOCKET_FILE).ino) === socketInode) return exitIfIdle()
  // With its socket gone, as when the data folder is deleted, nobody can ever reach these terminals again.
  clearInterval(watch)
  await host.endAll()
  process.exit(0)
}, CHECK_INTERVAL)

for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
  process.on(signal, () => void host.saveAll().then(() => process.exit(0)))
}
