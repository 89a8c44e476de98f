import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { installSandboxPrograms } from '../support/confinement.ts'
import { freePort } from '../support/fleet.ts'
import { ROOT, read, write } from '../support/sandbox.ts'
import { describeWith, newHelm, startHelm } from '../support/setup.ts'
import { isAlive, until } from '../support/wait.ts'
import { Crew, REDIS_PASSWORD, startHelmWithCrew } from '../support/workers.ts'

const outcomesOf = async (helm, item) => (await helm.attempts(item)).map(({ outcome }) => outcome)
const workersOf = async (helm, item) =>
  (await helm.attempts(item)).map(({ selection }) => selection.worker?.name)
const untilWaiting = (helm, item, text) => helm.waitFor(item, ({ waitingFor }) => waitingFor?.includes(text))

/** An install of Helm in which every `from` reads `to`. */
function alteredInstall(crew, from, to) {
  const install = crew.install('altered-install')
  const bundles = readdirSync(join(install, 'dist')).filter((name) => /\.c?js$/.test(name))
  const paths = bundles.map((name) => join(install, 'dist', name)).filter((path) => read(path).includes(from))
  expect(paths).not.toEqual([])
  for (const path of paths) write(path, read(path).replaceAll(from, to))
  return install
}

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
    const install = alteredInstall(crew, read(ROOT, 'dist/build-id'), 'older-build0')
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
    write(join(helm.repo, '.env'), 'secret\n')
    const first = await crew.startWorker('first')
    await crew.seen('first')
    const item = await helm.solve()
    expect(item.verification.state).toBe('passed')
    expect(helm.git('log', '-1', '--format=%an', item.branchName)).toBe('Tester')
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

  test("a person's work is never replaced, and an unfinished merge travels both ways", async () => {
    const { helm, crew } = await startHelmWithCrew()
    await crew.startWorker('one')
    const during = async (name, meanwhile) => {
      const gate = helm.gate(name)
      helm.agent(`gate ${name}; work`)
      const started = await helm.add({ run: 'now' })
      await gate.reached()
      meanwhile((await helm.item(started)).workspace.path)
      gate.open()
      return helm.settled(started)
    }
    const beside = await during('beside', (path) => write(join(path, 'notes.txt'), 'mine'))
    expect([beside.status, read(beside.workspace.path, 'notes.txt')]).toEqual(['review', 'mine'])
    const clash = await during('clash', (path) => write(join(path, 'work.txt'), 'mine'))
    expect([clash.status, read(clash.workspace.path, 'work.txt')]).toEqual(['failed', 'mine'])
    const [, ref] = /git merge (\S+)`/.exec(clash.errorMessage)
    expect(helm.git('show', `${ref}:work.txt`)).toBe('P-0002 run 1')

    rmSync(join(beside.workspace.path, 'notes.txt'))
    const base = helm.box.commit(helm.repo, { 'work.txt': 'theirs\n', 'new.txt': 'new\n' })
    helm.agent(
      '[ $RUN = 2 ] || { git status --short | grep "AA work.txt" && echo both >work.txt && commit; }',
    )
    const merged = await helm.settled(await helm.act(beside, 'update-base'))
    expect(await outcomesOf(helm, merged)).toEqual(['succeeded', 'checks_failed', 'succeeded'])
    expect(helm.git('rev-parse', `${merged.branchName}^2`)).toBe(base)
    expect(['work.txt', 'new.txt'].map((file) => read(merged.workspace.path, file))).toEqual([
      'both\n',
      'new\n',
    ])
    expect(helm.box.git(merged.workspace.path, 'status', '--short')).toBe('')
  })

  test("a dead worker's Attempt is interrupted, and its late work is set aside beside the newer one", async () => {
    const { helm, crew } = await startHelmWithCrew({ lostAfterSeconds: 3 })
    const dead = await crew.startWorker('dead')
    const gate = helm.gate('late')
    helm.agent('if [ $RUN = 1 ]; then work late.txt; echo half >loose.txt; gate late; else work; fi')
    const started = await helm.add({ run: 'now' })
    await gate.reached()
    await dead.kill()
    await helm.waitFor(started, ({ phase }) => phase === 'worker')
    await crew.startWorker('spare')
    expect((await helm.settled(started)).errorMessage).toContain('The worker dead stopped answering')
    expect([await outcomesOf(helm, started), helm.runs(started).length]).toEqual([['interrupted'], 1])

    const newer = await helm.rerun(started)
    const revived = await crew.startWorker('dead')
    const [, ref] = await until(async () => /git merge (\S+)\/head`/.exec(await helm.notices(started)))
    expect(helm.git('show', `${ref}/head:late.txt`, `${ref}/loose:loose.txt`)).toBe('P-0001 run 1\nhalf')
    expect(isAlive(helm.runs(started)[0].pid)).toBe(false)
    expect(await helm.item(started)).toMatchObject({ status: 'review', verification: newer.verification })
    expect(helm.git('diff', '--name-only', 'main', newer.branchName)).toBe('work.txt')
    expect(await outcomesOf(helm, started)).toEqual(['interrupted', 'succeeded'])
    await expect.poll(() => revived.files('attempts')).toEqual([])
  })

  test('a worker that is started again adopts its agent, and a refused login holds only its own worker', async () => {
    const { helm, crew } = await startHelmWithCrew()
    const killed = await crew.startWorker('a')
    const gate = helm.gate('adopted')
    helm.agent('gate adopted; work')
    const item = await helm.add({ run: 'now' })
    await gate.reached()
    await killed.kill()
    await crew.startWorker('a')
    // Its job is queued and locked again when Redis has forgotten it.
    await crew.withRedis(async (redis) => {
      await redis.flushall()
      await until(async () => (await redis.keys('*:lock')).length === 1)
    })
    gate.open()
    await helm.settled(item)
    expect([await outcomesOf(helm, item), helm.runs(item).length]).toEqual([['succeeded'], 1])

    helm.agent('case $HOME in *-a) bad_login ;; esac; work')
    const refused = await helm.add({ run: 'now' })
    await untilWaiting(helm, refused, 'a: It is held')
    expect((await helm.get('/status')).queue.holds[0].message).toContain(
      'On the worker a: Claude Code could not log in',
    )
    await crew.startWorker('b')
    expect((await helm.settled(refused)).status).toBe('review')
    expect(await workersOf(helm, refused)).toEqual(['a', 'b'])
  })

  test('a result that git and the Job contradict is not believed', async () => {
    const { helm, crew } = await startHelmWithCrew({
      project: { verify: ['false'] },
      solver: { repairAttempts: 0 },
    })
    const install = alteredInstall(crew, 'state: hasPassed ? "passed" : "failed"', 'state: "passed"')
    await crew.startWorker('faulty', { install })
    const item = await helm.solve()
    expect(item).toMatchObject({ status: 'failed', verification: { state: 'none' } })
    expect(item.errorMessage).toContain('Helm refused what the worker faulty sent')
    expect(helm.git('rev-parse', item.branchName)).toBe(helm.git('rev-parse', 'main'))
    await expect.poll(() => helm.notices(item)).toContain('git merge refs/helm/returned/')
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
