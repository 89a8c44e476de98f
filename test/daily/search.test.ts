import { expect, test } from 'vitest'
import { read, write } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'

const quiet = { solver: { triage: { enabled: false }, displayName: { enabled: false }, repairAttempts: 0 } }

test('search finds words in any text of an Item, archived or not, and takes nothing typed for syntax', async () => {
  const helm = await startHelm(quiet)
  await helm.add({ title: 'Prázdný košík', prompt: 'The "checkout" total is NaN.' })
  await helm.act(await helm.ingest({ title: '修复登录页面', body: 'Reported by billing 🔥' }), 'reject')
  helm.agent('work; report "Introduced a semaphore."')
  const solved = await helm.solve({ title: 'Slow', prompt: '' })
  const document = { version: 1, blocks: [], markdown: 'Mind the throttle.' }
  await helm.call('PUT', `/items/${solved.id}/run-context`, { revision: 0, document })
  const find = async (q) =>
    (await helm.get(`/items?${new URLSearchParams({ q })}`)).map(({ number }) => number.at(-1)).join('')

  const found = {
    KOSIK: '1',
    'check tot': '1',
    'checkout billing': '',
    登录: '2',
    '登录 bill': '2',
    '🔥': '2',
    semaph: '3',
    throttle: '3',
    the: '31',
    'P-0002': '2',
    '"checkout': '1',
    'total OR slow': '',
    'text:slow*': '',
    "' --": '',
    '*': '',
  }
  for (const [q, numbers] of Object.entries(found)) expect([q, await find(q)]).toEqual([q, numbers])

  await helm.act(solved, 'run-context/reset', { revision: 1 })
  expect(await find('throttle')).toBe('')
  expect((await helm.cli('list', '--search', 'semaphore')).stdout).toMatch(/^ITEM.*\nP-0003 .*\n\n/)
  expect((await helm.cli('item', 'context', '3', '--history')).stdout).toMatch(
    /Revision 1.*\n +Mind the throttle\./,
  )

  const { profile } = await helm.post('/profiles', { name: 'Other' })
  await helm.post(`/profiles/${profile.id}/activate`)
  expect([await find('semaph'), await find('P-0002')]).toEqual(['', ''])
})

test('the board and `list --needs-you` tell what cannot go on without a person', async () => {
  const helm = await startHelm({ ...quiet, project: { verify: ['test -f work.txt'] } })
  helm.agent('work other.txt', 'P-0002')
  helm.agent('crash', 'P-0003')
  helm.agent('say "Reading the code"; gate working', 'P-0004')
  for (let count = 0; count < 3; count++) await helm.solve()
  await helm.add({ run: 'now' })
  await helm.act(await helm.add(), 'cancel')

  await expect
    .poll(async () => (await helm.get('/board')).activity)
    .toMatchObject([{ text: 'Reading the code' }])
  const { cards } = await helm.get('/board')
  expect(Object.fromEntries(cards.map(({ number, attention }) => [number, attention?.text ?? null]))).toEqual(
    {
      'P-0001': null,
      'P-0002': 'Checks failed',
      'P-0003': 'The run failed',
      'P-0004': null,
    },
  )
  expect((await helm.get('/board?archived=true')).cards).toMatchObject([{ number: 'P-0005' }])
  expect((await helm.cli('list', '--needs-you')).stdout.match(/P-\d+/g)).toEqual(['P-0003', 'P-0002'])
  // The newest Items need nobody, and would fill the page.
  const page = await helm.cli('list', '--needs-you', '--project', 'app', '--limit', '1')
  expect(page.stdout.match(/P-\d+/g)).toEqual(['P-0003'])
})

test('files attached to a new Item reach the workspace of each sibling, and its text is not fenced', async () => {
  const helm = await startHelm(quiet)
  const file = write(helm.box.path('notes.txt'), 'Notes')
  const flags = [
    '--project',
    'app',
    '--prompt',
    'Read it.',
    '--attach',
    file,
    '--parallelism',
    '2',
    '--start',
    '--json',
  ]
  for (const item of JSON.parse((await helm.cli('add', ...flags)).stdout)) {
    expect(read((await helm.settled(item)).workspace.path, '.helm-attachments/notes.txt')).toBe('Notes')
    expect(helm.runs(item)[0].prompt).toContain(
      '## Task\n\nRead it.\n\n- Attachment: .helm-attachments/notes.txt',
    )
  }
})

test("the app's files need no token, carry a strict policy, and are all that is served", async () => {
  const helm = await startHelm({ server: { requireToken: true } })
  const { status, headers, raw } = await helm.request('GET', '/app/')
  expect([status, headers['cache-control']]).toEqual([200, 'no-store'])
  expect(headers['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self'; .*frame-ancestors 'none'/,
  )
  expect((await helm.request('GET', /src="([^"]+)"/.exec(raw)[1])).headers['content-type']).toBe(
    'text/javascript',
  )
  for (const path of ['/app/..%2Fcli.js', '/app/assets/..%2F..%2Fcli.js', '/app/build-id', '/app/none.js']) {
    expect([path, (await helm.request('GET', path)).status]).toEqual([path, 404])
  }
  expect((await helm.request('GET', '/app/../api/items')).status).toBe(401)
})
