import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { seeded, textOf } from '../../test/support/fuzz.ts'
import { escapeSequence, fillVariables, SEQUENCE_MODES, stepsOf, unknownTokensIn } from './sequence.ts'

/** A submit as ⏎, and a pause in angle brackets. */
function sent(source, mode = 'keys') {
  const show = ({ type, text, bytes, ms }) => ({ text, key: bytes, submit: '⏎', wait: `<${ms}>` })[type]
  return stepsOf(source, mode).map(show).join('')
}

const TOKENS = Object.entries({
  '{Enter}': '⏎',
  '{Send}': '⏎',
  '{Tab}': '\t',
  '{Esc}': '\x1b',
  '{Escape}': '\x1b',
  '{Space}': ' ',
  '{Backspace}': '\x7f',
  '{Up}{Down}{Right}{Left}': '\x1b[A\x1b[B\x1b[C\x1b[D',
  '{ArrowUp}{ArrowDown}{ArrowRight}{ArrowLeft}': '\x1b[A\x1b[B\x1b[C\x1b[D',
  '{Home}{End}': '\x1b[H\x1b[F',
  '{Insert}{Delete}{PageUp}{PageDown}': '\x1b[2~\x1b[3~\x1b[5~\x1b[6~',
  '{F1}{F2}{F3}{F4}': '\x1bOP\x1bOQ\x1bOR\x1bOS',
  '{F5}{F6}{F7}{F8}': '\x1b[15~\x1b[17~\x1b[18~\x1b[19~',
  '{F9}{F10}{F11}{F12}': '\x1b[20~\x1b[21~\x1b[23~\x1b[24~',
  '{Ctrl+A}{Control+C}{Ctrl+Z}{Ctrl+[}': '\x01\x03\x1a\x1b',
  '{Alt+B}{Option+B}': '\x1bb\x1bb',
  '{Shift+Tab}{Shift+Enter}{Ctrl+Left}': '\x1b[Z\n\x1b[1;5D',
  '{Win+Up}{Meta+Up}{Cmd+Up}{Command+Up}': '\x1b[1;9A'.repeat(4),
  '{Wait 500}{Wait 0}{Wait 30001}': '<500><0><30000>',
  '{Ctrl Down}{Ctrl Up}{Ctrl+Alt}': '',
  '{NoSend}{NoEnter}': '',
})

describe('a sequence', () => {
  test.each(TOKENS)('%s is known, in any letter case', (source, expected) => {
    for (const written of [source, source.toLowerCase(), source.toUpperCase()]) {
      expect(sent(written)).toBe(expected)
      expect(unknownTokensIn(written)).toEqual([])
    }
  })

  test.each([
    ['one\ntwo 日本', 'one\ntwo 日本', 'one\ntwo 日本⏎', 'one\ntwo 日本⏎'],
    ['', '', '', ''],
    ['{Esc}', '\x1b', '\x1b⏎', '\x1b⏎'],
    ['a{Enter}b', 'a⏎b', 'a⏎b', 'a⏎b'],
    ['{NoSend}a', 'a', 'a', 'a'],
    ['{{Enter}}', '{Enter}', '{Enter}⏎', '{Enter}⏎'],
    ['a} {b', 'a} {b', 'a} {b⏎', 'a} {b⏎'],
    ['{ {Tab}', '{ \t', '{ \t⏎', '{ \t⏎'],
    ['a{}b', 'ab', 'ab⏎', 'a{}b⏎'],
    ['a{Entre}{Wait}{Wait -1}', 'a', 'a⏎', 'a{Entre}{Wait}{Wait -1}⏎'],
    ['{constructor}{ end }', '', '', '{constructor}{ end }⏎'],
    [`cd $\{HOME}`, 'cd $\x1b[H', 'cd $\x1b[H⏎', `cd $\{HOME}⏎`],
  ])('%j as keys, as a prompt and relayed', (source, ...expected) => {
    expect(SEQUENCE_MODES.map((mode) => sent(source, mode))).toEqual(expected)
  })
})

describe('any sequence', () => {
  const text = fc.string({
    unit: fc.constantFrom('{', '}', '{Enter}', '{Tab}', 'a', ' ', '\n', '$', '+', '🙂'),
  })
  const anything = fc.oneof(text, fc.string({ unit: 'binary' }))

  test('that is escaped types just its text', () => {
    const property = fc.property(anything, fc.constantFrom(...SEQUENCE_MODES), (written, mode) => {
      const steps = stepsOf(`${escapeSequence(written)}{NoSend}`, mode)
      expect(steps).toEqual(written ? [{ type: 'text', text: written }] : [])
    })
    fc.assert(property, seeded(300))
  })

  test('of whole parts sends what its parts send', () => {
    const part = fc.oneof(
      fc.constantFrom(...TOKENS),
      text.map((written) => [escapeSequence(written), written]),
    )
    const property = fc.property(fc.array(part), (parts) => {
      expect(sent(parts.map(([source]) => source).join(''))).toBe(parts.map(([, bytes]) => bytes).join(''))
    })
    fc.assert(property, seeded(300))
  })

  test('differs as a prompt by at most the one submit at its end', () => {
    const property = fc.property(anything, (source) => {
      const keys = stepsOf(source, 'keys')
      const isImplied = keys.length > 0 && !keys.some(({ type }) => type === 'submit')
      expect(stepsOf(source, 'prompt')).toEqual(isImplied ? [...keys, { type: 'submit' }] : keys)
    })
    fc.assert(property, seeded(300))
  })

  test("takes a variable's value as text, whatever stands around it", () => {
    const around = textOf(['{', '}', '{v}', '{Tab}', 'Enter', 'a', '$'], 8)
    const property = fc.property(around, text, (source, value) => {
      const expected = sent(fillVariables(source, { v: '§' })).replaceAll('§', () => value)
      expect(sent(fillVariables(source, { v: value }))).toBe(expected)
    })
    fc.assert(property, seeded(300))
  })

  test('that is a JSON object is relayed as it is', () => {
    const word = fc.constantFrom('a', 'end', 'Enter', '{id}', '{{name}}', '')
    const { object } = fc.letrec((tie) => ({
      object: fc.dictionary(word, tie('value'), { maxKeys: 3 }),
      value: fc.oneof(
        { maxDepth: 4 },
        word,
        fc.integer(),
        tie('object'),
        fc.array(tie('value'), { maxLength: 2 }),
      ),
    }))
    const property = fc.property(object, fc.constantFrom(0, 2), (value, indent) => {
      const json = JSON.stringify(value, null, indent)
      expect(stepsOf(json, 'relayed')).toEqual([{ type: 'text', text: json }, { type: 'submit' }])
    })
    fc.assert(property, seeded(300))
  })
})
