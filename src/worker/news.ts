import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { ACTIVITIES_PER_ANSWER, activitySchema, liveSchema } from '../execution/remote/reports.ts'
import {
  type Answer,
  CHUNK_BYTES,
  type LogChunk,
  MAX_LOG_BYTES,
  type Seen,
} from '../execution/remote/wire.ts'
import { ifExists } from '../platform/files.ts'
import { formatBytes } from '../protocol/text.ts'
import type { Task } from './task.ts'

const LOGS_PER_ANSWER = 20
const CUT = Buffer.from(`\n[A log from a worker ends at ${formatBytes(MAX_LOG_BYTES)}.]\n`)
/** For what the daemon would refuse, since an agent's odd line must not end its run. */
const ONLY_IN_LOG = { type: 'notice', text: 'The agent said something that is only in the log.' } as const

type News = Omit<Answer<'poll'>, 'hasJob' | 'hindrance'>

export const NO_NEWS: News = {
  state: 'absent',
  revision: 0,
  progress: null,
  activities: [],
  logs: [],
  result: null,
}

/** What the daemon has yet to see of a task, or as much of it as one answer holds. */
export function readNews(task: Task, seen: Seen | null): News {
  const { journal } = task
  const { isOver, result = null } = task.state
  const news = {
    ...NO_NEWS,
    state: stateOf(task),
    revision: journal.revision,
  } as const
  if (!seen) return { ...news, result: isOver ? result : null }

  const unseen = journal.activities.slice(seen.activities, seen.activities + ACTIVITIES_PER_ANSWER)
  const logs = readLogs(journal.folder, seen.logs)
  return {
    ...news,
    progress: seen.revision === journal.revision ? null : liveSchema.parse(journal.progress),
    activities: unseen.map(([key, activity]) => [
      key,
      activitySchema.safeParse(activity).data ?? ONLY_IN_LOG,
    ]),
    logs,
    result: isOver && unseen.length === 0 && logs.length === 0 ? result : null,
  }
}

function stateOf({ state }: Task): News['state'] {
  if (state.isOver) return 'over'
  return state.order ? 'running' : 'waiting'
}

/** Whether it is worth an answer before the usual wait is over. */
export function isPressing({ state, progress, activities, logs }: News): boolean {
  const isBehind = logs.reduce((sum, { data }) => sum + data.length, 0) >= CHUNK_BYTES
  return state === 'over' || progress !== null || activities.length > 0 || isBehind
}

/** In the order in which the steps began. A step that has printed nothing is told of once, with no data. */
function readLogs(stepsFolder: string, sizes: Seen['logs']): LogChunk[] {
  const startOf = (step: string): number =>
    ifExists(() => statSync(join(stepsFolder, step, 'run.sh')).mtimeMs) ?? 0
  const steps = (ifExists(() => readdirSync(stepsFolder)) ?? []).sort((a, b) => startOf(a) - startOf(b))
  const chunks: LogChunk[] = []
  let room = CHUNK_BYTES
  for (const step of steps) {
    for (const stream of ['stdout', 'stderr'] as const) {
      const offset = sizes[`${step}/${stream}`]
      const bytes = readLog(join(stepsFolder, step, stream), offset ?? 0, room)
      if (!bytes || (bytes.length === 0 && offset !== undefined)) continue
      chunks.push({ step, stream, offset: offset ?? 0, data: bytes.toString('base64') })
      room -= bytes.length
      if (room <= 0 || chunks.length === LOGS_PER_ANSWER) return chunks
    }
  }
  return chunks
}

function readLog(path: string, offset: number, room: number): Buffer | null {
  const size = ifExists(() => statSync(path).size)
  if (size === null || offset > MAX_LOG_BYTES) return null
  if (offset === MAX_LOG_BYTES && size > offset) return CUT
  return readChunk(path, offset, Math.min(room, size - offset, MAX_LOG_BYTES - offset))
}

export function readChunk(path: string, offset: number, length: number): Buffer {
  if (length <= 0) return Buffer.alloc(0)
  const buffer = Buffer.allocUnsafe(length)
  const descriptor = openSync(path, 'r')
  try {
    return buffer.subarray(0, readSync(descriptor, buffer, 0, length, offset))
  } finally {
    closeSync(descriptor)
  }
}
