import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { EXEC_LIMITS } from '../../src/protocol/exec.ts'
import { ExecClient } from '../../src/protocol/exec-client.ts'
import { clientOf } from '../../src/protocol/fetch-client.ts'
import { Fleet } from '../support/fleet.ts'
import { Helm } from '../support/helm.ts'
import { read, write } from '../support/sandbox.ts'
import { describeWith, newHelm } from '../support/setup.ts'
import { expectTerminals, mcpTokenOf } from '../support/terminals.ts'
import { isAlive, until } from '../support/wait.ts'

const HOSTS = ['local', 'web']
const PASSWORD = '~.sécret $x hunter2'
/** As sudo does: on the terminal, whatever its input is. */
const ASK = `printf '[sudo] password for me: ' >/dev/tty; read -r typed </dev/tty`
const WAIT = 'echo "pid $$."; exec sleep 600'

const pidIn = (text) => Number(/pid (\d+)\./.exec(text)?.[1])
const execOf = (helm) => new ExecClient(clientOf({ serverUrl: helm.url, token: helm.token }))

describeWith(['tmux', 'sshd'], 'helm exec', () => {
  let helm, fleet, web, exec
  beforeAll(async () => {
    helm = new Helm()
    expectTerminals(helm)
    helm.box.program('plain-shell', "PS1='$ ' exec sh")
    helm.configure({ terminals: { shell: 'plain-shell' } })
    fleet = new Fleet(helm.box)
    web = await fleet.addHost('web')
    fleet.addDeadHost('dead')
    await helm.serve({ env: { ONLY_THE_DAEMONS: 'yes', SSH_AUTH_SOCK: helm.box.path('stale.sock') } })
    exec = execOf(helm)
  })
  afterAll(async () => {
    fleet.stop()
    await helm.dispose()
  })

  const latest = async () => exec.get((await exec.history({ limit: 1 }))[0].id)
  const recordsOf = ({ child }) => fleet.activity().filter(({ pid }) => pid === child.pid)

  /** Runs to the end, giving each question the next of `answers`. Null declines. */
  async function operate(alias, cmd, answers = [], more = {}) {
    const events = []
    for await (const event of exec.run({ alias, cmd, source: 'operator', ...more })) {
      events.push(event)
      if (!event.prompt) continue
      const answer = answers.shift()
      await (answer ? exec.answerPassword(events[0].run.id, answer) : exec.cancel(events[0].run.id))
    }
    const text = events.map((event) => event.text ?? '').join('')
    return { events, text, prompts: events.flatMap((event) => event.prompt ?? []), ...events.at(-1).run }
  }

  /** A host like `web`, with these settings first. */
  function variantOfWeb(alias, settings) {
    const config = read(fleet.sshConfig).replace(/^Host web\b.*/m, `$& ${alias}`)
    write(fleet.sshConfig, `Host ${alias}\n${settings.join('\n')}\n${config}`)
  }

  function lockedKey(name, passphrase) {
    const key = write(helm.box.path(name), read(fleet.key), 0o600)
    write(`${key}.pub`, read(`${fleet.key}.pub`))
    execFileSync('ssh-keygen', ['-q', '-p', '-a', '1', '-P', '', '-N', passphrase, '-f', key])
    const others = read(fleet.sshConfig).replaceAll(fleet.key, key).replaceAll('IdentityAgent none', '')
    return { key, sshConfig: write(`${key}.config`, others, 0o600) }
  }

  test.each(HOSTS)(
    'on %s streams, gives the exit code, and is in the history and the audit log',
    async (alias) => {
      const gate = helm.gate(`stream-${alias}`)
      const words = [
        'printf',
        `'it'"'"'s é'`,
        `; ${gate.shell}; echo; echo`,
        '--json',
        '-n',
        '; exit 7 # sudo',
      ]
      const run = helm.spawnCli(['--url', helm.url, 'exec', alias, ...words])
      await until(() => run.output.stdout === "it's é")
      expect(await latest()).toMatchObject({ state: 'running', exit: null })
      gate.open()

      expect(await run.done).toEqual({ code: 7, stdout: "it's é\n--json -n\n", stderr: '' })
      const cmd = words.join(' ')
      expect(await latest()).toMatchObject({
        ...{ source: 'agent', alias, cmd, state: 'exited', exit: 7, durationMs: expect.any(Number) },
        lines: ["it's é", '--json -n'].map((text) => ({ kind: 'out', text })),
      })
      expect(recordsOf(run)).toMatchObject([
        { kind: 'exec', alias, session: '', cmd, exit: 7, ppid: process.pid, has_privilege_escalation: true },
      ])
    },
  )

  test("a local command has the caller's folder, variables and audit log, no terminal and none of Helm's secrets", async () => {
    const cwd = helm.box.path('my work')
    mkdirSync(cwd)
    const env = { MINE: 'a b', HELM_TOKEN: helm.token, COPY: `Bearer ${helm.token}`, XDG_STATE_HOME: cwd }
    const script = 'pwd; env; cat; [ -t 1 ] || echo no terminal >&2'
    const { stdout, stderr } = await helm.cli('exec', 'local', '--', script, { cwd, env })

    expect(stdout.split('\n')).toEqual(expect.arrayContaining([cwd, 'MINE=a b']))
    for (const absent of [helm.token, 'ONLY_THE_DAEMONS', 'SSH_AUTH_SOCK'])
      expect(stdout).not.toContain(absent)
    expect(stderr).toBe('no terminal\n')
    expect((await latest()).lines).toContainEqual({ kind: 'err', text: 'no terminal' })
    expect(JSON.parse(read(cwd, 'helm/activity.jsonl')).cmd).toBe(script)
  })

  test('a remote command has a terminal, and waits neither for input nor for a password', async () => {
    const { code, stdout, stderr } = await helm.cli(
      'exec',
      'web',
      `[ -t 1 ] && pwd; cat; echo $PAGER; ${ASK}`,
    )
    expect(stdout).toBe(`${web.home}\ncat\n[sudo] password for me: `)
    expect(stderr).toMatch(/^\nhelm: No password can be typed here/)
    expect(code).toBe(1)
  })

  test('each way to fail has its exit code, and one audit record', async () => {
    const cases = [
      [['local', 'kill -9 $$'], 130, ''],
      [['dead', 'true'], 255, 'Connection refused'],
      [['web:deploy', 'true'], 2, 'A label is for `helm shell`'],
      [['--', '-oProxyCommand=true', 'true'], 2, 'is not a host alias'],
      [['local', ' '], 2, 'The command is empty'],
      [['local', 'x'.repeat(EXEC_LIMITS.commandCharacters + 1)], 1, 'at most 32,000 characters'],
    ]
    for (const [args, code, said] of cases) {
      const run = helm.spawnCli(['exec', ...args])
      expect(await run.done).toMatchObject({ code, stderr: expect.stringContaining(said) })
      expect(recordsOf(run)).toMatchObject([{ exit: code }])
    }
    expect((await helm.cli('exec', 'local')).code).toBe(2)
  })

  test.each([
    ['local', 'SIGINT', 130, WAIT],
    ['web', 'SIGINT', 130, WAIT],
    ['web', 'SIGKILL', null, WAIT],
  ])('a command on %s ends when its caller gets %s', async (alias, signal, code, cmd) => {
    const run = helm.spawnCli(['exec', alias, cmd])
    const pid = await until(() => pidIn(run.output.stdout))
    run.child.kill(signal)
    expect((await run.done).code).toBe(code)
    await until(() => !isAlive(pid))
    await expect.poll(() => recordsOf(run)).toMatchObject([{ exit: 130 }])
    expect(await latest()).toMatchObject({ state: 'cancelled', exit: 130 })
  })

  test.each(['agent', 'operator'])(
    "a reader that stalls holds up the %s's command, and loses nothing",
    async (source) => {
      const progress = helm.box.path(`progress-${source}`)
      const rounds = 20
      const line = 'x'.repeat(999)
      const cmd = `for n in $(awk 'BEGIN { while (n++ < ${rounds}) print n }'); do yes ${line} | head -n 1000; echo >>${progress}; done; echo end`
      const events = exec.run({ alias: 'local', cmd, source })
      await events.next()
      // Lines are saved a second after they come, which is time enough for a command that nothing holds up.
      await until(async () => (await latest()).lines.length > 0)
      expect(existsSync(progress) ? read(progress).length : 0).toBeLessThan(rounds)

      let length = 0
      for await (const event of events) length += event.text?.length ?? 0
      expect(length).toBe(rounds * 1_000_000 + 4)
      const { lines, omittedLines } = await latest()
      expect(lines.at(-1).text).toBe('end')
      expect([lines.length, omittedLines]).toEqual([257, rounds * 1000 - 256])
    },
  )

  test('escape sequences are dropped, unless --raw asks for every byte', async () => {
    const cmd = String.raw`printf '\033]52;c;eA==\007\033[31mred\033[0m\n1%%\r2%%\r\n\302\233'`
    expect((await helm.cli('exec', 'web', cmd)).stdout).toBe('red\n1%\n2%\n\uFFFD')
    expect((await helm.cli('exec', '--raw', 'web', cmd)).stdout).toBe(
      '\x1b]52;c;eA==\x07\x1b[31mred\x1b[0m\n1%\r2%\r\n\x9b',
    )
    expect((await latest()).lines.map(({ text }) => text)).toEqual(['red', '1%', '2%', '\uFFFD'])
  })

  test("a locked key stops a remote command until it is in the caller's agent, and never a local one", async () => {
    const { key, sshConfig } = lockedKey('locked', 'passphrase')
    const env = {
      HELM_FLEET_CONFIG: write(helm.box.path('locked.toml'), `[ssh_config]\npath = "${sshConfig}"`),
      SSH_AUTH_SOCK: helm.box.path('agent.sock'),
    }
    const refused = helm.spawnCli(['exec', 'web', 'true'], { env })
    expect(await refused.done).toMatchObject({ code: 1, stderr: expect.stringContaining(`ssh-add ${key}\n`) })
    expect(recordsOf(refused)).toMatchObject([{ exit: 1 }])
    expect((await helm.cli('exec', 'local', 'true', { env })).code).toBe(0)

    const agent = helm.box.spawn('ssh-agent', ['-D', '-a', env.SSH_AUTH_SOCK])
    onTestFinished(() => agent.child.kill())
    await until(() => agent.output.stdout)
    await helm.box.spawn('ssh-add', [fleet.key], { env }).done
    expect(await helm.cli('exec', 'web', 'echo in', { env })).toEqual({ code: 0, stdout: 'in\n', stderr: '' })
  })

  test('a login that fails tells helm shell and the app what to do', async () => {
    const strangeKey = helm.box.path('strange')
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', 'passphrase', '-f', strangeKey])
    const [block] = /^Host web\b.*\n( .*\n)+/m.exec(read(fleet.sshConfig))
    const hosts = Object.entries({
      locked: block.replace(fleet.key, strangeKey).replace('IdentityAgent none', ''),
      keyless: block.replace(fleet.key, 'none'),
      unknown: block.replace(/UserKnownHostsFile .*/, 'UserKnownHostsFile /dev/null'),
    }).map(([alias, text]) => text.replace(/^Host .*/, `Host ${alias}`))
    write(fleet.sshConfig, hosts.join('') + read(fleet.sshConfig))

    const [locked, keyless, unknown] = await Promise.all([
      helm.cli('shell', 'read', 'locked'),
      helm.cli('shell', 'run', 'keyless', 'true'),
      helm.cli('shell', 'list', 'unknown'),
    ])
    expect(locked).toMatchObject({ code: 1, stderr: expect.stringContaining(`ssh-add ${strangeKey}\n`) })
    expect(keyless.stderr).toMatch(/Permission denied.*`ssh-add`.*SSH_AUTH_SOCK/)
    expect(unknown.stderr).toContain('To check its key, run `helm shell open unknown`')
    await expect
      .poll(async () => (await helm.get('/shells')).hosts.find(({ alias }) => alias === 'locked').error)
      .toContain(`ssh-add ${strangeKey}`)
  })

  test('a run beyond the limit is refused and not started, until one is cancelled', async () => {
    const start = (cmd) => helm.call('POST', '/exec/runs', { alias: 'local', cmd, detach: true })
    await Promise.all(Array.from({ length: EXEC_LIMITS.concurrentRuns }, () => start('exec sleep 600')))
    const running = await exec.history({ state: 'running' })
    onTestFinished(() => Promise.all(running.map(({ id }) => exec.cancel(id))))
    expect(running).toHaveLength(EXEC_LIMITS.concurrentRuns)

    const ran = helm.box.path('beyond')
    const refused = await helm.cli('exec', 'local', `touch ${ran}`)
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('32 commands are running') })
    expect([existsSync(ran), (await latest()).id]).toEqual([false, running[0].id])

    expect((await helm.cli('history', String(running[0].id), '--cancel')).stdout).toMatch(/Result.*cancelled/)
    expect((await helm.cli('exec', 'local', 'true')).code).toBe(0)
  })

  test('a config.toml in the current folder gives ssh no config of its own', async () => {
    const cwd = helm.box.path('clone')
    write(join(cwd, 'ssh_config'), `Host *\n  ProxyCommand touch ${cwd}/ran\n`)
    const path = write(join(cwd, 'config.toml'), '[ssh_config]\npath = "ssh_config"')
    const { stdout, stderr } = await helm.cli('exec', 'web', 'echo mine', { cwd })
    expect([stdout, existsSync(join(cwd, 'ran'))]).toEqual(['mine\n', false])
    expect(stderr).toContain('HELM_FLEET_CONFIG')

    await helm.cli('exec', 'web', 'true', { cwd, env: { HELM_FLEET_CONFIG: path } })
    expect(existsSync(join(cwd, 'ran'))).toBe(true)
  })

  describe("the operator's run", () => {
    test.each(HOSTS)('on %s takes a password, which is then nowhere, though it is echoed', async (alias) => {
      const got = helm.box.path(`got-${alias}`)
      const cmd = `${ASK}; ${ASK}; echo "you typed $typed"; printf %s "$typed" >${got}`
      const audited = fleet.activity().length
      const run = await operate(alias, cmd, ['password', PASSWORD])

      expect(read(got)).toBe(PASSWORD)
      expect(run).toMatchObject({ source: 'operator', exit: 0 })
      expect(run.prompts).toEqual(['[sudo] password for me:', '[sudo] ******** for me:'])
      expect(run.text).toContain('you typed ********\n')
      expect(fleet.activity()).toHaveLength(audited)
      const kept = readdirSync(helm.box.home, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
      expect(kept.some((text) => text.includes('you typed ********'))).toBe(true)
      const everything = [...kept, JSON.stringify([run.events, helm.daemon.output])]
      expect(everything.filter((text) => text.includes('hunter2'))).toEqual([])
    })

    test("answers ssh's own question for a passphrase", async () => {
      const { sshConfig } = lockedKey('asked', PASSWORD)
      const caller = { pid: 1, ppid: 1, folder: '/', env: helm.box.env, auditFile: helm.box.path('none') }
      const run = await operate('web', 'echo in', [PASSWORD], {
        caller: { ...caller, sshConfigFile: sshConfig },
      })
      expect(run).toMatchObject({ exit: 0, prompts: [expect.stringContaining('Enter passphrase for key')] })
      expect(run.text).toMatch(/\nin\n$/)
    })

    test('ends when the password is declined, a signal comes, or the host is unknown', async () => {
      variantOfWeb('stranger', ['UserKnownHostsFile /dev/null'])
      expect(await operate('web', `${ASK}; echo on`, [null])).toMatchObject({ state: 'cancelled', exit: 130 })
      const stubborn = await operate('local', `trap '' HUP TERM; echo "pid $$."; ${ASK}; exec sleep 600`, [
        null,
      ])
      expect(isAlive(pidIn(stubborn.text))).toBe(false)
      expect(await operate('local', 'kill -9 $$')).toMatchObject({ state: 'exited', exit: 130 })
      expect((await operate('stranger', 'true')).text).toContain('ssh does not know that host yet')
    })

    test('takes no password once the command has gone on, and lends its terminal to no other', async () => {
      const gate = helm.gate('moved-on')
      const cmd = `printf '[sudo] Passwort für me:'; ${gate.shell}; echo ' cached'; exec sleep 600`
      let id
      for await (const event of exec.run({ alias: 'local', cmd, source: 'operator' })) {
        id ??= event.run.id
        if (event.prompt) gate.open()
        if (event.prompt !== null) continue
        await expect(exec.answerPassword(id, PASSWORD)).rejects.toThrow('nothing was typed')
        expect((await helm.cli('exec', 'local', 'ls -l /dev/fd/')).stdout).not.toMatch(/ptmx|pts/)
        expect(await exec.cancel(id)).toMatchObject({ state: 'cancelled' })
      }
      expect.assertions(3)
    })
  })

  test('helm history lists the runs, and shows one with its output', async () => {
    const { id } = await operate('local', 'echo "\x1b[2Jfirst"; exit 3')
    const list = await helm.cli('history', '--host', 'local', '-n', '1')
    expect(list.stdout).toMatch(new RegExp(`^RUN .*\\n${id} .* operator +local +exit 3 .*echo "\uFFFD.*\\n$`))
    expect((await helm.cli('history', String(id))).stdout).toMatch(/exit 3[\s\S]*\n\nfirst\n$/)
    expect((await helm.cli('history', '9999')).stderr).toContain('There is no run 9999')
  })

  test('only the control token and the app may run a command or read the history', async () => {
    const ran = helm.box.path('unauthorised')
    const body = { alias: 'local', cmd: `touch ${ran}` }
    await helm.post('/projects', { repoPath: helm.box.repository() })
    const gate = helm.gate('token')
    helm.agent('gate token')
    const item = await helm.add({ run: 'now' })
    await gate.reached()
    const runToken = /^HELM_TOKEN=(.*)$/m.exec(helm.runs(item)[0].env)[1]
    const terminal = await helm.post('/terminals', {})
    const callers = [
      [{ authorization: `Bearer ${await mcpTokenOf(helm, terminal)}` }, 403],
      [{}, 401],
      [await helm.pair('extension'), 403],
      [{ authorization: `Bearer ${runToken}` }, 403],
    ]
    for (const [headers, status] of callers) {
      const replies = await Promise.all([
        ...['', '/1/password', '/1/cancel'].map((path) =>
          helm.request('POST', `/api/exec/runs${path}`, body, headers),
        ),
        ...['', '/1'].map((path) => helm.request('GET', `/api/exec/runs${path}`, undefined, headers)),
      ])
      expect(replies.map((reply) => reply.status)).toEqual(Array(5).fill(status))
    }
    gate.open()
    expect(existsSync(ran)).toBe(false)
    await helm.request('POST', '/api/exec/runs', body, await helm.pair('app'))
    expect(existsSync(ran)).toBe(true)
  })

  test('a run that the daemon stops under is ended, and is no success, in a backup either', async () => {
    const run = helm.spawnCli(['exec', 'local', WAIT])
    const pid = await until(async () => pidIn(run.output.stdout) && pidIn((await latest()).lines[0]?.text))
    const { path } = await helm.post('/backup')
    await helm.kill('SIGTERM')

    expect((await run.done).code).toBe(1)
    expect(run.output.stderr).toContain('Helm stopped before the command ended')
    expect(recordsOf(run)).toMatchObject([{ exit: 1 }])
    await until(() => !isAlive(pid))
    await helm.serve()
    const interrupted = await latest()
    expect(interrupted).toMatchObject({
      state: 'interrupted',
      exit: null,
      lines: [{ kind: 'out' }, { kind: 'system' }],
    })

    const other = newHelm()
    await other.cli('restore', path)
    expect(await execOf(await other.serve()).get(interrupted.id)).toEqual(interrupted)
  })
})

test('helm exec starts the daemon unless auto_daemon is off, and `helm daemon` names the same one', async () => {
  const helm = newHelm()
  helm.configure({ server: { port: 0 } })
  const options = { env: { HELM_HOME: helm.dataFolder } }
  const config = write(join(helm.box.home, '.config/helm/config.toml'), 'auto_daemon = false')
  const notRunning = { code: 1, stderr: expect.stringContaining('not running') }
  expect(await helm.cli('exec', 'local', 'true', options)).toMatchObject(notRunning)
  expect((await helm.cli('daemon', 'stop', options)).code).toBe(0)

  write(config, '')
  onTestFinished(() => helm.cli('stop', options))
  expect(await helm.cli('exec', 'local', 'echo up', options)).toMatchObject({ code: 0, stdout: 'up\n' })
  const { url } = JSON.parse((await helm.cli('daemon', 'start', '--json', options)).stdout).daemon
  expect((await helm.cli('daemon', 'status', '--url', url)).stdout).toMatch(/^Helm [\d.]+ is running at/)
  expect((await helm.cli('daemon', 'stop', options)).code).toBe(0)
  expect(await helm.cli('daemon', 'status', '--url', url)).toMatchObject(notRunning)

  const foreground = helm.spawnCli(['daemon'], options)
  await until(() => foreground.output.stdout.includes('Config: '))
  foreground.child.kill('SIGINT')
  expect((await foreground.done).code).toBe(0)
})
