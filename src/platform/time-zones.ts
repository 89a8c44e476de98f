import { HOUR, MINUTE } from './clock.ts'

/** Gives by how many milliseconds the zone's clocks are ahead of UTC at an instant. */
export type Zone = (instant: number) => number

export const LOCAL_ZONE: Zone = (instant) => -new Date(instant).getTimezoneOffset() * MINUTE

/** In hours. Where one has several meanings, CST is American, BST British and IST Indian. */
const ABBREVIATIONS: Record<string, number | undefined> = {
  HST: -10,
  AKST: -9,
  AKDT: -8,
  PST: -8,
  PDT: -7,
  MST: -7,
  MDT: -6,
  CST: -6,
  CDT: -5,
  EST: -5,
  EDT: -4,
  BRT: -3,
  WET: 0,
  WEST: 1,
  BST: 1,
  CET: 1,
  CEST: 2,
  EET: 2,
  EEST: 3,
  MSK: 3,
  IST: 5.5,
  SGT: 8,
  HKT: 8,
  AWST: 8,
  JST: 9,
  KST: 9,
  ACST: 9.5,
  AEST: 10,
  AEDT: 11,
  NZST: 12,
  NZDT: 13,
}

const REGIONS = new Map([
  ['PT', 'America/Los_Angeles'],
  ['MT', 'America/Denver'],
  ['CT', 'America/Chicago'],
  ['ET', 'America/New_York'],
])

/** Reads `Europe/Prague`, `UTC`, `GMT+5:30` or `PST`, in any letter case. Null for anything else. */
export function zoneNamed(written: string): Zone | null {
  const name = written.toUpperCase()
  const hours = ABBREVIATIONS[name]
  const offset = hours === undefined ? offsetOf(name) : hours * HOUR
  if (offset !== null) return () => offset
  const timeZone = REGIONS.get(name) ?? (name.includes('/') ? written : undefined)
  if (!timeZone) return null
  try {
    return ianaZone(timeZone)
  } catch {
    return null
  }
}

/** Throws for a name that Node does not know. */
export function ianaZone(timeZone: string): Zone {
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' })
  return (instant) => offsetOf(format.format(instant).split(' ').at(-1) ?? '') ?? 0
}

/**
 * When the zone's clocks show a time, which is given as if in UTC. That is twice when they go back. A time that they
 * skip is read as before the change.
 */
export function instantsOf(shown: number, zone: Zone): number[] {
  const byEarlierOffset = shown - zone(shown - 24 * HOUR)
  const byLaterOffset = shown - zone(shown + 24 * HOUR)
  const instants = [byEarlierOffset, byLaterOffset].filter((instant) => instant + zone(instant) === shown)
  return instants.length > 0 ? instants : [byEarlierOffset]
}

function offsetOf(name: string): number | null {
  const match = /^(?:UTC|GMT)(?:([+-])(\d\d?)(?::?(\d\d))?)?$/.exec(name)
  if (!match) return null
  const [, sign, hours = 0, minutes = 0] = match
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE)
}
