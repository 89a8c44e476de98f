import { expect, test } from 'vitest'
import { newSandbox } from '../../test/support/sandbox.ts'
import { branchTip, branchTips, currentBranch, gitFolders, headCommit } from './git.ts'
import { readGitFolders } from './git-folders.ts'
import { readLooseBranch, readLooseHead } from './loose-refs.ts'

test('refs and folders read from their files are those that git gives, and git is asked for the rest', async () => {
  const box = newSandbox()
  const repo = box.repository('app', { 'src/a.txt': 'a' })
  const first = box.git(repo, 'rev-parse', 'HEAD')
  const worktree = box.path('work tree')
  box.git(repo, 'worktree', 'add', '-b', 'topic/café', worktree)
  const second = box.commit(worktree, { 'b.txt': 'b' })
  box.git(repo, 'symbolic-ref', 'refs/heads/alias', 'refs/heads/main')

  const folders = { own: `${repo}/.git/worktrees/work-tree`, shared: `${repo}/.git` }
  expect(readGitFolders(worktree)).toEqual(folders)
  expect(readGitFolders(`${worktree}/src`)).toBeNull()
  expect(await gitFolders(`${worktree}/src`)).toEqual(folders)

  expect(readLooseHead(repo)).toEqual({ branch: 'main', commit: first })
  expect(readLooseHead(worktree)).toEqual({ branch: 'topic/café', commit: second })
  expect(readLooseBranch(worktree, 'main')).toBe(first)
  for (const name of ['alias', 'topic', 'main~0', '../heads/main', './main', 'main/']) {
    expect(readLooseBranch(repo, name), name).toBeNull()
  }
  expect(await branchTip(repo, 'alias')).toBe(first)
  expect(await headCommit(`${worktree}/src`)).toBe(second)

  box.git(repo, 'pack-refs', '--all')
  expect(readLooseHead(worktree)).toBeNull()
  expect(await currentBranch(worktree)).toBe('topic/café')
  const third = box.commit(repo, { 'c.txt': 'c' })
  const tips = await branchTips(repo, ['main', 'topic/café', 'gone'])
  expect(['main', 'topic/café', 'gone'].map((name) => tips.get(name))).toEqual([third, second, undefined])

  box.git(repo, 'checkout', '--detach', first)
  expect([await currentBranch(repo), await headCommit(repo)]).toEqual([null, first])
})
