import { spawn } from 'node:child_process'
import { existsSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { read, write } from '../support/sandbox.ts'
import { startHelm } from '../support/setup.ts'
import { isAlive, until } from '../support/wait.ts'

const checked = { project: { verify: ['test -f work.txt'] } }

async function stepOf(helm, item, step) {
  const folder = join(helm.dataFolder, 'profiles/work/attempts', (await helm.attempts(item)).at(-1).id, step)
  return {
    folder,
    group: Number(readlinkSync(join(folder, 'claim'))),
    ended: () => until(() => existsSync(join(folder, 'exit'))),
  }
}

async function startAtGate(helm, script) {
  helm.agent(script)
  const item = await helm.add({ run: 'now' })
  await helm.gate('midway').reached()
  return { item, pid: helm.runs(item)[0].pid, step: await stepOf(helm, item, 'agent') }
}

describe('after the daemon has gone', () => {
  test.each(['SIGKILL', 'SIGTERM'])(
    'by %s, a live agent is adopted and its timeline has nothing twice',
    async (signal) => {
      const helm = await startHelm(checked)
      const { item, pid } = await startAtGate(helm, 'say Before; gate midway; say After; work')
      const watcher = helm.spawnCli(['watch', item.number])
      await until(() => watcher.output.stdout.includes('Before'))
      await helm.kill(signal)
      expect(isAlive(pid)).toBe(true)
      await helm.serve()
      expect((await helm.item(item)).status).toBe('running')
      helm.gate('midway').open()

      expect(await helm.settled(item)).toMatchObject({
        status: 'review',
        costUsd: 0.25,
        verification: { state: 'passed' },
      })
      expect(helm.runs(item)).toHaveLength(1)
      expect(await helm.eventTypes(item)).toContain('item_recovered')
      const { code, stdout } = await watcher.done
      expect([code, stdout.match(/Before|After/g)]).toEqual([0, ['Before', 'After']])
    },
  )

  test('an agent that has finished is collected', async () => {
    const helm = await startHelm(checked)
    const { item, step } = await startAtGate(helm, 'gate midway; work')
    await helm.kill()
    helm.gate('midway').open()
    await step.ended()
    await helm.serve()
    expect(await helm.settled(item)).toMatchObject({
      status: 'review',
      runOutcome: 'ok',
      verification: { state: 'passed' },
    })
    expect(helm.runs(item)).toHaveLength(1)
  })

  test('a dead agent is marked interrupted and can be resumed; a stranger with its pid is left alone', async () => {
    const helm = await startHelm(checked)
    const { item, step, pid } = await startAtGate(helm, '[ $RUN != 1 ] || gate midway; work')
    await helm.kill()
    process.kill(-step.group, 'SIGKILL')
    await until(() => !isAlive(pid))
    const stranger = spawn('sleep', ['300'], { detached: true, stdio: 'ignore' })
    onTestFinished(() => void stranger.kill())
    rmSync(join(step.folder, 'claim'))
    symlinkSync(String(stranger.pid), join(step.folder, 'claim'))
    await helm.serve()

    expect(await helm.settled(item)).toMatchObject({ status: 'failed', canResume: true })
    expect(await helm.attempts(item)).toMatchObject([{ outcome: 'interrupted' }])
    expect(isAlive(stranger.pid)).toBe(true)
    expect((await helm.cli('show', '1')).stdout).toContain('helm item resume P-0001')
    expect((await helm.cli('item', 'resume', '1', '--watch')).code).toBe(0)
    expect(helm.runs(item)[1].args).toContain('--resume session-P-0001-1')
  })

  test.each([
    [
      'checkout',
      (gate) => ({
        prepare: (helm) => helm.hook('post-checkout', gate),
      }),
    ],
    ['set-up step', (gate) => ({ project: { setup: [gate] } })],
    [
      'commit',
      (gate) => ({
        prepare: (helm) => helm.hook('pre-commit', gate),
      }),
    ],
    ['check', (gate) => ({ project: { verify: [gate] } })],
  ])('a %s that is under way is waited for, and runs once', async (_, settings) => {
    const gate = 'echo >> "$HOME/count"; until [ -e "$HOME/open" ]; do sleep 0.05; done'
    const helm = await startHelm(settings(gate))
    helm.agent('echo x > work.txt')
    const item = await helm.add({ run: 'now' })
    await until(() => existsSync(join(helm.box.home, 'count')))
    await helm.restart()
    write(join(helm.box.home, 'open'), '')

    expect(await helm.settled(item)).toMatchObject({ status: 'review', errorMessage: null })
    expect(read(helm.box.home, 'count')).toBe('\n')
    expect(readdirSync(`${helm.repo}-worktrees`)).toHaveLength(1)
  })

  test.each([
    [
      'checkout',
      (gate) => ({
        prepare: (helm) => helm.hook('post-checkout', gate),
      }),
    ],
    ['check-1', (gate) => ({ project: { verify: [gate] } })],
    ['check-1', (gate) => ({ project: { verify: [gate] } }), 'SIGTERM'],
    ['setup-1', (gate) => ({ project: { setup: [gate] } }), 'SIGTERM'],
  ])(
    'a step %s that a reboot cut off is done again, not blamed on the agent',
    async (step, settings, signal = 'SIGKILL') => {
      const helm = await startHelm(settings('[ -e "$HOME/once" ] || { touch "$HOME/once"; sleep 300; }'))
      const item = await helm.add({ run: 'now' })
      await until(() => existsSync(join(helm.box.home, 'once')))
      const { group } = await stepOf(helm, item, step)
      await helm.kill()
      process.kill(-group, signal)
      await helm.serve()
      await helm.settled(item)
      expect(await helm.attempts(item)).toMatchObject([{ outcome: 'succeeded' }])
    },
  )

  test('the deadline still ends the agent', async () => {
    const helm = await startHelm({ solver: { timeoutMinutes: 0.05 } })
    const { item, pid } = await startAtGate(helm, 'gate midway')
    await helm.kill()
    await until(() => !isAlive(pid))
    await helm.serve()
    expect((await helm.settled(item)).errorMessage).toContain('did not finish within 0.05 minutes')
  })

  test('a cancel that it had accepted is carried out', async () => {
    const helm = await startHelm()
    const { item, pid, step } = await startAtGate(helm, "trap '' TERM; gate midway")
    const cancel = helm.try(item, 'cancel').catch(() => {})
    await until(() => existsSync(join(step.folder, 'stop')))
    expect((await helm.item(item)).status).toBe('running')
    await helm.restart()
    await cancel
    expect(await helm.settled(item)).toMatchObject({ status: 'cancelled', runOutcome: 'cancelled' })
    expect(isAlive(pid)).toBe(false)
  })
})

describe('processes', () => {
  const STUBBORN = `sh -c 'trap "" TERM; echo $$ > "$HOME/stubborn.pid"; while :; do sleep 1; done' &
    until [ -s "$HOME/stubborn.pid" ]; do sleep 0.05; done`

  test.each([
    ['exit', 'work', {}, 'review'],
    ['cancel', 'gate midway', {}, 'cancelled'],
    ['timeout', 'gate midway', { timeoutMinutes: 0.05 }, 'failed'],
  ])(
    'a grandchild that ignores SIGTERM and holds stdout is gone after %s',
    async (how, rest, solver, status) => {
      const helm = await startHelm({ solver })
      helm.agent(`${STUBBORN}\n${rest}`)
      const bystander = helm.box.spawn('/bin/sh', ['-c', 'exec sleep 300'], { cwd: helm.repo }).child
      onTestFinished(() => void bystander.kill())
      const item = await helm.add({ run: 'now' })
      if (how === 'cancel') {
        await helm
          .gate('midway')
          .reached()
          .then(() => helm.act(item, 'cancel'))
      }

      expect((await helm.settled(item)).status).toBe(status)
      expect(isAlive(Number(read(helm.box.home, 'stubborn.pid')))).toBe(false)
      expect(isAlive(bystander.pid)).toBe(true)
    },
  )

  test.runIf(process.platform === 'linux')('a server that left the process group is ended too', async () => {
    const helm = await startHelm()
    helm.agent(`setsid ${STUBBORN}\nwork`)
    await helm.solve()
    expect(isAlive(Number(read(helm.box.home, 'stubborn.pid')))).toBe(false)
  })

  test('an agent whose wrapper alone is killed does not go on unwatched', async () => {
    const helm = await startHelm()
    const { item, pid, step } = await startAtGate(helm, 'gate midway')
    process.kill(step.group, 'SIGKILL')
    expect(await helm.settled(item)).toMatchObject({ status: 'failed', canResume: true })
    expect(isAlive(pid)).toBe(false)
  })

  test('time in which everything stood still does not count towards the timeout', async () => {
    const helm = await startHelm({ solver: { timeoutMinutes: 0.1 } })
    const { item, step } = await startAtGate(helm, 'gate midway; sleep 1; work')
    const deadline = Date.now() + 6_000
    const sleepers = [helm.daemon.child.pid, -step.group]
    for (const pid of sleepers) process.kill(pid, 'SIGSTOP')
    await until(() => Date.now() > deadline)
    for (const pid of sleepers) process.kill(pid, 'SIGCONT')
    helm.gate('midway').open()
    expect(await helm.settled(item)).toMatchObject({ status: 'review', runOutcome: 'ok' })
  })

  test('the machine is kept awake for as long as the agent runs, with or without the daemon', async () => {
    const inhibitor = 'echo "$$ $*" > "$HOME/awake.tmp"; mv "$HOME/awake.tmp" "$HOME/awake"; exec sleep 300'
    const helm = await startHelm({
      prepare: ({ box }) => ['systemd-inhibit', 'caffeinate'].map((name) => box.program(name, inhibitor)),
    })
    await startAtGate(helm, 'gate midway; work')
    await until(() => existsSync(join(helm.box.home, 'awake')))
    const [pid, flag] = read(helm.box.home, 'awake').split(' ')
    expect(flag).toBe(process.platform === 'darwin' ? '-i' : '--what=sleep')
    await helm.kill()
    expect(isAlive(pid)).toBe(true)
    helm.gate('midway').open()
    await until(() => !isAlive(pid))
  })

  test("Helm's own secrets and launch settings never reach a child", async () => {
    const apiToken = 'tracker-secret-0123456789'
    const helm = await startHelm({
      provider: { type: 'contember', apiBaseUrl: 'https://tracker.example', projectSlug: 'p', apiToken },
      project: { verify: ['env > "$HOME/check.env"'] },
    })
    await helm.kill()
    const env = {
      TRACKER: `Bearer ${apiToken}`,
      COPY: helm.token,
      HELM_HOME: helm.dataFolder,
      GIT_DIR: '/nowhere',
      MINE: 'kept',
    }
    await helm.serve({ env })
    const item = await helm.solve()

    for (const seen of [helm.runs(item)[0].env, read(helm.box.home, 'check.env')]) {
      expect(seen).toContain('MINE=kept')
      for (const hidden of [apiToken, helm.token, 'HELM_HOME', 'GIT_DIR']) expect(seen).not.toContain(hidden)
    }
  })

  test('a second daemon on the same data folder exits before touching anything, and names the owner', async () => {
    const helm = await startHelm()
    const { item } = await startAtGate(helm, 'gate midway; work')
    const before = [
      read(helm.dataFolder, 'daemon.json'),
      read(helm.dataFolder, 'logs/stdout.log'),
      await helm.eventTypes(item),
    ]
    const second = await helm.cli('serve', '--port', '0')
    expect(second).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`pid ${helm.daemon.child.pid}, ${helm.url}`),
    })
    expect([
      read(helm.dataFolder, 'daemon.json'),
      read(helm.dataFolder, 'logs/stdout.log'),
      await helm.eventTypes(item),
    ]).toEqual(before)
  })

  test('a daemon whose port is taken makes no database', async () => {
    const helm = await startHelm()
    const other = helm.box.path('other')
    const second = await helm.cli('serve', '--port', new URL(helm.url).port, { env: { HELM_HOME: other } })
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('something else is listening') })
    expect(readdirSync(other)).toEqual(['helm.lock'])
  })
})
