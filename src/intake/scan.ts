import { isDeepStrictEqual } from 'node:util'
import { MINUTE, now } from '../platform/clock.ts'
import { PermanentFailure } from '../platform/failures.ts'
import { sha256 } from '../platform/hash.ts'
import type { Setting } from '../platform/setting.ts'
import type { Task } from './providers/provider.ts'
import type { Tracker } from './trackers.ts'
import { newWatermark, type Watermark } from './watermark.ts'

const MAX_TASKS = 10_000
/** A tracker may show a change some time after the time that it gives it. */
const OVERLAP = 2 * MINUTE
const BEGINNING_OF_TIME = new Date(0).toISOString()

export interface Scan {
  tracker: Tracker
  place: string
  stored: Setting<Watermark | null>
  /** `polling.since` */
  since: string | null
  /** Lists every watched task, where the tracker can't say which have changed. */
  maySweep: boolean
  /** Stores a page. It is given known tasks too. */
  receive(tasks: Task[]): Promise<void>
}

/**
 * Reads one place from its watermark, which moves only once the whole listing is stored. Gives the number of
 * pages if it was a sweep, and otherwise null.
 */
export async function scan(request: Scan): Promise<number | null> {
  const { tracker, place, stored, receive } = request
  const watermark = resume(request)
  const { startedAt, backlog } = watermark
  const isSweep = !tracker.provider.tracksChanges && (request.maySweep || backlog === null)
  const overlapped = new Date(Date.parse(watermark.reachedAt) - OVERLAP).toISOString()
  const from = isSweep ? BEGINNING_OF_TIME : laterOf(startedAt, overlapped)

  const waiting = new Set(backlog)
  const isBacklog = (task: Task): boolean =>
    isSweep && task.changedAt < startedAt && (backlog === null || waiting.has(task.key))
  const stillWaiting = new Set<string>()
  let { reachedAt } = watermark
  let [pages, listed] = [0, 0]

  for await (const tasks of tracker.provider.discover(place, from)) {
    pages++
    listed += tasks.length
    await receive(tasks.filter((task) => !isBacklog(task)))
    for (const task of tasks) {
      if (isBacklog(task)) stillWaiting.add(task.key)
      // A task dated in the future must not hide those that come before it.
      if (task.changedAt <= now()) reachedAt = laterOf(reachedAt, task.changedAt)
    }
    if (listed > MAX_TASKS) {
      throw new PermanentFailure(`${place} has over 10,000 watched tasks. Watch fewer statuses, or a label.`)
    }
  }

  const moved = { ...watermark, reachedAt, backlog: isSweep ? [...stillWaiting] : backlog }
  if (!isDeepStrictEqual(moved, watermark)) stored.set(moved)
  return isSweep ? pages : null
}

/** The starting point is stored before the first request, so that an outage at the start loses nothing. */
function resume({ tracker, place, stored, since }: Scan): Watermark {
  const scope = digestOfScope(tracker, place)
  const found = stored.get()
  if (found?.since === since && found.scope === scope) return found

  const keepsStart = found && (found.since === since || since === null)
  // Whole seconds, as some trackers keep no more.
  const startedAt = keepsStart
    ? found.startedAt
    : new Date(since ?? now()).toISOString().replace(/\d+Z/, '000Z')
  const watermark = { ...newWatermark(startedAt, since), scope }
  stored.set(watermark)
  return watermark
}

function digestOfScope({ settings }: Tracker, place: string): string {
  const watched = { ...settings, apiToken: null, projects: null, taskBaseUrl: null, place }
  return sha256(JSON.stringify(watched)).slice(0, 16)
}

function laterOf(first: string, second: string): string {
  return first > second ? first : second
}
