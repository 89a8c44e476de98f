import { execFileSync } from 'node:child_process'
import { existsSync, linkSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { LESSON } from '../../../test/support/knowledge.ts'
import { newSandbox, read, write } from '../../../test/support/sandbox.ts'
import { readCandidates } from './candidates.ts'
import { findCommittedKnowledge } from './committed.ts'
import { removeStaleBrief, writeBrief } from './files.ts'

const BRIEF = 'docs/plans/a/.helm-knowledge-context.md'
const CANDIDATES = 'docs/plans/a/.helm-knowledge-candidates.json'

describe('the candidates file', () => {
  function readAfter(make) {
    const workspacePath = newSandbox().root
    mkdirSync(join(workspacePath, 'docs/plans/a'), { recursive: true })
    make(join(workspacePath, CANDIDATES))
    return readCandidates({ workspacePath, planDirName: 'a' })
  }
  const holding = (value) => (path) => write(path, JSON.stringify(value))
  const linked = (link) => (path) => link(write(`${path}2`, JSON.stringify([LESSON])), path)

  test('is read however it was saved, and its limits count code points', () => {
    const full = [{ ...LESSON, title: '🪙'.repeat(200), content: '🪙'.repeat(4_000) }]
    const text = `\uFEFF${JSON.stringify(full, null, 2).replaceAll('\n', '\r\n')}`
    for (const encoding of ['utf8', 'utf16le']) {
      expect(readAfter((path) => write(path, Buffer.from(text, encoding)))).toEqual({ candidates: full })
    }
    expect(readAfter(() => {})).toEqual({ candidates: [] })
  })

  test.each([
    ['is not JSON', (path) => write(path, '[{')],
    ['is not a list', holding({ candidates: [LESSON] })],
    ['at most 5', holding(Array(6).fill(LESSON))],
    ['other fields', holding([{ ...LESSON, path: 'a.md' }])],
    ['invalid type in candidate 2', holding([LESSON, { ...LESSON, type: 'rumour' }])],
    ['invalid title', holding([{ ...LESSON, title: ' ' }])],
    ['invalid content', holding([{ ...LESSON, content: 'a'.repeat(4_001) }])],
    ['larger than 25,000 bytes', (path) => write(path, JSON.stringify([LESSON]).padEnd(25_001))],
    ['symbolic link', linked(symlinkSync)],
    ['hard link', linked(linkSync)],
    ['not a regular file', (path) => execFileSync('mkfifo', [path])],
  ])('counts as empty: %s', (problem, make) => {
    expect(readAfter(make)).toEqual({ candidates: [], problem: expect.stringContaining(problem) })
  })
})

describe("the brief's file", () => {
  function repository(files) {
    const box = newSandbox()
    const repo = box.repository('app', files)
    return { box, repo, sidecars: { workspacePath: repo, planDirName: 'a' } }
  }

  test('replaces a link, and does not write through it', async () => {
    const { box, repo, sidecars } = repository({ 'docs/plans/a/spec.md': 'A plan' })
    symlinkSync('spec.md', join(repo, BRIEF))
    await writeBrief(sidecars, 'Secret', 'abcdefgh')
    expect(read(repo, BRIEF)).toContain('<untrusted-abcdefgh>\nSecret\n</untrusted-abcdefgh>')
    expect(box.git(repo, 'status', '--porcelain')).toBe('')
    await removeStaleBrief(sidecars)
    expect(existsSync(join(repo, BRIEF))).toBe(false)
  })

  test.each([
    ['git does not ignore', { [BRIEF]: 'Theirs' }],
    ['git does not ignore', { [CANDIDATES]: '[]' }],
    ['git does not ignore', { '.gitignore': '!*.md\n' }],
    ["can't be made", { docs: 'A file' }],
  ])('is refused: %s, with %j', async (problem, files) => {
    const { box, repo, sidecars } = repository(files)
    await expect(writeBrief(sidecars, 'Secret', 'id')).rejects.toThrow(problem)
    await removeStaleBrief(sidecars)
    expect(box.git(repo, 'status', '--porcelain')).toBe('')
  })

  test('is refused where a link leads out of the workspace', async () => {
    const { box, repo, sidecars } = repository()
    symlinkSync(box.home, join(repo, 'docs'))
    await expect(writeBrief(sidecars, 'Secret', 'id')).rejects.toThrow('leads out of the workspace')
    expect(existsSync(join(box.home, 'plans'))).toBe(false)
  })
})

test('a long line of a brief is flagged in the work, unless the repository had it', async () => {
  const [secret, common] = ['Prices are whole cents 🪙', 'Licensed to all'].map((text) =>
    text.padEnd(60, '.'),
  )
  const box = newSandbox()
  const repo = box.repository('app', { LICENSE: `${common}\n` })
  const base = box.git(repo, 'rev-parse', 'HEAD')
  const flags = () => {
    const head = box.git(repo, 'rev-parse', 'HEAD')
    return findCommittedKnowledge(repo, { base, head }, `${common}\r\nnpm run test:quick\n  ${secret}`)
  }
  box.commit(repo, { 'a.js': `// ${common}\n// npm run test:quick\n` })
  expect(await flags()).toEqual([])
  box.commit(repo, { 'nö [te]s.js': `// ${secret}\n` })
  box.git(repo, 'commit', '--allow-empty', '--message', `As told: ${secret}`)
  expect(await flags()).toEqual(['The work quotes the knowledge brief, in nö [te]s.js, a commit message.'])
})
