import { describe, expect, test } from 'vitest'
import { startHelm } from '../support/setup.ts'
import { until } from '../support/wait.ts'

const naming = (profile) => ({ 'x-helm-profile-id': profile })

describe('Profiles', () => {
  test('are made, renamed, archived, restored and activated', async () => {
    const helm = await startHelm()
    expect(await helm.get('/profiles')).toMatchObject({
      version: 2,
      activeProfileId: 'work',
      profiles: [
        { id: 'work', name: 'Work', archivedAt: null, enabledProjects: ['app'], knowledgeBindings: [] },
      ],
      configuredProjects: ['app'],
      configuredKnowledgeProviders: [],
    })
    const created = await helm.call('POST', '/profiles', { name: 'Personal' })
    const { id } = created.data.profile
    expect([created.status, id]).toEqual([201, expect.stringMatching(/^profile-[0-9a-f]{12}$/)])

    const binding = { projectSlug: 'app', providerId: 'hold', providerProjectId: 'p', characterBudget: 100 }
    const refused = [
      { name: 'PERSONAL' },
      { name: 'x'.repeat(49) },
      { name: 'A', enabledProjects: ['none'] },
      { name: 'A', color: 'red' },
      { name: 'A', enabledProjects: ['app'], knowledgeBindings: [binding] },
    ]
    for (const body of refused) expect((await helm.call('POST', '/profiles', body)).status).toBe(400)

    expect((await helm.call('PUT', `/profiles/${id}`, { name: 'Home' })).data.profile.name).toBe('Home')
    await helm.call('PUT', '/profiles/work', { name: 'Acme' })
    expect((await helm.call('POST', '/profiles', { name: 'Work' })).error).toContain('as its name or id')
    await helm.post('/profiles', { name: 'Caf\u00e9' })
    expect((await helm.call('POST', '/profiles', { name: 'cafe\u0301' })).error).toContain(
      'as its name or id',
    )
    expect((await helm.call('POST', '/profiles/work/archive')).error).toContain('active Profile')
    await helm.post(`/profiles/${id}/archive`)
    expect((await helm.call('POST', `/profiles/${id}/activate`)).error).toContain('archived')
    const { state } = await helm.post(`/profiles/${id}/restore`)
    expect(await helm.post(`/profiles/${id}/activate`)).toMatchObject({
      applied: true,
      state: { activeProfileId: id, generation: state.generation + 1 },
    })
    await helm.restart()
    expect((await helm.get('/status')).profile.name).toBe('Home')
  })

  test('see and work on their own projects only, and a new project joins the active one', async () => {
    const helm = await startHelm()
    await helm.cli('profile', 'create', 'Osobní')
    await helm.cli('profile', 'switch', 'osobní')
    await helm.cli('project', 'add', helm.box.repository('blog'))
    const wiki = { slug: 'wiki', repoPath: helm.box.repository('wiki') }
    await helm.reconfigure((config) => config.projects.push(wiki))

    const slugs = (projects) => projects.map(({ slug }) => slug)
    expect(slugs(await helm.get('/projects'))).toEqual(['blog', 'wiki'])
    expect(slugs((await helm.get('/config')).projects)).toEqual(['blog', 'wiki'])
    expect(slugs(await helm.get('/projects', naming('work')))).toEqual(['app'])
    await expect(helm.add()).rejects.toThrow('helm profile enable app')
    await helm.cli('profile', 'enable', 'app')
    expect((await helm.add()).profileId).toMatch(/^profile-/)

    await helm.cli('profile', 'switch', 'Work')
    expect((await helm.cli('list', '--profile', 'Osobní')).stdout).toContain('P-0001')
  })

  test('let a run finish after a switch, hold the queued work, and show the one nothing of the other', async () => {
    const helm = await startHelm({ solver: { concurrency: 1 } })
    helm.agent('gate midway; say Private; work')
    await helm.post('/queue/resume')
    const running = await helm.add({ title: 'Private', run: 'now' })
    const queued = await helm.add({ title: 'Private too', run: 'queue' })
    await helm.gate('midway').reached()
    const watcher = helm.spawnCli(['watch', running.number])
    await until(() => watcher.output.stdout.includes('is working'))
    const { profile } = await helm.post('/profiles', { name: 'Personal', enabledProjects: ['app'] })
    const stream = helm.box.spawn(helm.node, [
      '-e',
      `http.get('${helm.url}/api/events', (reply) => reply.pipe(process.stdout))`,
    ])
    await until(() => stream.output.stdout.includes('hello'))
    await helm.post(`/profiles/${profile.id}/activate`)

    expect(await helm.get('/items')).toEqual([])
    expect((await helm.get('/status')).queue).toMatchObject({ active: 1, pending: 0, activeTasks: [] })
    for (const path of ['', '/attempts', '/diff', '/timeline', '/log', '/events', '/run-context']) {
      expect((await helm.call('GET', `/items/${running.id}${path}`)).status).toBe(404)
    }
    await expect(helm.add({ baseItemId: running.id })).rejects.toThrow('unknown_ref')
    expect((await helm.request('GET', `/api/items/${running.id}`, undefined, naming('work'))).status).toBe(
      409,
    )
    expect((await helm.call('POST', `/items/${running.id}/cancel`, {}, naming('work'))).code).toBe(
      'profile_changed',
    )
    expect((await helm.get(`/items/${running.id}`, naming('work'))).status).toBe('running')
    expect((await helm.cli('profile')).stdout).toMatch(/Work .* 1 running/)

    helm.gate('midway').open()
    expect((await watcher.done).code).toBe(0)
    helm.agent('work')
    await helm.solve({ title: 'Visible' })
    await until(() => stream.output.stdout.includes('Visible'))
    stream.child.kill()
    expect(stream.output.stdout.split('event: profile').at(-1)).not.toContain('Private')
    expect(await helm.get(`/items/${queued.id}`, naming('work'))).toMatchObject({
      status: 'ready',
      waitingFor: expect.stringContaining('Profile'),
    })

    await helm.post('/profiles/work/activate')
    expect((await helm.settled(queued)).status).toBe('review')
    expect((await helm.get('/status')).daemon.pid).toBe(helm.daemon.child.pid)
  })
})
