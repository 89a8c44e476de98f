import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ROOT, read, write } from '../support/sandbox.ts'
import { recordedHooks, SETTINGS, SkillProject, skillText } from '../support/skill-project.ts'

const RECORDED_ID = 'a19153fd-fb66-4f61-bacf-75791f5c7ab0'
const TRANSCRIPT = read(ROOT, 'test/recordings/claude/transcript.jsonl')
const RECORDED_FACTS = {
  prompts: 2,
  corrections: 1,
  denials: 1,
  toolCalls: 4,
  toolFailures: 1,
  done: true,
  committed: true,
}

const event = (id, name, fields = {}) => ({ session_id: id, hook_event_name: name, ...fields })

function saveTranscript(project, id, text, cwd = project.repo) {
  const folder = join(project.box.home, '.claude/projects', cwd.replace(/[^a-z0-9]/gi, '-'))
  const own = text.replaceAll('/home/dev/repo', cwd).replaceAll(RECORDED_ID, id)
  return write(join(folder, `${id}.jsonl`), own)
}

describe('init and deinit', () => {
  test("leave the user's settings and edited skills alone, and keep logs out of git", async () => {
    const project = new SkillProject()
    const theirs =
      '\uFEFF{"env":{"A":"é"},"hooks":{"Stop":[{"hooks":[{"type":"command","command":"mine"}]}],"SessionEnd":[]}}\r\n'
    project.write(SETTINGS, theirs)
    mkdirSync(join(project.repo, 'deep'))
    const init = await project.json('init', '--path', 'deep')
    expect(init).toMatchObject({ root: project.repo, working: true, problems: [] })
    expect(init.added).toHaveLength(6)

    const installed = project.read(SETTINGS)
    project.write('.helix/skills/testing/SKILL.md', skillText('testing', 'Mine.'))
    rmSync(join(project.repo, '.helix/skills/code-review'), { recursive: true })
    expect((await project.json('init')).added).toEqual([])
    expect((await project.json('init', '--restore')).added).toEqual(['code-review'])
    expect(project.read(SETTINGS)).toBe(installed)
    expect(await project.start('one')).toContain('Mine.')
    const untracked = project.box.git(project.repo, 'ls-files', '--others', '--exclude-standard').split('\n')
    expect(untracked.filter((path) => !path.endsWith('SKILL.md'))).toEqual([
      '.helix/.gitignore',
      '.helix/config.yaml',
    ])

    await project.json('deinit')
    expect(project.read(SETTINGS)).toBe(theirs)
    expect(await project.json('status')).toMatchObject({
      working: false,
      hooks: 'not_installed',
      sessions: { open: 1 },
    })
  })

  test('remove only the hooks from settings that have changed since, and refuse broken ones', async () => {
    const project = await SkillProject.initialised()
    project.write(SETTINGS, project.read(SETTINGS).replace('{\n', '{\n  "disableAllHooks": true,\n'))
    expect(await project.json('status')).toMatchObject({ working: false, hooks: 'disabled' })
    await project.json('deinit')
    expect(project.read(SETTINGS)).toBe('{\n  "disableAllHooks": true\n}\n')

    project.write(SETTINGS, '{\n  "hooks": { "Stop": {} }\n}')
    const { code, stderr } = await project.helix(['init'])
    expect([code, stderr]).toEqual([1, expect.stringContaining('line 2: hooks.Stop must be a list.')])
  })

  test('say when Claude Code would not run the hooks, or has not', async () => {
    const project = await SkillProject.initialised()
    const settings = project.read(SETTINGS)
    project.write(SETTINGS, `// Mine\n${settings}`)
    const { code, stdout } = await project.helix(['init'])
    expect([code, stdout]).toEqual([1, expect.stringContaining('has a comment or a trailing comma')])

    utimesSync(project.write(SETTINGS, settings), 1, 1)
    write(join(project.box.home, '.claude/settings.json'), '{ broken')
    saveTranscript(project, 'missed', TRANSCRIPT)
    expect(await project.json('status')).toMatchObject({ working: false, hooks: 'unconfirmed' })
  })

  test('write a command that outlives a move of Node, and is silent when Helm is gone', async () => {
    const project = await SkillProject.initialised()
    const { command } = JSON.parse(project.read(SETTINGS)).hooks.SessionStart[0].hooks[0]
    const run = (line) =>
      project.box.spawn('sh', ['-c', line], {
        cwd: project.repo,
        input: JSON.stringify(event('one', 'SessionStart')),
      }).done
    expect((await run(command.replace(process.execPath, '/gone/node'))).stdout).toContain('## debugging')
    expect(await run(command.replaceAll('/dist/', '/gone/'))).toMatchObject({
      code: 0,
      stdout: '',
      stderr: '',
    })
  })
})

test('a setting comes from the project, else the global config, else the default', async () => {
  const project = await SkillProject.initialised()
  const key = 'evolution.dormancy_days'
  await project.json('config', 'set', key, '30', '--global')
  expect(await project.json('config', 'set', key, '7')).toEqual({ key, value: 7, source: 'project' })
  expect(await project.json('config', 'unset', key)).toEqual({ key, value: 30, source: 'global' })
  expect(await project.json('config')).toMatchObject({ evolution: { dormancy_days: 30, margin_delta: 0.01 } })
  expect((await project.helix(['config', 'set', key, 'soon'])).stderr).toContain('must be a whole number')

  project.write('.helix/config.yaml', 'evolution:\n  dormancy_day: 3\n  dormancy_days: -1\n')
  const { code, stdout, stderr } = await project.helix(['config', 'get', key])
  expect([code, stdout]).toEqual([1, '30\n'])
  expect(stderr).toMatch(
    /line 2: .*Did you mean "evolution.dormancy_days".*\n.*line 3: .* must be a whole number/,
  )
})

describe('the hooks', () => {
  test('score a session once, through a resume, a compaction and an end that comes twice', async () => {
    const project = await SkillProject.initialised()
    const [context, ...others] = await project.replay(recordedHooks('headless'))
    expect(context.match(/^## .*/gm)).toHaveLength(6)
    expect(context.length).toBeLessThan(6_000)
    expect(others.join('')).toBe('')
    const [first] = await project.json('sessions')
    expect(first.signals).toEqual({ completion: 0.82, correction: 0.5, efficiency: 0.7895 })
    expect(first.score).toBe(0.7004)

    project.write('.helix/skills/testing/SKILL.md', skillText('testing', 'Changed since.'))
    const resume = recordedHooks('resume')
    expect((await project.replay([...resume, resume.at(-1)]))[0]).toBe(context)
    expect(await project.start(RECORDED_ID, 'compact')).toBe(context)
    expect(await project.start('begun-before-init', 'resume')).toBe('')
    const sessions = await project.json('sessions')
    expect(sessions).toMatchObject([{ id: RECORDED_ID, facts: RECORDED_FACTS, score: 0.642 }])
    expect(sessions[0].applied.sort()).toEqual(['implementation', 'task-understanding', 'verification'])
    expect(sessions[0]).not.toHaveProperty('arms')
    expect(await project.start('after-clear', 'clear')).toContain('Changed since.')
  })

  test('count each kind of refusal once, pass over a failed model, and settle a session that never ends', async () => {
    const project = await SkillProject.initialised()
    const names = ['auto-mode-denied', 'interactive-denied', 'api-error']
    const [auto, interactive, failed] = names.map(recordedHooks)
    const killed = recordedHooks('sigterm').slice(0, -1)
    await Promise.all([auto, interactive, failed, killed].map((payloads) => project.replay(payloads)))
    const recordOf = (sessions, [{ session_id }]) => sessions.find(({ id }) => id === session_id)

    const before = await project.json('sessions')
    expect(recordOf(before, auto).facts).toMatchObject({ denials: 1, done: true })
    expect(recordOf(before, interactive).facts).toMatchObject({ denials: 1, done: false })
    expect(recordOf(before, failed).score).toBeNull()
    expect(recordOf(before, killed).endedAt).toBeNull()

    utimesSync(join(project.repo, `.helix/sessions/${killed[0].session_id}.jsonl`), 1, 1)
    await project.start('next')
    const files = `.helix/sessions/${killed[0].session_id}`
    expect(JSON.parse(project.read(`${files}.json`)).score).toBe(0.523)

    // A day later, the old log expires and its record stays.
    utimesSync(join(project.repo, '.helix/cache/logs-expired'), 1, 1)
    await project.hook(event('next', 'SessionEnd'))
    expect(existsSync(join(project.repo, `${files}.jsonl`))).toBe(false)
    await project.replay(recordedHooks('sigterm'))
    expect(recordOf(await project.json('sessions'), killed).score).toBe(0.523)
  })

  test('lose nothing when sessions end at once, even past the lock of a process that died', async () => {
    const project = await SkillProject.initialised()
    const ids = ['a', 'b', 'c', 'd']
    for (const id of ids)
      await project.replay([event(id, 'SessionStart'), event(id, 'UserPromptSubmit', { prompt: 'Go' })])
    const gone = project.box.spawn('sh', ['-c', ':'])
    await gone.done
    project.write('.helix/cache/lock', String(gone.child.pid))
    await Promise.all(ids.map((id) => project.hook(event(id, 'SessionEnd'))))
    const scores = (await project.json('sessions')).map(({ score }) => score)
    expect(scores).toEqual(ids.map(() => expect.any(Number)))
    expect(JSON.parse(project.read('.helix/sessions/baselines/conversations.json'))).toHaveLength(4)
  })

  test('give the skills past a held lock, and score later the end that it held up', async () => {
    const project = await SkillProject.initialised()
    await project.replay([event('old', 'SessionStart'), event('old', 'UserPromptSubmit', { prompt: 'Go' })])
    const lock = project.write('.helix/cache/lock', String(process.pid))
    const [context] = await Promise.all([project.start('new'), project.hook(event('old', 'SessionEnd'))])
    expect(context).toContain('## debugging')
    rmSync(lock)
    project.write('.helix/sessions/torn.json', '{"id":"torn"')
    expect(await project.json('status')).toMatchObject({
      working: true,
      sessions: { scored: 1, open: 0 },
      problems: [
        { severity: 'warning', message: expect.stringContaining('The SessionStart hook failed') },
        { severity: 'warning', message: expect.stringContaining('torn.json') },
      ],
    })
  })

  test("use the main checkout from a worktree, and stand down in an Attempt's conversation for good", async () => {
    const project = await SkillProject.initialised()
    project.box.commit(project.repo, {})
    const worktree = project.box.path('worktree')
    project.box.git(project.repo, 'worktree', 'add', '--quiet', worktree)
    const there = { CLAUDE_PROJECT_DIR: worktree }
    expect(await project.start('by-hand', 'startup', there)).toContain('## debugging')
    expect(existsSync(join(worktree, '.helix/sessions'))).toBe(false)

    expect(await project.start(RECORDED_ID, 'startup', { ...there, HELM_ATTEMPT_KIND: 'solve' })).toBe('')
    expect((await project.replay(recordedHooks('resume'), there)).join('')).toBe('')
    const file = write(project.box.path('transcript.jsonl'), TRANSCRIPT)
    expect(await project.json('import', file)).toMatchObject([
      { result: 'skipped', note: expect.stringContaining('Attempts') },
    ])
    expect(await project.json('sessions')).toMatchObject([{ id: 'by-hand' }])
  })

  test("follow an edit of a skill's text, and of its front matter", async () => {
    const project = await SkillProject.initialised()
    const path = '.helix/skills/testing/SKILL.md'
    await project.start('first')
    project.write(path, `${project.read(path)}Count to three.`)
    expect(await project.start('second')).toContain('Count to three.')
    project.write(path, project.read(path).replace(/^description: .*/m, 'description: For counting.'))
    expect(await project.start('third')).toContain('For counting.')
  })

  test('give what fits and works, and say what was left out', async () => {
    const project = await SkillProject.initialised()
    const global = (name, body) =>
      write(join(project.box.home, '.helm/helix/skills', name, 'SKILL.md'), skillText(name, body))
    const shared = global('shared', 'From every project. Run scripts/lint.sh.')
    global('testing', 'Hidden by the project.')
    const long = project.write('.helix/skills/long/SKILL.md', skillText('long', '🙂'.repeat(4_000)))
    project.write('.helix/skills/broken/SKILL.md', skillText('broken', 'Never.', 'metrics: [speed]'))

    const context = await project.start('one')
    expect(context.length).toBeLessThanOrEqual(10_000)
    expect(context).toContain(`Its own files are in ${dirname(shared)}.\n\nFrom every project.`)
    expect(context).not.toMatch(/Hidden by|Never\.$|🙂/m)
    expect(context.split('Left out for lack of room')[1]).toContain(long)
    const { stdout } = await project.helix([])
    expect(stdout).toMatch(/long +project +0 +- +left out/)
    expect(stdout).toContain('broken/SKILL.md, line 6: A metric must be')
  })

  test('keep secrets out of the log, and the log within its limit', async () => {
    const project = await SkillProject.initialised()
    const call = (id, tool_name, tool_input) =>
      event('one', 'PreToolUse', { tool_use_id: id, tool_name, tool_input })
    await project.replay(
      [
        event('one', 'SessionStart'),
        event('one', 'UserPromptSubmit', { prompt: 'Log in with swordfish-one' }),
        call('1', 'Write', { file_path: '.env', content: 'swordfish-two' }),
        call('4', 'Bash', { command: "cat > .env <<'EOF'\nswordfish-five\nEOF" }),
        call('2', 'Bash', { command: 'DB_PASSWORD=swordfish-three npm test' }),
        event('one', 'PostToolUse', { tool_use_id: '2', tool_response: { stdout: 'swordfish-four' } }),
      ],
      { SHOP_TOKEN: 'swordfish-one' },
    )
    const path = '.helix/sessions/one.jsonl'
    const full = `${project.read(path)}${' '.repeat(1_900_000)}\n`
    project.write(path, full)
    await project.hook(call('3', 'Read', { file_path: 'a' }))
    expect(project.read(path).length).toBe(full.length)
    await project.hook(event('one', 'SessionEnd'))
    expect(project.read(path) + project.read('.helix/sessions/one.json')).not.toContain('swordfish')
    expect(await project.json('sessions')).toMatchObject([
      { title: 'Log in with [secret]', facts: { tests: 'passed' } },
    ])
  })

  test('are silent on bad input and a bad disk, which status then reports', async () => {
    const project = await SkillProject.initialised()
    const bad = ['', '{"session_id":', '[]', event('../up', 'SessionStart'), event('one', 'constructor')]
    expect((await project.replay(bad)).join('')).toBe('')
    expect(readdirSync(join(project.repo, '.helix/sessions'))).toEqual([])

    rmSync(join(project.repo, '.helix/sessions'), { recursive: true })
    project.write('.helix/sessions', 'a file')
    expect(await project.start('one')).toContain('## debugging')
    expect(await project.json('status')).toMatchObject({
      working: false,
      problems: [{ message: expect.stringContaining('The SessionStart hook failed') }],
    })
  })
})

test("import scores the project's transcripts as the hooks would, and each only once", async () => {
  const project = await SkillProject.initialised()
  const importAll = async () =>
    (await project.json('import')).map(({ id, result, note }) => [id, result, note])
  saveTranscript(
    project,
    'first',
    TRANSCRIPT.slice(0, TRANSCRIPT.lastIndexOf('"role":"user","content":"No, that')),
  )
  saveTranscript(project, 'neighbour', TRANSCRIPT, `${project.repo}-old`)
  expect(await importAll()).toEqual([['first', 'imported', expect.stringContaining('1 damaged line')]])

  saveTranscript(project, 'first', TRANSCRIPT)
  saveTranscript(project, 'fork', TRANSCRIPT)
  const fork = ['fork', 'skipped', 'a fork of another session']
  expect(await importAll()).toEqual([['first', 'updated', null], fork])
  expect(await importAll()).toEqual([['first', 'skipped', 'imported already'], fork])
  expect(await project.json('sessions', '5')).toMatchObject([
    { source: 'import', facts: RECORDED_FACTS, score: 0.642 },
  ])
  const { skills } = await project.json('status')
  expect(skills).toMatchObject(Array(6).fill({ sessions: 0, lastUsedAt: null, dormant: true }))

  const { code, stderr } = await project.helix(['import', 'README.md'])
  expect([code, stderr]).toEqual([
    1,
    expect.stringContaining('README.md, line 1: not a Claude Code transcript'),
  ])
})

test('a fork of a recorded session is not imported, by name or once its parent is gone', async () => {
  const project = await SkillProject.initialised()
  const skipped = [{ result: 'skipped', note: 'a fork of another session' }]
  await project.start('parent')
  await project.start('seen', 'fork')
  expect(await project.json('import', saveTranscript(project, 'seen', TRANSCRIPT))).toMatchObject(skipped)
  saveTranscript(project, 'parent', TRANSCRIPT)
  expect(await project.json('import', saveTranscript(project, 'unseen', TRANSCRIPT))).toMatchObject(skipped)
})
