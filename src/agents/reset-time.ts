import { HOUR, MINUTE } from '../platform/clock.ts'

/**
 * Reads when a usage limit ends from the prose that Codex and Pi give: "try again at 6:33 AM",
 * "at Dec 28th, 2026 5:53 PM" or "in ~42 min". The times are local and name no zone.
 */
export function parseResetTime(message: string, now: Date): string | null {
  const minutesLeft = /try again in ~?(\d{1,6}) ?min/i.exec(message)?.[1]
  if (minutesLeft) return new Date(now.getTime() + Number(minutesLeft) * MINUTE).toJSON()

  const match = /try again at (?:(\w{3} \d{1,2})\w\w, (\d{4}) )?(\d{1,2}):(\d\d)\s?([AP])M/i.exec(message)
  if (!match) return null
  const [, day, year, hour, minute, half] = match
  const reset = day ? new Date(`${day} ${year}`) : new Date(now)
  // The seconds are left out of the message, so the limit may last until that minute's end.
  reset.setHours((Number(hour) % 12) + (half?.toUpperCase() === 'P' ? 12 : 0), Number(minute) + 1, 0, 0)
  // Codex leaves the date out only for today; a time well past means that midnight has come between.
  if (!day && reset.getTime() < now.getTime() - 12 * HOUR) reset.setDate(reset.getDate() + 1)
  return reset.toJSON()
}
