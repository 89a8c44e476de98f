import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ledgerOf, newLedger } from '../support/ledger.ts'
import { read, write } from '../support/sandbox.ts'
import { newHelm, startHelm } from '../support/setup.ts'
import { isAlive, until } from '../support/wait.ts'
import { sharedHelm } from '../support/workspaces.ts'

/** A test that restarts its daemon, or counts all that is in it, has one of its own. */
const helm = sharedHelm()

describe('helm run', () => {
  test("runs in the caller's terminal, in a folder that is neither registered nor in git", async () => {
    const notes = ledgerOf(helm, helm.box.path('notes'))
    write(join(notes.folder, 'old.txt'), 'old')
    const script = 'cat; env >seen.txt; rm old.txt; echo complaint >&2; exit 7'
    const env = { API_KEY: 'secret', HELM_EXTRA: 'kept' }

    const ran = await notes.run('--policy workspace_edit --task-name tidy --skill tidier', script, {
      input: 'typed',
      env,
    })

    expect(ran).toMatchObject({
      code: 7,
      stdout: 'typed',
      stderr: expect.stringMatching(/^complaint\nhelm: \w{8} {2}Failed/),
    })
    const task = await notes.latest()
    expect(task).toMatchObject({
      kind: 'command',
      workspace: notes.folder,
      command: ['sh', '-c', script],
      status: 'failed',
      observation: 'error',
      exit_code: 7,
      failure_stage: 'execution',
      memory_capture: { touched_paths: ['old.txt', 'seen.txt'], task_exit_code: 7 },
    })
    const seen = read(notes.folder, 'seen.txt').split('\n')
    const given = [
      `HELM_TASK_ID=${task.task_id}`,
      'HELM_TASK_NAME=tidy',
      'HELM_TASK_SKILL=tidier',
      'HELM_EXTRA=kept',
    ]
    expect(seen).toEqual(expect.arrayContaining([...given, 'HELM_TASK_PROFILE=workspace_edit']))
    expect(seen).not.toContain('API_KEY=secret')
    expect(readdirSync(notes.folder)).toEqual(['seen.txt'])

    const online = await notes.run('--policy service_ops --json', 'echo $API_KEY', { env })
    expect(online.stderr).toBe('secret\n')
    expect(JSON.parse(online.stdout)).toMatchObject({
      status: 'completed',
      observation: 'success',
      task_name: 'sh -c echo',
    })
  })

  test('starts the daemon when none runs', async () => {
    const helm = newHelm()
    helm.configure({ server: { port: 0 } })
    const env = { HELM_HOME: helm.dataFolder }
    onTestFinished(() => helm.cli('stop', { env }))

    expect(
      await helm.cli('run', '--policy', 'inspect_local', 'printf', '%s', '--json', { env }),
    ).toMatchObject({
      code: 0,
      stdout: '--json',
    })
    expect((await helm.cli('ops', { env })).stdout).toMatch(/Completed +inspect_local +printf %s --json/)
  })

  test('ends in a named observation when nothing is run', async () => {
    const app = newLedger(helm)
    const cases = [
      [
        '--policy inspect_local --approve-risk',
        'touch ran',
        25,
        { status: 'blocked', observation: 'denial', failure_stage: 'guard' },
      ],
      [
        '--policy inspect_local --guard-mode audit',
        'touch ran',
        0,
        { status: 'guard_audit', guard: { action: 'deny' } },
      ],
      [
        '--policy remote_handoff --runtime-target db1',
        'touch ran',
        0,
        { status: 'handoff_required', observation: 'handoff_required' },
      ],
      ['--policy remote_handoff', 'touch ran', 2, { status: 'failed', failure_stage: 'handoff' }],
      [
        '--policy risky_edit --include absent',
        'touch ran',
        1,
        { status: 'failed', failure_stage: 'checkpoint' },
      ],
      [
        '--policy workspace_edit',
        ['no-such-program'],
        127,
        { observation: 'error', failure_reason: '"no-such-program" was not found.' },
      ],
    ]
    for (const [flags, command, code, task] of cases) {
      expect({ flags, ...(await app.run(flags, command)) }).toMatchObject({ flags, code })
      expect(await app.latest()).toMatchObject({ ...task, memory_capture: expect.any(Object) })
    }

    const refused = await app.run('--policy risky_edt', 'touch ran')
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "risky_edit"?') })
    const judged = await app.run('--policy inspect_local --guard-json', 'touch ran')
    expect(JSON.parse(judged.stdout)).toMatchObject({ action: 'deny', writes: true })
    expect(await app.tasks()).toHaveLength(cases.length)
    expect(existsSync(join(app.folder, 'ran'))).toBe(false)

    const unguarded = await app.run('--policy inspect_local', 'touch ran', {
      env: { HELM_GUARD_MODE: 'off' },
    })
    expect(unguarded.stderr).toContain('inspect_local allows no writes, but these changed meanwhile: ran')
    expect(await app.latest()).toMatchObject({ guard_mode: 'off', guard: null })
  })

  test('a timeout or a signal ends the command and all that it started', async () => {
    const app = newLedger(helm)
    const pidIn = (file) => until(() => existsSync(join(app.folder, file)) && Number(read(app.folder, file)))

    const signalled = app.spawn('--policy workspace_edit', 'setsid sleep 600 & echo $! >first; wait')
    const stray = await pidIn('first')
    signalled.child.kill('SIGTERM')
    expect((await signalled.done).code).toBe(143)
    expect(isAlive(stray)).toBe(false)
    expect(await app.latest()).toMatchObject({ status: 'failed', observation: 'abort' })

    expect((await app.run('--policy workspace_edit --timeout 1', 'sleep 600')).code).toBe(1)
    expect(await app.latest()).toMatchObject({ status: 'timeout', observation: 'timeout' })
  })

  test('Ctrl+C ends it as it ended the command, so that a script stops too; and no interruption rolls back', async () => {
    const app = newLedger(helm)
    const interrupted = app.spawn('--policy workspace_edit', ['node', '-e', 'process.kill(process.pid, 2)'])
    await interrupted.done
    expect(interrupted.child.signalCode).toBe('SIGINT')

    await app.run('--policy workspace_edit --rollback-on-failure', [
      'node',
      '-e',
      'process.kill(process.pid, 1)',
    ])
    expect(await app.latest()).toMatchObject({ observation: 'abort', exit_code: 129, rollback: null })
  })

  test('a result that never comes stays visible, and one that comes while the daemon is away is taken in', async () => {
    const helm = await startHelm()
    const app = ledgerOf(helm)
    const start = async (name) => {
      const running = app.spawn(
        `--policy workspace_edit --task-id ${name}`,
        `${helm.gate(name).shell}; touch ${name}`,
      )
      await helm.gate(name).reached()
      return running
    }

    const adopted = await start('adopted')
    const late = await start('late')
    await app.begin({ task_id: 'early' })
    await helm.kill()
    const asDuringItsCheckpoint = "json_set(data, '$.status', 'queued', '$.started_execution_at', null)"
    helm.sql(`UPDATE task_records SET data = ${asDuringItsCheckpoint} WHERE id = 'early'`)
    helm.gate('late').open()
    expect(await late.done).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('not in the ledger yet'),
    })
    await helm.serve()
    await expect
      .poll(() => app.task('late'))
      .toMatchObject({ status: 'completed', memory_capture: { touched_paths: ['late'] } })
    await expect.poll(() => app.task('early')).toMatchObject({ status: 'failed', observation: 'abort' })

    helm.gate('adopted').open()
    expect((await adopted.done).stderr).toMatch(/adopted {2}Completed/)

    const lost = await start('lost')
    lost.child.kill('SIGKILL')
    await expect
      .poll(() => app.task('lost'))
      .toMatchObject({ status: 'failed', observation: 'missing', exit_code: null })
    helm.gate('lost').open()
    expect(await app.failures({ task_id: 'lost' })).toHaveProperty('task_status')
    expect((await app.cli('ops', 'tasks', '--missing')).stdout).toMatch(/^lost .* No result/)
    expect((await helm.cli('status')).stdout).toContain('4 tasks, 1 with a missing result')
  })

  test('rolls back after a hard failure only when asked to, and keeps what it replaces', async () => {
    const app = newLedger(helm)
    const breaking = 'echo broken >README.md; echo new >new.txt; exit 1'

    const kept = await app.run('--policy risky_edit --compensate apologise', breaking)
    const { checkpoint_id } = await app.latest()
    expect(kept.stderr).toContain(`To undo it: helm checkpoint restore ${checkpoint_id} --exact`)
    expect(kept.stderr).toContain('To undo its effects outside: apologise')
    expect(await app.json('checkpoint', 'recommend')).toMatchObject({ checkpoint: { checkpoint_id } })
    await helm.post(`/checkpoints/${checkpoint_id}/restore`, { exact: true })

    app.save('references/execution_profiles.json', {
      profiles: { workspace_edit: { rollback_on_failure: true } },
    })
    expect((await app.run('--policy workspace_edit', breaking)).code).toBe(1)
    expect(helm.box.git(app.folder, 'status', '--porcelain')).toBe('?? references/')
    const { rollback } = await app.latest()
    await helm.post(`/checkpoints/${rollback.undo_checkpoint_id}/restore`, {})
    expect(read(app.folder, 'README.md')).toBe('broken\n')

    const invalid = await app.finished({ files: { 'bad.json': '{' } })
    await app.record(invalid, { write_validation: { ok: false, checked_paths: ['bad.json'] } })
    await app.failures(invalid)
    expect(existsSync(join(app.folder, 'bad.json'))).toBe(false)
    await app.record(invalid, { write_validation: { ok: true, checked_paths: ['bad.json'] } })
    expect(await app.failures(invalid)).toHaveProperty('task_status')
    expect(await app.task(invalid.task_id)).toMatchObject({
      status: 'failed',
      observation: 'validation_failure',
    })
  })

  test("a rollback never undoes another task's work, or what was done after the command", async () => {
    const app = newLedger(helm)
    const undone = { rollback_on_failure: true, exit_code: 1 }
    const has = (file) => existsSync(join(app.folder, file))

    const { task: outer } = await app.begin()
    const beside = await app.finished({ ...undone, files: { beside: '' } })
    const inside = await app.finished({ ...undone, parent_task_id: outer.task_id, files: { inside: '' } })
    expect([beside.rollback.reason, has('beside')]).toEqual([expect.stringContaining('would undo'), true])
    expect([inside.rollback.state, has('inside')]).toEqual(['done', false])
    await app.finish(outer)

    const { task: overtaken } = await app.begin({ rollback_on_failure: true })
    await app.finished({ files: { quick: '' } })
    expect((await app.finish(overtaken, { exit_code: 1 })).rollback.state).toBe('skipped')
    const { task: late } = await app.begin({ rollback_on_failure: true })
    const { rollback } = await app.finish(late, { exit_code: 1, finished_at: '2020-01-01T00:00:00.000Z' })
    expect(rollback.reason).toContain('reached Helm late')

    const invalid = await app.finished({ rollback_on_failure: true, files: { 'bad.json': '{' } })
    await app.record(invalid, { write_validation: { ok: false, checked_paths: ['bad.json'] } })
    await until(() => statSync(app.save('mine', 'work')).ctimeMs > Date.parse(invalid.finished_at) + 1)
    expect((await app.cli('harness', 'postflight', '--task-id', invalid.task_id)).stdout).toContain(
      'It was not rolled back. These have changed since it ended: mine.',
    )
    rmSync(join(app.folder, 'mine'))
    await Promise.all([app.failures(invalid), app.failures(invalid)])
    expect(has('bad.json')).toBe(false)
    await helm.post(
      `/checkpoints/${(await app.task(invalid.task_id)).rollback.undo_checkpoint_id}/restore`,
      {},
    )
    expect(has('bad.json')).toBe(true)

    await expect(app.begin({ folder: helm.box.home, rollback_on_failure: true })).rejects.toThrow('--include')
  })

  test('in a repository, the touched paths are what the command changed or committed, from any folder', async () => {
    const app = newLedger(helm, { 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c' })
    write(join(app.folder, 'a.txt'), 'changed before')
    write(join(app.folder, 'b.txt'), 'changed before')
    mkdirSync(join(app.folder, 'deep'))
    const script = 'git checkout -q ../b.txt; echo more >>../c.txt; git commit -qam Work; touch here'

    await ledgerOf(helm, join(app.folder, 'deep')).run('--policy workspace_edit', script)

    const { workspace, memory_capture } = await app.latest()
    expect(workspace).toBe(app.folder)
    expect(memory_capture.touched_paths).toEqual(['b.txt', 'c.txt', 'deep/here'])
  })
})

describe("a workspace's policies", () => {
  test('change and add to the built-in ones, and a mistake in them is named', async () => {
    const app = newLedger(helm)
    const file = 'references/execution_profiles.json'
    app.save(file, {
      profiles: { workspace_edit: { network_allowed: true, owner: 'ops' }, fetch: { network_allowed: true } },
    })
    const policies = await app.json('harness', 'policies')
    expect(policies.map(({ name }) => name)).toHaveLength(6)
    expect(policies[1]).toMatchObject({ writes_allowed: true, network_allowed: true, source: 'workspace' })
    expect(policies[5]).toMatchObject({ name: 'fetch', writes_allowed: false, network_allowed: true })

    app.save(file, { profiles: { workspace_edit: { writes_alowed: false } } })
    await expect(app.begin()).rejects.toThrow(
      /execution_profiles.json, line 4: .*writes_alowed is not a known key. Did you mean "writes_allowed"/,
    )
  })

  test('ask more of a lower model tier', async () => {
    const app = newLedger(helm)
    const levels = (model_tier) =>
      Promise.all(
        ['workspace_edit', 'risky_edit', 'remote_handoff'].map(async (policy) => {
          const request = { folder: app.folder, command: ['true'], policy, model_tier }
          return (await helm.post('/ledger/preflight', request)).enforcement_level
        }),
      )
    expect(await levels()).toEqual(['light', 'balanced', 'balanced'])
    expect(await levels('enhanced')).toEqual(['balanced', 'balanced', 'strict'])
    expect(await levels('constrained')).toEqual(['balanced', 'strict', 'strict'])
    await expect(levels('constructor')).rejects.toThrow('There is no model tier')

    expect(await app.finished()).toMatchObject({ status: 'completed' })
    app.save('references/adaptive_harness_policy.json', { default_tier: 'constrained' })
    expect(await app.finished()).toMatchObject({ status: 'needs_verification' })
  })
})
