import { MINUTE } from '../platform/clock.ts'
import type { Cadence } from '../protocol/schedules.ts'

/** Counting costs a step of the cron line for each, and a year of minutes would stall the daemon. */
const MOST_MISSED = 1_000

/** The first occurrence later than a time, or null when there is none. Both are in epoch milliseconds. */
export type Timetable = (after: number) => number | null

export interface Due {
  latest: number
  /** The earlier ones, which give way to it. */
  missedCount: number
}

/** Throws croner's own error for a bad cron line. */
export async function timetableOf(cadence: Cadence): Promise<Timetable> {
  const start = cadence.startAt ? Date.parse(cadence.startAt) : 0
  const end = cadence.endAt ? Date.parse(cadence.endAt) : Number.POSITIVE_INFINITY
  const next = await unboundedOf(cadence, start)
  return (after) => {
    const time = next(Math.max(after, start - 1))
    return time !== null && time <= end ? time : null
  }
}

async function unboundedOf({ cron, timezone, intervalMs }: Cadence, start: number): Promise<Timetable> {
  if (intervalMs) return (after) => start + (Math.floor((after - start) / intervalMs) + 1) * intervalMs
  if (!cron) return (after) => (after < start ? start : null)
  const { Cron } = await import('croner')
  // By default `30 2,14 * * *` would lose a run when the clocks go forward, and gain one when they go back.
  const line = new Cron(cron, { timezone, mode: '5-part', fixedTimeRule: 'no-wildcard' })
  return (after) => line.nextRun(new Date(after))?.getTime() ?? null
}

export function timesAfter(timetable: Timetable, after: number, count: number, until = Infinity): number[] {
  const times: number[] = []
  for (let time = timetable(after); time !== null && time <= until; time = timetable(time)) {
    if (times.push(time) === count) break
  }
  return times
}

/** Of the occurrences after `from`, up to and including `until`. */
export function findDue(timetable: Timetable, from: number, until: number): Due | null {
  const times = timesAfter(timetable, from, MOST_MISSED + 1, until)
  const last = times.at(-1)
  if (last === undefined) return null
  const latest = times.length > MOST_MISSED ? findLatest(timetable, last, until) : last
  return { latest, missedCount: times.length - 1 }
}

/** Halves the span in which the latest lies. Occurrences are at least a minute apart. */
function findLatest(timetable: Timetable, known: number, until: number): number {
  let [latest, bound] = [known, until]
  while (bound - latest >= MINUTE) {
    const middle = Math.floor((latest + bound) / 2)
    const next = timetable(middle)
    if (next !== null && next <= until) latest = next
    else bound = middle
  }
  return latest
}

export function isoOf(time: number): string {
  return new Date(time).toISOString()
}
