import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seeded, textOf } from '../../../test/support/fuzz.ts'
import { shellLine } from '../../protocol/text.ts'
import { readCommand } from './reader.ts'

const wordsIn = (line) =>
  readCommand(['sh', '-c', line], '/')
    .calls.slice(1)
    .map(({ args }) => args)

test('words are split and unquoted as bash does it', () => {
  // Each piece is closed and expands nothing, so bash runs only printf.
  const piece = fc.oneof(
    fc.constantFrom(
      ' ',
      '\t',
      '\\\n',
      'a',
      'é',
      '=',
      '-',
      'a#',
      ...[...' \'"\\$;#n'].map((each) => `\\${each}`),
    ),
    textOf([...'a \\"#\n'], 4).map((text) => `'${text}'`),
    textOf([..."a '#\n", '\\"', '\\\\', '\\$', '\\a', '\\\n'], 4).map((text) => `"${text}"`),
    textOf(
      [...'a7 "', ...['n', "'", '\\', 'x41', '101', 'e', 'cA', 'u0041', 'q', '0'].map((each) => `\\${each}`)],
      4,
    ).map((text) => `$'${text}'`),
  )
  const line = fc.array(piece).map((pieces) => `printf '%s\\0' first ${pieces.join('')} last`)
  const property = fc.property(line, (script) => {
    const printed = execFileSync('bash', ['-c', script], { encoding: 'utf8' })
    expect(wordsIn(script)).toEqual([['%s\\0', ...printed.split('\0').slice(0, -1)]])
  })
  fc.assert(property, seeded(40))
})

test('any words come back from the line that quotes them', () => {
  const word = textOf([...'a \'"\\$`(){}*?~#!;&|<>=\n\ré'], 5)
  const property = fc.property(fc.array(word), (words) => {
    expect(wordsIn(shellLine(['true', ...words]))).toEqual([words])
  })
  fc.assert(property, seeded(200))
})
