// From the cadence that a person gives to the one that is stored.
import { isDeepStrictEqual } from 'node:util'
import { DAY, fromNow } from '../platform/clock.ts'
import { didYouMean } from '../platform/suggest.ts'
import { ianaZone, instantsOf } from '../platform/time-zones.ts'
import { messageOf } from '../protocol/errors.ts'
import type { CadenceRequest } from '../protocol/schedule-requests.ts'
import type { Cadence } from '../protocol/schedules.ts'
import { invalidField } from './refusals.ts'
import { isoOf, type Timetable, timetableOf } from './timetable.ts'

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i

/** Refuses one that would never fire, unless it is just what the schedule had `before`. */
export async function resolveCadence(
  request: CadenceRequest,
  before?: Cadence,
): Promise<{ cadence: Cadence; timetable: Timetable }> {
  assertFieldsFit(request)
  const timezone = resolveZone(request.timezone ?? localZone())
  const intervalMs = request.intervalMs ?? null
  const firstOfInterval = intervalMs === before?.intervalMs ? before.startAt : fromNow(intervalMs ?? 0)
  const usualStart = intervalMs ? firstOfInterval : null
  const cadence: Cadence = {
    cadenceKind: request.cadenceKind,
    cron: request.cron ? tidyCron(request.cron) : null,
    timezone,
    intervalMs,
    startAt: request.startAt ? readTime('startAt', request.startAt, timezone) : usualStart,
    endAt: request.endAt ? readTime('endAt', request.endAt, timezone) : null,
  }
  const timetable = await timetableOf(cadence).catch((error) => {
    throw invalidField('cron', `is not a valid cron line (${reasonOf(error)})`)
  })
  if (!before || !isSameCadence(cadence, before)) await assertFires(cadence, timetable)
  return { cadence, timetable }
}

export function isSameCadence(first: Cadence, second: Cadence): boolean {
  const timesOf = (cadence: Cadence): unknown[] => [
    cadence.cron,
    cadence.timezone,
    cadence.intervalMs,
    cadence.startAt,
    cadence.endAt,
  ]
  return isDeepStrictEqual(timesOf(first), timesOf(second))
}

export function localZone(): string {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions()
  // A TZ that names no zone gives none, or one that can't be used.
  return timeZone && knownZone(timeZone) ? timeZone : 'UTC'
}

type Field = keyof CadenceRequest

const FIELDS: Record<'once' | 'interval' | 'cron', { needed: Field[]; unused: Field[] }> = {
  once: { needed: ['startAt'], unused: ['cron', 'intervalMs', 'endAt'] },
  interval: { needed: ['intervalMs'], unused: ['cron'] },
  cron: { needed: ['cron', 'timezone'], unused: ['intervalMs'] },
}

function assertFieldsFit(request: CadenceRequest): void {
  const { cadenceKind } = request
  const { needed, unused } =
    FIELDS[cadenceKind === 'once' || cadenceKind === 'interval' ? cadenceKind : 'cron']
  for (const field of needed) {
    if (!request[field]) throw invalidField(field, `is required for the cadence "${cadenceKind}"`)
  }
  for (const field of unused) {
    if (request[field]) throw invalidField(field, `has no meaning for the cadence "${cadenceKind}"`)
  }
}

function resolveZone(name: string): string {
  const known = knownZone(name)
  // Node would also turn Asia/Kolkata into its former name, so only the letter case is put right.
  if (known) return known.toLowerCase() === name.toLowerCase() ? known : name
  const guess = didYouMean(name, Intl.supportedValuesOf('timeZone'))
  const error = invalidField('timezone', `must be an IANA name such as Europe/Berlin, which "${name}" is not`)
  error.message += guess
  throw error
}

function knownZone(timeZone: string): string | null {
  // Newer versions of Node take an offset too, which knows nothing of daylight saving.
  if (!/^[a-z]/i.test(timeZone)) return null
  try {
    return Intl.DateTimeFormat('en-US', { timeZone }).resolvedOptions().timeZone
  } catch {
    return null
  }
}

function tidyCron(line: string): string {
  const fields = line.split(/\s+/)
  // croner would take a line with a colon for a date.
  if (fields.length === 5 && !/[@:]/.test(line)) return fields.join(' ')
  throw invalidField(
    'cron',
    'must have five fields (minute, hour, day, month and weekday) and no @ alias, such as "0 9 * * 1-5"',
  )
}

function reasonOf(error: unknown): string {
  return messageOf(error).replace(/^Cron\w*: |\.$/g, '')
}

function readTime(field: 'startAt' | 'endAt', text: string, timezone: string): string {
  const [, date, clock, offset] = TIME.exec(text) ?? []
  const wallClock = Date.parse(`${date}T${clock ?? '00:00'}Z`)
  // Date.parse would take February 30 for a day in March.
  const isRealDay = !Number.isNaN(wallClock) && isoOf(wallClock).startsWith(`${date}T`)
  const time = offset ? Date.parse(`${date}T${clock}${offset.toUpperCase()}`) : wallClock
  if (!isRealDay || Number.isNaN(time)) {
    throw invalidField(field, `must be a time such as 2030-01-31T09:00, which "${text}" is not`)
  }
  if (offset) return isoOf(time)
  const isWholeDay = field === 'endAt' && !clock
  const firstInstantOf = (shown: number): number => Math.min(...instantsOf(shown, ianaZone(timezone)))
  return isoOf(isWholeDay ? firstInstantOf(time + DAY) - 1 : firstInstantOf(time))
}

async function assertFires(cadence: Cadence, timetable: Timetable): Promise<void> {
  if (timetable(Date.now()) !== null) return
  if (cadence.cadenceKind === 'once') throw invalidField('startAt', 'has passed. Give a time to come')
  const endless = await timetableOf({ ...cadence, endAt: null })
  if (endless(Date.now()) === null) throw invalidField('cron', 'names a day that never comes')
  throw invalidField('endAt', 'comes before the next time, so nothing would fire')
}
