import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { applyPatch } from 'diff'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { seeded, textOf } from '../../test/support/fuzz.ts'
import { diffCommits } from './diff.ts'

function emptyRepository() {
  const path = mkdtempSync(join(tmpdir(), 'helm-diff-'))
  onTestFinished(() => rmSync(path, { recursive: true }))
  const git = (args, input) => execFileSync('git', args, { cwd: path, input, encoding: 'utf8' }).trim()
  git(['init', '--quiet'])
  const entryOf = ([name, text]) => `100644 blob ${git(['hash-object', '-w', '--stdin'], text)}\t${name}\0`
  const treeOf = (files) => git(['mktree', '-z'], [...files].map(entryOf).join(''))
  return { diff: (before, after) => diffCommits(path, treeOf(before), treeOf(after)) }
}

test('the patches turn the old files into the new, whatever their names and lines', async () => {
  const { diff } = emptyRepository()
  const name = textOf([...'a "\\\n\t\x07\x1b\x7f:*é-\u2028', ' b'], 3).map((text) => text || 'a')
  const text = textOf(['a\n', 'b', '\n', 'diff --git a/a b/a\n', '@@ -1 +1 @@\n', '\\ No newline\n'], 5)
  const files = fc.array(fc.tuple(name, text), { maxLength: 4 }).map((entries) => new Map(entries))
  const property = fc.asyncProperty(files, files, async (before, after) => {
    const patched = new Map(before)
    for (const { path, oldPath, status, patch, lineCount } of await diff(before, after)) {
      expect(patch).not.toBeNull()
      expect(lineCount).toBe(after.get(path)?.match(/[^\n]*\n|[^\n]+/g)?.length ?? null)
      const hunks = /\n@@ .*/s.exec(patch)?.[0] ?? ''
      patched.delete(oldPath ?? path)
      if (status !== 'deleted') patched.set(path, applyPatch(before.get(oldPath ?? path) ?? '', hunks))
    }
    expect(patched).toEqual(after)
  })
  await fc.assert(property, seeded(10))
})

test('a file with a control character in its name has its patch', async () => {
  const [{ patch }] = await emptyRepository().diff([], [['a\x07\x1b', 'text\n']])
  expect(patch).toContain('+text')
})
