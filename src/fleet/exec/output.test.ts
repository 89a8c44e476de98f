import fc from 'fast-check'
import { expect, test } from 'vitest'
import { chunkSizes, cut, seeded, textOf } from '../../../test/support/fuzz.ts'
import { Database } from '../../platform/database.ts'
import { EXEC_LIMITS } from '../../protocol/exec.ts'
import { Transcript } from '../../protocol/exec-transcript.ts'
import { createScreen, draw, readLines } from '../../terminals/host/screen.ts'
import { plainText } from '../hosts/plain-text.ts'
import { MarkedOutput } from '../shells/marked-command.ts'
import { History } from './history.ts'
import { Redactor } from './redactor.ts'
import { execTables } from './tables.ts'
import { TextStream } from './text-stream.ts'

function throughInPieces(stream, whole, sizes) {
  const shown = cut(whole, sizes).map((chunk) => stream.push(chunk))
  return shown.join('') + stream.end()
}

test('output reads the same wherever it is cut', () => {
  const pieces = [
    ...'aé😀\n\r\x07\x1b\x9b[]P\\(;1 m',
    '\r'.repeat(9),
    '\x1b[',
    '\x1b]0;',
    '\x1b\\',
    '\x1b[1;31m',
  ]
  fc.assert(
    fc.property(textOf(pieces), chunkSizes, (output, sizes) => {
      const bytes = Buffer.from(output)
      const whole = throughInPieces(new TextStream(), bytes, [bytes.length])
      expect(throughInPieces(new TextStream(), bytes, sizes)).toBe(whole)
    }),
    seeded(500),
  )
})

test('output reads as a terminal shows it', () => {
  const pieces = [
    ...['a', '1', ';', 'é', '😀', '\r\n', '\x1b(B', '\x1b=', '\x1b7', '\x1b%G', '\x1bP+q544e\x1b\\'],
    ...['1;31m', '38:5:200m', '?25l', '2 q', '>4;2m', '?2026$p'].map((rest) => `\x1b[${rest}`),
    ...['0;me@web: ~/my app\x07', '2;é\x1b\\', '8;;https://a.test/(b)\x1b\\'].map((rest) => `\x1b]${rest}`),
  ]
  const screen = createScreen({ cols: 80, rows: 24 })
  fc.assert(
    fc.property(textOf(pieces), chunkSizes, (output, sizes) => {
      draw(screen, `\x1bc${output}`)
      const shown = readLines(screen, undefined).join('\n')
      expect(throughInPieces(new TextStream(), Buffer.from(output), sizes).trimEnd()).toBe(shown)
      expect(plainText(output).trimEnd()).toBe(shown)
    }),
    seeded(200),
  )
})

test.each([
  ['a title with a space', ['\x1b]0;me@web: ~\x07$'], '$'],
  ['a colour with colons', ['\x1b[38:5:200ma'], 'a'],
  ["the cursor's shape", ['\x1b[2 qa'], 'a'],
  ['nine returns before a line feed', [`a${'\r'.repeat(9)}`, '\nb'], 'a\nb'],
  ['a title that never ends', ['\x1b]0;a\nb'], '0;a\nb'],
])('output may hold %s', (_, chunks, expected) => {
  const stream = new TextStream()
  expect(chunks.map((chunk) => stream.push(Buffer.from(chunk))).join('') + stream.end()).toBe(expected)
})

test("a marked command's output and exit code are found wherever they are cut", () => {
  const output = textOf([
    ...'a\n\r[]',
    '\x1b[31m',
    '\x1b]0;a b\x07',
    '[helm id',
    ': exit ',
    '[helm other: exit 1]',
  ])
  fc.assert(
    fc.property(output, output, fc.nat(255), chunkSizes, (echo, printed, exitCode, sizes) => {
      fc.pre(!`${echo}${printed}`.includes('[helm id]'))
      const marked = new MarkedOutput('id')
      const pane = `${echo}[helm id]\r\n${printed}[helm id: exit ${exitCode}]\r\n$ `
      const taken = cut(pane, sizes).map((chunk) => marked.take(chunk))
      expect([taken.join(''), marked.exitCode]).toEqual([plainText(printed), exitCode])
    }),
    seeded(200),
  )
})

test('no bytes become a control character', () => {
  const byte = fc.oneof(fc.constantFrom(0x1b, 0x5b, 0x5d, 0xc2, 0x9b, 0x0d), fc.nat(255))
  fc.assert(
    fc.property(fc.array(byte), chunkSizes, (bytes, sizes) => {
      expect(throughInPieces(new TextStream(), Buffer.from(bytes), sizes)).not.toMatch(/[^\P{Cc}\n\t]/u)
    }),
    seeded(500),
  )
})

test('no password gets through, wherever the text is cut', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', '$'), minLength, maxLength })
  fc.assert(
    fc.property(fc.array(text(1, 4), { maxLength: 3 }), text(0, 40), chunkSizes, (secrets, output, sizes) => {
      const redactor = new Redactor()
      for (const secret of secrets) redactor.hide(secret)
      const shown = throughInPieces(redactor, output, sizes)
      expect(shown).toBe(redactor.redact(output))
      expect(secrets.filter((secret) => shown.includes(secret))).toEqual([])
      if (!secrets.some((secret) => output.includes(secret))) expect(shown).toBe(output)
    }),
    seeded(500),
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
  const ids = history.list({ limit: 1000 }).map(({ id }) => id)
  expect([ids.length, ...ids.slice(-2)]).toEqual([EXEC_LIMITS.runs + 1, 7, running.id])
})
