import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { read, write } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'
import { startHelmForTerminals } from '../support/terminals.ts'
import { until } from '../support/wait.ts'

describe('clean and restore', () => {
  test('bring back dirty, staged and untracked files, byte for byte, with modes and links', async () => {
    const files = {
      '.gitattributes': '*.txt text=auto\n',
      'edited.txt': 'old\n',
      'deleted.txt': 'x\n',
      'staged.txt': 'old\n',
      'was-file': 'x\n',
    }
    const helm = await startHelm({ files })
    const item = await helm.solve()
    const { path } = item.workspace
    write(join(path, 'staged.txt'), 'staged\n')
    helm.box.git(path, 'add', 'staged.txt')
    rmSync(join(path, 'deleted.txt'))
    rmSync(join(path, 'was-file'))
    const contents = {
      'edited.txt': 'windows\r\n',
      'staged.txt': 'edited again\n',
      'was-file/café "x"\n.txt': 'new',
      'run.sh': '#!/bin/sh',
    }
    for (const [name, content] of Object.entries(contents)) write(join(path, name), content)
    chmodSync(join(path, 'run.sh'), 0o755)
    symlinkSync('nowhere', join(path, 'link'))
    const status = helm.box.git(path, 'status', '--porcelain')

    const cleaned = await helm.cli('item', 'clean', item.number)
    expect(cleaned.stdout).toMatch(/refs\/helm\/snapshots\/.*\n +`helm item restore P-0001`/)
    expect(existsSync(path)).toBe(false)
    helm.git('gc', '--quiet', '--prune=now')
    await helm.restart()

    expect((await helm.act(item, 'restore')).workspace).toMatchObject({ path, cleaned: false })
    for (const [name, content] of Object.entries(contents)) expect(read(path, name)).toBe(content)
    expect([lstatSync(join(path, 'run.sh')).mode & 0o100, readlinkSync(join(path, 'link'))]).toEqual([
      0o100,
      'nowhere',
    ])
    expect(helm.box.git(path, 'show', ':staged.txt')).toBe('staged')
    expect(helm.box.git(path, 'status', '--porcelain')).toBe(status)
    expect(helm.git('stash', 'list')).toBe('')
  })

  test('keep the commits of a repository with no remote, even if the branch is deleted afterwards', async () => {
    const helm = await startHelm()
    const item = await helm.solve()
    await helm.act(item, 'status', { status: 'done' })
    await helm.act(item, 'clean')
    expect(helm.git('rev-parse', item.branchName)).toBe(item.verification.commit)

    helm.git('branch', '-D', item.branchName)
    helm.git('reflog', 'expire', '--expire=now', '--all')
    helm.git('gc', '--quiet', '--prune=now')
    await helm.act(item, 'restore')
    expect(read(item.workspace.path, 'work.txt')).toBe('P-0001 run 1\n')
  })

  test('name what they would destroy first, but not what Helm copied or installed', async () => {
    const project = {
      copyFiles: ['.env', 'local/*.json', 'other.env'],
      setup: ['mkdir deps; touch deps/x'],
      verify: ['touch check.log'],
    }
    const helm = await startHelm({ files: { '.gitignore': '*.env\nlocal/\ndeps/\n*.log\n*.db\n' }, project })
    for (const name of ['.env', 'other.env', 'local/a.json']) write(join(helm.repo, name), 'original')
    const item = await helm.solve()
    const { path } = item.workspace
    write(join(path, 'notes.db'), 'precious')
    write(join(path, '.env'), 'edited')
    helm.box.git(path, 'init', '--quiet', 'nested')

    expect(await helm.try(item, 'clean')).toMatchObject({
      status: 409,
      code: 'unsaved_files',
      files: ['.env', 'nested/', 'notes.db'],
    })
    expect(read(path, 'notes.db')).toBe('precious')
    await helm.act(item, 'clean', { force: true })
    expect(existsSync(path)).toBe(false)
  })

  test('do not take later files in what set-up made for its own', async () => {
    const project = { setup: ['mkdir -p db out; touch db/stamp out/built; echo example > .env'] }
    const helm = await startHelm({ files: { '.gitignore': '.env\nout/\n' }, project })
    helm.agent('echo x > work.txt')
    const item = await helm.solve()
    const { path } = item.workspace
    for (const name of ['db/001.sql', 'out/notes.md', '.env']) write(join(path, name), 'mine')

    expect((await helm.try(item, 'clean')).files).toEqual(['.env', 'out/notes.md'])
    await helm.act(item, 'clean', { force: true })
    await helm.act(item, 'restore')
    expect(readdirSync(join(path, 'db'))).toEqual(['001.sql'])
  })

  test('keep an edit that git was told to overlook, and keep it overlooked', async () => {
    const helm = await startHelm()
    const item = await helm.solve()
    helm.box.git(item.workspace.path, 'update-index', '--skip-worktree', 'README.md')
    write(join(item.workspace.path, 'README.md'), 'local secret')
    await helm.act(item, 'clean')
    await helm.followUp(item)
    expect([
      read(item.workspace.path, 'README.md'),
      helm.git('show', `${item.branchName}:README.md`),
    ]).toEqual(['local secret', 'hello'])
  })

  test('lose nothing when a restore is cut off and somebody works in what it left', async () => {
    const helm = await startHelm()
    const item = await helm.solve()
    const { path } = item.workspace
    write(join(path, 'saved.txt'), 'saved')
    await helm.act(item, 'clean')
    const gate = helm.gate('checkout')
    helm.hook('post-checkout', gate.shell)
    const restoring = helm.try(item, 'restore').catch(() => {})
    await gate.reached()
    await helm.restart()
    await restoring
    gate.open()
    write(join(path, 'later.txt'), 'later')

    expect((await helm.item(item)).workspace.cleaned).toBe(true)
    await helm.act(item, 'clean')
    await helm.act(item, 'restore')
    expect([read(path, 'saved.txt'), read(path, 'later.txt')]).toEqual(['saved', 'later'])
  })

  test.each([true, false])(
    'leave a worktree whose drive is away in working order (locked: %s)',
    async (isLocked) => {
      const helm = await startHelm()
      const item = await helm.solve()
      write(join(item.workspace.path, 'draft.txt'), 'draft')
      if (isLocked) helm.git('worktree', 'lock', item.workspace.path)
      renameSync(`${helm.repo}-worktrees`, helm.box.path('unplugged'))
      expect((await helm.try(item, 'clean')).status).toBe(isLocked ? 409 : 200)
      renameSync(helm.box.path('unplugged'), `${helm.repo}-worktrees`)

      await helm.followUp(item)
      expect(helm.git('show', `${item.branchName}:draft.txt`)).toBe('draft')
    },
  )

  test('keep what a person wrote during a check, or between two tries of set-up', async () => {
    const helm = await startHelm({
      files: { '.gitignore': '*.cfg\n' },
      project: { setup: ['[ -e local.cfg ] || echo template > local.cfg; test -e "$HOME/ready"'] },
    })
    const failed = await helm.solve()
    write(join(failed.workspace.path, 'local.cfg'), 'filled in')
    write(join(helm.box.home, 'ready'), '')
    expect((await helm.try(await helm.rerun(failed), 'clean')).files).toEqual(['local.cfg'])

    const gate = helm.gate('check')
    await helm.cli('project', 'set', 'app', '--no-setup', '--verify', gate.shell)
    const item = await helm.add({ run: 'now' })
    await gate.reached()
    const { path } = (await helm.item(item)).workspace
    for (const name of ['notes.md', 'mine.cfg']) write(join(path, name), 'mine')
    gate.open()
    expect((await helm.try(await helm.settled(item), 'clean')).files).toEqual(['mine.cfg'])
    await helm.act(item, 'clean', { force: true })
    await helm.act(item, 'restore')
    expect(read(path, 'notes.md')).toBe('mine')
  })

  test("refuse in the middle of a merge, and don't move the Item's branch onto a person's experiment", async () => {
    const helm = await startHelm()
    const item = await helm.solve()
    const { path } = item.workspace
    helm.box.commit(helm.repo, { 'work.txt': 'conflicting' })
    expect(() => helm.box.git(path, 'merge', 'main')).toThrow()
    expect((await helm.try(item, 'clean')).error).toContain('in the middle of a merge')

    helm.box.git(path, 'merge', '--abort')
    helm.box.git(path, 'switch', '--quiet', '-c', 'experiment')
    helm.box.commit(path, { 'idea.txt': 'idea' })
    await helm.act(item, 'clean')
    expect(helm.git('rev-parse', item.branchName)).toBe(item.verification.commit)
  })

  test('run teardown first, and keep the worktree when it fails', async () => {
    const helm = await startHelm({
      project: { teardown: ['echo "$HELM_PORT" > "$HOME/down"; test -e "$HOME/may"'] },
    })
    const item = await helm.solve()
    expect((await helm.try(item, 'clean')).error).toContain('The teardown step')
    expect(existsSync(item.workspace.path)).toBe(true)
    write(join(helm.box.home, 'may'), '')
    expect((await helm.act(item, 'clean')).workspace.cleaned).toBe(true)
    expect(read(helm.box.home, 'down')).toBe(`${item.workspace.port}\n`)
  })

  test('leave alone a path that has become a link to something else, and a running Item', async () => {
    const helm = await startHelm()
    const item = await helm.solve()
    renameSync(item.workspace.path, helm.box.path('moved'))
    symlinkSync(helm.repo, item.workspace.path)
    expect((await helm.try(item, 'clean', { force: true })).error).toContain('Helm leaves it alone')
    expect(readdirSync(helm.repo).sort()).toEqual(['.git', 'README.md'])

    helm.agent('gate never')
    expect((await helm.try(await helm.add({ run: 'now' }), 'clean')).code).toBe('wrong_state')
  })

  test('do not put saved files over a branch that has moved, and say where they are', async () => {
    const helm = await startHelm()
    const item = await helm.solve()
    write(join(item.workspace.path, 'draft.txt'), 'draft')
    await helm.act(item, 'clean')
    helm.git('switch', '--quiet', item.branchName)
    helm.box.commit(helm.repo, { 'later.txt': 'later' })
    helm.git('switch', '--quiet', 'main')

    const advice = /`git (cherry-pick [^`]+)`/.exec((await helm.cli('item', 'restore', '1')).stdout)[1]
    helm.box.git(item.workspace.path, ...advice.split(' '))
    expect([read(item.workspace.path, 'draft.txt'), read(item.workspace.path, 'later.txt')]).toEqual([
      'draft',
      'later',
    ])
  })

  test('are not needed for a follow-up, which brings the worktree back and sets it up again', async () => {
    const helm = await startHelm({ project: { setup: ['echo >> "$HOME/setups"'] } })
    const item = await helm.solve()
    write(join(item.workspace.path, 'draft.txt'), 'draft')
    await helm.act(item, 'clean')
    await helm.followUp(item)
    expect([helm.git('show', `${item.branchName}:draft.txt`), read(helm.box.home, 'setups')]).toEqual([
      'draft',
      '\n\n',
    ])
  })
})

describe('automatic clean-up', () => {
  test('takes finished Items after the configured time, and keeps what it cannot save or has a terminal in it', async () => {
    const helm = await startHelmForTerminals({ files: { '.gitignore': '*.db\n' } })
    const [done, precious, inReview] = [await helm.solve(), await helm.solve(), await helm.solve()]
    const inUse = await helm.solve()
    await helm.post('/terminals', { item: inUse.number })
    write(join(precious.workspace.path, 'notes.db'), 'precious')
    for (const item of [done, precious, inUse]) await helm.act(item, 'status', { status: 'done' })
    await helm.restart()
    expect((await helm.cli('doctor')).stdout).toMatch(/app worktrees +[\d.]+ [KM]B in .*free/)
    expect(existsSync(done.workspace.path)).toBe(true)

    await helm.reconfigure((config) => Object.assign(config.cleanup, { afterHours: 0.0005 }))
    await helm.waitFor(done, ({ workspace }) => workspace.cleaned)
    await until(async () => (await helm.eventTypes(precious)).includes('workspace_kept'))
    await until(async () => (await helm.eventTypes(inUse)).includes('workspace_kept'))
    expect([done, precious, inReview, inUse].map(({ workspace }) => existsSync(workspace.path))).toEqual([
      false,
      true,
      true,
      true,
    ])
  })
})
