import fc from 'fast-check'
import { expect, test } from 'vitest'
import { cellsOf } from '../../../test/support/cells.ts'
import { chunkSizes, cut, seeded, textOf } from '../../../test/support/fuzz.ts'
import { createScreen, draw, readLines } from './screen.ts'
import { SequenceJoiner, withoutQueries } from './sequences.ts'
import { snapshotOf, transcriptOf } from './snapshot.ts'

const SIZE = { cols: 12, rows: 5 }
const csi = (...sequences) => sequences.map((sequence) => `\x1b[${sequence}`)

function screenOf(data, size = SIZE) {
  const screen = createScreen(size)
  draw(screen, data)
  return screen
}

const output = fc
  .array(
    fc.constantFrom(
      ...[
        'a',
        'word ',
        'a line that wraps twice over',
        '日本',
        '🙂',
        'e\u0301',
        '\r\n',
        '\r\n\r\n',
        '\n',
        '\r',
        '\t',
      ],
      ...csi('m', '1m', '2m', '22m', '3;4m', '7m', '9m', '31m', '44m', '92;105m', '38;5;200m', '48;2;1;2;3m'),
      ...csi(
        'H',
        '3;7H',
        '5;12H',
        'A',
        '2C',
        'K',
        '1K',
        'J',
        '3X',
        'L',
        'M',
        '2;4r',
        'r',
        '?1049h',
        '?1049l',
      ),
      ...csi('?1h', '?25l', '?1002h', '?1006h', '?1004h', '?2004h', '5 q'),
      '\x1b=',
    ),
    { maxLength: 40, size: 'max' },
  )
  .map((pieces) => pieces.join(''))

test('a snapshot gives the same cells and modes, and what follows lands alike', () => {
  fc.assert(
    fc.property(output, (before) => {
      const original = screenOf(before)
      const copy = screenOf(snapshotOf(original, true))
      expect(cellsOf(copy)).toEqual(cellsOf(original))
      for (const screen of [original, copy]) draw(screen, 'next\n\n\n\n\nmore')
      expect(cellsOf(copy)).toEqual(cellsOf(original))
    }),
    seeded(150),
  )
})

test.each([
  ['the saved cursor', '\x1b[2;3H\x1b[31m\x1b7\x1b[m\x1b[H', '\x1b8x'],
  ['the shell under a full-screen program', 'one\r\n$ \x1b[?1049h\x1b[44m\x1b[2Jfull', '\x1b[?1049lx'],
  ['line drawing', '\x1b(0qq', 'qq'],
  ['the origin', '\x1b[2;4r\x1b[?6h\x1b[2;2H', 'x\x1b[Hy'],
  ['inserting without wrapping', 'abc\r\x1b[4h\x1b[?7l', 'a very long line indeed'],
])('a snapshot keeps %s', (_, before, after) => {
  const copy = screenOf(snapshotOf(screenOf(before), true) + after)
  expect(cellsOf(copy)).toEqual(cellsOf(screenOf(before + after)))
})

test('a transcript reflows, and holds no mode', () => {
  const original = screenOf('a line that wraps twice over\r\n\x1b[?1049h\x1b[?1003h\x1b[H\x1b[31mfull')
  const restored = screenOf(transcriptOf(original), { cols: 40, rows: 5 })
  expect(readLines(restored, undefined)).toEqual(['a line that wraps twice over', 'full'])
  expect(cellsOf(restored)).toMatchObject({ alternate: null, modes: cellsOf(screenOf('')).modes })
})

test('reading joins wrapped rows, and reaches into the scrollback only when asked', () => {
  const screen = screenOf('1\r\n2\r\na line that wraps twice over\r\n3\r\n4\r\n5')
  expect(readLines(screen, undefined)).toEqual(['a line that wraps twice over', '3', '4', '5'])
  expect(readLines(screen, 5)).toEqual(['2', 'a line that wraps twice over', '3', '4', '5'])
})

test('wherever output is cut, every query is taken out and all else stays', () => {
  const queries = [
    ...csi('c', '>c', '=c', '5n', '6n', '?6n', '?2026$p', '4$p', '>q', '?u', '14t', '18t', '?4m'),
    ...['\x1bP$qm\x1b\\', '\x1bP+q544e\x1b\\', '\x1b]11;?\x07', '\x1b]4;1;?\x1b\\', '\x1b]52;c;?\x07'],
    ...['\xc2\x9b6n', '\xc2\x90$qm\xc2\x9c', '\xc2\x9d11;?\xc2\x9c', '\xc2\x9a'],
    ...['\x1b[6\x7fn', '\x1b]1\n1;\x00?\x07', '\x1bP\r$\nqm\x1b\\'],
    ...['\x1b[018;0;0t', '\x1bP1$qm\x1b\\', '\x1b]011;?\x07', '\x1b]4;1;?;2;red\x07'],
  ]
  const kept = [
    'text?',
    Buffer.from('Û6n').toString('latin1'),
    '\x1b]0;why?\x07',
    '\x1b]52;c;aGk=\x1b\\',
    '\x1b(B',
    '\x1b]11;\x18text;?\x07',
    ...csi('1;31m', 'u', '2S', '22;0t'),
  ]
  const pieces = fc.array(fc.constantFrom(...queries, ...kept), { minLength: 5 })
  fc.assert(
    fc.property(pieces, fc.integer({ min: 1, max: 9 }), (parts, length) => {
      const joiner = new SequenceJoiner()
      const chunks = parts.join('').match(new RegExp(`.{1,${length}}`, 'gs'))
      const shown = chunks.map((chunk) => withoutQueries(joiner.next(chunk))).join('')
      expect(shown).toBe(parts.map((part) => (kept.includes(part) ? part : '\x1b\\')).join(''))
    }),
    seeded(100),
  )
})

test('of broken sequences too, a viewer answers none and draws what the host draws', () => {
  const pieces = [
    ...'\x1b\x18\x07\n\x7f?;:$>016cnmpq',
    ...['\x1b[6\nn', '\x1b\b[\tc', '\x1bP\n$q'],
    '\x1b[',
    '\x1b[6n',
    '\x1b[c',
    '\x1b]11;',
    '\x1bP$q',
    '\x1b\\',
    ...['\x9b', '\x9b6n', '\x9d11;', '\x90$q', '\x9c'],
    'é',
  ]
  fc.assert(
    fc.property(textOf(pieces, 10), chunkSizes, (output, sizes) => {
      const bytes = Buffer.from(`${output}\x18.`)
      const joiner = new SequenceJoiner()
      const viewer = createScreen(SIZE)
      const answers = []
      viewer.onData((answer) => answers.push(answer))
      for (const chunk of cut(bytes.toString('latin1'), sizes)) {
        draw(viewer, Buffer.from(withoutQueries(joiner.next(chunk)), 'latin1'))
      }
      expect(answers).toEqual([])
      expect(cellsOf(viewer)).toEqual(cellsOf(screenOf(bytes)))
    }),
    seeded(150),
  )
})

test.each([
  ['plainly', '\x1b[2000000b'],
  ['around a character that is ignored', '\x1b[200\x7f0000b'],
  ['after the 8-bit introducer', '\x9b2000000b'],
])('an absurd count, written %s, is cut down to one that no screen exceeds', (_, repeat) => {
  expect(readLines(screenOf(`a${repeat}`), 1)).toEqual(['a'.repeat(1000)])
})

test('a query that is taken out still ends the broken sequence before it', () => {
  expect(readLines(screenOf(withoutQueries('\x1b[3\x1b[6n1ma')), 1)).toEqual(['1ma'])
})

test('a control inside a query is acted on at once, and the query is still taken out', () => {
  const joiner = new SequenceJoiner()
  const pieces = ['a\x1b\r[6\n', 'nb'].map((chunk) => withoutQueries(joiner.next(chunk)))
  expect(pieces).toEqual(['a\x1b\\\r\n', '\x1b\\b'])
})

test('no character is cut in two', () => {
  const joiner = new SequenceJoiner()
  const pieces = [...Buffer.from('aé日🙂').toString('latin1')].map((byte) => joiner.next(byte))
  expect(pieces.filter(Boolean).map((piece) => Buffer.from(piece, 'latin1').toString())).toEqual([
    ...'aé日🙂',
  ])
})

test('a sequence that never ends is not held without limit', () => {
  expect(new SequenceJoiner().next(`\x1b]0;${'x'.repeat(100_000)}`)).toHaveLength(100_004)
})
