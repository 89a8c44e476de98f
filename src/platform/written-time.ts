// Times as programs print them for people. Each reader looks only at the start of its text.

import { sum } from '../protocol/numbers.ts'
import { singleSpaced } from '../protocol/text.ts'
import { DAY, HOUR, MINUTE, SECOND } from './clock.ts'
import { instantsOf, LOCAL_ZONE, type Zone, zoneNamed } from './time-zones.ts'

const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: SECOND }
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']

const AMOUNT =
  /(\d{1,6}(?:\.\d+)?|\.\d+) ?(d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z]),? ?(?:and )?/giy

const DATE = String.raw`(?<month>${MONTHS.join('|')})[a-z]* (?<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?<year>\d{4}),? )?`
const CLOCK = String.raw`(?<hour>\d\d?)(?::(?<minute>[0-5]\d)(?::(?<second>[0-5]\d))?)?(?: ?(?<half>[ap])\.?m\b\.?)?`
const TIME = new RegExp(
  String.raw`^(?:(?:at|on) )?(?:${DATE}|(?<tomorrow>tomorrow ))?(?:at )?${CLOCK}(?!\w|[:.-]\d|:$)`,
  'i',
)
/** A program may have wrapped the line after a slash. */
const ZONE = /^ ?\(?([a-z]+(?:\/ ?[\w+-]+)+|[a-z]+(?:[+-]\d[\d:]*)?)/i

/** The milliseconds of "in 1.5 hours", "~42 min" or "2h 5m". */
export function readDuration(text: string): number | null {
  const amounts = [
    ...singleSpaced(text)
      .replace(/^(?:in )?~?/i, '')
      .matchAll(AMOUNT),
  ]
  if (amounts.length === 0) return null
  const lengths = amounts.map(
    ([, count, unit = '']) => Number(count) * (UNITS[unit.charAt(0).toLowerCase()] ?? 0),
  )
  return Math.round(sum(lengths))
}

/**
 * The instant of "9pm", "at 21:00 UTC" or "Jan 12, 10:59am (Europe/Prague)". One that was more than `grace` ago means
 * the next day, unless it has a date.
 */
export function readClockTime(written: string, now: number, grace: number): number | null {
  const text = singleSpaced(written)
  const match = TIME.exec(text)
  if (!match?.groups) return null
  const { minute, half } = match.groups
  const zoneName = ZONE.exec(text.slice(match[0].length))?.[1]?.replaceAll(' ', '')
  const zone = zoneName ? zoneNamed(zoneName) : null
  // Such as "5 attempts", or a zone that is not known here.
  if (zoneName && !zone && (!(minute || half) || zoneName.includes('/'))) return null

  const time = timeOfDay(match.groups)
  if (time === null) return null
  const days = daysMeant(match.groups, now, zone ?? LOCAL_ZONE)
  const instants = days.flatMap((day) => instantsOf(day + time, zone ?? LOCAL_ZONE))
  return instants.find((instant) => instant > now - grace) ?? instants.at(-1) ?? null
}

function timeOfDay({
  hour,
  minute = '0',
  second = '0',
  half,
}: Record<string, string | undefined>): number | null {
  if (Number(hour) > (half ? 12 : 23)) return null
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour)
  return hours * HOUR + Number(minute) * MINUTE + Number(second) * SECOND
}

/** Their midnights, as if in UTC. */
function daysMeant(
  { month, day, year, tomorrow }: Record<string, string | undefined>,
  now: number,
  zone: Zone,
): number[] {
  const today = Math.floor((now + zone(now)) / DAY) * DAY
  if (!month) return tomorrow ? [today + DAY] : [today, today + DAY]
  const inYears = (...years: number[]): number[] =>
    years
      .map((number) => Date.UTC(number, MONTHS.indexOf(month.toLowerCase()), Number(day)))
      // February 31 would become a day in March.
      .filter((date) => new Date(date).getUTCDate() === Number(day))
  if (year) return inYears(Number(year))
  const thisYear = new Date(today).getUTCFullYear()
  return inYears(thisYear - 1, thisYear, thisYear + 1).filter((date) => Math.abs(date - today) <= 183 * DAY)
}
