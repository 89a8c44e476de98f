import { watch } from 'node:fs'
import { dirname } from 'node:path'
import { makePrivateFolder } from '../../platform/files.ts'
import { readTail } from '../../platform/text-pages.ts'
import type { Activity, AuditRecord } from '../../protocol/shells.ts'
import { auditPath } from './log.ts'

/** How far back a reader looks in each of the two files. */
const TAIL_BYTES = 1_000_000

const FIELD_TYPES = {
  ts_unix: 'number',
  kind: 'string',
  alias: 'string',
  session: 'string',
  cmd: 'string',
  output_preview: 'string',
  has_privilege_escalation: 'boolean',
}

/** The latest records, from before the last rotation too. */
export function readActivity(limit = 500): Activity {
  const path = auditPath()
  const current = latestLines(path, limit)
  const lines = [...latestLines(`${path}.1`, limit - current.length), ...current]
  const records = lines.flatMap((line) => parseRecord(line) ?? [])
  return { records, skipped: lines.length - records.length }
}

/** Calls `onChange` soon after any process has added to the log. Returns the function that stops it. */
export function watchActivity(onChange: () => void): () => void {
  const folder = dirname(auditPath())
  let timer: NodeJS.Timeout | undefined
  makePrivateFolder(folder)
  // The folder, because a rotation replaces the file. On macOS it holds the fleet's other files too.
  const watcher = watch(folder, (_event, name) => {
    if (timer || (name && !name.startsWith('activity.jsonl'))) return
    timer = setTimeout(() => {
      timer = undefined
      onChange()
    }, 50)
  })
  watcher.on('error', () => watcher.close())
  return () => {
    clearTimeout(timer)
    watcher.close()
  }
}

function latestLines(path: string, count: number): string[] {
  if (count <= 0) return []
  const { content, offset } = readTail(path, TAIL_BYTES)
  // The first line may have been cut by the offset, and what follows the last line feed is still being written.
  const lines = content.split('\n').slice(offset === 0 ? 0 : 1, -1)
  return lines.filter((line) => line.trim() !== '').slice(-count)
}

function parseRecord(line: string): AuditRecord | null {
  try {
    const record = JSON.parse(line)
    const hasFields = Object.entries(FIELD_TYPES).every(([name, type]) => typeof record[name] === type)
    return hasFields && (record.exit === null || Number.isInteger(record.exit)) ? record : null
  } catch {
    return null
  }
}
