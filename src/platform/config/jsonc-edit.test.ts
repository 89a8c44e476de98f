import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seeded, textOf } from '../../../test/support/fuzz.ts'
import { parseJsonc } from '../jsonc.ts'
import { setValue } from './jsonc-edit.ts'

const KEYS = ['a', 'b', 'c']
const leaf = fc.oneof(fc.nat(99), textOf([...'a",\n\u2028', '//', '*/', '$&'], 3))
const { object, value } = fc.letrec((tie) => ({
  object: fc.dictionary(fc.constantFrom(...KEYS), tie('value'), { noNullPrototype: true }),
  value: fc.oneof({ maxDepth: 2 }, leaf, tie('object'), fc.array(tie('value'), { maxLength: 3 })),
}))
const gaps = fc.array(
  fc.constantFrom('', ' ', '\n', '\n  ', '\n\t', ' // x, "y"\n', ' /* x, */ ', '/*\n*/'),
  {
    minLength: 1,
  },
)

/** With the next of the gaps after each token. */
function layOut(data, spacing, hasTrailingCommas) {
  const tokens = JSON.stringify(data).match(/"(?:\\.|[^"])*"|\d+|./g)
  const needsComma = (token, at) =>
    hasTrailingCommas && ']}'.includes(token) && !'[{'.includes(tokens[at - 1])
  return tokens
    .flatMap((token, at) => (needsComma(token, at) ? [',', token] : token))
    .map((token, at) => token + spacing[at % spacing.length])
    .join('')
}

/** Those that have a value, and those that could be given one. */
function pathsIn(data) {
  if (typeof data !== 'object') return []
  const keys = Array.isArray(data) ? [...data.keys(), data.length] : KEYS
  return keys.flatMap((key) => [[key], ...pathsIn(data[key]).map((path) => [key, ...path])])
}

function withValue(data, [key, ...rest], given) {
  const entry = rest.length > 0 ? withValue(data[key], rest, given) : given
  if (Array.isArray(data)) return data.toSpliced(key, 1, ...(entry === undefined ? [] : [entry]))
  return { ...data, [key]: entry }
}

test('an edit changes its one value, however the file is laid out', () => {
  const given = fc.option(value, { nil: undefined, freq: 2 })
  const property = fc.property(
    object,
    gaps,
    fc.boolean(),
    fc.nat(),
    given,
    (data, spacing, commas, pick, next) => {
      const paths = pathsIn(data)
      const path = paths[pick % paths.length]
      const edited = setValue(layOut(data, spacing, commas), path, next)
      expect(parseJsonc(edited, 'edited')).toEqual(withValue(data, path, next))
    },
  )
  fc.assert(property, seeded(500))
})

test.each([
  ['the last of a list on one line', '{"a": [1, 22]}', ['a', 1], undefined, '{"a": [1]}'],
  ['the first of a line', '{ "a": 1, "b": 2 }', ['a'], undefined, '{ "b": 2 }'],
  ['before a comma on the next line', '{\n"a": 1\n, "b": 2\n}', ['a'], undefined, '{\n"b": 2\n}'],
  [
    'between two comments',
    '{\n"a": 1, /* x */ "b": 2 /* y */\n}',
    ['a'],
    undefined,
    '{\n /* x */ "b": 2 /* y */\n}',
  ],
  ['with a line separator in it', '{\n "a": 1\n}', ['b'], 'x\u2028y', '{\n "a": 1,\n "b": "x\u2028y"\n}'],
])('edits an entry that is %s', (_, before, path, given, after) => {
  expect(setValue(before, path, given)).toBe(after)
})
