import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { freePort } from '../fakes/http.ts'
import { ROOT, read, write } from '../support/sandbox.ts'
import { describeWith, newHelm, startHelm } from '../support/setup.ts'

const ESCAPE = '\u001b'

describe('project add', () => {
  const scripts = (entries) => JSON.stringify({ scripts: entries })

  test.each([
    [
      {
        'package.json': scripts({ test: 'vitest', lint: 'eslint .', build: 'tsc' }),
        'package-lock.json': '{}',
      },
      ['npm ci'],
      ['npm run lint', 'npm test'],
    ],
    [
      {
        'package.json': `\uFEFF${scripts({ test: 'jest', typecheck: 'tsc', lint: 'eslint --fix' })}`,
        'pnpm-lock.yaml': '',
      },
      ['pnpm install --frozen-lockfile'],
      ['pnpm run typecheck', 'pnpm test'],
    ],
    [
      {
        'package.json': scripts({ test: 'echo "Error: no test specified" && exit 1' }),
        'yarn.lock': '',
        '.yarnrc.yml': '',
      },
      ['yarn install --immutable'],
      [],
    ],
    [{ 'package.json': scripts({ test: 'jest' }), Makefile: 'test:\n\tnpm test\n' }, [], ['npm test']],
    [{ Makefile: 'lint:\n\ttrue\ncheck: all\n', 'go.mod': '' }, [], ['make lint', 'make check']],
    [{ 'Cargo.toml': '', 'Cargo.lock': '' }, ['cargo fetch --locked'], ['cargo test']],
    [{ 'go.mod': '', 'go.sum': '' }, ['go mod download'], ['go vet ./...', 'go test ./...']],
    [
      { 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' },
      ['uv sync --frozen'],
      ['uv run pytest'],
    ],
    [{ 'tests/test_sum.py': '' }, [], ['python3 -m pytest']],
  ])('detects the set-up and checks of %j', async (files, setup, verify) => {
    const helm = await newHelm().serve()
    const repo = helm.box.repository('My App', files)
    write(join(repo, 'Makefile'), 'test:\n\tuncommitted\n')
    const { stdout } = await helm.cli('project', 'add', '--json', { cwd: repo })
    expect(JSON.parse(stdout)).toMatchObject({
      slug: 'my-app',
      repoPath: repo,
      baseBranch: 'main',
      setup,
      verify,
    })
  })

  test('refuses the same repository twice, and a name that is taken', async () => {
    const helm = await startHelm()
    expect((await helm.cli('project', 'add', helm.repo)).stderr).toContain('is already the project "app"')
    expect((await helm.cli('project', 'add', helm.box.repository('other/app'))).stderr).toContain('--slug')
  })
})

describe('add', () => {
  test('takes the project from the folder, the prompt from a flag, file or stdin, and the title from the prompt', async () => {
    const helm = await startHelm()
    const cwd = join(helm.repo, 'deep')
    mkdirSync(cwd)
    const file = write(helm.box.path('task.md'), Buffer.from('\uFEFF# Žluťoučký\r\n\r\nBody\r\n', 'utf16le'))
    const first = await helm.cli(
      'add',
      'solve',
      '--prompt',
      '--starts with dashes',
      '--model',
      'opus',
      '--effort',
      'low',
      { cwd },
    )
    await helm.cli('add', '--prompt-file', file, { cwd })
    await helm.cli('add', '--title', 'Piped', {
      cwd: (await helm.solve()).workspace.path,
      input: 'From stdin\n',
    })

    const items = await Promise.all([1, 2, 4].map((number) => helm.get(`/items/${number}`)))
    expect(first.stdout.split('\n')[0]).toBe(`Created 1 solve Item: ${items[0].id}`)
    expect(items).toMatchObject([
      { projectSlug: 'app', title: '--starts with dashes', solverModel: 'opus', solverEffort: 'low' },
      { title: 'Žluťoučký', prompt: '# Žluťoučký\n\nBody\n' },
      { projectSlug: 'app', title: 'Piped', prompt: 'From stdin\n' },
    ])
    const several = await helm.cli('add', '--project', 'app', '--title', 'T', '--parallelism', '2')
    expect(several.stdout).toMatch(/^Created 2 solve Items: [\w-]{36}, [\w-]{36}\n/)
  })

  test.each([
    ['work', 'true', 0],
    ['crash', 'true', 2],
    ['work', 'false', 3],
  ])('--watch of an agent that does `%s` with the check `%s` exits %i', async (script, check, code) => {
    const helm = await startHelm({ project: { verify: [check] }, solver: { repairAttempts: 0 } })
    helm.agent(script)
    const watched = await helm.cli('add', '--project', 'app', '--title', 'T', '--start', '--watch', '--json')
    const lines = watched.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    expect([watched.code, lines[0].type, lines.at(-1).type]).toEqual([code, 'attempt', 'item'])
  })
})

describe('bad input', () => {
  test('is named with a next step, exits 1 and changes nothing', async () => {
    const helm = await startHelm()
    const item = await helm.add()
    const nowhere = `http://127.0.0.1:${await freePort()}`
    const cases = [
      [['lisst'], /unknown command 'lisst'\s+\(Did you mean list\?\)/],
      [['queue', 'resum'], /Did you mean resume\?/],
      [['add', 'Fix the bug'], /--prompt/],
      [
        ['add', 'solve', '--project', 'app', '--titel', 'T'],
        /unknown option '--titel'\s+\(Did you mean --title\?\)/,
      ],
      [['add', '--title', 'T'], /none of Helm's projects.*--project/],
      [['add', '--project', 'app'], /--prompt, --prompt-file or text on stdin/],
      [
        ['add', '--project', 'app', '--prompt-file', 'nothing.md'],
        /nothing.md can't be read: there is no such file/,
      ],
      [
        ['add', '--project', 'app', '--title', 'T', '--agent', 'gpt'],
        /Allowed choices are claude, codex, pi, command/,
      ],
      [['add', '--project', 'app', '--title', 'T', '--parallelism', 'two'], /whole number/],
      [['list', '--project', 'ap'], /Did you mean "app"\?/],
      [['show', 'P-0042'], /no Item "P-0042".*helm list/],
      [['item', 'merge', '1'], /P-0001 is in Queue, so it can't be merged/],
      [['item', 'review', '1', '--solver', 'local'], /are for --send/],
      [['config', 'unset', 'solver.toString'], /is not set/],
      [['list', '--needs-you', '--limit', '0'], /at least 1/],
      [['item', 'status', '1', 'finished'], /It must be inbox, queue/],
      [['config', 'set', 'projects.app.verify', 'make'], /helm project set/],
      [['--url', nowhere, 'status'], new RegExp(`not running at ${nowhere}.*helm start`)],
      [['list', '--url', 'ftp://x'], /not an http address/],
    ]
    for (const [args, message] of cases) {
      expect(await helm.cli(...args), args.join(' ')).toMatchObject({
        code: 1,
        stdout: '',
        stderr: expect.stringMatching(message),
      })
    }
    expect(await helm.get('/items')).toMatchObject([{ updatedAt: item.updatedAt }])
    expect(JSON.parse((await helm.cli('show', '9', '--json')).stdout).code).toBe('not_found')
  })
})

describe('output', () => {
  test('every read has a plain form and --json', async () => {
    const helm = await startHelm({ project: { verify: ['echo checked'] } })
    await helm.solve()
    const reads = [
      ['status', 'is running at'],
      ['list', 'P-0001  Review'],
      ['show 1', '✓ echo checked'],
      ['queue', '0 of 2 slots'],
      ['project', 'Base branch  main'],
      ['profile', 'Work'],
      ['config', '"concurrency": 2'],
      ['access', 'No client'],
      ['doctor', '✓ claude'],
      ['logs', 'Attempt 1 ended: succeeded'],
      ['logs --err', 'Nothing has been logged'],
      ['item diff 1', '+P-0001 run 1'],
      ['item attempts 1', '100 tokens in, 10 out, $0.25'],
      ['item prompt 1', '## Rules'],
      ['item log 1 --step check-1', 'checked'],
      ['item events 1', 'Item started'],
      ['item context 1', 'Do it.'],
    ]
    for (const [command, expected] of reads) {
      const [plain, json] = await Promise.all([
        helm.cli(...command.split(' ')),
        helm.cli(...command.split(' '), '--json'),
      ])
      expect(plain, command).toMatchObject({ code: 0, stdout: expect.stringContaining(expected) })
      expect(JSON.parse(json.stdout), command).toBeTypeOf('object')
    }
  })

  test('columns line up behind wide characters and accents', async () => {
    const helm = await startHelm()
    for (const name of ['日本語の名前', '👩‍💻 e\u0301']) await helm.post('/profiles', { name })
    expect((await helm.cli('profile', 'list')).stdout.match(/^.*(?=ID|work|profile-)/gm)).toEqual([
      'PROFILE       ',
      'Work          ',
      '日本語の名前  ',
      '👩‍💻 e\u0301          ',
    ])
  })

  test('a list that a filter cuts short says so', async () => {
    const helm = await startHelm()
    await Promise.all(Array.from({ length: 51 }, () => helm.add()))
    expect((await helm.cli('list', '--project', 'app')).stdout).toContain('add --offset 50')
    expect((await helm.cli('list', '--project', 'app', '--offset', '50')).stdout).not.toContain('--offset')
  })

  test("has colour only when asked, and never an agent's or a title's escape codes", async () => {
    const helm = await startHelm()
    helm.agent(
      String.raw`printf '%s\n' '{"type":"assistant","message":{"content":[{"type":"text","text":"\u001b]0;x\u0007"}]}}'; work`,
    )
    await helm.solve({ title: `${ESCAPE}[2J` })
    for (const command of [['list'], ['show', '1'], ['watch', '1']]) {
      expect((await helm.cli(...command, { env: { FORCE_COLOR: '1' } })).stdout).toContain(
        `${ESCAPE}[33mReview`,
      )
      expect((await helm.cli(...command, { env: { FORCE_COLOR: '1', NO_COLOR: '1' } })).stdout).not.toContain(
        ESCAPE,
      )
      expect((await helm.cli(...command, { env: { CI: 'true' } })).stdout).not.toContain(ESCAPE)
    }
  })

  test('a bare helm gives the status and the help, also with no daemon', async () => {
    const helm = newHelm()
    helm.url = `http://127.0.0.1:${await freePort()}`
    expect(await helm.cli()).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/not running[\s\S]*Usage: helm/),
    })
    expect((await helm.cli('help', 'item', 'merge')).stdout).toContain('--force')
  })

  test('Run Context is set from a file, shown and reset', async () => {
    const helm = await startHelm()
    await helm.add()
    await helm.cli('item', 'context', '1', '--file', '-', { input: 'Only this.\r\n' })
    expect((await helm.cli('item', 'context', '1', '--file', '-', { input: '' })).stderr).toContain('empty')
    expect((await helm.cli('item', 'context', '1')).stdout).toBe('Only this.\n')
    expect((await helm.cli('item', 'context', '1', '--set', 'x', '--revision', '0')).stderr).toContain(
      'at revision 1',
    )
    await helm.cli('item', 'context', '1', '--reset')
    expect((await helm.cli('item', 'context', '1')).stdout).toBe('Do it.\n')
  })
})

describeWith(['IPv6'], 'a daemon that listens only on ::1', () => {
  test('is found at localhost, whatever the resolver makes of that name', async () => {
    const helm = newHelm()
    const port = await freePort()
    helm.configure({ server: { host: '::1' } })
    helm.url = `http://[::1]:${port}`
    await helm.serve()
    const listAt = (host) => helm.cli('list', '--url', `http://${host}:${port}`)
    for (const host of ['localhost', '[::1]']) expect((await listAt(host)).stdout).toContain('No Items yet')
    expect((await listAt('127.0.0.1')).stderr).toContain('Helm is not running')
  })
})

test('a client command loads neither zod, the server, SQLite nor another command', () => {
  const loaded = new Set()
  function load(file) {
    if (loaded.has(file)) return
    loaded.add(file)
    for (const [, imported] of read(ROOT, 'dist', file).matchAll(
      /^(?:const \w+ = )?require\("\.\/([^"]+)"/gm,
    )) {
      load(imported)
    }
  }
  const entry = read(ROOT, 'dist/cli.cjs')
  for (const file of ['cli.cjs', ...entry.match(/(list|add)-[\w-]+\.cjs/g)]) load(file)

  const code = [...loaded].map((file) => read(ROOT, 'dist', file)).join('\n')
  expect(code).toContain('function defineList')
  const libraries = ['node_modules/zod', 'node_modules/hono', 'node_modules/string-width', 'better-sqlite3']
  for (const absent of [...libraries, 'function defineItem']) {
    expect(code.includes(absent), absent).toBe(false)
  }
})
