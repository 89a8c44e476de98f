import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Database } from '../../platform/database.ts'
import { EXEC_LIMITS } from '../../protocol/exec.ts'
import { Transcript } from '../../protocol/exec-transcript.ts'
import { History } from './history.ts'
import { Redactor } from './redactor.ts'
import { execTables } from './tables.ts'
import { TextStream } from './text-stream.ts'

const SEEDED = { seed: 11, numRuns: 500 }
const sizes = fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1 })

function throughInPieces(stream, whole, pieceSizes) {
  let result = ''
  for (let at = 0, index = 0; at < whole.length; index++) {
    const end = at + pieceSizes[index % pieceSizes.length]
    result += stream.push(whole.slice(at, end))
    at = end
  }
  return result + stream.end()
}

test('output reads the same wherever it is cut', () => {
  const parts = fc.constantFrom(
    'a',
    'é',
    '😀',
    '\n',
    '\r\n',
    '\r',
    '\x1b[1;31m',
    '\x1b[?25l',
    '\x1b]0;title\x07',
    '\x1b(B',
  )
  fc.assert(
    fc.property(fc.array(parts), sizes, (chosen, pieceSizes) => {
      const bytes = Buffer.from(chosen.join(''))
      const whole = throughInPieces(new TextStream(), bytes, [bytes.length])
      expect(throughInPieces(new TextStream(), bytes, pieceSizes)).toBe(whole)
      expect(whole.replaceAll('\n', '')).toBe(chosen.filter((part) => 'aé😀'.includes(part)).join(''))
    }),
    SEEDED,
  )
})

test('no bytes become a control character', () => {
  const byte = fc.oneof(fc.constantFrom(0x1b, 0x5b, 0x5d, 0xc2, 0x9b, 0x0d), fc.nat(255))
  fc.assert(
    fc.property(fc.array(byte), sizes, (bytes, pieceSizes) => {
      expect(throughInPieces(new TextStream(), Buffer.from(bytes), pieceSizes)).not.toMatch(/[^\P{Cc}\n\t]/u)
    }),
    SEEDED,
  )
})

test('no password gets through, wherever the text is cut', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', '$'), minLength, maxLength })
  fc.assert(
    fc.property(fc.array(text(1, 4), { maxLength: 3 }), text(0, 40), sizes, (secrets, output, pieceSizes) => {
      const redactor = new Redactor()
      for (const secret of secrets) redactor.hide(secret)
      const shown = throughInPieces(redactor, output, pieceSizes)
      expect(shown).toBe(redactor.redact(output))
      expect(secrets.filter((secret) => shown.includes(secret))).toEqual([])
      if (!secrets.some((secret) => output.includes(secret))) expect(shown).toBe(output)
    }),
    SEEDED,
  )
})

test('a transcript keeps streams apart, breaks a long line, and keeps the last lines', () => {
  const transcript = new Transcript()
  const full = 'x'.repeat(EXEC_LIMITS.lineCharacters - 1)
  transcript.append('out', 'a')
  transcript.append('err', 'b\n')
  transcript.append('out', `c\n\n${full}😀`)
  expect(transcript.lines.map(({ text }) => text)).toEqual(['ac', 'b', '', full, '😀'])
  transcript.append('out', '\n'.repeat(EXEC_LIMITS.lines + 10))
  expect([transcript.lines.length, transcript.omittedLines]).toEqual([EXEC_LIMITS.lines, 14])
})

test('the history keeps its latest runs, and any that still runs', () => {
  const database = new Database(':memory:')
  database.script(execTables.sql)
  const history = new History(database)
  const begin = () => history.begin({ source: 'agent', alias: 'local', cmd: 'true' })
  const running = begin()
  for (let count = 0; count < EXEC_LIMITS.runs + 5; count++) {
    history.save({ ...begin(), state: 'exited', exit: 0 }, new Transcript())
  }
  const ids = history.list(null, 1000).map(({ id }) => id)
  expect([ids.length, ...ids.slice(-2)]).toEqual([EXEC_LIMITS.runs + 1, 7, running.id])
})
