import { cpSync, existsSync, lstatSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ROOT, read, write } from '../support/sandbox.ts'
import { newHelm, startHelm } from '../support/setup.ts'
import { until } from '../support/wait.ts'

const configOf = async (helm) => (await helm.get('/config/full')).config

const SECRETS = {
  provider: {
    type: 'contember',
    apiBaseUrl: 'https://tracker.example',
    projectSlug: 'p',
    apiToken: 'tracker-secret',
  },
  knowledge: {
    providers: ['one', 'two'].map((id) => ({
      id,
      type: 'hold',
      socketPath: `/secret/${id}.sock`,
      capabilityFile: `/secret/${id}.key`,
    })),
  },
}

describe('loading', () => {
  test('needs no file, and the example is valid', async () => {
    const helm = await newHelm().serve()
    expect(await configOf(helm)).toMatchObject({
      projects: [],
      polling: { intervalSeconds: 60 },
      solver: {
        agent: 'claude',
        workspace: 'worktree',
        concurrency: 2,
        timeoutMinutes: 30,
        repairAttempts: 2,
        triage: { enabled: true },
      },
      server: { host: 'localhost', port: 7474 },
      github: { createPrs: true, prPrefix: '[Helm]' },
    })
    expect(existsSync(helm.configPath)).toBe(false)

    await helm.kill()
    cpSync(join(ROOT, 'helm.config.example.json'), helm.configPath)
    expect(await (await helm.serve()).get('/status')).toMatchObject({ projects: ['app'], warnings: [] })
  })

  test('takes the first of the flag, the two variables, the two names here, and the data folder', async () => {
    const helm = newHelm()
    const here = helm.box.path('here')
    const file = (path, slug) => write(path, JSON.stringify({ projects: [{ slug, repoPath: '/x' }] }))
    const args = ['--config', file(helm.box.path('flag.json'), 'flag')]
    const env = {
      HELM_HOME: helm.dataFolder,
      HELM_CONFIG: file(helm.box.path('helm.json'), 'helm-variable'),
      VIGIL_CONFIG: file(helm.box.path('vigil.json'), 'vigil-variable'),
    }
    const nearby = [
      file(join(here, 'helm.config.json'), 'helm-here'),
      file(join(here, 'vigil.config.json'), 'vigil-here'),
    ]
    file(helm.configPath, 'data-folder')

    const removals = [
      () => args.splice(0),
      () => delete env.HELM_CONFIG,
      () => delete env.VIGIL_CONFIG,
      ...nearby.map((path) => () => rmSync(path)),
      () => {},
    ]
    const chosen = []
    for (const removeSource of removals) {
      await helm.serve({ args, env, cwd: here })
      const { projects, warnings, daemon } = await helm.get('/status')
      expect(helm.daemon.output.stdout).toContain(`Config: ${daemon.configPath}`)
      chosen.push([...projects, ...warnings.map((text) => /Rename it/.exec(text)[0])].join(': '))
      await helm.kill()
      removeSource()
    }
    expect(chosen).toEqual([
      'flag',
      'helm-variable',
      'vigil-variable',
      'helm-here',
      'vigil-here: Rename it',
      'data-folder',
    ])
  })

  test.each([
    ['UTF-8 with a BOM', (text) => Buffer.from(`\uFEFF${text}`)],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['Windows-1252', (text) => Buffer.from(text.replace('€', '\x80'), 'latin1')],
  ])('reads %s with CRLF, comments, trailing commas and ~ paths', async (_, encode) => {
    const helm = newHelm()
    const lines = [
      '// mine',
      '{',
      '"projects": [{ "slug": "app", "repoPath": "~/café", "verify": "make\u00a0test ", },], /* why */',
      '"github": { "prPrefix": "€" },',
      '}',
    ]
    helm.configure(encode(lines.join('\r\n')))
    expect(await configOf(await helm.serve())).toMatchObject({
      projects: [{ repoPath: join(helm.box.home, 'café'), verify: ['make test'] }],
      github: { prPrefix: '€' },
    })
  })

  test('warns of a typo with its line and the likely key', async () => {
    const helm = newHelm()
    helm.configure('{\n  "solver": {\n    "concurency": 4\n  }\n}')
    await helm.serve()
    const warning = 'line 3: solver.concurency is not a setting and is ignored. Did you mean "concurrency"?'
    expect(helm.daemon.output.stderr + (await helm.cli('status')).stdout).toContain(warning)
  })

  test.each([
    ['{\n "solver": { "concurrency": 40 }\n}', 'line 2: solver.concurrency must be at most 10.'],
    ['{\n "solver": {}\n "github": {}\n}', 'line 3: not valid JSON (comma expected at "github")'],
    [
      `{ "provider": { "apiToken": 'lin_api_key' } }`,
      '(invalid symbol at its secret value). JSON needs straight',
    ],
    ['{ "telegram": { "botToken": abcdef } }', '(invalid symbol at its secret value)'],
    ['{ "polling": { "since": "2026/03/01" } }', 'polling.since must be a date such as'],
    ['{ "solver": { "agent": "command" } }', 'solver.command is required'],
    ['{ "projects": [{ "slug": "a", "repopath": "/x" }] }', 'Did you mean "repoPath"?'],
    [JSON.stringify({ knowledge: { ...SECRETS.knowledge, extra: 1 } }), 'knowledge has no field "extra"'],
  ])('refuses %j with its cause, before making a database', async (text, cause) => {
    const helm = newHelm()
    helm.configure(text)
    expect(await helm.cli('serve', '--port', '0')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    })
    expect(existsSync(join(helm.dataFolder, 'helm.db'))).toBe(false)
  })
})

describe('while Helm runs', () => {
  test('a saved file applies at once, and a broken one leaves the last good config', async () => {
    const helm = await startHelm()
    const slots = async () => (await helm.get('/status')).queue.lanes.solve.maxConcurrency
    helm.configure({ solver: { concurrency: 5 } })
    await expect.poll(slots).toBe(5)

    helm.configure('{ "solver": ')
    await expect
      .poll(async () => (await helm.cli('status')).stdout)
      .toContain('The last good config is still in use')
    expect(await slots()).toBe(5)
    expect((await helm.cli('project', 'add', helm.repo)).stderr).toContain('not valid JSON')
    expect(read(helm.configPath)).toBe('{ "solver": ')

    helm.configure({ solver: { concurrency: 3 } })
    await expect.poll(() => helm.get('/status')).toMatchObject({ warnings: [], queue: { maxConcurrency: 4 } })
  })

  test('a new host is listened on without a restart', async () => {
    const helm = await startHelm()
    await helm.reconfigure((config) => Object.assign(config.server, { host: '127.0.0.1' }))
    helm.url = await until(() => /http:\/\/127[^"]+/.exec(read(helm.dataFolder, 'daemon.json'))?.[0])
    expect((await helm.get('/status')).daemon.pid).toBe(helm.daemon.child.pid)
  })

  test('secrets are never shown, and saving what was shown keeps them', async () => {
    const helm = await startHelm(SECRETS)
    const [brief, full] = [
      await helm.request('GET', '/api/config'),
      await helm.request('GET', '/api/config/full'),
    ]
    expect(brief.raw + full.raw + (await helm.cli('config')).stdout).not.toMatch(/tracker-secret|\/secret\//)
    expect(brief.data).not.toHaveProperty('knowledge')
    expect(brief.data.modelCatalog.claude).toContainEqual({ id: 'sonnet', label: 'Sonnet' })

    const { config, secretRedaction } = full.data
    expect(config.provider.apiToken).toBe(secretRedaction)
    config.knowledge.providers.reverse()
    config.solver.concurrency = 4
    expect((await helm.call('PUT', '/config', config)).data.applied).toBe(true)
    expect(JSON.parse(read(helm.configPath))).toMatchObject({
      provider: SECRETS.provider,
      knowledge: { providers: SECRETS.knowledge.providers.toReversed() },
      solver: { concurrency: 4 },
    })

    const saved = read(helm.configPath)
    config.knowledge.providers[0].id = 'three'
    for (const body of [config, { solver: { concurrency: 0 } }, undefined]) {
      expect((await helm.call('PUT', '/config', body)).status).toBe(400)
    }
    expect(read(helm.configPath)).toBe(saved)
  })

  test("Helm's own edits keep each comment with its setting, ~ paths, unknown keys and a link", async () => {
    const helm = newHelm()
    const dotfile = write(
      helm.box.path('dotfiles/helm.json'),
      `{
  "projects": [
    // { "slug": "later", "repoPath": "~/later" },
    { "slug": "old", "repoPath": "~/old" }, // the old one
    // the site
    { "slug": "site", "repoPath": "~/site" } // stays
  ],
  "mine": true,
  "solver": {
    "concurrency": 4,
    "maxBudgetUsd": 5 // per run
  }
}
`,
    )
    helm.configure('')
    rmSync(helm.configPath)
    symlinkSync(dotfile, helm.configPath)
    await helm.serve()
    const commands = [
      ['project', 'remove', 'old'],
      ['project', 'add', helm.box.repository()],
      ['config', 'set', 'solver.modelGuidance.gpt-5.5', 'Be brief.'],
      ['config', 'unset', 'solver.concurrency'],
    ]
    for (const command of commands) expect(await helm.cli(...command)).toMatchObject({ code: 0 })
    expect((await helm.cli('config', 'set', 'solver.modle', 'x')).stderr).toContain('Did you mean "model"?')

    expect(lstatSync(helm.configPath).isSymbolicLink()).toBe(true)
    expect(read(dotfile)).toBe(`{
  "projects": [
    // { "slug": "later", "repoPath": "~/later" },
    // the site
    { "slug": "site", "repoPath": "~/site" }, // stays
    {
      "slug": "app",
      "repoPath": "${helm.repo}",
      "baseBranch": "main"
    }
  ],
  "mine": true,
  "solver": {
    "maxBudgetUsd": 5, // per run
    "modelGuidance": {
      "gpt-5.5": "Be brief."
    }
  }
}
`)
  })
})

describe('PATCH /config', () => {
  const change = (helm, ...changes) => helm.call('PATCH', '/config', { changes })

  test('sets, unsets, adds and removes, and finds an entry by its name', async () => {
    const providers = [{ type: 'github' }, { type: 'github', id: 'second' }]
    const helm = await startHelm({ providers, solver: { concurrency: 5 } })
    await change(
      helm,
      { path: ['solver', 'concurrency'] },
      { path: ['cleanup', 'afterHours'], value: null },
      { path: ['providers', 'github'] },
      { path: ['providers', 'second', 'labels'], value: ['bug'] },
      { path: ['providers', '-'], value: { type: 'github', id: 'third' } },
    )
    expect(await configOf(helm)).toMatchObject({
      solver: { concurrency: 2 },
      cleanup: { afterHours: null },
      providers: [{ id: 'second', labels: ['bug'] }, { id: 'third' }],
    })
  })

  test('saves nothing when one change is refused, and says which', async () => {
    const helm = await startHelm()
    const before = read(helm.configPath)
    const good = { path: ['solver', 'repairAttempts'], value: 1 }
    expect((await change(helm, good, { path: ['solver', 'concurrency'], value: 0 })).issues).toEqual([
      { path: ['solver', 'concurrency'], message: 'must be at least 1' },
    ])
    expect((await change(helm, good, { path: ['providers', 'gone', 'labels'] })).error).toContain(
      'has no providers.gone',
    )
    expect((await change(helm, good, { path: ['solver', 'agent', 'name'], value: 'x' })).error).toContain(
      'solver.agent.name is not a setting',
    )
    expect(read(helm.configPath)).toBe(before)
  })
})
