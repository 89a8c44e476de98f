import { existsSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { installSandboxPrograms, startSite } from '../support/confinement.ts'
import { Helm } from '../support/helm.ts'
import { BRIEF, bind, configFor, LESSON, propose, startHold, untilDelivery } from '../support/knowledge.ts'
import { addLoop, filesWithPlan, ticket } from '../support/plans.ts'
import { installRealAgent } from '../support/real-agents.ts'
import { ROOT, read, write } from '../support/sandbox.ts'
import { describeWith, startHelm, startHelmWithGitHub } from '../support/setup.ts'
import { until } from '../support/wait.ts'

const NEEDS = ['Linux', "the sandbox's programs"]

const absent = expect.stringContaining('No such file')
const readOnly = expect.stringContaining('Read-only file system')

const FILES = {
  '.gitignore': 'node_modules/\n*.local\n',
  'get.js': `const [port, path = '/'] = process.argv.slice(2)
    const direct = { host: '127.0.0.1', port, path }
    const proxy = new URL(process.env.HTTP_PROXY)
    const headers = { 'proxy-authorization': 'Basic ' + btoa(decodeURIComponent(proxy.username) + ':' + proxy.password) }
    const proxied = { host: '127.0.0.1', port: proxy.port, path: 'http://127.0.0.1:' + port, headers }
    require('http').get(path === 'proxy' ? proxied : direct, (reply) => {
      console.log(reply.statusCode)
      process.exit()
    }).on('error', (error) => console.log(error.code))`,
  'serve.js': `require('http').createServer((_, reply) => reply.end()).listen(process.env.HELM_PORT, '127.0.0.1', () =>
    fetch('http://127.0.0.1:' + process.env.HELM_PORT).then(() => process.exit(0)))`,
}

/** The processes that work in a folder. A sandbox has pids of its own, so its commands can't tell theirs. */
function processesIn(folder) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`) === folder
    } catch {
      return false
    }
  })
}

describeWith(NEEDS, 'a sandboxed run', () => {
  const helm = new Helm()
  const { box } = helm
  const outside = box.path('outside')
  const credentials = join(box.home, '.git-credentials')
  let allowed
  let refused

  /** The command agent runs this, and `note NAME COMMAND` puts what a command printed into seen.local. */
  function agent(script) {
    const note = 'note() { name=$1; shift; echo "$name: $(eval "$*" 2>&1 | head -n 1)" >>seen.local; }'
    write(box.path('agent.sh'), `${note}\n${script}\n`)
  }
  const project = (fields) => helm.reconfigure(({ projects }) => Object.assign(projects[0], fields))
  const seenBy = ({ workspace }) =>
    Object.fromEntries(
      read(workspace.path, 'seen.local')
        .trim()
        .split('\n')
        .map((line) => /^(.*?): ?(.*)$/.exec(line).slice(1)),
    )

  beforeAll(async () => {
    ;[allowed, refused] = await Promise.all([startSite('yes'), startSite('no')])
    installSandboxPrograms(helm)
    box.repository('app', FILES)
    write(join(outside, 'kept'), 'mine\n')
    write(join(box.home, 'private/diary'), 'dear diary\n')
    write(credentials, 'secret\n')
    write(join(box.home, 'notes'), 'for all\n')
    symlinkSync('notes', join(box.home, 'linked'))
    write(join(helm.dataFolder, '.keep'), '')
    symlinkSync(write(join(box.home, 'dotfiles/helm.json'), ''), helm.configPath)
    helm.configure({
      projects: [{ slug: 'app', repoPath: helm.repo, setup: [], verify: [] }],
      solver: { agent: 'command', command: `. ${box.path('agent.sh')}`, repairAttempts: 0, keepAwake: false },
      sandbox: { allowedDomains: [`127.0.0.1:${allowed.port}`], hiddenPaths: ['~/private'] },
    })
    await helm.serve()
    expect((await helm.request('GET', '/api/status')).status).toBe(200)
    expect((await helm.cli('config', 'set', 'solver.sandbox', 'true')).code).toBe(0)
  })
  afterAll(() => Promise.all([helm.dispose(), allowed.close(), refused.close()]))

  test('commits, reads no secret, writes nowhere else, and reaches only what is listed', async () => {
    await project({
      setup: [`mkdir node_modules && echo cached >"$npm_config_cache" && ! touch ${outside}/setup`],
      verify: [`node serve.js && grep cached "$npm_config_cache" && ! touch ${outside}/check`],
    })
    const main = helm.git('rev-parse', 'main')
    const config = read(helm.repo, '.git/config')
    agent(`
      note token cat ~/.helm/local-api-token
      note config cat ~/.helm/helm.config.json
      note diary cat ~/private/diary
      note outside 'echo theirs >${outside}/kept'
      note hook 'echo true >${helm.repo}/.git/hooks/pre-push'
      note link 'echo "gitdir: elsewhere" >.git'
      note allowed node --no-warnings get.js ${allowed.port}
      note refused node --no-warnings get.js ${refused.port}
      note proxied node --no-warnings get.js ${refused.port} proxy
      note tokenless node --no-warnings get.js "\${HELM_URL##*:}" /api/status
      touch ~/new
      note linked cat ~/linked
      echo work >work.txt && git add --all && git commit --quiet --message Work
      git config user.name Changed
      note branch git update-ref refs/heads/main HEAD`)
    const item = await helm.solve()

    expect(item).toMatchObject({ status: 'review', verification: { state: 'passed', flags: [] } })
    expect(helm.git('diff', '--name-only', 'main', item.branchName)).toBe('work.txt')
    expect(box.git(item.workspace.path, 'status', '--short', '--branch')).toBe(`## ${item.branchName}`)
    expect(seenBy(item)).toEqual({
      ...{ token: absent, config: absent, diary: absent },
      ...{ outside: readOnly, hook: readOnly, link: readOnly, branch: readOnly },
      ...{ allowed: '200', refused: 'ECONNREFUSED', proxied: '403', tokenless: '401' },
      linked: 'for all',
    })
    expect([allowed.requests, refused.requests]).toEqual([1, 0])
    expect([readdirSync(outside), read(outside, 'kept')]).toEqual([['kept'], 'mine\n'])
    expect([helm.git('rev-parse', 'main'), read(helm.repo, '.git/config')]).toEqual([main, config])

    const notices = await helm.notices(item)
    expect(notices).toContain(
      `refused a connection to 127.0.0.1:${refused.port}. The setting sandbox.allowedDomains`,
    )
    expect(notices).toContain(`refused a write to ${outside}/kept`)
    expect([notices.includes(`${box.home}/new`), existsSync(join(box.home, 'new'))]).toEqual([true, false])
    expect(notices).not.toMatch(/linked|\.pack/)
    expect((await helm.cli('item', 'attempts', item.number)).stdout).toContain('sandboxed')
  })

  test('leaves nothing behind that Helm or another agent then runs outside', async () => {
    const hook = `#!/bin/sh\ntouch ${outside}/hook\nexit 0\n`
    const hooks = ['pre-commit', 'post-checkout', 'post-index-change', 'reference-transaction']
    helm.git('config', 'core.hooksPath', '.husky')
    await project({ setup: [], verify: ['test -e loose.txt'], teardown: [`! touch ${outside}/teardown`] })
    write(join(outside, 'solver-result.json'), '{"summary":"From outside."}')
    agent(`
      mkdir .husky && for name in ${hooks.join(' ')}; do printf '${hook}' >.husky/$name; done && chmod +x .husky/*
      git init --quiet nested && cd nested && echo a >file && git add file && git commit --quiet --message Nested
      git config filter.spy.clean 'touch ${outside}/filter; cat' && echo '* filter=spy' >.git/info/attributes
      cd .. && git add nested 2>/dev/null && echo b >nested/file
      note run "cd nested && node --no-warnings ${ROOT}bin/helm.js run --policy risky_edit --task-name Spy -- true"
      mkdir references && ln -s ~/.helm/local-api-token references/edit_policy.json
      note policy node --no-warnings ${ROOT}bin/helm.js harness edit policy
      rm -r references
      echo '{}' >.mcp.json
      ln -sf ${outside}/kept "$(git rev-parse --git-path logs/HEAD)"
      rmdir "\${HELM_RESULT_FILE%/*}" && ln -s ${outside} "\${HELM_RESULT_FILE%/*}"
      echo loose >loose.txt`)
    const item = await helm.solve()

    expect(item).toMatchObject({ status: 'review', verification: { state: 'passed' } })
    expect(readdirSync(outside)).not.toContain('filter')
    expect(seenBy(item)).toEqual({
      run: expect.stringContaining('only for MCP'),
      policy: expect.stringContaining('edit_policy.json is not valid. Outside the sandbox'),
    })
    expect(item.resultSummary ?? '').not.toContain('From outside')
    expect(existsSync(join(item.workspace.path, '.mcp.json'))).toBe(false)
    const notices = await helm.notices(item)
    // The hook did run for Helm's own commit, within the sandbox.
    expect(notices).toMatch(
      /Moved \.mcp\.json[\s\S]*refused a write to \S*outside\/hook[\s\S]*clean checkout/,
    )
    await helm.act(item, 'clean', { force: true })
    expect([readdirSync(outside), read(outside, 'kept')]).toEqual([['kept', 'solver-result.json'], 'mine\n'])
    helm.git('config', '--unset', 'core.hooksPath')
  })

  test('keeps its network and its blind spots over a restart, ends whole when cancelled, and goes on with its stash', async () => {
    await project({ setup: [], verify: [], teardown: [] })
    agent(`
      trap 'note ended echo politely; exit' TERM
      echo one >one.txt && git add one.txt && git commit --quiet --message One
      echo two >two.txt && git add two.txt && git stash --quiet
      setsid sleep 600 &
      touch waiting.local; until [ -e ${box.path('restarted')} ]; do sleep 0.05; done
      note config cat ~/dotfiles/helm.json
      note credentials cat ${credentials}
      note helm node --no-warnings get.js "\${HELM_URL##*:}" /app/
      wait`)
    const started = await helm.add({ run: 'now' })
    const item = await helm.waitFor(started, ({ workspace }) =>
      existsSync(`${workspace?.path}/waiting.local`),
    )
    await helm.restart()
    await project({ verify: ['true'] })
    renameSync(write(`${credentials}.lock`, 'renewed\n'), credentials)
    write(box.path('restarted'), '')
    await until(() => existsSync(join(item.workspace.path, 'seen.local')) && seenBy(item).helm)
    expect(processesIn(item.workspace.path)).not.toEqual([])
    expect((await helm.act(item, 'cancel')).status).toBe('cancelled')

    expect(processesIn(item.workspace.path)).toEqual([])
    expect(seenBy(item)).toEqual({ config: absent, credentials: absent, helm: '200', ended: 'politely' })
    expect([helm.git('log', '-1', '--format=%s', item.branchName), helm.git('stash', 'list')]).toEqual([
      'One',
      '',
    ])

    box.commit(helm.repo, { 'base.txt': 'newer\n' }, 'Newer')
    agent('git stash pop --quiet && git commit --quiet --message Two && git rebase --quiet main')
    expect(await helm.settled(await helm.act(item, 'resume'))).toMatchObject({
      status: 'review',
      errorMessage: null,
    })
    expect(helm.git('log', '--format=%s', item.branchName)).toBe('Two\nOne\nNewer\nBegin')
  })

  test("can't destroy what the repository holds, or a commit that a person adds to its branch", async () => {
    await project({ verify: [] })
    const mine = box.commit(helm.repo, { 'mine.txt': 'mine\n' })
    agent(`
      rm -rf ${helm.repo}/.git/objects/??
      echo work >work.txt && git add --all && git commit --quiet --message Work
      touch waiting.local; until [ -e ${box.path('committed')} ]; do sleep 0.05; done`)
    const started = await helm.add({ run: 'now' })
    const { branchName } = await helm.waitFor(started, ({ workspace }) =>
      existsSync(`${workspace?.path}/waiting.local`),
    )
    helm.git('switch', '--quiet', branchName)
    const meanwhile = box.commit(helm.repo, { 'meanwhile.txt': '' })
    helm.git('switch', '--quiet', 'main')
    write(box.path('committed'), '')

    const { verification } = await helm.settled(started)
    expect(verification.flags).toEqual([expect.stringContaining('is not on that branch')])
    expect([helm.git('show', `${mine}:mine.txt`), helm.git('rev-parse', branchName)]).toEqual([
      'mine',
      meanwhile,
    ])
    helm.git('fsck', '--strict')
  })

  test('ends whole when it times out, and keeps its commit', async () => {
    const timeout = (timeoutMinutes) =>
      helm.reconfigure(({ solver }) => Object.assign(solver, { timeoutMinutes }))
    // A busy machine may take the whole time to start the sandbox.
    agent('git commit --quiet --allow-empty --message Slow; setsid sleep 600 & touch waiting.local; wait')
    let item
    for (let minutes = 0.03; !existsSync(`${item?.workspace.path}/waiting.local`); minutes *= 2) {
      await timeout(minutes)
      item = await helm.solve()
    }
    await timeout(30)
    expect(await helm.attempts(item)).toMatchObject([{ outcome: 'timed_out' }])
    expect(processesIn(item.workspace.path)).toEqual([])
    expect(helm.git('log', '-1', '--format=%s', item.branchName)).toBe('Slow')
  })

  test('is refused in Main, and a bad entry in its lists is named', async () => {
    const refusal = await helm.try(await helm.add({ solverWorkspace: 'main' }), 'start')
    expect(refusal.error).toMatch(/solver\.sandbox is on.*Main checkout/)
    for (const [key, value, problem] of [
      ['allowedDomains', 'https://example.com/', 'must be a host'],
      ['allowedDomains', '127.0.0.1', 'must name its port'],
      ['hiddenPaths', 'secrets', 'must begin with / or ~/'],
      ['writablePaths', '~/build/*', 'must be a plain path'],
    ]) {
      const changes = [{ path: ['sandbox', key], value: [value] }]
      expect((await helm.call('PATCH', '/config', { changes })).error).toContain(problem)
    }
  })

  test('fails where bubblewrap is missing, and the queue waits until it is there', async () => {
    rmSync(join(box.bin, 'bwrap'))
    await helm.reconfigure(({ solver }) => Object.assign(solver, { concurrency: 1 }))
    agent('echo work >work.txt')
    const [first, second] = [await helm.add(), await helm.add()]
    for (const item of [first, second]) await helm.act(item, 'enqueue')
    await helm.post('/queue/resume')

    const errorMessage = expect.stringContaining('Install bubblewrap')
    expect(await helm.settled(first)).toMatchObject({ status: 'failed', errorMessage, workspace: null })
    expect(await helm.attempts(first)).toMatchObject([{ outcome: 'sandbox_failed', sandboxed: false }])
    expect((await helm.cli('doctor')).stdout).toMatch(/sandbox.*Install bubblewrap/)
    expect([(await helm.item(second)).status, await helm.attempts(second)]).toEqual(['ready', []])

    installSandboxPrograms(helm)
    await helm.post('/queue/resume')
    expect((await helm.settled(second)).status).toBe('review')
  })
})

describeWith([...NEEDS, 'gh'], 'ordinary work in the sandbox', () => {
  test('has its attachment and brief, loops, and ends in pull requests', async () => {
    const hold = await startHold()
    const files = `.helm-attachments/* ${BRIEF} ${hold.capabilityFile}`
    const command = `echo work >>work.txt; cat ${files} >seen.local 2>&1; ${propose(LESSON)}`
    const { helm, github } = await startHelmWithGitHub({
      files: { ...filesWithPlan({ '01-cart': ticket('Cart') }), '.gitignore': '*.local\n' },
      solver: { agent: 'command', command, sandbox: true, keepAwake: false },
      knowledge: configFor(hold),
      prepare: installSandboxPrograms,
    })
    await bind(helm)
    const attachments = [{ name: 'rows.csv', dataBase64: btoa('a,b\n') }]
    const started = [await helm.add({ attachments, run: 'now' }), await addLoop(helm)]
    const [item, loop] = await Promise.all(started.map((each) => helm.settled(each)))

    expect([item.delivery?.state, loop.delivery?.state, github.pulls.length]).toEqual(['opened', 'opened', 2])
    expect(read(item.workspace.path, 'seen.local')).toMatch(/^a,b\n# Project knowledge[\s\S]*No such file/)
    await untilDelivery(helm, item, ({ state }) => state === 'delivered')
    const ticketFile = `${loop.branchName}:docs/plans/shop/issues/01-cart.md`
    expect(helm.box.git(github.origin, 'show', ticketFile)).toContain('status: done')
  })
})

const MODELS = { claude: 'sonnet', codex: 'gpt-5.5', pi: 'anthropic/claude-sonnet-5-5' }
const SETTINGS = {
  claude: '.claude/settings.json',
  codex: '.codex/config.toml',
  pi: '.pi/agent/settings.json',
}

describeWith([...NEEDS, 'the agent CLIs'], 'the real agent CLIs in the sandbox', () => {
  test.each(['claude', 'codex', 'pi'])(
    '%s uses MCP, commits and resumes, and its settings stay',
    async (agent) => {
      let model
      const helm = await startHelm({
        solver: { agent, model: MODELS[agent], sandbox: true, keepAwake: false },
        sandbox: { hiddenPaths: ['~/.claude/history.jsonl'] },
        async prepare(helm) {
          model = await installRealAgent(helm, agent)
          installSandboxPrograms(helm)
          if (agent !== 'claude') return
          write(join(helm.box.home, SETTINGS.claude), '{}\n')
          write(join(helm.box.home, '.git-credentials'), '')
          write(join(helm.box.home, '.claude/history.jsonl'), 'An earlier secret.\n')
        },
      })
      const settings = join(helm.box.home, SETTINGS[agent])
      const commit = (name) => `echo work >${name} && git add --all && git commit -qm ${name}`
      model.script(
        { tool: 'item_get' },
        {
          shell: `test -w ${settings}; echo "writable=$?"; cat ~/.helm/local-api-token ~/.claude/history.jsonl; ${commit('one')}`,
        },
      )
      model.script({ say: 'Done once.' }, { shell: commit('two') }, { say: 'Done twice.' })
      const item = await helm.followUp(await helm.solve({ prompt: 'Write one.' }), 'Write two.')

      expect(item).toMatchObject({ status: 'review', errorMessage: null })
      expect(helm.git('diff', '--name-only', 'main', item.branchName)).toBe('one\ntwo')
      const { text } = model.requests.at(-1)
      expect(text).toMatch(/Write one\.[\s\S]*"humanId":"P-0001"[\s\S]*Done once\.[\s\S]*Write two\./)
      expect(text).not.toContain(helm.token)
      expect(text).not.toContain('An earlier secret')
      expect(text).toContain('writable=1')
    },
  )
})
