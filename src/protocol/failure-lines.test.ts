import { expect, test } from 'vitest'
import { excerptFailure, findFirstFailure } from './failure-lines.ts'

const PASSING = 'ok 1 - reports an error: no name\n✓ FAILS politely\n# fail 0\nError: logged on purpose\n'
const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}`).join('\n')

test.each([
  '    not ok 2 - cart works',
  ' FAIL  src/cart.test.ts > total',
  '--- FAIL: TestTotal (0.00s)',
  '✖ cart works (2ms)',
  'E       assert 4 == 12',
  'error[E0308]: mismatched types',
  "thread 'total' panicked at src/lib.rs:4:5:",
  "src/cart.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.",
])('finds the failure in %s', (line) => {
  expect(findFirstFailure(`${PASSING}${line}\nwhy\nmore`, 2)).toBe(`${line}\nwhy`)
})

test('an excerpt is the end of the output, unless the first failure comes before that', () => {
  expect(excerptFailure(`${PASSING}${numbered(8)}`, 8)).toBe(numbered(8))
  expect(excerptFailure(`${PASSING}not ok 2\n${numbered(7)}`, 8)).toBe(`not ok 2\n${numbered(7)}`)
  expect(excerptFailure(`${PASSING}not ok 2\n${numbered(30)}`, 8)).toMatch(
    /^not ok 2\nline 1\n…\nline 25\n[^…]*line 30$/,
  )
})
