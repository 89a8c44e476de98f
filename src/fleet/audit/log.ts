import { appendFileSync, closeSync, openSync, renameSync, rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { MINUTE } from '../../platform/clock.ts'
import { makePrivateFolder } from '../../platform/files.ts'
import type { AuditRecord } from '../../protocol/shells.ts'
import { truncate } from '../../protocol/text.ts'

const MAX_LOG_BYTES = 10_000_000
const MAX_COMMAND_LENGTH = 16_000

/** `pid` and `ppid` are this process's unless it acts for another. */
export type AuditEntry = Pick<AuditRecord, 'kind' | 'alias' | 'cmd' | 'exit'> &
  Partial<Pick<AuditRecord, 'session' | 'output_preview' | 'pid' | 'ppid'>>

export function auditPath(): string {
  const usual = process.platform === 'darwin' ? 'Library/Application Support' : '.local/state'
  return join(process.env.XDG_STATE_HOME || join(homedir(), usual), 'helm', 'activity.jsonl')
}

export function escalatesPrivilege(command: string): boolean {
  return /(^|[\s;|&(])(doas|sudo)(?![\w.-])/.test(command)
}

/** Appends one line with one write, which the system keeps whole among other writers. Never throws. */
export function audit(entry: AuditEntry, path = auditPath()): void {
  const record: AuditRecord = {
    ts_unix: Math.floor(Date.now() / 1000),
    pid: entry.pid ?? process.pid,
    ppid: entry.ppid ?? process.ppid,
    kind: entry.kind,
    alias: entry.alias,
    session: entry.session ?? '',
    cmd: truncate(entry.cmd, MAX_COMMAND_LENGTH),
    output_preview: entry.output_preview ?? '',
    has_privilege_escalation: escalatesPrivilege(entry.cmd),
    exit: entry.exit,
  }
  try {
    makePrivateFolder(dirname(path))
    appendFileSync(path, `${JSON.stringify(record)}\n`, { mode: 0o600 })
    if (isFull(path)) rotate(path)
  } catch {
    // A log that can't be written must not change a command's result.
  }
}

function isFull(path: string): boolean {
  return statSync(path).size >= MAX_LOG_BYTES
}

/** Under a lock: a second writer that also found the log full would put the new, short one in place of the old. */
function rotate(path: string): void {
  const lock = `${path}.lock`
  const lockedAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs
  if (lockedAt !== undefined && Date.now() - lockedAt > MINUTE) rmSync(lock)
  closeSync(openSync(lock, 'wx'))
  try {
    if (isFull(path)) renameSync(path, `${path}.1`)
  } finally {
    rmSync(lock)
  }
}
