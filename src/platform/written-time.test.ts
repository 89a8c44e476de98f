import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seeded, textOf } from '../../test/support/fuzz.ts'
import { DAY, HOUR, MINUTE } from './clock.ts'
import { readClockTime, readDuration } from './written-time.ts'

const NOW = Date.UTC(2026, 11, 25, 23)

test('a time that Intl writes in a zone reads back as one that it writes alike', () => {
  const zones = fc.constantFrom(
    'UTC',
    'Europe/Prague',
    'America/St_Johns',
    'Australia/Lord_Howe',
    'Etc/GMT+5',
  )
  const minutes = fc.integer({ min: 1, max: (180 * DAY) / MINUTE })
  const property = fc.property(
    minutes,
    zones,
    fc.constantFrom('h12', 'h23'),
    (ahead, timeZone, hourCycle) => {
      const parts = {
        month: 'short',
        day: 'numeric',
        hour: 'numeric',
        minute: '2-digit',
        hourCycle,
        timeZone,
      }
      const { format } = new Intl.DateTimeFormat('en-US', parts)
      const written = format(NOW + ahead * MINUTE)
      expect(format(readClockTime(`${written} (${timeZone})`, NOW, 0))).toBe(written)
    },
  )
  fc.assert(property, seeded(50))
})

test('any words give a time that exists, or none', () => {
  const words = [
    ...'019:., ()+-hms',
    'at ',
    'in ',
    'Feb ',
    '31 ',
    '9999 ',
    'pm',
    'tomorrow ',
    'UTC',
    'A/b',
    'constructor',
  ]
  const property = fc.property(textOf(words, 10), (written) => {
    const times = [readDuration(written), readClockTime(written, NOW, HOUR)]
    expect(times.filter((time) => time !== null && new Date(time).toJSON() === null)).toEqual([])
  })
  fc.assert(property, seeded(300))
})

test.each(['Feb 31, 2027 9am', 'Jan 0 9am', 'Jan 99 9am'])('%s is no time', (written) => {
  expect(readClockTime(written, NOW, HOUR)).toBeNull()
})
