import { appendFileSync, copyFileSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { now } from './clock.ts'
import { makePrivateFolder } from './files.ts'

const MAX_LOG_BYTES = 10_000_000

export interface Log {
  info(message: string): void
  warn(message: string): void
  error(message: string, cause?: unknown): void
}

/** Writes `stdout.log` and `stderr.log` in `folder`, and with `echo` the console too. Never throws. */
export function createLog(folder: string, echo: boolean): Log {
  makePrivateFolder(folder)

  function write(stream: 'stdout' | 'stderr', text: string): void {
    if (echo) process[stream].write(`${text}\n`)
    try {
      append(join(folder, `${stream}.log`), `${now()} ${text}\n`)
    } catch {
      // A full disk must not turn a log line into a crash.
    }
  }

  return {
    info: (message) => write('stdout', message),
    warn: (message) => write('stderr', `Warning: ${message}`),
    error(message, cause) {
      const detail = cause instanceof Error ? cause.stack : cause
      write('stderr', `Error: ${message}${detail === undefined ? '' : `\n${detail}`}`)
    },
  }
}

function append(path: string, line: string): void {
  appendFileSync(path, line, { mode: 0o600 })
  rotateIfFull(path)
}

/** Keeps one older file. It is copied and not renamed, since a process may have it open as its output. */
export function rotateIfFull(path: string): void {
  if (statSync(path).size < MAX_LOG_BYTES) return
  copyFileSync(path, `${path}.1`)
  truncateSync(path)
}
