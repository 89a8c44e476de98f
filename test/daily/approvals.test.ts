import { createHash } from 'node:crypto'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ledgerOf, newLedger } from '../support/ledger.ts'
import { startHelm } from '../support/setup.ts'
import { until } from '../support/wait.ts'
import { sharedHelm } from '../support/workspaces.ts'

/** A test that restarts its daemon, or counts all that is in it, has one of its own. */
const helm = sharedHelm()

const REMOVE = ['rm', '-r', 'build']
const pending = (helm) => helm.get('/ledger/approvals')
const answer = (helm, { approval_id }, response) =>
  helm.post(`/ledger/approvals/${approval_id}/answer`, { response })

describe('a command that needs approval', () => {
  test('is paused, asks once, survives a restart, and runs once for each approval', async () => {
    const helm = await startHelm({ files: { 'build/out': '' } })
    const app = ledgerOf(helm)

    expect(await app.run('--policy workspace_edit', REMOVE)).toMatchObject({ code: 24 })
    expect((await app.begin({ command: REMOVE })).task.status).toBe('blocked')
    await helm.restart()
    const [approval, ...others] = await pending(helm)
    expect(others).toEqual([])
    expect(approval).toMatchObject({
      pending_action: 'rm -r build',
      resource: helm.repo,
      risk_class: 'delete',
    })
    expect(Date.parse(approval.expires_at) - Date.parse(approval.created_at)).toBeCloseTo(24 * 3_600_000, -4)
    expect((await helm.cli('status')).stdout).toContain('Needs you: 1 approval.')

    const approved = await helm.cli(
      'harness',
      'approvals',
      'approve',
      approval.approval_id.slice(0, 8),
      '--responder',
      'Tester',
    )
    expect(approved.stdout).toContain(`cd ${helm.repo} && helm run --policy workspace_edit -- rm -r build`)
    await expect(answer(helm, approval, 'cancel')).rejects.toThrow('was approved by Tester')
    for (const other of [{ command: ['rm', '-r', '.'] }, { command: REMOVE, policy: 'service_ops' }]) {
      expect((await app.begin(other)).task).toMatchObject({ status: 'blocked' })
    }
    const policies = app.save('references/execution_profiles.json', {
      profiles: { workspace_edit: { network_allowed: true } },
    })
    expect((await app.begin({ command: REMOVE })).task.status).toBe('blocked')
    rmSync(policies)
    const elsewhere = await app.begin({ command: REMOVE, runtime_target: 'staging' })
    expect(elsewhere.approval.resource).toBe(`staging, from ${helm.repo}`)
    expect(existsSync(join(helm.repo, 'build'))).toBe(true)

    expect(await app.run('--policy workspace_edit', REMOVE)).toMatchObject({ code: 0 })
    expect(existsSync(join(helm.repo, 'build'))).toBe(false)
    expect(await app.task(approval.task_id)).toMatchObject({
      status: 'completed',
      approval_id: approval.approval_id,
    })
    const again = await app.begin({ command: REMOVE })
    expect(again).toMatchObject({ task: { status: 'blocked' }, approval: { status: 'pending' } })

    await answer(helm, again.approval, 'approve')
    const racing = await Promise.all([app.begin({ command: REMOVE }), app.begin({ command: REMOVE })])
    expect(racing.map(({ task }) => task.status).sort()).toEqual(['blocked', 'running'])
  })

  test('with --wait goes on, or stops, when it is answered', async () => {
    const helm = await startHelm({ files: { 'build/out': '' } })
    const app = ledgerOf(helm)
    const wait = async () => {
      const waiting = app.spawn('--policy workspace_edit --wait', REMOVE)
      await until(() => waiting.output.stderr.includes('Waiting for approval'))
      return waiting
    }

    const refused = await wait()
    await answer(helm, (await pending(helm))[0], 'cancel')
    expect(await refused.done).toMatchObject({ code: 25, stderr: expect.stringContaining('cancelled it') })
    expect(await app.latest()).toMatchObject({ status: 'blocked', observation: 'denial' })

    const overtaken = await wait()
    await app.begin({ command: REMOVE, guard_mode: 'off' })
    expect(await overtaken.done).toMatchObject({
      code: 24,
      stderr: expect.stringContaining('given elsewhere'),
    })
    expect(existsSync(join(helm.repo, 'build'))).toBe(true)

    const allowed = await wait()
    await helm.restart()
    await answer(helm, (await pending(helm))[0], 'approve')
    expect((await allowed.done).code).toBe(0)
    expect(existsSync(join(helm.repo, 'build'))).toBe(false)
  })

  test('expires, answered or not, and --approve-risk answers an open one', async () => {
    const helm = await startHelm()
    const app = ledgerOf(helm)
    const flagged = await app.begin({ command: ['rm', '-r', 'a'] })
    expect(await app.begin({ command: ['rm', '-r', 'a'], approve_risk: true })).toMatchObject({
      task: { task_id: flagged.task.task_id, status: 'running' },
      approval: { status: 'approved' },
    })

    const unanswered = await app.begin({ command: ['rm', '-r', 'b'] })
    const unused = await app.begin({ command: ['rm', '-r', 'c'] })
    await answer(helm, unused.approval, 'approve')
    await expect(helm.post(`/ledger/tasks/${unused.task.task_id}/presence`)).rejects.toThrow(
      'not been cleared',
    )
    await helm.skipWaits()

    for (const { task } of [unanswered, unused]) {
      await expect
        .poll(() => app.task(task.task_id))
        .toMatchObject({ status: 'blocked', observation: 'timeout' })
    }
    expect(await pending(helm)).toEqual([])
    await expect(answer(helm, unanswered.approval, 'approve')).rejects.toThrow('has expired')
    expect((await app.begin({ command: ['rm', '-r', 'c'] })).approval.status).toBe('pending')
  })

  test("can be proposed by an agent in its own workspace, and not approved by the agent's token", async () => {
    const helm = await startHelm()
    const persons = await ledgerOf(helm).finished()
    helm.agent('gate midway; work')
    const item = await helm.add({ run: 'now' })
    await helm.gate('midway').reached()
    const authorization = `Bearer ${/^HELM_TOKEN=(.*)$/m.exec(helm.runs(item)[0].env)[1]}`
    const asAgent = (method, path, body) => helm.call(method, `/ledger${path}`, body, { authorization })
    const request = {
      folder: (await helm.item(item)).workspace.path,
      policy: 'workspace_edit',
      command: REMOVE,
      resume_command: 'something else',
    }

    const { task, approval } = (await asAgent('POST', '/tasks', request)).data
    expect(task).toMatchObject({ status: 'blocked', item: { number: item.number } })
    expect(approval.resume_command).toBeNull()
    const [attempt] = await helm.attempts(item)
    const remembered = {
      folder: request.folder,
      operation: 'write',
      subject: 'a',
      reason: 'b',
      evidence: ['c'],
    }
    const operation = (await asAgent('POST', '/memory', { ...remembered, scope: 'team' })).data
    expect(operation).toMatchObject({
      mode: 'suggested',
      item: { number: item.number },
      workspace: helm.repo,
    })
    await ledgerOf(helm).remember('promote', 'rule', { to: 'procedural' })
    const overwrite = (await asAgent('POST', '/memory', { ...remembered, subject: 'rule' })).data
    expect(overwrite.review_reasons).toEqual(['lasting_rule'])
    const rollback = { ...remembered, operation: 'rollback', subject: 'rule' }
    expect((await asAgent('POST', '/memory', rollback)).data.prior_id).toBe(overwrite.operation_id)
    const forbidden = [
      ['POST', '/memory', rollback],
      ['POST', '/memory', { ...remembered, task_id: persons.task_id }],
      ['POST', `/memory/${operation.operation_id}/approve`],
      ['POST', '/memory', { ...remembered, approve: true }],
      ['POST', '/memory', { ...remembered, folder: helm.repo }],
      ['POST', `/tasks/${persons.task_id}/crystallize`],
      ['POST', `/approvals/${approval.approval_id}/answer`, { response: 'approve' }],
      ['POST', '/tasks', { ...request, approve_risk: true }],
      ['POST', '/tasks', { ...request, guard_mode: 'off' }],
      ['POST', '/tasks', { ...request, folder: helm.repo }],
      ['POST', `/tasks/${attempt.id}/evidence`, { completion_evidence: ['test:trust me'] }],
      ['POST', `/tasks/${persons.task_id}/postflight`],
      ['GET', `/tasks/${persons.task_id}`],
      ['GET', '/tasks'],
      ['GET', `/policies?folder=${helm.repo}`],
      ['POST', '/preflight', { ...request, folder: helm.repo }],
    ]
    for (const call of forbidden) expect([call, (await asAgent(...call)).status]).toEqual([call, 403])

    await answer(helm, approval, 'approve')
    expect((await asAgent('GET', `/approvals/${approval.approval_id}/answer`)).data.status).toBe('approved')
    expect((await asAgent('POST', '/tasks', request)).data.task.status).toBe('running')
    expect((await helm.request('GET', '/api/ledger/tasks')).status).toBe(401)
  })
})

describe('a resumable run', () => {
  test('goes on from its last checkpoint after a crash, and a repeated checkpoint adds nothing', async () => {
    const helm = await startHelm()
    const runs = (...args) => ledgerOf(helm).json('harness', 'runs', ...args)
    expect(await runs('create', 'Import the invoices', '--task-id', 'import')).toMatchObject({
      status: 'pending',
      risk_class: 'low',
    })
    await expect(helm.post('/ledger/runs/import/resume')).rejects.toThrow('no checkpoint to resume from')

    const first = await runs(
      'checkpoint',
      'import',
      '--phase',
      'fetch',
      '--processed',
      'a',
      '--pending',
      'b',
      '--artifact',
      'a.csv',
    )
    const identity =
      '{"input_hash":"","output_artifacts":["a.csv"],"phase":"fetch","processed_items":["a"],"task_id":"import"}'
    expect(first.idempotency_key).toBe(createHash('sha256').update(identity).digest('hex'))
    const save = (phase) => helm.post('/ledger/runs/import/checkpoints', phase)
    await save({ phase: 'fetch', processed_items: ['a', 'b'], state_blob: { page: 2 } })
    const repeat = await save({
      phase: 'fetch',
      processed_items: ['a'],
      output_artifacts: ['a.csv'],
      state_blob: { other: 1 },
    })
    expect(repeat).toEqual({ ...first, repeated: true })

    await helm.post('/ledger/runs/import/end', { status: 'failed' })
    await helm.restart()
    await helm.post('/ledger/runs', {
      folder: helm.repo,
      task_id: 'import',
      user_message: 'Import the invoices',
    })
    expect(await runs('resume', 'import')).toMatchObject({
      processed_items: ['a', 'b'],
      state_blob: { page: 2 },
    })
    const run = await helm.get('/ledger/runs/import')
    expect(run).toMatchObject({ status: 'running', artifact_paths: ['a.csv'] })
    expect(run.checkpoint_ids).toHaveLength(2)

    expect(await runs('complete', 'import')).toMatchObject({ status: 'completed' })
    await expect(helm.post('/ledger/runs/import/resume')).rejects.toThrow('is completed')
  })

  test('takes a risky action only with an unexpired approval of that very action', async () => {
    const app = newLedger(helm)
    const call = (path, body) => helm.post(`/ledger/runs/mail/${path}`, body)
    const status = async () => (await helm.get('/ledger/runs/mail')).status
    const action = { pending_action: 'send', resource: 'the list', risk_class: 'external_send' }
    const ask = (changes) =>
      call('approvals', { ...action, risk_reason: 'It reaches customers.', ...changes })
    const flags = ['mail', '--action', 'send', '--resource', 'the list', '--risk-class', 'external_send']
    await helm.post('/ledger/runs', { folder: app.folder, task_id: 'mail', user_message: 'Send the news' })
    await call('start')
    expect((await helm.cli('harness', 'runs', 'authorize', ...flags)).code).toBe(24)

    const approval = await app.json('harness', 'runs', 'ask', ...flags, '--reason', 'It reaches customers.')
    expect(await ask()).toEqual(approval)
    expect(await status()).toBe('paused')
    await expect(call('start')).rejects.toThrow('waits for approval')
    await answer(helm, approval, 'approve')
    expect(await status()).toBe('running')
    expect(await call('authorize', action)).toMatchObject({ ok: true })
    for (const other of [
      { pending_action: 'delete' },
      { resource: 'everyone' },
      { risk_class: 'financial' },
    ]) {
      expect(await call('authorize', { ...action, ...other })).toMatchObject({ ok: false })
    }

    const brief = await ask({ resource: 'the board', expires_in_seconds: 1 })
    expect(await call('authorize', action)).toMatchObject({
      ok: false,
      reason: 'The run is paused, not running.',
    })
    expect(await helm.get(`/ledger/approvals/${brief.approval_id}/answer`)).toMatchObject({
      status: 'expired',
    })
    await answer(helm, await ask({ resource: 'the board' }), 'cancel')
    expect(await status()).toBe('cancelled')
  })
})

test("a workspace's specialists are registered, replaced and removed", async () => {
  const app = newLedger(helm)
  const specialists = (...args) => app.json('harness', 'specialists', ...args)
  const register = (fields) =>
    helm.post('/ledger/specialists', { folder: app.folder, agent_id: 'reviewer', role: 'Reads', ...fields })
  await register()
  await expect(register({ timeout: 0 })).rejects.toThrow('timeout must be more than 0')

  await specialists('register', 'reviewer', '--role', 'Reads diffs', '--tool', 'read', '--timeout', '60')
  expect(await specialists()).toMatchObject([{ role: 'Reads diffs', allowed_tools: ['read'], timeout: 60 }])
  expect(await helm.get(`/ledger/specialists?folder=${helm.box.home}`)).toEqual([])
  await specialists('remove', 'reviewer')
  expect(await helm.get(`/ledger/specialists?folder=${app.folder}`)).toEqual([])
})
