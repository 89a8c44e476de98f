import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { freePort } from '../fakes/http.ts'
import { installSandboxPrograms } from '../support/confinement.ts'
import { installRealAgent } from '../support/real-agents.ts'
import { ROOT, read, write } from '../support/sandbox.ts'
import { describeWith, newHelm, startHelm } from '../support/setup.ts'
import { Crew, REDIS_PASSWORD, startHelmWithCrew } from '../support/workers.ts'

const workersOf = async (helm, item) =>
  (await helm.attempts(item)).map(({ selection }) => selection.worker?.name)
const untilWaiting = (helm, item, text) => helm.waitFor(item, ({ waitingFor }) => waitingFor?.includes(text))

test('what no worker could run is refused, and so is a worker that could not work', async () => {
  const helm = await startHelm()
  const refusal = async (fields) => {
    const request = {
      kind: 'solve',
      projectSlug: 'app',
      title: 'Work',
      solverType: 'worker',
      run: 'now',
      ...fields,
    }
    return (await helm.call('POST', '/items', request)).error
  }
  expect(await refusal()).toContain('Set workers.redis')
  expect((await helm.get('/status')).queue).not.toHaveProperty('workers')

  const bad = await helm.cli('config', 'set', 'workers.redis', 'http://:hunter2@127.0.0.1')
  expect(bad.stderr).toContain('must look like redis://')
  expect(bad.stderr).not.toContain('hunter2')
  const crew = new Crew(helm)
  crew.port = await freePort()
  await helm.cli('config', 'set', 'workers.redis', crew.url)
  expect(await refusal({ solverWorkspace: 'main' })).toContain("can't work in your Main checkout")
  expect(await refusal({ kind: 'loop', prdPath: 'docs/plans/a' })).toContain("can't run a loop")
  expect(await refusal({ workerLabels: ['a b'] })).toContain('must be up to 40 letters')
  await untilWaiting(helm, await helm.add({ solverType: 'worker', run: 'now' }), 'ECONNREFUSED')
  expect((await helm.solve()).status).toBe('review')

  expect((await helm.cli('worker')).stderr).toContain('--redis or HELM_REDIS_URL')
  expect((await helm.cli('worker', '--redis', crew.url, '--concurrency', '0')).stderr).toContain(
    'from 1 to 100',
  )
})

describeWith(['Redis'], 'workers', () => {
  test('an Item waits for a worker that has its labels, a login and this build, and the password stays hidden', async () => {
    const { helm, crew } = await startHelmWithCrew()
    await helm.cli('project', 'set', 'app', '--worker-label', 'linux')
    const added = await helm.cli(
      'add',
      '--project',
      'app',
      '--prompt',
      'Go',
      '--worker-label',
      'gpu',
      '--start',
      '--json',
    )
    expect(added.stderr).toBe('')
    const [item] = await helm.get('/items')
    await untilWaiting(helm, item, 'No worker is connected')
    await crew.startWorker('plain', { args: ['--label', 'linux'] })
    await untilWaiting(helm, item, 'No worker has the labels it asks for: linux, gpu.')

    const args = ['--label', 'linux', '--label', 'gpu']
    write(join(crew.homeOf('anonymous'), 'logged-out'), '')
    const install = crew.alteredInstall({ [read(ROOT, 'dist/build-id')]: 'older-build0' })
    await Promise.all([crew.startWorker('anonymous', { args }), crew.startWorker('old', { args, install })])
    await untilWaiting(helm, item, 'anonymous: Claude Code is not installed and logged in there.')
    await untilWaiting(helm, item, 'Install the same on both.')
    expect(await helm.attempts(item)).toEqual([])

    // This machine needs no login of its own.
    write(join(helm.box.home, 'logged-out'), '')
    const gate = helm.gate('held')
    helm.agent('gate held; work')
    const env = { REDIS_URL: crew.url, OTHER: REDIS_PASSWORD }
    const right = await crew.startWorker('right', { args: [...args, '--concurrency', '12'], env })
    await gate.reached()
    const status = (await helm.cli('status')).stdout
    expect(status).toMatch(/right +1 of 12 in use \(P-0001\) +Claude Code · linux · gpu/)
    expect(status).toContain('1 of 18 slots in use')
    gate.open()
    await helm.settled(item)
    expect((await helm.cli('item', 'attempts', item.number)).stdout).toContain(
      'on the worker right (linux, gpu)',
    )

    const [run] = helm.runs(item)
    expect(run.env).toContain(`HOME=${right.home}`)
    expect(run.env).not.toMatch(/HELM_(URL|TOKEN)=./)
    expect(run.args).not.toContain('--mcp-config')
    const shown = [
      run.env,
      status,
      ...(
        await Promise.all(['/config', '/config/full', '/doctor'].map((path) => helm.call('GET', path)))
      ).map(({ raw }) => raw),
      ...[helm.daemon, right].flatMap(({ output }) => [output.stdout, output.stderr]),
      execFileSync('ps', ['-o', 'args=', '-p', String(right.child.pid)], { encoding: 'utf8' }),
    ]
    expect(shown.filter((text) => text.includes('word-of-the-test-redis'))).toEqual([])
    await helm.reconfigure(() => {})
    expect(JSON.parse(read(helm.configPath)).workers.redis).toBe(crew.url)

    expect((await crew.spawnWorker('right').done).stderr).toContain('Another worker is using')
    write(join(crew.homeOf('clone'), '.helm-worker/id'), read(right.home, '.helm-worker/id'))
    expect((await crew.spawnWorker('clone').done).stderr).toContain(
      "The worker right has this one's identity",
    )
    expect(right.child.exitCode).toBe(null)
    const stranger = await crew.spawnWorker('stranger', { url: crew.url.replace('word', 'wrong') }).done
    expect([stranger.code, stranger.stderr]).toEqual([1, expect.stringContaining('WRONGPASS')])
  })

  test('work moves between workers and this machine, sends its history once, and leaves nothing behind', async () => {
    const { helm, crew } = await startHelmWithCrew({
      files: { 'noise.bin': randomBytes(600_000) },
      project: {
        copyFiles: ['.env'],
        verify: ['grep -q secret .env'],
        teardown: ['touch "$HOME/torn-down"'],
      },
    })
    const author = 'Zoë "Z" O\\Hara #1'
    helm.git('config', 'user.name', author)
    write(join(helm.repo, '.env'), 'secret\n')
    const first = await crew.startWorker('first')
    await crew.seen('first')
    const item = await helm.solve()
    expect(item.verification.state).toBe('passed')
    expect(helm.git('log', '-1', '--format=%an', item.branchName)).toBe(author)
    await helm.followUp(item, 'Second.')
    expect(helm.runs(item)[1].args).toContain('--resume')
    const sizes = (await helm.notices(item)).match(/(?<=Sent )[\d.]+ \w+/g)
    expect(sizes).toEqual([expect.stringMatching(/^\d{3}(\.\d)? K/i), expect.stringMatching(/^\d+ B/i)])

    expect((await first.kill('SIGTERM')).code).toBe(0)
    expect([first.files('attempts'), first.files('work')]).toEqual([[], []])
    expect(existsSync(join(first.home, 'torn-down'))).toBe(true)
    await crew.startWorker('second')
    await crew.seen('second')
    await helm.followUp(item, 'Third.')
    expect(helm.runs(item)[2].args).not.toContain('--resume')
    expect(helm.runs(item)[2].prompt).toMatch(/Do it\.[\s\S]*The user then asked: Second\.[\s\S]*Third\./)
    const last = await helm.followUp(item, 'Fourth.', { solverType: 'default' })
    expect(await workersOf(helm, item)).toEqual(['first', 'first', 'second', undefined])
    expect(read(last.workspace.path, 'work.txt').trim().split('\n')).toHaveLength(4)
    expect(helm.git('for-each-ref', 'refs/helm/workers')).toBe('')
    const keys = await crew.withRedis((redis) => redis.keys('*'))
    expect(keys.filter((key) => !/:(meta|id|events|marker|stalled|stalled-check)$/.test(key))).toEqual([])
  })
})

describeWith(['Redis', 'openssl'], 'TLS', () => {
  test('both ends check the certificate against the CA file', async () => {
    const helm = newHelm()
    const [cert, key] = ['cert.pem', 'key.pem'].map((name) => helm.box.path(name))
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1'
    execFileSync(process.env.HELM_TEST_OPENSSL, [...request.split(' '), '-out', cert, '-keyout', key], {
      stdio: 'pipe',
    })
    const tls = ['--tls-cert-file', cert, '--tls-key-file', key, '--tls-auth-clients', 'no']
    const crew = await new Crew(helm).startRedis((port) => ['--port', '0', '--tls-port', port, ...tls])
    onTestFinished(() => crew.stop())
    const url = crew.url.replace('redis:', 'rediss:')
    helm.configure({ workers: { redis: url, caFile: cert } })
    await Promise.all([helm.serve(), crew.startWorker('trusting', { url, args: ['--ca-file', cert] })])
    await crew.seen('trusting')
    expect((await crew.spawnWorker('wary', { url }).done).stderr).toMatch(/self.signed certificate/)
  })
})

describeWith(['Redis', 'Linux', "the sandbox's programs"], 'the sandbox on a worker', () => {
  test("it travels with the job, and hides the worker's own files", async () => {
    const script = 'cat ~/.helm-worker/id >seen.txt; touch ~/outside; git add seen.txt; git commit -qm Work'
    const { helm, crew } = await startHelmWithCrew({
      solver: { sandbox: true, agent: 'command', command: script },
      prepare: installSandboxPrograms,
    })
    const worker = await crew.startWorker('confined')
    const item = await helm.solve()
    expect([item.status, item.errorMessage]).toEqual(['review', null])
    expect(helm.git('log', '-1', '--format=%s', item.branchName)).toBe('Work')
    expect([read(item.workspace.path, 'seen.txt'), existsSync(join(worker.home, 'outside'))]).toEqual([
      '',
      false,
    ])
    expect((await helm.attempts(item))[0].sandboxed).toBe(true)
  })
})

describeWith(['Redis', 'the agent CLIs'], 'a real agent CLI on a worker', () => {
  test('it uses the login there, and a follow-up resumes its session in the new worktree', async () => {
    const { helm, crew } = await startHelmWithCrew({ solver: { model: 'sonnet' } })
    const box = { ...helm.box, home: crew.homeOf('real'), env: {} }
    const model = await installRealAgent({ box }, 'claude')
    await crew.startWorker('real', { env: box.env })
    model.script({ shell: 'echo one >>work.txt' }, { say: 'Wrote one.' })
    model.script({ shell: 'echo two >>work.txt' }, { say: 'Wrote two.' })
    const item = await helm.followUp(await helm.solve())
    expect(helm.git('show', `${item.branchName}:work.txt`)).toBe('one\ntwo')
    const [first, second] = await helm.attempts(item)
    expect([second.outcome, second.sessionId]).toEqual(['succeeded', first.sessionId])
    expect(model.requests.at(-1).text).toMatch(/Wrote one\.[\s\S]*More, please\./)
  })
})
