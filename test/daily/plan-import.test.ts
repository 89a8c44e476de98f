import { existsSync, linkSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { stateOf } from '../support/folder-state.ts'
import { write } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'
import { until } from '../support/wait.ts'

const uuid = (number) => `aaaaaaaa-0000-4000-8000-${String(number).padStart(12, '0')}`
const MARCH = Date.parse('2025-03-01T09:00:00.000Z')
const DAY = 24 * 60 * 60 * 1000

function planOf(helm, id, fields = {}) {
  return { id, dirPath: helm.repo, title: `Plan ${id}`, description: 'Do it.', ...fields }
}

function send(helm, files, options = {}) {
  const encode = ([name, content]) => ({
    name,
    dataBase64: Buffer.from(typeof content === 'string' ? content : JSON.stringify(content)).toString(
      'base64',
    ),
  })
  return helm.call('POST', '/plans/import', { files: Object.entries(files).map(encode), ...options })
}

async function itemsByTitle(helm, headers) {
  return Object.fromEntries((await helm.get('/items', headers)).map((item) => [item.title, item]))
}

describe('helm import', () => {
  test('turns a config folder into Items that nobody runs, once, and leaves the folder as it was', async () => {
    const helm = await startHelm()
    const own = await helm.add({ title: 'Here before' })
    const folder = helm.box.path('old/config')
    const yaml = `plans:
  ${helm.repo}/src:
    items:
      - { id: ${uuid(1)}, humanId: P-0009, title: Café, description: "One\\nTwo", status: done, type: bug,
          completionNotes: Fixed and tested., createdAt: ${MARCH}, stateUpdatedAt: ${MARCH + DAY} }
      - { id: 007, humanId: P-0001, title: 2024, description: '', status: startable, priority: high }
      - { id: c, title: Pending, description: x, status: pending }
      - { id: d, title: Doing, description: x, status: doing, sessionId: gone }
      - { id: e, title: Testing, description: x, status: wait-tests }
      - { id: f, title: Asking, description: x, status: question, stateInfo: Which port? }
      - { id: ${uuid(2)}, title: Outdated, description: x, updatedAt: ${MARCH} }
    dependencies:
      - { fromId: ${uuid(1)}, toId: 007 }
`
    write(join(folder, 'plans.yaml'), Buffer.from(`\uFEFF${yaml.replaceAll('\n', '\r\n')}`, 'utf16le'))
    const newer = planOf(helm, uuid(2), { _fileVersion: 1, title: 'Newer', updatedAt: MARCH + DAY })
    write(join(folder, `plans/${encodeURIComponent(helm.repo)}@${uuid(2)}.json`), JSON.stringify(newer))
    const dependencies = [
      { fromId: 'P-0001', toId: 'c' },
      { fromId: 'deleted', toId: 'c' },
    ]
    write(join(folder, 'plan-dependencies.json'), JSON.stringify({ version: 1, dependencies }))
    write(join(folder, 'settings.yaml'), 'activeProfile: default')
    const before = stateOf(folder)

    const preview = await helm.cli('import', helm.box.path('old'), '--dry-run')
    expect(preview.stdout).toContain('Would add 7 Items and 2 links.')
    expect(await helm.get('/items')).toHaveLength(1)

    await helm.post('/queue/resume')
    const { stdout, code } = await helm.cli('import', folder)
    expect(code).toBe(0)
    expect(stdout).toMatch(/^P-0002 +Done +app +Café \(was P-0009\)$/m)
    expect(stdout).toContain('Link dropped: deleted → c. The plan "deleted" is missing')
    expect(stateOf(folder)).toEqual(before)

    const items = await itemsByTitle(helm)
    expect(items).toMatchObject({
      Café: {
        id: uuid(1),
        status: 'done',
        planType: 'bug',
        baseRef: 'main',
        resultSummary: 'Fixed and tested.',
        verification: { state: 'none' },
        createdAt: '2025-03-01T09:00:00.000Z',
        completedAt: '2025-03-02T09:00:00.000Z',
      },
      2024: { status: 'ready', workMode: null, dependsOn: [uuid(1)], blockedBy: [] },
      // P-0001 is the old number, and not Helm's own first Item.
      Pending: { status: 'inbox', dependsOn: [items[2024].id], blockedBy: [{ reason: 'open' }] },
      Doing: { status: 'active', workMode: 'manual', claimedBy: null, blockedReason: null },
      Testing: { status: 'review', workMode: null },
      Asking: { status: 'active', blockedReason: 'Which port?' },
      Newer: { id: uuid(2), status: 'inbox' },
    })
    expect((await helm.item(items[2024])).sourceTask.metadata).toEqual({
      priority: 'high',
      'Former number': 'P-0001',
    })
    expect(await helm.get(`/items/${uuid(1)}/events`)).toMatchObject([
      { type: 'item_imported', payload: { from: join(folder, 'plans.yaml') } },
    ])

    // A second import undoes nothing that a person did since, and the old names still resolve.
    await helm.act(items.Pending, 'unlink', { blocker: items[2024].id })
    const again = JSON.parse((await helm.cli('import', join(folder, 'plans'), '--json')).stdout)
    expect(again).toMatchObject({ linksAdded: 0, plans: [{ isNew: false, id: uuid(2) }] })
    expect(again.droppedLinks.map(({ reason }) => reason).join()).toContain('removed in Helm')
    expect((await helm.cli('import', folder)).stdout).toContain('7 plans are already here.')
    await send(helm, { 'links.json': { dependencies: [{ fromId: 'P-0001', toId: 'e' }] } })
    expect((await helm.item(items.Testing)).dependsOn).toEqual([items[2024].id])
    expect(await helm.item(own)).toMatchObject({ updatedAt: own.updatedAt })

    expect(existsSync(join(helm.box.home, 'runs'))).toBe(false)
    await helm.act(items[2024], 'enqueue')
    expect(await helm.settled(items[2024])).toMatchObject({ status: 'review' })

    // Another Profile gets Items of its own, although the UUID is taken.
    const { profile } = await helm.post('/profiles', { name: 'Home', enabledProjects: ['app'] })
    await helm.post(`/profiles/${profile.id}/activate`)
    for (const isNew of [true, false]) {
      const [plan] = (await send(helm, { 'plan.json': newer })).data.plans
      expect([plan.isNew, plan.id === uuid(2)]).toEqual([isNew, false])
    }
  })

  test('imports nothing while there is a problem, and says what it left out and why', async () => {
    const helm = await startHelm()
    await helm.post('/projects', { repoPath: helm.box.repository('site') })
    const plans = [
      planOf(helm, 'a', { dependencies: ['b'] }),
      planOf(helm, 'b', { dependencies: ['a', 'moved'] }),
      planOf(helm, 'bad', { status: 'finished', createdAt: '01/02/2025' }),
      planOf(helm, 'a', { title: 'Namesake' }),
      planOf(helm, 'moved', { dirPath: 'C:\\Code\\Site\\web' }),
      planOf(helm, 'relative', { dirPath: '.' }),
    ]
    const file = write(helm.box.path('plans.json'), JSON.stringify(plans))
    const broken = write(helm.box.path('broken.yaml'), 'plans:\n  a: [\n  b: 1')

    const refused = await helm.cli('import', file, broken)
    expect(refused.code).toBe(1)
    for (const part of [
      'Nothing was imported, because of 5 problems',
      'plan 3 ("Plan bad"): status must be "planning"',
      'createdAt must be milliseconds',
      'broken.yaml, line 3: not valid YAML',
      '"Namesake" has the id a, as does "Plan a"',
      "C:\\Code\\Site\\web, the folder of 1 plan, is in none of this Profile's projects",
      '--map',
    ]) {
      expect(refused.stderr).toContain(part)
    }
    expect((await helm.cli('import', file, '--dry-run')).code).toBe(1)
    expect(await send(helm, { 'a.json': plans[0] }, { projectSlug: 'sit' })).toMatchObject({
      code: 'unknown_project',
    })
    expect((await helm.request('POST', '/api/plans/import', {})).status).toBe(401)
    expect(await helm.get('/items')).toEqual([])

    const flags = ['--skip-invalid', '--map', 'c:/code/site/=site', '--project', 'app', '--json']
    const report = JSON.parse((await helm.cli('import', file, ...flags)).stdout)
    expect(report.plans.map(({ planId, projectSlug }) => `${planId} ${projectSlug}`)).toEqual([
      'a app',
      'b app',
      'moved site',
      'relative app',
    ])
    expect([report.problems.length, report.linksAdded]).toEqual([2, 1])
    expect(report.droppedLinks.map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/^"Plan \w" can't wait for "Plan \w": that would close a cycle/),
      expect.stringContaining('one is in app and the other in site'),
    ])

    const clash = await send(helm, { 'other.json': planOf(helm, 'b', { title: 'Other work' }) })
    expect(clash.error).toContain('"Other work" has the id b, as does P-0002 ("Plan b")')
    const many = Array.from({ length: 2_001 }, (_, index) => planOf(helm, `n${index}`))
    expect(await send(helm, { 'many.json': many })).toMatchObject({ code: 'too_large' })
  })
})

describe('the plan inbox', () => {
  const inboxOf = (helm) => join(helm.dataFolder, 'plans/incoming')
  const drop = (helm, name, content) =>
    write(join(inboxOf(helm), name), typeof content === 'string' ? content : JSON.stringify(content))

  /** Waits until exactly these files are left, each with a message that holds its text. */
  function untilStuck(helm, expected) {
    const matches = ({ stuck }) =>
      stuck.length === Object.keys(expected).length &&
      stuck.every(({ file, message }) => file in expected && message.includes(expected[file])) &&
      readdirSync(inboxOf(helm)).filter((name) => name.endsWith('.json')).length === stuck.length
    const read = () => helm.get('/plans/inbox')
    return until(
      async () => matches(await read()),
      async () => JSON.stringify(await read()),
    )
  }

  test('files each plan in Inbox, in any order, and keeps what it must refuse', async () => {
    const helm = await startHelm({
      prepare: (helm) =>
        drop(helm, 'early.json', planOf(helm, uuid(1), { status: 'done', createdAt: MARCH })),
    })
    await untilStuck(helm, {})
    const early = await helm.item({ id: uuid(1) })
    expect(early).toMatchObject({ status: 'inbox', workMode: null, completedAt: null })
    expect(early.sourceTask.metadata).toEqual({ 'Status in the file': 'done' })
    const queued = await helm.add({ title: 'Queued' })

    drop(helm, 'last.json', planOf(helm, 'last', { dependencies: ['middle'] }))
    drop(helm, 'middle.json', planOf(helm, 'middle', { dependencies: [{ fromId: 'first', toId: 'middle' }] }))
    drop(helm, 'half.json', '{"id": "half", "title"')
    drop(helm, 'twin.json', planOf(helm, uuid(1)))
    drop(helm, 'holds.json', planOf(helm, 'holds', { dependencies: [{ fromId: 'holds', toId: queued.id }] }))
    drop(helm, 'site.json', planOf(helm, 'site', { dirPath: helm.box.repository('site') }))
    drop(helm, 'writing.json.tmp', '{')
    symlinkSync(helm.configPath, join(inboxOf(helm), 'link.json'))
    const refused = { 'twin.json': 'P-0001 has the id', 'holds.json': "can't hold up", 'link.json': 'a link' }
    await untilStuck(helm, {
      ...refused,
      'last.json': 'linked with middle.json',
      'middle.json': 'The plan "first" is missing',
      'half.json': 'line 1: not valid JSON',
      'site.json': '`helm project add <path>`',
    })
    expect(await helm.get('/items')).toHaveLength(2)
    const { stdout } = await helm.cli('status')
    expect(stdout).toContain(`Warning: Left in ${inboxOf(helm)}: half.json, line 1`)
    expect(stdout).toContain('2 more files')
    expect((await helm.cli('import', '--inbox')).stdout.match(/^Stuck: /gm)).toHaveLength(7)

    await helm.post('/projects', { repoPath: helm.box.path('site') })
    await until(async () => (await itemsByTitle(helm))['Plan site'])
    drop(helm, 'first.json', planOf(helm, 'first', { dependencies: [queued.number] }))
    drop(helm, 'half.json', `\uFEFF${JSON.stringify(planOf(helm, 'half'))}\r\n`)
    await untilStuck(helm, refused)
    const items = await itemsByTitle(helm)
    expect(items).toMatchObject({
      'Plan first': { status: 'inbox', dependsOn: [queued.id] },
      'Plan middle': { dependsOn: [items['Plan first'].id] },
      'Plan last': { dependsOn: [items['Plan middle'].id] },
      'Plan half': { status: 'inbox' },
      Queued: { status: 'ready', dependsOn: [] },
    })

    // The folder comes back when it is deleted, and a project that another Profile has takes its plan there.
    const { profile } = await helm.post('/profiles', { name: 'Home', enabledProjects: ['site'] })
    await helm.post(`/profiles/${profile.id}/activate`)
    // This may fail at its last step, if Helm has already made the inbox again.
    await helm.box.spawn('rm', ['-rf', join(helm.dataFolder, 'plans')]).done
    await until(() => existsSync(inboxOf(helm)))
    drop(helm, 'work.json', planOf(helm, 'work'))
    drop(helm, 'home.json', planOf(helm, 'home', { dirPath: helm.box.path('site') }))
    await untilStuck(helm, {})
    expect(Object.keys(await itemsByTitle(helm))).toEqual(['Plan home'])
    expect(await itemsByTitle(helm, { 'x-helm-profile-id': 'work' })).toHaveProperty(['Plan work'])
    expect((await helm.get('/status')).warnings).toEqual([])
  })

  test('neither doubles nor reports a file whose Item was committed just before a crash', async () => {
    const helm = await startHelm()
    await helm.kill()
    const path = drop(helm, 'plan.json', planOf(helm, 'plan'))
    const sameFile = helm.box.path('kept.json')
    linkSync(path, sameFile)
    // All that follows the commit is undone: the file comes back, and the database takes no further setting.
    helm.sql(`CREATE TRIGGER as_if_crashed BEFORE INSERT ON settings
      WHEN new.key = 'plan-inbox-receipts' AND new.data = '[]' BEGIN SELECT raise(IGNORE); END`)
    await helm.serve()
    await until(() => !existsSync(path))
    await helm.kill()
    linkSync(sameFile, path)

    await helm.serve()
    await untilStuck(helm, {})
    expect(await helm.get('/items')).toHaveLength(1)
    drop(helm, 'plan.json', planOf(helm, 'plan'))
    await untilStuck(helm, { 'plan.json': 'P-0001 has the id plan already' })
  })
})
