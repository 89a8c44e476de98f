import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { okenaFolder } from '../../src/okena/folder.ts'
import { projectOf, shareHelmWithOkena, startOkena } from '../support/okena.ts'
import { read, write } from '../support/sandbox.ts'
import { installPlanner, reachesSessions } from '../support/spawners.ts'
import { isAlive, until } from '../support/wait.ts'

const shared = shareHelmWithOkena({ solver: { displayName: { enabled: false } } })
const { helm } = shared

/** An answer of Okena's that comes late shows only in the next reading. */
const reaches = async (item, state) =>
  (await helm.waitFor(item, ({ okenaWorkspace }) => okenaWorkspace.state === state)).okenaWorkspace
const typed = () => shared.okena.actions.filter(({ action }) => /run_command|send_/.test(action))

describe('Open in Okena', () => {
  test("makes a worktree from the Item's own base, and then only focuses it", async () => {
    helm.git('switch', '--quiet', '--create', 'release')
    const base = helm.box.commit(helm.repo, { 'release.txt': '' })
    helm.git('switch', '--quiet', 'main')
    const item = await helm.add({ baseRef: 'release' })
    const { branchName } = await reaches(item, 'create')

    const opened = await helm.act(item, 'open-okena')
    const project = await projectOf(shared, item)
    expect(opened).toEqual({
      worktreePath: project.path,
      projectId: project.id,
      terminalId: shared.okena.focused,
      createdWorkspace: true,
      focused: true,
      activated: expect.any(Boolean),
      notified: false,
      hint: `${item.number} is open in Okena.`,
    })
    expect([helm.git('rev-parse', branchName), helm.git('branch', '--show-current')]).toEqual([base, 'main'])
    expect(await reaches(item, 'open')).toMatchObject({ branchName, worktreePath: project.path })
    expect((await helm.cli('item', 'open-okena', item.number)).stdout).toContain(project.path)
    expect((await helm.cli('show', item.number)).stdout).toMatch(/Okena +\w/)
    expect([project.panes.length, typed()]).toEqual([1, []])

    project.panes[0].isDetached = true
    shared.okena.quirks.omitsIds = true
    expect(await helm.act(item, 'open-okena')).toMatchObject({
      terminalId: project.panes[1].id,
      createdWorkspace: false,
    })
    shared.okena.quirks.refuses = 'focus_terminal'
    expect((await helm.act(item, 'open-okena')).focused).toBe(false)
    expect(await helm.settled(await helm.act(item, 'start'))).toMatchObject({ status: 'review', branchName })
  })

  test('finds finished work on disk, on its branch or on the remote', async () => {
    const { okena } = shared
    const item = await helm.solve()
    const { path } = item.workspace
    await reaches(item, 'register')
    const standalone = okena.addProject(path)
    await reaches(item, 'standalone')
    expect((await helm.try(item, 'open-okena')).error).toContain('Remove it there')
    await okena.closeProject(standalone)

    write(join(path, 'loose.txt'), 'mine')
    await helm.act(item, 'clean')
    await reaches(item, 'local')
    await helm.act(item, 'open-okena')
    expect(read(path, 'loose.txt')).toBe('mine')

    const pushed = helm.box.commit(path, { 'theirs.txt': '' })
    helm.box.addRemote(helm.repo)
    await helm.act(item, 'clean')
    helm.git('branch', '--delete', '--force', item.branchName)
    await reaches(item, 'remote')
    await helm.act(item, 'open-okena')
    expect([helm.box.git(path, 'rev-parse', 'HEAD'), typed()]).toEqual([pushed, []])
  })

  test('opens Main for an Item that works there, and refuses a draft', async () => {
    const item = await helm.add({ solverWorkspace: 'main' })
    await reaches(item, 'main')
    expect((await helm.act(item, 'open-okena')).projectId).toBe(shared.okena.projects[0].id)
    expect((await helm.try(await helm.add({ projectSlug: null }), 'open-okena')).status).toBe(400)
  })

  test('waits for a project that Okena is still creating, and fails if that disappears', async () => {
    shared.okena.quirks.createsSlowly = true
    const item = await helm.add()
    const failing = helm.try(item, 'open-okena')
    await shared.okena.closeProject(await until(() => projectOf(shared, item)))
    expect(await failing).toMatchObject({ status: 503, error: expect.stringContaining('is gone') })

    const opening = helm.act(item, 'open-okena')
    const project = await until(() => projectOf(shared, item))
    project.isCreating = false
    expect((await opening).terminalId).toBe(project.panes[0].id)
  })
})

describe('finding Okena', () => {
  test('knows its folder on each system, and takes a relative XDG_CONFIG_HOME for none', () => {
    expect(okenaFolder('darwin', { XDG_CONFIG_HOME: '/x' }, '/h')).toBe(
      '/h/Library/Application Support/okena',
    )
    expect(okenaFolder('linux', { XDG_CONFIG_HOME: '/x' }, '/h')).toBe('/x/okena')
    expect(okenaFolder('linux', { XDG_CONFIG_HOME: 'x' }, '/h')).toBe('/h/.config/okena')
  })

  test('reads its files anew for each call, and names what is wrong', async () => {
    const item = await helm.add({ solverWorkspace: 'main' })
    const path = shared.okena.pathOf('remote.json')
    const sound = read(path)
    onTestFinished(() => write(path, sound))
    const { child, done } = helm.box.spawn('/bin/sh', ['-c', ':'])
    await done
    const cases = [
      [{ pid: child.pid }, 'Okena is not running'],
      [{ pid: 'none' }, 'remote.json is not as Okena writes it'],
      [{ local_endpoint: { kind: 'unix_socket', path: helm.box.path('gone.sock') } }, 'gone.sock (ENOENT)'],
    ]
    for (const [change, message] of cases) {
      write(path, JSON.stringify({ ...JSON.parse(sound), ...change }))
      expect(await helm.try(item, 'open-okena')).toMatchObject({
        status: 503,
        error: expect.stringContaining(message),
      })
    }
    await reaches(item, 'unavailable')
    write(path, `\uFEFF${JSON.stringify({ ...JSON.parse(sound), pid: 0 })}\r\n`)
    expect((await helm.act(item, 'open-okena')).focused).toBe(true)
  })

  test('prefers the profile that has the repository, and sends its token over TCP', async () => {
    const repo = helm.box.repository('other')
    await helm.reconfigure(({ projects }) => projects.push({ slug: 'other', repoPath: repo }))
    const item = await helm.add({ projectSlug: 'other', solverWorkspace: 'main' })
    expect((await helm.try(item, 'open-okena')).error).toContain(`${repo} is not open in Okena`)

    const tcpHost = process.platform === 'linux' ? '127.0.0.2' : '127.0.0.1'
    const work = await startOkena({ box: helm.box, repo: `${repo}/` }, { profile: 'work', tcpHost })
    onTestFinished(() => work.close())
    const profiles = { profiles: [{ id: 'default' }, { id: 'work' }], last_used: 'default' }
    write(work.pathOf('../../profiles.json'), JSON.stringify(profiles))
    expect((await helm.act(item, 'open-okena')).terminalId).toBe(work.focused)
    rmSync(work.pathOf('cli.json'))
    expect((await helm.try(item, 'open-okena')).error).toContain('Run `okena state`')
  })

  test('reads an Item while Okena hangs, with one request waiting there', async () => {
    const item = await helm.add()
    await reaches(item, 'create')
    shared.okena.quirks.hangs = true
    for (let count = 0; count < 3; count++) await helm.item(item)
    await until(() => shared.okena.unanswered.size > 0)
    expect(shared.okena.unanswered.size).toBe(1)
    for (const response of shared.okena.unanswered) response.destroy()
  })
})

describe('planning', () => {
  test("Okena's pane is found by its name's ending, and replaced for another session", async () => {
    installPlanner(helm)
    const item = await helm.add({ spawner: 'okena', title: 'Gift cards' })
    const plan = await helm.act(item, 'plan')
    const project = await projectOf(shared, item)
    const [first] = project.panes
    expect(first.name).toBe(`plan: Gift cards [helm:${item.id}]`)
    first.name = `mine [helm:${item.id}]`
    const own = shared.okena.addPane(project)
    project.panes.reverse()
    await helm.act(item, 'plan')
    expect([(await helm.act(item, 'open-okena')).terminalId, typed().length]).toEqual([first.id, 1])

    await reachesSessions(plan, 1)
    await helm.act(item, 'plan', { solverModel: 'opus' })
    const pids = (await reachesSessions(plan, 2)).map((line) => Number.parseInt(line, 10))
    await until(() => !isAlive(pids[0]))
    project.panes[1].type('\r')
    await until(() => project.panes[1].screen.trimEnd().endsWith('$'))
    await helm.act(item, 'plan', { solverModel: 'opus' })
    expect(await reachesSessions(plan, 3)).toHaveLength(3)
    expect([project.panes.length, own.typed]).toEqual([2, ''])
  })

  test('no other Spawner stands in for an Okena that is away', async () => {
    await shared.okena.stopListening()
    onTestFinished(() => shared.okena.listen())
    expect(await helm.try(await helm.add(), 'plan', { spawner: 'okena' })).toMatchObject({
      status: 503,
      error: expect.stringContaining('Okena is not running'),
      sessionMayExist: false,
    })
  })
})
