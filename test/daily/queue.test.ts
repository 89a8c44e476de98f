import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ROOT, write } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'

const queueOf = async (helm) => (await helm.get('/status')).queue
const inSeconds = (seconds) => Math.ceil(Date.now() / 1000) + seconds

describe('the queue', () => {
  test('is paused on a fresh install, says so, and remembers being resumed', async () => {
    const helm = await startHelm()
    const waiting = await helm.act(await helm.add(), 'enqueue')
    expect((await helm.solve()).status).toBe('review')
    expect(await helm.item(waiting)).toMatchObject({
      status: 'ready',
      waitingFor: expect.stringContaining('paused'),
    })
    for (const command of [
      ['status'],
      ['list'],
      ['queue'],
      ['show', '1'],
      ['doctor'],
      ['add', '--project', 'app', '--title', 'T'],
    ]) {
      expect((await helm.cli(...command)).stdout).toMatch(/paused/i)
    }

    expect((await helm.request('POST', '/api/queue/resume')).data).toEqual({ paused: false })
    expect((await helm.settled(waiting)).status).toBe('review')
    await helm.restart()
    expect((await queueOf(helm)).paused).toBe(false)
  })

  test('takes ten Items through two slots, oldest first, and leaves undecided ones', async () => {
    const helm = await startHelm()
    helm.agent('gate all; work')
    const undecided = await helm.add()
    const items = []
    for (let count = 0; count < 10; count++) items.push(await helm.act(await helm.add(), 'enqueue'))
    await helm.post('/queue/resume')

    await expect
      .poll(() => queueOf(helm))
      .toMatchObject({
        maxConcurrency: 3,
        activeTasks: [{ taskId: items[0].id }, { taskId: items[1].id }],
        lanes: {
          solve: { active: 2, pending: 8, maxConcurrency: 2 },
          loop: { active: 0, maxConcurrency: 1 },
        },
      })
    expect(await helm.try(undecided, 'start')).toMatchObject({ status: 409, code: 'lane_full' })

    helm.gate('all').open()
    const done = await Promise.all(items.map((item) => helm.settled(item)))
    const starts = done.map(({ startedAt }) => startedAt)
    expect(starts).toEqual(starts.toSorted())
    for (const { startedAt, status } of done) {
      expect(status).toBe('review')
      expect(
        done.filter((other) => other.startedAt <= startedAt && startedAt < other.completedAt).length,
      ).toBeLessThanOrEqual(2)
    }
    expect((await helm.item(undecided)).status).toBe('ready')
  })

  test('starts an Item once when it is asked to many times at once', async () => {
    const helm = await startHelm()
    helm.agent('gate hold; work')
    const item = await helm.add()
    const replies = await Promise.all(Array.from({ length: 8 }, () => helm.try(item, 'start')))
    expect(replies.filter(({ status }) => status === 200)).toHaveLength(1)
    helm.gate('hold').open()
    expect(helm.runs(await helm.settled(item))).toHaveLength(1)
  })

  test('runs what a person started as room comes, unless they pause it afterwards', async () => {
    const helm = await startHelm({ solver: { concurrency: 1 } })
    helm.agent('gate $HELM_ITEM_NUMBER; work')
    const [first, second, third] = await helm.add({ parallelism: 3, run: 'now' })
    expect([first.status, second.status]).toEqual(['running', 'ready'])

    helm.gate(first.number).open()
    await helm.gate(second.number).reached()
    await helm.post('/queue/pause')
    helm.gate(second.number).open()
    await helm.settled(second)
    expect(await helm.item(third)).toMatchObject({
      status: 'ready',
      waitingFor: expect.stringContaining('paused'),
    })
  })

  test.each(['retry', 'resume'])('keeps a follow-up that no agent has had, for %s', async (command) => {
    const helm = await startHelm({ solver: { concurrency: 1 } })
    const item = await helm.solve()
    helm.agent('gate busy', 'P-0002')
    await helm.add({ run: 'now' })
    await helm.act(item, 'follow-up', { prompt: 'Do not lose this.' })
    expect(await helm.act(item, 'cancel')).toMatchObject({
      unsentFollowUp: 'Do not lose this.',
      canResume: true,
    })
    helm.gate('busy').open()
    await helm.post('/queue/resume')

    const done = await helm.settled(await helm.act(item, command))
    expect(done).toMatchObject({
      unsentFollowUp: null,
      solveInputSnapshot: expect.stringContaining('Do not lose this.'),
    })
  })

  test('follows a change of concurrency at once', async () => {
    const helm = await startHelm({ solver: { concurrency: 1 } })
    helm.agent('gate never')
    await helm.add({ parallelism: 3, run: 'now' })
    await helm.reconfigure((config) => Object.assign(config.solver, { concurrency: 3 }))
    await expect.poll(async () => (await queueOf(helm)).active).toBe(3)
  })
})

describe('a usage limit', () => {
  const other = { command: 'echo x > work.txt' }

  test("holds that agent's work, lets others go on, and resumes the session by itself after a restart", async () => {
    const helm = await startHelm({ solver: { ...other, concurrency: 1 } })
    const resetsAt = inSeconds(3600)
    helm.agent(`echo half > half.txt; usage_limit ${resetsAt}`)
    await helm.post('/queue/resume')
    const limited = await helm.add({ run: 'queue' })
    const behind = await helm.add({ run: 'queue' })
    const unaffected = await helm.add({ run: 'queue', solverAgent: 'command' })

    expect((await helm.settled(unaffected)).status).toBe('review')
    await helm.restart()
    const waitingUntil = new Date(resetsAt * 1000).toISOString()
    expect(await helm.item(limited)).toMatchObject({
      status: 'ready',
      workMode: 'agent',
      waitingUntil,
      runOutcome: null,
    })
    expect(await helm.item(behind)).toMatchObject({
      status: 'ready',
      waitingFor: expect.stringContaining('usage limit'),
    })
    expect(helm.runs(behind)).toEqual([])
    expect((await queueOf(helm)).holds).toMatchObject([
      { agent: 'claude', reason: 'usage_limit', until: waitingUntil },
    ])
  })

  test('ends at the reset, also while paused, and uses up no repair', async () => {
    const helm = await startHelm({
      project: { verify: ['grep -q "run 3" work.txt'] },
      solver: { repairAttempts: 1 },
    })
    helm.agent('if [ $RUN = 1 ]; then echo half > half.txt; usage_limit $(($(date +%s) + 3)); fi; work')
    const item = await helm.add({ run: 'now' })
    const { waitingUntil } = await helm.waitFor(item, (current) => current.waitingUntil)
    await helm.restart()
    const done = await helm.settled(item)

    expect(done).toMatchObject({ status: 'review', waitingUntil: null, verification: { state: 'passed' } })
    const attempts = await helm.attempts(item)
    expect(attempts.map(({ kind, outcome }) => `${kind} ${outcome}`)).toEqual([
      'solve usage_limit',
      'resume checks_failed',
      'repair succeeded',
    ])
    expect(attempts[1].startedAt >= waitingUntil).toBe(true)
    expect(helm.runs(item)[1].args).toContain('--resume session-P-0001-1')
    expect(helm.git('show', `${done.branchName}:half.txt`)).toBe('half')
  })

  test('with no time given backs off further each time', async () => {
    const helm = await startHelm()
    helm.agent('usage_limit')
    const item = await helm.add()
    const minutesWaited = async () => {
      await helm.act(item, 'start')
      const { waitingUntil } = await helm.waitFor(item, (current) => current.waitingUntil)
      return Math.round(
        (Date.parse(waitingUntil) - Date.parse((await helm.attempts(item)).at(-1).finishedAt)) / 60_000,
      )
    }
    expect([await minutesWaited(), await minutesWaited(), await minutesWaited()]).toEqual([1, 2, 4])
  })
})

describe('an agent that is not ready', () => {
  test('is refused at the start with how to log in, and nothing changes', async () => {
    const helm = await startHelm()
    write(join(helm.box.home, 'logged-out'), '')
    const item = await helm.add()
    expect(await helm.try(item, 'start')).toMatchObject({
      status: 400,
      error: expect.stringContaining('claude auth login'),
    })
    expect(await helm.item(item)).toMatchObject({ status: 'ready', updatedAt: item.updatedAt })
  })

  test('is named with the PATH that was searched when it is missing', async () => {
    const helm = await startHelm()
    const queued = await helm.add({ run: 'queue' })
    rmSync(join(helm.box.bin, 'claude'))
    await helm.post('/queue/resume')

    const { waitingFor } = await helm.waitFor(queued, (item) => item.waitingFor)
    expect(waitingFor).toContain(`"claude" was not found on Helm's PATH (${helm.box.bin})`)
    expect(await helm.attempts(queued)).toEqual([])
  })

  test('holds only the work that needs that login, and lets it go once the login is there', async () => {
    const helm = await startHelm({ solver: { agent: 'pi' } })
    const check =
      '[ "$4" != openai ] || [ ! -e "$HOME/logged-out" ] || { echo \'{"reason":"credentials_not_configured"}\'; exit 1; }'
    helm.box.program(
      'pi',
      `if [ "$1" = auth ]; then ${check}; else touch work.txt; cat '${ROOT}/test/recordings/pi/success.jsonl'; fi`,
    )
    const [held, free] = [
      await helm.add({ run: 'queue', solverModel: 'openai/x' }),
      await helm.add({ run: 'queue', solverModel: 'anthropic/y' }),
    ]
    write(join(helm.box.home, 'logged-out'), '')
    await helm.restart()
    await helm.post('/queue/resume')

    expect((await helm.settled(free)).status).toBe('review')
    expect((await helm.item(held)).waitingFor).toContain('Pi (openai) is not logged in')
    rmSync(join(helm.box.home, 'logged-out'))
    await helm.skipWaits()
    expect((await helm.settled(held)).status).toBe('review')
  })

  test('does not make Helm forget its usage limit', async () => {
    const helm = await startHelm()
    helm.agent(`usage_limit ${inSeconds(3600)}`, 'P-0001')
    helm.agent('bad_login', 'P-0002')
    const limited = await helm.waitFor(await helm.add({ run: 'now' }), (item) => item.waitingUntil)
    await helm.waitFor(await helm.act(await helm.add(), 'start'), (item) => item.status === 'ready')
    await helm.post('/queue/resume')
    expect((await queueOf(helm)).holds).toMatchObject([
      { reason: 'usage_limit', until: limited.waitingUntil },
    ])
    expect((await helm.act(limited, 'cancel')).canResume).toBe(true)
  })

  test('with a bad login does not drain the queue, and goes on when a person says so', async () => {
    const helm = await startHelm({ solver: { concurrency: 1 } })
    helm.agent('bad_login')
    const items = [
      await helm.add({ run: 'queue' }),
      await helm.add({ run: 'queue' }),
      await helm.add({ run: 'queue' }),
    ]
    await helm.post('/queue/resume')

    await expect
      .poll(async () => (await queueOf(helm)).holds)
      .toMatchObject([{ agent: 'claude', reason: 'unavailable' }])
    expect((await helm.cli('status')).stdout).toContain('claude auth login')
    expect((await helm.get('/items')).map(({ status }) => status)).toEqual(['ready', 'ready', 'ready'])
    expect(items.map((item) => helm.runs(item).length)).toEqual([1, 0, 0])

    helm.agent('work')
    await helm.cli('queue', 'resume')
    for (const item of items) expect((await helm.settled(item)).status).toBe('review')
  })
})
