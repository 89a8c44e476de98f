// The daemon reads what an agent committed. A pattern that backtracks would take minutes over each of these.
import { expect, test } from 'vitest'
import { reachedFrom, readMakefile } from './recipes.ts'
import { inspectTests } from './tests.ts'

const filled = (unit) => unit.repeat(1_000_000 / unit.length)

test.each(['it.', '/*\n', 'func (', '#[cfg(', 'func TestMain('])(
  'a skip is found before a megabyte of %j',
  async (unit) => {
    const path = 'a.test.js'
    const edit = { path, oldPath: path, newPath: path, before: '', after: `it.skip()\n${filled(unit)}` }
    const change = { paths: [path], edits: async (isWanted) => (isWanted(path) ? [edit] : []) }
    expect((await inspectTests(change)).flags).toEqual([`Tests were skipped or cut short in ${path}.`])
  },
)

test.each([
  ['spaces', `a${filled(' ')}b\ntest:`],
  ['words', `test: ${filled('a ')}`],
])('a rule is found in a Makefile with a megabyte of %s', (_, text) => {
  expect(reachedFrom(['make test'], readMakefile(text)).has('test')).toBe(true)
})
