import { randomBytes, randomUUID } from 'node:crypto'
import { mkdirSync, renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { Helm } from '../support/helm.ts'
import { read, write } from '../support/sandbox.ts'
import { describeWith } from '../support/setup.ts'
import { isAlive, until } from '../support/wait.ts'
import { Crew } from '../support/workers.ts'

const LONG_AGO = new Date(Date.now() - 31 * 24 * 3600 * 1000)

describeWith(['Redis'], 'faults around workers', () => {
  let helm
  let crew
  let steady

  beforeAll(async () => {
    helm = new Helm()
    crew = await new Crew(helm).startRedis()
    const project = (slug, settings) => ({ slug, repoPath: helm.box.repository(slug), ...settings })
    helm.configure({
      projects: [
        project('app'),
        project('large'),
        project('shallow'),
        project('red', { verify: ['false'] }),
        project('stuck', { teardown: [helm.gate('teardown').shell] }),
      ],
      solver: { type: 'worker', displayName: { enabled: false }, repairAttempts: 1 },
      workers: { redis: crew.url },
    })
    ;[steady] = await Promise.all([startWorker('steady'), helm.serve()])
  })

  afterAll(async () => {
    await crew.stop()
    await helm.dispose()
  })

  /** Each has a label of its own, by which a test sends it work. */
  const startWorker = (name, { label = name, ...options } = {}) =>
    crew.startWorker(name, { args: ['--label', label], ...options })

  function begin(script, { on = 'steady', ...fields } = {}) {
    helm.agent(script)
    return helm.add({ run: 'now', workerLabels: [on], ...fields })
  }

  /** Gives the Item once its agent waits at the script's `gate <name>`. */
  async function beginHeld(name, script, fields) {
    const gate = helm.gate(name)
    const item = await begin(script, fields)
    await gate.reached()
    return { item, gate }
  }

  async function losePatience() {
    const set = (lostAfterSeconds) =>
      helm.reconfigure((config) => Object.assign(config.workers, { lostAfterSeconds }))
    await set(1)
    onTestFinished(() => set(60))
  }

  const outcomesOf = async (item) => (await helm.attempts(item)).map(({ outcome }) => outcome)
  const untilTold = (item, pattern) =>
    until(
      async () => pattern.exec(await helm.notices(item)),
      () => helm.notices(item),
    )

  test("a person's work is never replaced, and an unfinished merge travels both ways", async () => {
    const during = async (name, file) => {
      const { item, gate } = await beginHeld(name, `gate ${name}; work`)
      write(join((await helm.item(item)).workspace.path, file), 'mine')
      gate.open()
      return helm.settled(item)
    }
    const beside = await during('beside', 'notes.txt')
    expect([beside.status, read(beside.workspace.path, 'notes.txt')]).toEqual(['review', 'mine'])
    const clash = await during('clash', 'work.txt')
    expect([clash.status, read(clash.workspace.path, 'work.txt')]).toEqual(['failed', 'mine'])
    const [, ref] = /git merge (\S+)`/.exec(clash.errorMessage)
    expect(helm.git('show', `${ref}:work.txt`)).toBe(`${clash.number} run 1`)

    rmSync(join(beside.workspace.path, 'notes.txt'))
    const base = helm.box.commit(helm.repo, { 'work.txt': 'theirs\n', 'new.txt': 'new\n' })
    helm.agent(
      '[ $RUN = 2 ] || { git status --short | grep "AA work.txt" && echo both >work.txt && commit; }',
    )
    const merged = await helm.settled(await helm.act(beside, 'update-base'))
    expect(await outcomesOf(merged)).toEqual(['succeeded', 'checks_failed', 'succeeded'])
    expect(helm.git('rev-parse', `${merged.branchName}^2`)).toBe(base)
    expect(['work.txt', 'new.txt'].map((file) => read(merged.workspace.path, file))).toEqual([
      'both\n',
      'new\n',
    ])
    expect(helm.box.git(merged.workspace.path, 'status', '--short')).toBe('')
    expect(steady.files('kept')).toEqual([])
  })

  test('a stash, another branch and an inner repository stay on the worker, and the Item says where', async () => {
    const script = `
      git branch backup
      git checkout -qb trial && work trial.txt && git checkout -q -
      echo stashed >README.md && git stash -q
      work
      git init -q inner && (cd inner && echo within >file && commit)`
    const item = await helm.settled(await begin(script))
    expect(item.status).toBe('review')
    const [, left, tree] = /steady: The agent also left (.*)\. That .* in (\S+)\./.exec(
      await helm.notices(item),
    )
    expect(left).toMatch(/^the branch trial, a stash,? (and )?the repository inner\/?$/)
    expect(helm.box.git(tree, 'show', 'trial:trial.txt', 'stash:README.md')).toBe(
      `${item.number} run 1\nstashed`,
    )
    expect(read(tree, 'inner/file')).toBe('within\n')
  })

  test('packs larger than what Redis buffers for a client go both ways, over connections that break', async () => {
    const repo = helm.box.path('large')
    helm.box.commit(repo, { 'sent.bin': randomBytes(3_000_000) })
    await crew.withRedis(async (redis) => {
      await redis.config('SET', 'client-output-buffer-limit', 'pubsub 2mb 0 0')
      const tap = redis.duplicate()
      onTestFinished(() => tap.disconnect())
      const cut = new Set()
      tap.on('pmessage', (_pattern, _channel, message) => {
        const { method, question } = JSON.parse(message)
        if (!question.offset || cut.has(method)) return
        cut.add(method)
        void redis.client('KILL', 'TYPE', 'pubsub')
      })
      await tap.psubscribe('helm:0:calls:*')
      const script = 'head -c 3000000 /dev/urandom >returned.bin; work'
      const item = await helm.settled(await begin(script, { projectSlug: 'large' }))
      expect([[...cut], await outcomesOf(item)]).toEqual([['put', 'get'], ['succeeded']])
      expect(helm.box.git(repo, 'cat-file', '-s', `${item.branchName}:returned.bin`)).toBe('3000000')
    })
  })

  test('a shallow clone is refused', async () => {
    const repo = helm.box.path('shallow')
    write(join(repo, '.git/shallow'), `${helm.box.commit(repo, { 'second.txt': '' })}\n`)
    const item = await helm.settled(await begin('work', { projectSlug: 'shallow' }))
    expect([item.errorMessage, helm.runs(item)]).toEqual([
      expect.stringContaining('git fetch --unshallow'),
      [],
    ])
  })

  test('a Redis that is out of memory is named, and the run begins when it has room', async () => {
    await crew.withRedis(async (redis) => {
      await redis.config('SET', 'maxmemory', '1')
      const item = await begin('work')
      await untilTold(item, /Redis refuses the job.*OOM/).finally(() => redis.config('SET', 'maxmemory', '0'))
      expect((await helm.settled(item)).status).toBe('review')
    })
  })

  test.runIf(process.platform === 'linux')("a worker's full disk is named, and waited out", async () => {
    const { item, gate } = await beginHeld('full', 'gate full; work')
    const [{ id }] = await helm.attempts(item)
    const journal = join(steady.home, '.helm-worker/attempts', id, 'journal.jsonl')
    symlinkSync('/dev/full', `${journal}.full`)
    renameSync(`${journal}.full`, journal)
    gate.open()
    await untilTold(item, /The worker steady waits\. The disk is full/)
    rmSync(journal)
    await helm.settled(item)
    expect([await outcomesOf(item), helm.runs(item).length]).toEqual([['succeeded'], 1])
  })

  test('a cancel does not wait for ever on a worker that answers and does not end', async () => {
    const { item, gate } = await beginHeld('teardown', 'work', { projectSlug: 'stuck' })
    await losePatience()
    await helm.act(item, 'cancel')
    expect(await helm.item(item)).toMatchObject({
      status: 'cancelled',
      errorMessage: expect.stringContaining('has not finished stopping'),
    })
    gate.open()
    await untilTold(item, /git merge refs\/helm\/returned\//)
  })

  test("a dead worker's Attempt is interrupted, and even a month later its work is set aside", async () => {
    const dead = await startWorker('dead')
    const script = 'if [ $RUN = 1 ]; then work late.txt; echo half >loose.txt; gate late; else work; fi'
    const { item } = await beginHeld('late', script, { on: 'dead' })
    await losePatience()
    await dead.kill()
    expect((await helm.settled(item)).errorMessage).toContain('The worker dead stopped answering')
    expect([await outcomesOf(item), helm.runs(item).length]).toEqual([['interrupted'], 1])
    const newer = await helm.rerun(item, { workerLabels: ['steady'] })

    const folder = join(dead.home, '.helm-worker')
    for (const unwanted of [`attempts/${randomUUID()}`, 'cache/unused.git']) mkdirSync(join(folder, unwanted))
    for (const part of ['attempts', 'cache']) {
      for (const name of dead.files(part)) utimesSync(join(folder, part, name), LONG_AGO, LONG_AGO)
    }
    await startWorker('dead')
    const [, ref] = await untilTold(item, /git merge (\S+)\/head`/)
    expect(helm.git('show', `${ref}/head:late.txt`, `${ref}/loose:loose.txt`)).toBe(
      `${item.number} run 1\nhalf`,
    )
    expect(isAlive(helm.runs(item)[0].pid)).toBe(false)
    expect(await helm.item(item)).toMatchObject({ status: 'review', verification: newer.verification })
    expect(helm.git('diff', '--name-only', 'main', newer.branchName)).toBe('work.txt')
    expect(await outcomesOf(item)).toEqual(['interrupted', 'succeeded'])
    await expect.poll(() => dead.files('attempts')).toEqual([])
    await expect.poll(() => dead.files('cache')).not.toContain('unused.git')
  })

  test('a worker that is started again adopts its agent, and a refused login holds only its own worker', async () => {
    const { item, gate } = await beginHeld('adopted', 'gate adopted; work')
    await steady.kill()
    steady = await startWorker('steady')
    // Its job is queued and locked again when Redis has forgotten it.
    await crew.withRedis(async (redis) => {
      await redis.flushall()
      await until(async () => (await redis.keys('*:lock')).length === 1)
    })
    gate.open()
    await helm.settled(item)
    expect([await outcomesOf(item), helm.runs(item).length]).toEqual([['succeeded'], 1])

    const refused = await begin('case $HOME in *-steady) bad_login ;; esac; work')
    await helm.waitFor(refused, ({ waitingFor }) => waitingFor?.includes('steady: It is held'))
    expect((await helm.get('/status')).queue.holds[0].message).toContain(
      'On the worker steady: Claude Code could not log in',
    )
    await startWorker('spare', { label: 'steady' })
    expect((await helm.settled(refused)).status).toBe('review')
    const attempts = await helm.attempts(refused)
    expect(attempts.map(({ selection }) => selection.worker.name)).toEqual(['steady', 'spare'])
  })

  test('a result that the Job contradicts is not believed, and one that is too large stays on the worker', async () => {
    const install = crew.alteredInstall({
      'state: hasPassed ? "passed" : "failed"': 'state: "passed"',
      'returned: 5e8': 'returned: 5e4',
    })
    await startWorker('faulty', { install })
    const item = await helm.settled(await begin('work', { on: 'faulty', projectSlug: 'red' }))
    expect(item).toMatchObject({ status: 'failed', verification: { state: 'none' } })
    expect(item.errorMessage).toContain('Helm refused what the worker faulty sent')
    expect(helm.box.git(helm.box.path('red'), 'log', '--oneline', `main..${item.branchName}`)).toBe('')
    await untilTold(item, /git merge refs\/helm\/returned\//)

    const large = await helm.settled(await begin('head -c 60000 /dev/urandom >noise; work', { on: 'faulty' }))
    const [, tree] = /^On the worker faulty: .* stays in (\S+)\. .* the limit is 50/.exec(large.errorMessage)
    expect([large.status, helm.box.git(tree, 'cat-file', '-s', 'HEAD:noise')]).toEqual(['failed', '60000'])
  })
})
