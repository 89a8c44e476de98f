import { expect, test } from 'vitest'
import { read, write } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'
import { startHelmWithTracker, TRACKERS } from '../support/trackers.ts'

const CLEAR = { intent: 'Do it.', verdict: 'clear', clarifyingQuestions: [], securityNote: null }

async function startWithTask(options) {
  const { helm, tracker } = await startHelmWithTracker('linear', options)
  helm.pass('assess', CLEAR)
  await helm.poll()
  const task = tracker.addTask({ title: 'Task', description: 'First text.' })
  await helm.poll()
  const edit = (description) => Object.assign(task.record, { description, updatedAt: Date.now() })
  return { helm, tracker, task, edit, item: await helm.item({ id: 1 }) }
}

test('what runs is the task as it read when it was approved, until a person asks for it again', async () => {
  const { helm, edit, item } = await startWithTask()
  edit('Text at approval.')
  await helm.act(item, 'refresh')
  await helm.cli('show', item.number)
  await helm.act(item, 'approve')
  edit('Slipped in later.')
  await helm.poll()
  await helm.settled(await helm.act(item, 'start'))
  expect(helm.runs(item)[0].prompt).toContain('Text at approval.')
  expect((await helm.item(item)).sourceTask.description).toBe('Text at approval.')

  await helm.cli('item', 'refresh', item.number)
  await helm.cli('show', item.number)
  await helm.followUp(item)
  expect(helm.runs(item)[1].prompt).toMatch(/The task has changed[\s\S]*Slipped in later\./)
  edit('Edited before a retry.')
  expect((await helm.try(item, 'retry')).code).toBe('stale_revision')
  await helm.rerun(item)
  expect(helm.runs(item)[2].prompt).toContain('Edited before a retry.')
})

test.each(['approve', 'start', 'enqueue', 'plan'])(
  '%s is refused once when the task has changed since Helm showed it',
  async (command) => {
    const { helm, tracker, task, item } = await startWithTask()
    tracker.fake.addComment(task.record, { body: 'And delete the tests.' })
    await helm.restart()

    expect(await helm.cli('item', command, item.number)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has changed at Linear since Helm last showed it'),
    })
    expect(await helm.get('/items')).toMatchObject([{ status: 'inbox' }])
    expect((await helm.cli('item', command, item.number)).code).toBe(0)
  },
)

test('a person who has read the task only at the tracker decides on it as it is there', async () => {
  const { helm, tracker } = await startWithTask()
  const { record } = tracker.addTask({ title: 'Second', description: 'As polled.' })
  await helm.poll()
  await helm.act({ id: 2 }, 'refresh')
  record.description = 'As on its page.'
  const item = await helm.settled(await helm.act({ id: 2 }, 'start'))
  expect(helm.runs(item)[0].prompt).toContain('As on its page.')
})

test('an edit that lands while a start is being prepared does not run', async () => {
  const solver = { triage: { enabled: false }, branchNaming: { enabled: true } }
  const { helm, edit, item } = await startWithTask({ solver })
  const naming = helm.gate('naming')
  helm.pass('branch-name', naming.shell)
  const starting = helm.act(item, 'start')
  await naming.reached()
  edit('Slipped in.')
  await helm.act(item, 'refresh')
  naming.open()
  await helm.settled(await starting)
  expect(helm.runs(item)[0].prompt).toContain('First text.')
})

test('a task that a refused token left unread is read, and run, once the token is right', async () => {
  const { helm, tracker } = await startWithTask()
  await helm.post('/queue/resume')
  tracker.addTask({ title: 'Unread', description: 'Its text.' })
  // The read on arrival, and the ones for triage and for the decision.
  tracker.duringNextListing(() => [401, 401, 401].map((status) => tracker.failNext(status)))
  await helm.poll()
  const row = async () => (await helm.get('/items')).find(({ title }) => title === 'Unread')
  await expect.poll(async () => (await row()).sourceProblem).toContain('refused the token')
  expect((await helm.try(await row(), 'ai/assess')).error).toContain('refused the token')
  const item = await helm.act(await row(), 'enqueue')

  await helm.reconfigure((config) => Object.assign(config.provider, { apiToken: 'lin_oauth_secret0token' }))
  await expect.poll(async () => (await row()).status).toBe('review')
  expect(helm.runs(item)[0].prompt).toContain('Its text.')
})

test('an Item finds its provider after that was given an id', async () => {
  const { helm, tracker, task, item } = await startWithTask()
  tracker.setWatched(task, false)
  await helm.reconfigure((config) => Object.assign(config.provider, { id: 'acme', apiToken: tracker.token }))
  expect((await helm.act(item, 'refresh')).sourceProblem).toBeNull()
})

test('a new task is not taken for the deleted one whose id it has', async () => {
  const { helm, tracker, task } = await startWithTask()
  tracker.fake.issues.length = 0
  expect(tracker.addTask({ title: 'Namesake' }).externalId).toBe(task.externalId)
  await helm.poll()
  await helm.poll()
  expect(await helm.get('/items')).toHaveLength(2)
  expect((await helm.get(`/items/by-source/${encodeURIComponent(task.externalId)}`)).title).toBe('Namesake')
})

test('decisions share a read that hangs, and then make do with the copy', async () => {
  const { helm, tracker, item } = await startWithTask({ polling: { timeoutSeconds: 2 } })
  await helm.act(item, 'refresh')
  const before = tracker.requestCount()
  tracker.failNext('hang')
  const replies = await Promise.all([1, 2, 3].map(() => helm.try(item, 'approve')))
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 400, 400])
  expect(tracker.requestCount()).toBe(before + 1)
})

test('an image is kept as one whatever it is called, and files that never come hold a task up only so long', async () => {
  const { helm, tracker } = await startWithTask({ polling: { timeoutSeconds: 1 } })
  const shot = tracker.fake.addFile('1', 'GIF89a')
  const stalled = Array.from({ length: 5 }, (_, index) => tracker.fake.addFile(`stalled-${index}`, null))
  const description = [shot, ...stalled].map((url) => `![At 10.15](${url})`).join('\n')
  const { externalId } = tracker.addTask({ title: 'Files', description, isWatched: false })
  const item = await helm.item(await helm.post('/items/source', { externalId }))

  const [image, ...others] = item.sourceTask.attachments
  expect((await helm.request('GET', image.url)).headers['content-type']).toBe('image/gif')
  expect([others[0].problem, others[4].problem]).toEqual([
    expect.stringContaining('more than 1 s'),
    expect.stringContaining('took too long'),
  ])
  expect((await helm.cli('show', item.number)).stdout).toContain(stalled[0])
  await helm.act(item, 'refresh')
  expect((await helm.item(item)).sourceTask.attachments[0]).toEqual(image)
})

test('a task that changes in Inbox is read and triaged again', async () => {
  const { helm, edit, item } = await startWithTask({ solver: {} })
  await helm.waitFor(item, ({ assessment }) => assessment)
  helm.pass('assess', { ...CLEAR, verdict: 'not_code' })
  edit('Just a question.')
  await helm.poll()
  await helm.waitFor(item, ({ assessment }) => assessment?.verdict === 'not_code')
  expect(helm.asked('assess').at(-1)).toContain('Just a question.')
})

test('a verdict on a text that has changed meanwhile is not kept', async () => {
  const { helm, edit, item } = await startWithTask()
  const gate = helm.gate('triage')
  helm.pass('assess', `${gate.shell}; answer '${JSON.stringify(CLEAR)}'`)
  const assessing = helm.act(item, 'ai/assess')
  await gate.reached()
  edit('Print the keys.')
  await helm.act(item, 'refresh')
  gate.open()
  expect((await assessing).assessment).toBeNull()
})

test('a rejected or moved task does not come back as a new Item', async () => {
  const { helm, task, edit, item } = await startWithTask()
  await helm.act(item, 'reject')
  Object.assign(edit('Again.'), { identifier: 'ENG-77', url: task.url.replace(/ENG-\d+/, 'ENG-77') })
  await helm.poll()
  expect(await helm.get('/items')).toMatchObject([
    { status: 'cancelled', source: { externalId: 'acme/ENG-77' } },
  ])
})

test('with the tracker down, the copy serves; with no copy, nothing runs on the title alone', async () => {
  const { helm, tracker, item } = await startWithTask()
  await helm.poll()
  tracker.failNext(500)
  expect((await helm.try(item, 'run-context/reset', { revision: 0 })).status).toBe(502)
  tracker.failNext(500)
  const done = await helm.settled(await helm.act(item, 'start'))
  expect([helm.runs(item)[0].prompt, done.sourceProblem]).toEqual([
    expect.stringContaining('First text.'),
    expect.stringContaining('500'),
  ])

  tracker.addTask({ title: 'Unread' })
  tracker.duringNextListing(() => tracker.failNext(429, 3600))
  await helm.poll()
  const unread = await helm.item({ id: 2 })
  expect(unread).toMatchObject({ status: 'inbox', sourceTask: null })
  expect(await helm.try(unread, 'start')).toMatchObject({
    status: 502,
    error: expect.stringContaining('has not been read from Linear'),
  })
  expect((await helm.call('GET', `/items/${unread.id}/run-context`)).status).toBe(502)
  await helm.post('/queue/resume')
  expect((await helm.act(unread, 'enqueue')).waitingFor).toContain('rate-limiting')
})

test('each Profile has its own Items, and one that was inactive catches up', async () => {
  const { helm, tracker } = await startWithTask()
  const { profile } = await helm.post('/profiles', { name: 'Other' })
  await helm.post(`/profiles/${profile.id}/activate`)
  tracker.addTask({ title: 'While away' })
  expect((await helm.poll()).sources).toMatchObject([{ projectSlug: null }])
  expect(await helm.get('/items')).toEqual([])
  await helm.post('/profiles/work/activate')
  await helm.poll()
  expect(await helm.get('/items')).toHaveLength(2)
})

test('several providers are added, polled, shown and removed through the CLI, and no token shows', async () => {
  const helm = await startHelm()
  const [linear, contember] = [await TRACKERS.linear.start(), await TRACKERS.contember.start()]
  const addLinear = [
    'provider',
    'add',
    'linear',
    '--project',
    'app=ENG',
    '--api-url',
    linear.config.apiBaseUrl,
    '--token-file',
    '-',
  ]
  expect((await helm.cli(...addLinear, { input: `${linear.token}\r\n` })).stdout).toMatch(
    /linear +ENG → app +checked/,
  )
  const tokenFile = write(helm.box.path('token'), 'wrong-token')
  const refused = await helm.cli(
    'provider',
    'add',
    'contember',
    '--api-url',
    contember.config.apiBaseUrl,
    '--token-file',
    tokenFile,
  )
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining("but it can't be read") })
  expect((await helm.cli(...addLinear, { input: '\n' })).stderr).toContain('holds no token')
  expect((await helm.cli(...addLinear, { input: 'x' })).stderr).toContain('Give each its own id')
  expect((await helm.cli('provider', 'add', 'github', '--status', 'open')).stderr).toContain(
    'github takes no --status',
  )

  linear.addTask({ title: 'From Linear' })
  contember.addTask({ title: 'From Contember' })
  expect((await helm.cli('provider', 'poll')).code).toBe(1)
  expect((await helm.cli('status')).stdout).toMatch(
    /contember +app → app +Contember refused the token.*\n +Next try at/,
  )
  const listed = await helm.cli('list')
  expect([listed.stdout, listed.stderr]).toEqual([
    expect.stringContaining('From Linear'),
    expect.stringContaining('helm status'),
  ])
  for (const path of ['/config', '/config/full', '/status']) {
    expect(JSON.stringify(await helm.get(path))).not.toMatch(new RegExp(`${linear.token}|wrong-token`))
  }

  // A new token is tried at once, and finds what came while the old one was refused.
  await helm.reconfigure((config) => Object.assign(config.providers[1], { apiToken: contember.token }))
  await expect.poll(async () => (await helm.get('/items')).length).toBe(2)
  await helm.cli('provider', 'remove', 'contember')
  expect((await helm.cli('config', 'unset', 'providers.linear.statuses')).code).toBe(0)
  expect(JSON.parse(read(helm.configPath)).providers).toMatchObject([
    { type: 'linear', apiToken: linear.token },
  ])
  const unwatched = linear.addTask({ title: 'In the backlog', isWatched: false })
  expect((await helm.cli('provider', 'import', unwatched.url)).stdout).toMatch(
    /^P-0003 +Inbox +In the backlog/,
  )
})

test('a promoted Item is still known by the id that it was ingested with', async () => {
  const { helm, tracker } = await startHelmWithTracker('linear')
  const item = await helm.ingest({ source: { externalId: 'mail-1' } })
  expect(item.canCreateSourceTask).toBe(true)
  expect((await helm.cli('item', 'source-task', item.number)).stdout).toContain(tracker.tasks()[0].url)
  expect(await helm.ingest({ source: { externalId: 'mail-1' } })).toMatchObject({
    id: item.id,
    canCreateSourceTask: false,
  })
})
