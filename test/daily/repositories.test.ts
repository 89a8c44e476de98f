import { existsSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { read, write } from '../support/sandbox.ts'
import { newHelm, startHelm } from '../support/setup.ts'

describe('the base branch', () => {
  test('is detected, or said to be ambiguous; a configured one wins', async () => {
    const helm = await newHelm().serve()
    const { box } = helm
    const add = (repoPath, more) => helm.call('POST', '/projects', { repoPath, ...more })

    expect((await add(box.repository('trunk-only', undefined, 'trunk'))).data.baseBranch).toBe('trunk')
    expect((await add(box.repository('odd-name', undefined, 'release/1'))).data.baseBranch).toBe('release/1')

    const both = box.repository('both')
    box.git(both, 'branch', 'master')
    expect((await add(both)).error).toMatch(/ambiguous: it has main and master.*--base-branch/)
    expect((await add(both, { baseBranch: 'mian' })).code).toBe('unknown_ref')
    expect((await add(both, { baseBranch: 'master', slug: 'chosen' })).data.baseBranch).toBe('master')

    box.git(box.addRemote(both), 'symbolic-ref', 'HEAD', 'refs/heads/master')
    box.git(both, 'update-ref', '-d', '--no-deref', 'refs/remotes/origin/HEAD')
    expect((await add(both, { slug: 'asked' })).data.baseBranch).toBe('master')

    box.git(box.root, 'init', '--quiet', 'empty')
    expect((await add(box.path('empty'))).error).toContain('no commits yet')
    expect((await add(box.home)).error).toContain('not a git repository')
  })
})

describe('repositories as people have them', () => {
  test('any title gives a valid, bounded, unique branch, and is shown unchanged', async () => {
    const helm = await startHelm({
      solver: { concurrency: 10 },
      prepare: (helm) => helm.git('branch', 'helm'),
    })
    const titles = ['修复登录', '🔥🔥', '--force', 'a..b.lock', 'x'.repeat(300)].flatMap((title) => [
      title,
      title,
    ])
    helm.agent('echo x > work.txt')
    const items = await Promise.all(titles.map((title) => helm.solve({ title })))

    expect(items.map(({ title, status }) => [title, status])).toEqual(
      titles.map((title) => [title, 'review']),
    )
    expect(new Set(items.map(({ branchName }) => branchName)).size).toBe(10)
    for (const { branchName } of items) {
      expect(helm.git('check-ref-format', '--branch', branchName)).toBe(branchName)
      expect(branchName.length).toBeLessThanOrEqual(70)
    }
  })

  test('five Items start at once beside a held config.lock, which stays', async () => {
    const helm = await startHelm({
      solver: { concurrency: 5 },
      prepare: (helm) => helm.box.addRemote(helm.repo),
    })
    helm.git('config', 'branch.autoSetupMerge', 'always')
    const lock = write(join(helm.repo, '.git/config.lock'), 'held')
    const items = await Promise.all(Array.from({ length: 5 }, () => helm.solve()))
    expect(items.map(({ status }) => status)).toEqual(Array(5).fill('review'))
    expect(read(lock)).toBe('held')
  })

  test('a checkout that fails is rolled back whole', async () => {
    const helm = await startHelm({ files: { '.gitattributes': '*.bin filter=broken\n', 'a.bin': 'x' } })
    helm.git('config', 'filter.broken.smudge', 'echo "filter says no" >&2; false')
    helm.git('config', 'filter.broken.required', 'true')
    expect(await helm.solve()).toMatchObject({
      status: 'failed',
      errorPhase: 'worktree',
      errorMessage: expect.stringContaining('filter says no'),
      branchName: null,
    })
    expect([helm.git('branch', '--list', 'helm/*'), readdirSync(`${helm.repo}-worktrees`)]).toEqual(['', []])
    expect(helm.git('worktree', 'list').split('\n')).toHaveLength(1)
  })

  test('.lfsconfig without git-lfs works, and so does a post-checkout hook that fails', async () => {
    const files = {
      '.lfsconfig': '[lfs]\nurl = https://lfs.example\n',
      '.gitattributes': '*.bin filter=lfs\n',
      'a.bin': 'pointer',
    }
    const helm = await startHelm({ files })
    helm.hook('post-checkout', 'echo "git-lfs was not found"; exit 2')
    const item = await helm.solve()
    expect(item.status).toBe('review')
    expect(await helm.notices(item)).toContain('git-lfs was not found')
  })

  test("a slow checkout outlasts the agent's limit, and can be cancelled, as can one that waits for it", async () => {
    const helm = await startHelm({ solver: { timeoutMinutes: 0.01 } })
    helm.hook('post-checkout', `sleep 1.5; ${helm.gate('checkout').shell}`)
    const slow = await helm.add({ run: 'now' })
    await helm.gate('checkout').reached()
    const waiting = await helm.add({ run: 'now' })

    for (const item of [waiting, slow]) {
      expect(await helm.act(item, 'cancel')).toMatchObject({ status: 'cancelled', branchName: null })
    }
    expect([helm.git('branch', '--list', 'helm/*'), readdirSync(`${helm.repo}-worktrees`)]).toEqual(['', []])
  })

  test("the user's git settings change neither the diff nor what is committed", async () => {
    const files = { 'café x.txt': 'one\n', 'old name.txt': 'a\nb\nc\nd\n', 'q"uote.txt': 'x\n' }
    const helm = await startHelm({ files })
    helm.agent(`echo two >> 'café x.txt'; echo y >> 'q"uote.txt'; mv 'old name.txt' 'new name.txt'`)
    const plain = await helm.get(`/items/${(await helm.solve()).id}/diff`)
    const settings = {
      'diff.external': 'false',
      'diff.noprefix': 'true',
      'diff.renames': 'false',
      'diff.context': '0',
      'color.ui': 'always',
      'color.diff': 'always',
      'status.showUntrackedFiles': 'no',
      'status.branch': 'true',
      'log.showSignature': 'true',
      'merge.ff': 'false',
    }
    for (const [name, value] of Object.entries(settings)) helm.git('config', name, value)
    const item = await helm.solve()

    expect((await helm.get(`/items/${item.id}/diff`)).files).toEqual(plain.files)
    expect(plain.files).toMatchObject([
      {
        path: 'café x.txt',
        status: 'modified',
        additions: 1,
        patch: expect.stringMatching(/^diff --git a\/café x.txt[\s\S]*\n one\n\+two\n$/),
      },
      { path: 'new name.txt', oldPath: 'old name.txt', status: 'renamed', collapsed: false },
      { path: 'q"uote.txt', patch: expect.stringContaining('+y') },
    ])
    expect((await helm.act(item, 'merge')).deployState.mergeSha).toBe(helm.git('rev-parse', 'main'))
  })

  test.each([
    [
      'a path with spaces and quotes, behind a link',
      (box) => {
        symlinkSync(box.repository(`a & b/it's $HOME "x"`), box.path('link'))
        return box.path('link')
      },
    ],
    [
      'a linked worktree',
      (box) => {
        box.git(box.repository('first'), 'worktree', 'add', '--quiet', '-b', 'side', box.path('second'))
        return box.path('second')
      },
    ],
    [
      'a bare repository',
      (box) => {
        box.git(box.root, 'clone', '--quiet', '--bare', box.repository('first'), 'bare.git')
        return box.path('bare.git')
      },
    ],
    [
      'a sparse checkout with a tag named like its branch',
      (box) => {
        const repo = box.repository('sparse', { 'in/a': 'a', 'out/b': 'b' })
        box.git(repo, 'tag', 'main')
        box.commit(repo, { 'in/c': 'c' })
        box.git(repo, 'sparse-checkout', 'set', 'in')
        return repo
      },
    ],
  ])('%s is worked on, merged, cleaned and restored', async (_, make) => {
    const helm = await newHelm().serve()
    const repoPath = make(helm.box)
    await helm.post('/projects', { repoPath, slug: 'app', verify: ['test -f work.txt'] })
    helm.agent('echo x > work.txt')
    const item = await helm.solve()

    expect(item.verification).toMatchObject({ state: 'passed', flags: [] })
    await helm.act(item, 'merge')
    expect(helm.box.git(repoPath, 'diff', '--name-status', 'refs/heads/main^', 'refs/heads/main')).toBe(
      'A\twork.txt',
    )
    await helm.act(item, 'clean')
    await helm.act(item, 'restore')
    expect(helm.box.git(item.workspace.path, 'status', '--porcelain')).toBe('')
  })

  test('a submodule is set up, and its own commits and ignored files keep the worktree from being cleaned', async () => {
    const helm = await startHelm({ project: { verify: ['test -f lib/README.md'] } })
    helm.git('config', '--global', 'protocol.file.allow', 'always')
    helm.git(
      'submodule',
      '--quiet',
      'add',
      helm.box.repository('lib', { 'README.md': 'lib', '.gitignore': '.env' }),
      'lib',
    )
    helm.git('commit', '--quiet', '--message', 'Add lib')
    const item = await helm.solve()
    expect(item.verification.state).toBe('passed')

    helm.box.commit(join(item.workspace.path, 'lib'), { 'new.txt': 'new', '.env': 'KEY=1' })
    expect(await helm.try(item, 'clean')).toMatchObject({
      code: 'unsaved_files',
      files: ['lib/', 'lib/.env'],
    })
  })

  test('a repository that is gone fails the Item with its path', async () => {
    const helm = await startHelm({ project: { repoPath: '~/nowhere', baseBranch: 'main' } })
    expect((await helm.solve()).errorMessage).toContain(`${helm.box.home}/nowhere does not exist`)
    expect((await helm.cli('doctor')).code).toBe(1)
    expect(existsSync(join(helm.box.home, 'nowhere-worktrees'))).toBe(false)
  })
})

describe('size', () => {
  test('a 20 MB line, a binary and a small edit are all listed, the large ones collapsed', async () => {
    const helm = await startHelm()
    helm.agent(
      `head -c 20000000 /dev/zero | tr '\\0' x > big.txt; head -c 100 /dev/zero > blob.bin; echo more >> README.md`,
    )
    const item = await helm.solve()
    expect((await helm.get(`/items/${item.id}/diff`)).files).toMatchObject([
      { path: 'README.md', collapsed: false, patch: expect.stringContaining('+more') },
      { path: 'big.txt', collapsed: true, patch: null, additions: 1 },
      { path: 'blob.bin', binary: true, patch: null },
    ])
  })
})
