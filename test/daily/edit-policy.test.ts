import { once } from 'node:events'
import { chmodSync, existsSync, lstatSync, statSync, symlinkSync, utimesSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { read, write } from '../support/sandbox.ts'
import { newHelm, startHelm } from '../support/setup.ts'
import { newFolder, sharedHelm } from '../support/workspaces.ts'

const helm = sharedHelm()
const LARGE = 'line\n'.repeat(1000)
const POLICY = 'references/edit_policy.json'

async function beforeEdit(helm, cwd, file_path, env) {
  const event = {
    hook_event_name: 'PreToolUse',
    session_id: 's',
    cwd,
    tool_name: 'Edit',
    tool_input: { file_path },
  }
  const { code, stdout } = await helm.cli('harness', 'hook', 'run', { input: JSON.stringify(event), env })
  return [code, stdout && JSON.parse(stdout)]
}

// The hook waits some seconds for a daemon that never answers, so the other tests run meanwhile.
let unanswered
beforeAll(async () => {
  const silent = createServer(() => {}).listen(0, '127.0.0.1')
  await once(silent, 'listening')
  unanswered = beforeEdit(helm, helm.box.home, 'a.txt', {
    HELM_URL: `http://127.0.0.1:${silent.address().port}`,
  })
  return () => silent.close()
})

function agentIn(files) {
  const workspace = newFolder(helm, files)
  const tell = (word, path, rest) =>
    helm.post(`/edits/${word}`, { workspace, path, session_id: 'one', ...rest })
  const broken = async (path, rest) => (await tell('check', path, rest)).violations.map(({ rule }) => rule)
  return { workspace, tell, broken }
}

describe('the edit policy', () => {
  test('asks for a read of that file, in that session, as the file is now', async () => {
    const { workspace, tell, broken } = agentIn({ 'a.txt': 'one', 'b.txt': 'one' })
    const change = (text, time) => utimesSync(write(join(workspace, 'a.txt'), text), time, time)
    change('one', 1000)
    symlinkSync('a.txt', join(workspace, 'link'))
    expect([await broken('a.txt'), await broken('new.txt')]).toEqual([['unread'], []])
    await tell('read', 'link')
    await helm.restart()
    expect(await broken('a.txt')).toEqual([])
    expect([await broken('b.txt'), await broken('a.txt', { session_id: 'two' })]).toEqual([
      ['unread'],
      ['unread'],
    ])

    for (const [text, time] of [
      ['longer', 1000],
      ['LONGER', 2000],
    ]) {
      change(text, time)
      expect(await broken('a.txt')).toEqual(['stale_read'])
      await tell('applied', 'a.txt')
      expect(await broken('a.txt')).toEqual([])
    }
  })

  test('counts failed patches for each file, and from the limit on asks for a new read', async () => {
    const { tell, broken } = agentIn({ 'a.txt': '', 'b.txt': '' })
    const fail = async (path) => (await tell('failed', path)).advice
    await tell('read', 'a.txt')
    expect([await fail('a.txt'), await fail('b.txt'), await broken('a.txt')]).toEqual(['retry', 'retry', []])
    expect(await fail('a.txt')).toBe('reload_context_then_decompose')
    expect(await broken('a.txt')).toEqual(['repeated_patch_failure'])
    await tell('read', 'a.txt')
    expect([await broken('a.txt'), await fail('a.txt')]).toEqual([[], 'reload_context_then_decompose'])
    await tell('applied', 'a.txt')
    expect(await fail('a.txt')).toBe('retry')
  })

  test('allows a rewrite only for a listed reason, and checks the reasons that it can', async () => {
    const { tell, broken } = agentIn({ small: 'a', large: LARGE })
    const why = async (path, reason) =>
      (await tell('check', path, { operation: 'rewrite', reason })).rewrite_reason
    for (const path of ['small', 'large']) await tell('read', path)
    expect([await why('new'), await why('small')]).toEqual(['new_file', 'small_file'])
    for (const reason of [undefined, 'small_file', 'new_file', 'quicker']) {
      expect(await broken('large', { operation: 'rewrite', reason })).toEqual(['rewrite_refused'])
    }
    expect(await why('large', 'generated_artifact')).toBe('generated_artifact')
    expect(await why('large')).toBe('generated_artifact')
    await tell('applied', 'large')
    expect(await why('large')).toBeNull()
  })

  test.each([
    [{}, { path: '.github/workflows/ci.yml' }, ['checkpoint_required']],
    [{}, { path: 'new', target_kind: 'automation' }, ['checkpoint_required']],
    [{ requires_checkpoint_for: [] }, { path: '.github/workflows/ci.yml' }, []],
    [
      { requires_checkpoint_for: ['db'], target_kinds: { db: ['*.sql'] } },
      { path: 'a/b.sql' },
      ['checkpoint_required'],
    ],
    [{ read_before_write: { mode: 'off' } }, {}, []],
    [{ read_before_write: { mode: 'advisory' } }, {}, ['warning unread']],
    [{ read_before_write: { stale_read_requires_reload: false } }, { path: 'stale' }, []],
    [{ default: 'rewrite_allowed' }, { operation: 'rewrite' }, ['unread']],
    [{ small_file_bytes: 5000 }, { operation: 'rewrite' }, ['unread']],
    [{ whole_file_rewrite_allowed_for: [] }, { path: 'new', operation: 'rewrite' }, ['rewrite_refused']],
  ])('%j answers %j with %j', async (policy, request, expected) => {
    const { workspace, tell } = agentIn({ [POLICY]: policy, large: LARGE, stale: '' })
    await tell('read', 'stale')
    write(join(workspace, 'stale'), 'changed')
    const { violations, warnings } = await tell('check', 'large', request)
    expect([...violations.map(({ rule }) => rule), ...warnings.map(({ rule }) => `warning ${rule}`)]).toEqual(
      expected,
    )
  })

  test('answers on the command line, and names the line of a mistake in the policy', async () => {
    const policy = { max_patch_failures_per_file: 1, on_repeated_patch_failure: 'ask_a_person' }
    const { workspace: cwd, tell } = agentIn({ 'a.txt': '', [POLICY]: policy })
    const edit = (word) => helm.cli('harness', 'edit', word, 'a.txt', { cwd, env: { HELM_TASK_ID: 'one' } })
    expect(await edit('check')).toMatchObject({ code: 1, stdout: expect.stringContaining('Read it') })
    await tell('read', 'a.txt')
    expect(await edit('check')).toMatchObject({ code: 0, stdout: '✓ a.txt may be edited.\n' })
    expect((await edit('failed')).stdout).toMatch(/^ask_a_person: 1 patch attempt/)

    write(join(cwd, POLICY), '{\n"default": "patch"\n}')
    await expect(tell('check', 'a.txt')).rejects.toThrow(
      'edit_policy.json, line 2: default must be "patch_first"',
    )
  })

  test("is open to a run's token, for its own workspace and Attempt only", async () => {
    const helm = await startHelm({ prepare: (helm) => helm.agent('gate midway; work') })
    const item = await helm.add({ run: 'now' })
    await helm.gate('midway').reached()
    const { env } = helm.runs(item)[0]
    const [token, workspace] = ['HELM_TOKEN', 'PWD'].map(
      (name) => new RegExp(`^${name}=(.*)$`, 'm').exec(env)[1],
    )
    const statusOf = async (method, path, body) =>
      (await helm.call(method, path, body, { authorization: `Bearer ${token}` })).status
    const files = { workspace, paths: ['README.md'] }
    const [attempt] = await helm.attempts(item)

    expect(await statusOf('POST', '/edits/read', { workspace, path: 'README.md' })).toBe(200)
    expect(await statusOf('POST', '/files/validate', { ...files, task_id: attempt.id.slice(0, 8) })).toBe(200)
    expect(await statusOf('POST', '/files/validate', { ...files, task_id: 'another' })).toBe(403)
    expect(await statusOf('POST', '/files/diagnose', { workspace: helm.repo })).toBe(403)
    expect(await statusOf('POST', '/files/gate', files)).toBe(403)
    expect(await statusOf('DELETE', `/edit-hook?workspace=${workspace}`)).toBe(403)
  })
})

describe("Claude Code's hook", () => {
  const SETTINGS = '.claude/settings.local.json'
  const hook = (method, workspace) => helm.call(method, `/edit-hook?${new URLSearchParams({ workspace })}`)
  const theirs = { matcher: 'Bash', hooks: [{ type: 'command', command: 'echo mine' }] }
  const usual = `${JSON.stringify({ permissions: { allow: ['Bash(ls)'] }, hooks: { PreToolUse: [theirs], Stop: [theirs] } }, null, 2)}\n`

  test.each([
    ['other hooks', usual],
    ['a BOM, CRLF and tabs', `\uFEFF${usual.replaceAll('  ', '\t').replaceAll('\n', '\r\n')}`],
    ['no hooks', '{\n    "env": { "A": "é" }\n}'],
    ['nothing', '{}\n'],
  ])('goes into settings with %s, and leaves the same bytes behind', async (_name, text) => {
    const workspace = newFolder(helm, { 'real.json': text, '.claude/other': '' })
    chmodSync(join(workspace, 'real.json'), 0o664)
    symlinkSync('../real.json', join(workspace, SETTINGS))
    expect((await hook('PUT', workspace)).data.state).toBe('installed')
    const installed = read(workspace, SETTINGS)
    expect(JSON.parse(installed.trim()).hooks.PostToolUse).toHaveLength(1)
    await hook('PUT', workspace)
    expect(read(workspace, SETTINGS)).toBe(installed)

    expect((await hook('DELETE', workspace)).data.state).toBe('not_installed')
    expect(read(workspace, SETTINGS)).toBe(text)
    expect(lstatSync(join(workspace, SETTINGS)).isSymbolicLink()).toBe(true)
    expect(statSync(join(workspace, SETTINGS)).mode & 0o777).toBe(0o664)
  })

  test("replaces another copy's hook, says when it is switched off, and leaves a broken file alone", async () => {
    const old = { type: 'command', command: "node '/old place/bin/helm.js' harness hook run" }
    const shared = { ...theirs, hooks: [old, ...theirs.hooks] }
    const workspace = newFolder(helm, {
      [SETTINGS]: { disableAllHooks: true, hooks: { PreToolUse: [shared] } },
    })
    expect((await helm.cli('harness', 'hook', 'status', { cwd: workspace })).stdout).toMatch(
      /out of date.*\n.*disableAllHooks/,
    )
    await hook('PUT', workspace)
    expect(JSON.parse(read(workspace, SETTINGS)).hooks.PreToolUse).toEqual([theirs, expect.anything()])

    write(join(workspace, SETTINGS), '{ "hooks": ')
    expect((await hook('PUT', workspace)).error).toContain('not valid JSON')
    expect(read(workspace, SETTINGS)).toBe('{ "hooks": ')
  })

  test('lets an edit through, and says so, when Helm is down, silent or at fault; and starts nothing', async () => {
    const stopped = newHelm()
    const cwd = newFolder(helm, { [POLICY]: '{' })
    expect(
      await Promise.all([
        beforeEdit(stopped, cwd, 'a.txt', { HELM_HOME: stopped.dataFolder }),
        unanswered,
        beforeEdit(helm, cwd, 'a.txt'),
        beforeEdit(helm, cwd, join(helm.box.home, '.gitconfig')),
      ]),
    ).toEqual([
      [0, { systemMessage: expect.stringContaining('Helm is not running') }],
      [0, { systemMessage: expect.stringContaining('did not answer in time') }],
      [0, { systemMessage: expect.stringContaining('not valid JSON') }],
      [0, ''],
    ])
    expect(existsSync(stopped.dataFolder)).toBe(false)
  })
})
