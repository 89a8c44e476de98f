import { rmSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { ledgerOf, newLedger } from '../support/ledger.ts'
import { startHelm } from '../support/setup.ts'
import { sharedHelm } from '../support/workspaces.ts'

/** A test that restarts its daemon, or counts all that is in it, has one of its own. */
const helm = sharedHelm()

describe('proof', () => {
  test('exit 0 is not enough for a risky edit: evidence is, once postflight has seen it, until the next commit', async () => {
    const app = newLedger(helm)
    const harness = (...args) => app.cli('harness', ...args, '--task-id', 'edit')

    const ran = await app.run('--policy risky_edit --task-id edit', 'echo new >README.md')
    expect(ran).toMatchObject({ code: 0, stderr: expect.stringContaining('Needs verification') })
    const task = await app.record({ task_id: 'edit' }, { completion_evidence: ['direct:looks fine'] })
    expect(await harness('postflight')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('kind test, lint, diff or write_validation'),
    })

    await harness('record-evidence', '--completion-evidence', 'test:npm test: 3 passed')
    expect(await app.task('edit')).toMatchObject({
      status: 'needs_verification',
      completion_evidence: ['direct:looks fine', 'test:npm test: 3 passed'],
    })
    expect(JSON.parse((await harness('postflight', '--json')).stdout)).toMatchObject({
      task_id: 'edit',
      ok: true,
    })
    expect(await app.task('edit')).toMatchObject({
      status: 'completed',
      observation: 'success',
      failure_reason: null,
    })

    helm.box.commit(app.folder, {})
    expect((await app.failures(task)).completion_evidence).toMatch(/test:npm test: 3 passed is stale/)
    expect(await app.task('edit')).toMatchObject({
      status: 'needs_verification',
      observation: 'validation_failure',
    })
    await app.record(task, { completion_evidence: ['test:npm test: 3 passed'] })
    expect(await app.failures(task)).toEqual({})

    await expect(app.record(task, { completion_evidence: ['vibes:good'] })).rejects.toThrow(
      'must be kind:value',
    )
    const failed = await app.finished({ exit_code: 1 })
    await app.record(failed, { completion_evidence: ['test:passed'] })
    expect(await app.failures(failed)).toHaveProperty('task_status')
    expect(await app.task(failed.task_id)).toMatchObject({ status: 'failed' })
  })

  test("a skill's contract binds as it stood when the task began", async () => {
    const app = newLedger(helm)
    app.save('skills/clip/contract.json', {
      skill: 'clip',
      allowed_profiles: ['service_ops'],
      default_profile: 'service_ops',
      require_finalization_written: true,
      artifact_validation: { required: true, required_fields: ['ok', 'checked_paths', 'validator'] },
      browser_work: { when_any: ['Browse'], required_fields: ['url'] },
      retrieval_policy: { when_any: ['search'] },
      approval_keywords: ['publish'],
    })
    const warning = 'skills/clip/contract.json has approval_keywords, which Helm accepts and ignores.'
    const flags = ['--skill', 'clip', '--task-name', 'clip', '--', 'true']
    for (const command of [['harness', 'preflight'], ['run']]) {
      expect((await app.cli(...command, ...flags)).stderr).toContain(warning)
    }
    await expect(app.begin({ skill: 'clipp' })).rejects.toThrow('Did you mean "clip"?')
    await expect(app.begin({ skill: 'clip' })).rejects.toThrow(
      'The skill clip may not run under workspace_edit',
    )

    const files = { 'a.md': '', 'b.md': '', 'skills/clip/contract.json': '{}' }
    const task = await app.finished({ skill: 'clip', policy: undefined, task_name: 'browse and clip', files })
    expect(task).toMatchObject({ policy: 'service_ops', status: 'needs_verification' })
    expect(Object.keys(await app.failures(task))).toEqual([
      'write_validation',
      'browser_work',
      'finalization',
    ])

    const validate = async (write_validation) => {
      await app.record(task, { write_validation })
      return (await app.failures(task)).write_validation
    }
    expect(await validate({ ok: true, checked_paths: [], validator: 'mine' })).toContain('checked no path')
    expect(await validate({ ok: true, checked_paths: ['a.md'] })).toContain('lacks validator')
    expect(await validate({ ok: false, checked_paths: ['a.md'], validator: 'mine' })).toContain(
      'problems in a.md',
    )
    expect(await validate({ ok: true, checked_paths: ['b.md'], validator: 'mine' })).toContain(
      'problems in a.md',
    )
    expect(await validate({ ok: true, checked_paths: ['a.md'], validator: 'mine' })).toBeUndefined()

    await app.record(task, { browser_evidence: { title: 'News' } })
    expect((await app.failures(task)).browser_work).toBe('browser_evidence lacks url.')
    await app.record(task, { browser_evidence: { url: 'https://example.com' } })
    await helm.post(`/ledger/tasks/${task.task_id}/capture`)
    expect(await app.failures(task)).toEqual({})
    expect((await app.task(task.task_id)).memory_capture).toMatchObject({
      finalization_status: 'capture_written',
      write_validation: { ok: true, checked_paths: ['a.md'] },
    })
  })

  test("what Helm's own validators and gates find is the task's evidence, and no report takes it back", async () => {
    const app = newLedger(helm)
    const task = await app.finished({
      policy: 'risky_edit',
      files: { 'plan.canvas': '{', 'tool.mjs': 'let (' },
    })
    const check = (route, path) =>
      helm.post(`/files/${route}`, { workspace: app.folder, paths: [path], task_id: task.task_id })
    const inTask = { cwd: app.folder, env: { HELM_TASK_ID: task.task_id } }

    expect((await helm.cli('harness', 'validate', 'plan.canvas', inTask)).code).toBe(1)
    await check('gate', 'tool.mjs')
    await app.record(task, { write_validation: { ok: true, checked_paths: ['plan.canvas', 'tool.mjs'] } })
    expect((await app.failures(task)).write_validation).toBe('helm-gates found problems in tool.mjs.')

    app.save('tool.mjs', 'export {}')
    await check('gate', 'tool.mjs')
    expect((await app.failures(task)).write_validation).toBe('helm-obsidian found problems in plan.canvas.')
    app.save('plan.canvas', { nodes: [], edges: [] })
    await check('validate', 'plan.canvas')
    expect(await app.failures(task)).toEqual({})
    expect((await app.task(task.task_id)).meta.harness.evidence).toMatchObject([
      { kind: 'lint', source: 'helm' },
    ])
    expect(JSON.stringify(await helm.post('/files/diagnose', { workspace: app.folder }))).toContain(
      'no_durable_trace',
    )
  })

  test('harness run exits 2 before the command and 3 after it, and a command can prove itself', async () => {
    const app = newLedger(helm)
    helm.box.program('helm', `exec node ${helm.entry} "$@"`)
    const run = (...args) => app.cli('harness', 'run', '--policy', 'risky_edit', ...args)

    expect(await run('--', 'uname')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('needs --task-name'),
    })
    expect(await app.tasks()).toEqual([])
    expect((await run('--task-name', 'edit', '--', 'uname')).code).toBe(3)
    const proving = 'helm harness record-evidence --completion-evidence lint:clean'
    expect((await run('--task-name', 'edit', '--', 'sh', '-c', proving)).code).toBe(0)
    expect(await app.latest()).toMatchObject({ status: 'completed', postflight: { ok: true } })
  })
})

describe('captures', () => {
  test('are planned, listed until each layer is marked written, and counted everywhere', async () => {
    const helm = await startHelm()
    const app = ledgerOf(helm)
    await app.finished({ task_name: 'look around' })
    const failed = await app.finished({ task_name: 'Ship  it', policy: 'service_ops', exit_code: 1 })
    const task = await app.finished({
      task_name: 'ship it',
      policy: 'service_ops',
      files: { 'memory/day.md': '' },
    })
    await ledgerOf(helm, helm.box.home).finished({ task_name: 'deploy elsewhere' })
    expect(task.memory_capture.supersession).toMatchObject({
      state: 'retries_or_replaces_prior_work',
      supersedes_task_ids: [failed.task_id],
    })
    expect((await app.task(failed.task_id)).memory_capture.supersession.superseded_by).toBe(task.task_id)

    const names = ({ tasks }) => tasks.map(({ task_name }) => task_name)
    expect(names(await app.json('context', 'recent-state'))).toEqual(['ship it', 'Ship  it', 'look around'])
    expect(names(await app.json('memory', 'pending-captures', '--all', '--limit', '2'))).toEqual([
      'deploy elsewhere',
      'ship it',
    ])
    expect((await app.cli('memory', 'review-queue')).stdout).toMatch(
      /^.*ship it.*supersession\n.*Ship +it.*low confidence\n\n/,
    )

    const marked = await app.cli(
      'memory',
      'mark-written',
      '--task-id',
      task.task_id.slice(0, 8),
      '--layer',
      'notes',
      '--note',
      'in Ship.md',
    )
    expect(marked.stdout).toMatch(/capture partly written[\s\S]*✓ notes: in Ship.md\n.*· daily_memory/)
    await helm.post(`/ledger/tasks/${failed.task_id}/capture`)
    expect(names(await helm.get('/ledger/tasks?review=true'))).toEqual(['ship it'])
    const finalization_counts = {
      capture_planned: 0,
      capture_partial: 1,
      capture_written: 1,
      no_capture_needed: 1,
      unknown: 0,
    }
    expect(await app.json('ops', 'capture-state')).toMatchObject({
      finalization_counts,
      pending_tasks: [{ task_id: task.task_id }],
    })
    expect(await app.json('ops', 'daily')).toMatchObject({ summary: { finalization_counts } })
    expect(await app.json('ops', 'daily', '--date', '2020-02-29')).toMatchObject({
      date: '2020-02-29',
      tasks: [],
    })
    expect(await app.json('checkpoint', 'finalize', '--task-id', task.task_id)).toMatchObject({
      finalization_status: 'capture_partial',
      checkpoint: null,
    })
    expect((await helm.cli('status')).stdout).toContain('4 tasks, 2 captures pending')
    expect(names({ tasks: await app.tasks('failed=true&policy=service_ops') })).toEqual(['Ship  it'])
  })

  test("a report keeps a task's name as text in every format", async () => {
    const app = newLedger(helm)
    await app.finished({ task_name: '<b>deploy</b> | [x](y) \u001b[2J' })
    const report = async (format) => (await app.cli('report', '--format', format)).stdout

    expect(await report('text')).toMatch(
      /Pending captures\n {2}\w{8} {2}<b>deploy<\/b> \| \[x\]\(y\) \uFFFD\[2J {2}daily_memory/,
    )
    expect(await report('markdown')).toContain(String.raw`| \<b\>deploy\</b\> \| \[x\](y)`)
    expect(await report('html')).toContain('<td>&#60;b&#62;deploy&#60;/b&#62; | [x](y)')
  })
})

describe('the memory audit', () => {
  test('follows an episode up to a rule, which waits for a person, until its task is superseded', async () => {
    const app = newLedger(helm)
    const work = { task_name: 'Round VAT', label: 'before', files: { 'src/vat.ts': '' } }
    const { task_id } = await app.finished(work)
    const why = ['--subject', 'vat', '--reason', 'It held.', '--evidence', 'memory/vat.md']
    const crystallize = ['--task-id', task_id.slice(0, 8), '--subject', 'vat', '--lesson', 'Round each line.']

    const saved = await app.json('memory', 'crystallize', ...crystallize)
    expect(saved).toMatchObject({
      rung: 'episodic',
      episode: { question: 'Round VAT', lesson: 'Round each line.' },
    })
    const again = { subject: 'vat', lesson: 'Round each line.' }
    expect(await helm.post(`/ledger/tasks/${task_id}/crystallize`, again)).toEqual(saved)
    expect(await app.remember('promote', 'vat')).toMatchObject({
      rung: 'semantic',
      mode: 'automatic',
      prior_id: saved.operation_id,
    })

    const rule = await app.json('memory', 'op', 'promote', ...why, '--scope', 'team')
    expect(rule).toMatchObject({
      rung: 'procedural',
      mode: 'suggested',
      review_reasons: ['lasting_rule', 'wider_scope'],
    })
    expect((await app.cli('memory', 'review-queue')).stdout).toContain('It makes or changes a lasting rule.')
    expect((await app.cli('status')).stdout).toMatch(/Needs you: \d+ memory operation/)
    expect((await app.cli('memory', 'approve', rule.operation_id.slice(0, 6))).stdout).toContain('Approved')
    await expect(app.remember('promote', 'vat')).rejects.toThrow('"vat" is procedural already')
    expect(await helm.get(`/ledger/coherence?folder=${app.folder}`)).toMatchObject({ ok: true })

    await app.finished(work)
    await app.remember('write', 'typo', { task_id: 'no-such-task' })
    const audit = await app.cli('memory', 'audit-coherence')
    expect(audit.code).toBe(1)
    expect(audit.stdout).toMatch(/ledger lacks: 1\n.*typo.*\n.*\n.*superseded or rolled back: 1\n.*vat/)
    expect((await app.cli('memory', 'history', '--subject', 'vat')).stdout).toMatch(
      /promote.*\n.*promote.*\n.*crystallize/,
    )
  })

  test('doubts a promotion whose task is old, contradicts, wrote unbidden or has been superseded', async () => {
    const app = newLedger(helm)
    const doubts = async (operation, subject, task) =>
      (await app.remember(operation, subject, { task_id: task?.task_id })).review_reasons
    async function promote(task) {
      await helm.post(`/ledger/tasks/${task.task_id}/crystallize`)
      return doubts('promote', task.task_name)
    }

    const { task: begun } = await app.begin({ task_name: 'deploy', policy: 'service_ops' })
    const old = await app.finish(begun, { finished_at: '2020-01-01T00:00:00.000Z' })
    expect(await promote(old)).toEqual(['old_task'])
    await app.failures(old)
    await app.remember('rollback', 'deploy')
    expect(await doubts('promote', 'deploy')).toEqual([])

    const fix = await app.finished({ task_name: 'Fix the docs', files: { 'docs/a.md': '' } })
    expect(await promote(fix)).toEqual(['contradiction'])
    expect(await doubts('write', 'new', fix)).toEqual([])
    expect(await doubts('write', 'new', fix)).toEqual(['contradiction'])
    const look = await app.finished({
      task_name: 'look',
      policy: 'inspect_local',
      files: { 'docs/b.md': '' },
    })
    expect(await promote(look)).toEqual(['unexpected_writes'])

    await app.finished({ task_name: 'deploy', policy: 'service_ops' })
    expect(await doubts('write', 'deploy')).toEqual(['superseded_task'])
    expect(await doubts('archive', 'deploy')).toEqual([])

    rmSync(app.folder, { recursive: true })
    await app.remember('rollback', 'look')
    expect(await helm.get(`/ledger/memory?folder=${app.folder}&review=true`)).toMatchObject({ total: 3 })
  })

  test('keeps what was superseded, archived or rolled back, and refuses what makes no sense', async () => {
    const app = newLedger(helm)
    const inUse = async () =>
      (await helm.get(`/ledger/memory?folder=${app.folder}&current=true`)).operations.map(
        ({ subject, rung }) => `${subject} ${rung}`,
      )
    const { task_id } = await app.finished({ exit_code: 1 })

    await app.remember('write', 'old')
    const fact = await app.remember('promote', 'old', { task_id })
    expect(fact.review_reasons).toEqual(['not_crystallized', 'low_confidence'])
    const successor = await app.remember('supersede', 'new', { supersedes: fact.operation_id.slice(0, 8) })
    expect(await inUse()).toEqual(['new semantic'])
    expect(await helm.get(`/ledger/memory/${fact.operation_id}`)).toMatchObject({
      superseded_by: successor.operation_id,
    })
    await expect(app.remember('rollback', 'old')).rejects.toThrow('"new" has superseded "old"')
    await expect(app.remember('archive', 'old')).rejects.toThrow('superseded already')

    await app.remember('archive', 'new')
    expect(await inUse()).toEqual([])
    await expect(app.remember('rollback', 'new', { undoes: successor.operation_id })).rejects.toThrow(
      'only that can be rolled back',
    )
    await app.remember('rollback', 'new')
    await app.remember('rollback', 'new')
    expect(await inUse()).toEqual(['old semantic'])
    expect(await app.remember('rollback', 'old')).toMatchObject({ rung: 'working', mode: 'automatic' })
    expect(await helm.get(`/ledger/memory?folder=${app.folder}&review=true`)).toMatchObject({ total: 0 })

    await expect(helm.post(`/ledger/memory/${fact.operation_id}/approve`)).rejects.toThrow('was rolled back')
    await expect(app.remember('supersede', 'x', { supersedes: 'y' })).rejects.toThrow('no memory "y"')
    await expect(app.remember('write', 'x', { to: 'semantic' })).rejects.toThrow('goes only with promote')
    const { task: running } = await app.begin()
    await expect(helm.post(`/ledger/tasks/${running.task_id}/crystallize`)).rejects.toThrow('has not ended')
  })
})

describe('the one ledger', () => {
  test('holds Attempts beside commands, with their checks as evidence and unanswered tool calls in view', async () => {
    const helm = await startHelm({ project: { verify: ['test ! -e bad'] }, solver: { repairAttempts: 0 } })
    const app = ledgerOf(helm)
    const toolUse = (id) =>
      `echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"${id}","name":"Bash","input":{"command":"make ${id}"}}]}}'`
    const toolResult = `echo '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"one","content":""}]}}'`
    helm.agent(`${toolUse('one')}; ${toolResult}; ${toolUse('two')}; mkdir -p docs; work docs/guide.md`)
    const item = await helm.solve()
    const [attempt] = await helm.attempts(item)

    const task = await app.task(attempt.id)
    expect(task).toMatchObject({
      kind: 'attempt',
      item: { number: item.number },
      status: 'completed',
      observation: 'success',
      checkpoint_id: attempt.checkpointId,
      missing_observations: ['The result of Bash: make two'],
      meta: {
        harness: {
          evidence: [{ kind: 'test', value: 'test ! -e bad', source: 'helm', commit: attempt.headCommit }],
        },
      },
      memory_capture: { touched_paths: ['docs/guide.md'], finalization_status: 'capture_planned' },
    })
    await app.record(task, { completion_evidence: ['test:test ! -e bad'] })
    expect(await app.failures(task)).toEqual({})
    helm.box.commit(item.workspace.path, { later: '' })
    await app.record(task, { completion_evidence: ['test:it is fine'] })
    expect((await app.failures(task)).completion_evidence).toContain('is stale')

    helm.agent('work bad')
    await helm.solve()
    expect(await app.latest()).toMatchObject({ status: 'failed', observation: 'validation_failure' })
    await helm.reconfigure((config) => Object.assign(config.projects[0], { verify: [] }))
    await helm.solve()
    expect(await app.latest()).toMatchObject({
      status: 'needs_verification',
      failure_reason: 'No check was run on the work.',
    })

    const before = (await app.tasks()).map(({ task_id, status }) => ({ task_id, status }))
    await helm.kill()
    helm.sql('DELETE FROM task_records')
    await helm.serve()
    await expect.poll(() => app.tasks()).toMatchObject(before)
  })

  test("exports as JSON Lines, in which a task's last row is current, for one Profile", async () => {
    const helm = await startHelm()
    const app = ledgerOf(helm)
    const handoff = { policy: 'remote_handoff', runtime_target: 'db1' }
    for (let count = 0; count < 101; count++) await app.begin({ ...handoff, task_name: `task ${count}` })
    const task = await app.finished({ meta: { ticket: 7 } })
    const exported = async (...flags) =>
      (await app.cli('ops', 'export', ...flags)).stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line))

    const rows = await exported()
    expect(new Set(rows.map(({ task_id }) => task_id)).size).toBe(102)
    expect(rows.at(-1)).toEqual(task)
    const history = (await exported('--history')).filter(({ task_id }) => task_id === task.task_id)
    expect(history.map(({ status, meta }) => [status, meta.ticket])).toEqual([
      ['queued', 7],
      ['running', 7],
      ['completed', 7],
    ])

    const running = await app.begin()
    const { profile } = await helm.post('/profiles', { name: 'Other' })
    await helm.post(`/profiles/${profile.id}/activate`)
    expect(await app.tasks()).toEqual([])
    expect(await app.finish(running.task)).toMatchObject({ status: 'completed' })
  })
})
