import { statSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { write } from '../test/support/sandbox.ts'
import { startHelm } from '../test/support/setup.ts'
import { median, printFigure, printMachine, printTimes, sample, timed } from './figures.ts'
import { addressOf, cpuSecondsOf, dataOf, fillWithItems, keptAlive, mebibytesOf } from './probes.ts'

const NO_PASSES = { displayName: { enabled: false }, triage: { enabled: false } }
const PROMPT = 'Totals are a cent off when a discount applies to several lines. '.repeat(8)
const NEW_ITEM = { kind: 'solve', projectSlug: 'app', title: 'Fix the rounding of totals', prompt: PROMPT }
const IDLE_SECONDS = 30

const BARE_SERVER = `const server = require('node:http').createServer((_, response) => response.end('{}'))
server.listen(0, '127.0.0.1', () => console.log('listening on http://127.0.0.1:' + server.address().port))`

/** The project is as `helm project add` leaves it. */
function startQuietHelm(solver) {
  return startHelm({ project: { baseBranch: 'main' }, solver: { ...NO_PASSES, ...solver } })
}

function startBareServer({ box }) {
  const server = box.spawn(process.execPath, [write(box.path('bare.cjs'), BARE_SERVER)])
  onTestFinished(() => server.child.kill())
  return server
}

async function timeFirstAnswer(helm, start) {
  const startedAt = performance.now()
  const server = start()
  await keptAlive(await addressOf(server), helm.token)('/status')
  const time = performance.now() - startedAt
  server.child.kill()
  await server.done
  return time
}

async function startWithItems(count) {
  const helm = await startQuietHelm()
  await helm.add(NEW_ITEM)
  await fillWithItems(helm, count)
  return helm
}

/** The first calls are left out, as they also compile. */
async function timeCalls(times, call) {
  await sample(Math.ceil(times / 10), call)
  return sample(times, (index) => timed(() => call(index)))
}

beforeAll(printMachine)

test.each([1, 10_000])('a start, with %i Items', async (count) => {
  const helm = await startWithItems(count)
  await helm.kill('SIGTERM')
  const pairs = await sample(21, async () => [
    await timeFirstAnswer(helm, () => startBareServer(helm)),
    await timeFirstAnswer(helm, () => helm.spawnCli(['serve', '--port', '0'])),
  ])
  printTimes(
    'Bare HTTP server, start to first answer',
    pairs.map(([bare]) => bare),
  )
  printTimes(
    `Daemon, start to first answer (${count} Items)`,
    pairs.map(([, daemon]) => daemon),
    300,
  )
})

test('idle, with 10,000 Items', async () => {
  const helm = await startWithItems(10_000)
  const bare = startBareServer(helm)
  await keptAlive(await addressOf(bare))('/status')
  await helm.get('/status')
  const { pid } = helm.daemon.child
  printFigure('Memory, just after the start', mebibytesOf(pid, 'VmRSS'), 'MiB')

  await delay(IDLE_SECONDS * 1000)
  printFigure('Bare HTTP server, idle memory', mebibytesOf(bare.child.pid, 'VmRSS'), 'MiB')
  printFigure('Idle memory', mebibytesOf(pid, 'VmRSS'), 'MiB', 75)
  const before = cpuSecondsOf(pid)
  await delay(IDLE_SECONDS * 1000)
  printFigure('Idle CPU', ((cpuSecondsOf(pid) - before) / IDLE_SECONDS) * 100, '%', 0.5)
})

test('requests', async () => {
  const helm = await startWithItems(10_000)
  const bare = keptAlive(await addressOf(startBareServer(helm)))
  let call = keptAlive(helm.url, helm.token)
  printTimes('Bare HTTP server, a request', await timeCalls(500, () => bare('/')))
  printTimes('Page of 50 among 10,000', await timeCalls(500, () => call('/items?limit=50')), 3)
  expect(dataOf(await call('/items'))).toHaveLength(10_000)
  printTimes('All 10,000 open Items', await timeCalls(20, () => call('/items')), 200)
  printTimes('Create an Item', await timeCalls(500, () => call('/items', NEW_ITEM)), 3)

  await fillWithItems(helm, 100_000)
  call = keptAlive(helm.url, helm.token)
  printTimes('Page of 50 among 100,000', await timeCalls(500, () => call('/items?limit=50')), 3)
  const searches = { 'one Item': 'c777x', 'a tenth': 'invoice', all: 'discount', none: 'zebra' }
  for (const [matches, words] of Object.entries(searches)) {
    const search = () => call(`/items?q=${words}`)
    expect(dataOf(await search()).length > 0).toBe(matches !== 'none')
    printTimes(`Search among 100,000, matching ${matches}`, await timeCalls(50, search), 20)
  }
})

test('from the start command to the agent', async () => {
  const helm = await startQuietHelm()
  const call = keptAlive(helm.url, helm.token)
  const mark = helm.box.path('started')
  const agent = write(helm.box.path('agent.sh'), `: > ${mark}; echo done > work.txt`)
  await helm.reconfigure(({ solver }) => Object.assign(solver, { agent: 'command', command: `. ${agent}` }))
  const pairs = await sample(21, async (index) => {
    const worktree = ['worktree', 'add', '-b', `bare-${index}`, helm.box.path(`bare-${index}`), 'main']
    const bare = await timed(() => helm.box.spawn('git', worktree, { cwd: helm.repo }).done)
    const item = await helm.add()
    const sentAt = Date.now()
    await call(`/items/${item.id}/start`, {})
    // Asking meanwhile would take the daemon's time.
    await delay(500)
    expect(await helm.settled(item)).toMatchObject({ status: 'review' })
    return [bare, statSync(mark).mtimeMs - sentAt]
  })
  const bare = pairs.map(([time]) => time)
  printTimes('Bare git, adding a worktree', bare)
  printTimes(
    'Start command to agent process',
    pairs.map(([, time]) => time),
    Math.min(100, median(bare) + 60),
  )
})

test.each([20, 200])('10 agents that write %i MB each', async (megabytes) => {
  const helm = await startQuietHelm({ concurrency: 10 })
  const call = keptAlive(helm.url, helm.token)
  const bare = keptAlive(await addressOf(startBareServer(helm)))
  const gate = helm.gate('flood')
  helm.agent(`${gate.shell}
    yes "$(say "$(head -c 2000 /dev/zero | tr '\\0' y)")" | head -n ${megabytes * 480}
    work`)
  const items = await sample(10, () => helm.add({ run: 'now' }))
  await expect.poll(() => items.every((item) => helm.runs(item).length > 0)).toBe(true)

  gate.open()
  let running = items.length
  async function timeWhileRunning(request) {
    const times = []
    for (; running > 0; await delay(10)) times.push(await timed(request))
    return times
  }
  const [bareWaits, waits] = await Promise.all([
    timeWhileRunning(() => bare('/')),
    timeWhileRunning(async () => {
      running = dataOf(await call('/status')).queue.active
    }),
  ])
  for (const item of items) expect(await helm.item(item)).toMatchObject({ status: 'review' })
  const name = `10 agents writing ${megabytes} MB each`
  printFigure(`${name}: peak memory`, mebibytesOf(helm.daemon.child.pid, 'VmHWM'), 'MiB', 150)
  printTimes(`${name}: bare HTTP server`, bareWaits)
  printTimes(`${name}: /api/status`, waits)
  printFigure(`${name}: longest wait`, Math.max(...waits), 'ms', 30)
})

test('commands', async () => {
  const helm = await startWithItems(50)
  const empty = write(helm.box.path('empty.cjs'), '')
  const succeeds = async (done) => expect(await done).toMatchObject({ code: 0 })
  const rounds = await sample(41, async () => ({
    bare: await timed(() => helm.box.spawn(process.execPath, [empty]).done),
    list: await timed(() => succeeds(helm.cli('list'))),
    add: await timed(() =>
      succeeds(helm.cli('add', '--project', 'app', '--title', 'Fix it', '--prompt', PROMPT)),
    ),
  }))
  const timesOf = (name) => rounds.map((round) => round[name])
  printTimes('Bare Node', timesOf('bare'))
  for (const name of ['list', 'add']) printTimes(`helm ${name}`, timesOf(name), 2.5 * median(timesOf('bare')))
})
