import { describe, expect, test } from 'vitest'
import { startHelm } from '../support/setup.ts'

const document = (markdown) => ({ version: 1, blocks: [{ type: 'paragraph' }], markdown })

describe('creating', () => {
  test('puts an Item in Queue with its ownership undecided, under a number and an id', async () => {
    const helm = await startHelm()
    const reply = await helm.request('POST', '/api/items', {
      kind: 'solve',
      projectSlug: 'app',
      prompt: '# Fix it\nNow.',
    })
    expect(reply.status).toBe(201)
    expect(reply.data).toMatchObject({
      number: 'P-0001',
      status: 'ready',
      workMode: null,
      title: 'Fix it',
      baseRef: 'main',
    })
    for (const reference of [reply.data.id, 'P-0001', 'p1', '1']) {
      expect((await helm.get(`/items/${reference}`)).id).toBe(reply.data.id)
    }
  })

  test('refuses bad input with its cause, and stores nothing', async () => {
    const helm = await startHelm()
    const valid = { kind: 'solve', projectSlug: 'app', title: 'T' }
    const cases = [
      ['{"kind":', 400, 'invalid_json', 'not valid JSON'],
      ['[]', 400, 'invalid_input', 'must be an object'],
      [{ ...valid, kind: 'fix' }, 400, 'invalid_input', 'kind must be "solve" or "loop"'],
      [{ ...valid, titel: 'x' }, 400, 'invalid_input', 'has no field "titel"'],
      [{ ...valid, title: ' ' }, 400, 'invalid_input', 'needs a title or a prompt'],
      [{ ...valid, projectSlug: 'apq' }, 400, 'unknown_project', 'Did you mean "app"?'],
      [{ ...valid, baseRef: 'nope' }, 400, 'unknown_ref', 'no branch, tag or commit "nope"'],
      [{ ...valid, baseRef: '--upload-pack=x' }, 400, 'invalid_input', 'must not start with "-"'],
      [{ ...valid, baseItemId: 'P-0099' }, 400, 'unknown_ref', 'no Item "P-0099"'],
      [{ ...valid, parallelism: 1e9 }, 400, 'invalid_input', 'parallelism must be at most 10'],
      [{ ...valid, solverAgent: 'gpt' }, 400, 'invalid_input', 'solverAgent must be "claude"'],
      [
        { ...valid, solverAgent: 'codex', run: 'now' },
        400,
        'agent_unavailable',
        'npm install -g @openai/codex',
      ],
      [{ kind: 'solve', title: 'T', parallelism: 2 }, 400, 'invalid_input', 'Name a project'],
      [{ ...valid, prompt: 'x'.repeat(500_001) }, 400, 'invalid_input', 'at most 500,000 characters'],
    ]
    for (const [body, status, code, cause] of cases) {
      expect(await helm.call('POST', '/items', body)).toMatchObject({
        status,
        code,
        error: expect.stringContaining(cause),
      })
    }
    expect(await helm.get('/items')).toEqual([])
  })

  test('makes siblings, which lists keep together', async () => {
    const helm = await startHelm()
    const siblings = await helm.add({ parallelism: 3 })
    const ids = siblings.map(({ id }) => id)
    expect(siblings[1].group).toEqual({
      id: siblings[0].groupId,
      label: 'Group 2/3',
      position: 2,
      size: 3,
      siblingIds: ids,
      keptId: null,
    })

    const later = await helm.add()
    await helm.act(siblings[1], 'cancel')
    expect((await helm.get('/items')).map(({ id }) => id)).toEqual([later.id, ...ids])
    expect((await helm.get('/items?limit=1&offset=1')).map(({ id }) => id)).toEqual(ids)
  })

  test('a list that is sent in slices is whole and in order, wherever it ends', async () => {
    const helm = await startHelm({ project: { baseBranch: 'main' } })
    const listed = async () => (await helm.get('/items')).map(({ id }) => id)
    const ids = []
    while (ids.length < 200) {
      const siblings = await helm.add({ title: 'Füße 🙂', parallelism: ids.length < 192 ? 3 : 8 })
      ids.unshift(...siblings.map(({ id }) => id))
    }
    expect(await listed()).toEqual(ids)
    const last = await helm.add()
    expect(await listed()).toEqual([last.id, ...ids])
    expect((await helm.get('/board')).cards).toHaveLength(201)
  })

  test('makes a draft, which runs only once it has a project', async () => {
    const helm = await startHelm()
    const draft = await helm.add({ projectSlug: undefined })
    expect(draft).toMatchObject({ projectSlug: null, baseRef: null, canAssignProject: true })
    expect(draft.allowedActions.map(({ id }) => id)).toEqual(['cancel'])
    expect((await helm.try(draft, 'start')).error).toContain('helm item assign')

    const assigned = await helm.act(draft, 'assign', { projectSlug: 'app', title: 'Named' })
    expect(assigned).toMatchObject({
      projectSlug: 'app',
      baseRef: 'main',
      title: 'Named',
      canAssignProject: false,
    })
    expect((await helm.try(draft, 'assign', { projectSlug: 'app' })).code).toBe('wrong_state')
    expect((await helm.settled(await helm.act(draft, 'start'))).status).toBe('review')
  })

  test("makes a fork, which starts from another Item's branch", async () => {
    const helm = await startHelm()
    expect(
      (
        await helm.call('POST', '/items', {
          kind: 'solve',
          projectSlug: 'app',
          title: 'F',
          baseItemId: (await helm.add()).id,
        })
      ).error,
    ).toContain('no branch to fork')
    const parent = await helm.solve()
    const fork = await helm.solve({ baseItemId: parent.number })

    expect(fork.baseRef).toBe(parent.branchName)
    expect(helm.git('show', `${fork.branchName}:work.txt`)).toBe('P-0002 run 1\nP-0003 run 1')
    expect((await helm.get(`/items/${fork.id}/diff`)).files).toMatchObject([
      { path: 'work.txt', additions: 1 },
    ])
  })
})

describe('listing', () => {
  test('gives every open Item and the latest 50 archived, or a page by age', async () => {
    const helm = await startHelm()
    const open = await helm.add()
    for (let count = 0; count < 52; count++) await helm.act(await helm.add(), 'cancel')

    const numbers = async (query) => (await helm.get(`/items${query}`)).map(({ number }) => number)
    const overview = await numbers('')
    expect([overview.length, overview[0], overview[1], overview.at(-1)]).toEqual([
      51,
      open.number,
      'P-0053',
      'P-0004',
    ])
    expect(await numbers('?limit=2&offset=1')).toEqual(['P-0052', 'P-0051'])
    expect(await numbers('?status=ready&project=app')).toEqual([open.number])
    expect(await numbers('?project=app')).toHaveLength(50)
    for (const query of ['limit=0', 'limit=1001', 'limit=x', 'offset=-1', 'status=queued']) {
      expect((await helm.call('GET', `/items?${query}`)).status).toBe(400)
    }
  })

  test('answers unknown things in JSON', async () => {
    const helm = await startHelm()
    expect((await helm.request('GET', '/')).raw).toBe('{"name":"helm","api":"/api"}')
    expect(await helm.call('GET', '/nothing')).toMatchObject({ status: 404, code: 'not_found' })
    expect((await fetch(`${helm.url}/api/nothing`)).status).toBe(404)
    expect((await fetch(`${helm.url}/api/profiles`)).status).toBe(401)
    expect(await helm.call('GET', '/items/P-0009')).toMatchObject({ status: 404, code: 'not_found' })
    expect(await helm.call('GET', '/items/by-source/none')).toMatchObject({ status: 200, data: null })
  })
})

describe('commands', () => {
  test('set the ownership', async () => {
    const helm = await startHelm()
    const item = await helm.add()
    const moves = [
      ['status', { status: 'active' }, 'active', 'manual'],
      ['enqueue', undefined, 'ready', 'agent'],
      ['status', { status: 'ready' }, 'ready', null],
      ['status', { status: 'inbox' }, 'inbox', null],
      ['approve', undefined, 'ready', null],
      ['cancel', undefined, 'cancelled', null],
      ['retry', undefined, 'ready', 'agent'],
    ]
    for (const [command, body, status, workMode] of moves) {
      expect(await helm.act(item, command, body)).toMatchObject({ status, workMode })
    }
  })

  test('in the wrong state name the state and the next step, and change nothing', async () => {
    const helm = await startHelm()
    const item = await helm.act(await helm.add(), 'status', { status: 'done' })
    const refusal = await helm.try(item, 'start', { solverModel: 'opus' })
    expect(refusal).toMatchObject({ status: 400, code: 'wrong_state' })
    expect(refusal.error).toMatch(/P-0001 is in Done.*`retry`/)
    expect((await helm.try(item, 'status', { status: 'running' })).error).toContain('Start it instead')
    expect(await helm.item(item)).toMatchObject({ updatedAt: item.updatedAt, solverModel: null })
  })

  test('keep an absent selection, and clear a null one', async () => {
    const helm = await startHelm()
    const item = await helm.add({ solverAgent: 'claude', solverModel: 'opus', solverEffort: 'max' })
    const changed = await helm.act(item, 'enqueue', {
      solverAgent: null,
      solverModel: null,
      solverWorkspace: 'main',
      other: 1,
    })
    expect(changed).toMatchObject({
      solverAgent: 'claude',
      solverModel: null,
      solverEffort: 'max',
      solverWorkspace: 'main',
    })
  })

  test('retry clears the result and keeps the Attempt; reopen reviews a failure', async () => {
    const helm = await startHelm()
    helm.agent('crash')
    const failed = await helm.solve()
    expect(await helm.act(failed, 'reopen')).toMatchObject({ status: 'review', runOutcome: 'errored' })
    expect(await helm.act(failed, 'retry')).toMatchObject({
      status: 'ready',
      runOutcome: null,
      errorMessage: null,
      solveInputSnapshot: null,
      waitingFor: expect.stringContaining('paused'),
    })
    expect(await helm.attempts(failed)).toMatchObject([
      { outcome: 'agent_failed', prompt: failed.solveInputSnapshot },
    ])
  })
})

describe('Run Context', () => {
  test('is all that later runs see, survives retry and restart, and changes nothing earlier', async () => {
    const helm = await startHelm()
    const item = await helm.solve({ prompt: 'The original words.' })
    const path = `/items/${item.id}/run-context`
    expect(await helm.get(path)).toMatchObject({
      revision: 0,
      document: null,
      source: { description: 'The original words.' },
    })
    const saved = await helm.call('PUT', path, { revision: 0, document: document('The edited words.') })
    expect(saved.data).toMatchObject({ revision: 1, document: document('The edited words.') })

    await helm.followUp(item)
    await helm.restart()
    const rerun = await helm.rerun(item)
    const [first, followUp, retry] = await helm.attempts(item)
    expect(first.prompt).toBe(item.solveInputSnapshot)
    for (const { prompt } of [followUp, retry]) {
      expect(prompt).toContain('The edited words.')
      expect(prompt).not.toContain('The original words.')
    }
    expect(rerun).toMatchObject({ prompt: 'The original words.', runContextEdited: true })

    expect(await helm.post(`${path}/reset`, { revision: 1 })).toMatchObject({ revision: 2, document: null })
    expect((await helm.rerun(item)).solveInputSnapshot).toContain('The original words.')
  })

  test('refuses a stale revision with the current text, a running Item, and too much', async () => {
    const helm = await startHelm()
    const item = await helm.add()
    const save = (revision, markdown) =>
      helm.call('PUT', `/items/${item.id}/run-context`, { revision, document: document(markdown) })
    await save(0, 'Mine')
    expect(await save(0, 'Theirs')).toMatchObject({
      status: 409,
      revision: 1,
      document: { markdown: 'Mine' },
    })
    expect((await save(1, 'x'.repeat(200_001))).status).toBe(400)
    expect((await save(1, 'x'.repeat(1_250_000))).status).toBe(413)

    helm.agent('gate hold')
    await helm.act(item, 'start')
    expect(await save(1, 'Too late')).toMatchObject({ status: 400, code: 'wrong_state' })
  })
})
