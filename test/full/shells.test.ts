import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { shellLine } from '../../src/protocol/text.ts'
import { Fleet } from '../support/fleet.ts'
import { Helm } from '../support/helm.ts'
import { ROOT, read, write } from '../support/sandbox.ts'
import { describeWith } from '../support/setup.ts'
import { until } from '../support/wait.ts'

const AWKWARD = [
  `'`,
  '"',
  '$HOME',
  '$(id)',
  '`',
  '\\',
  '\\n',
  '!',
  '%s',
  '#{pane_id}',
  '-l',
  '--',
  ';',
  'Enter',
  'C-c',
]
const CONTROLS = ['\t', '\n', '\r', '\x1b', '\x03', '\x7f']
const anyText = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...AWKWARD, ...CONTROLS),
    fc.string({ unit: 'binary', maxLength: 4 }).filter((text) => !text.includes('\0')),
    fc.string(),
  ),
  size: 'medium',
})

describeWith(['tmux', 'sshd'], 'shared shells, with no daemon and no config', () => {
  let helm
  let fleet
  const machines = {}
  const shell = (...args) => helm.cli('shell', ...args)
  const sees = (machine, session, pattern) =>
    until(
      () => pattern.test(machine.screen(session)),
      () => machine.screen(session),
    )
  const recordsOf = (label) => fleet.activity().filter(({ session }) => session === label)

  beforeAll(async () => {
    helm = new Helm()
    fleet = new Fleet(helm.box)
    machines.local = fleet.local
    machines.web = await fleet.addHost('web')
    fleet.addDeadHost('down')
  })

  afterAll(async () => {
    fleet.stop()
    await helm.dispose()
  })

  describe.each(['local', 'web'])('on %s', (alias) => {
    test('names match exactly, from open to close', async () => {
      const machine = machines[alias]
      expect(await shell('list', alias)).toEqual({
        code: 0,
        stdout: '',
        stderr: `There are no shells on ${alias}.\n`,
      })
      const opened = await Promise.all([1, 2, 3].map(() => shell('open', '-d', `${alias}:deploy`)))
      expect(opened.map(({ code, stdout }) => [code, stdout])).toEqual(Array(3).fill([0, '']))
      machine.tmux('new-session', '-d', '-s', 'helmet')
      expect(machine.tmux('display', '-p', '-t', '=helm-deploy:', '#{pane_width}x#{pane_height}')).toBe(
        '200x50\n',
      )

      expect(await shell('close', alias)).toMatchObject({
        code: 1,
        stderr: `Error: There is no shell ${alias}.\n`,
      })
      await shell('send', `${alias}:dep`, 'echo', '$((6 * 7))')
      await sees(machine, 'helm-dep', /^42$/m)
      expect(await shell('read', `${alias}:`)).toEqual({ code: 0, stdout: '$\n', stderr: '' })
      expect(machine.screen('helm-deploy')).not.toContain('42')
      expect((await shell('list', alias)).stdout).toBe(`${alias}\n${alias}:dep\n${alias}:deploy\n`)

      expect((await shell('close', `${alias}:dep`)).code).toBe(0)
      expect(machine.tmux('list-sessions', '-F', '#S')).toBe('helm\nhelm-deploy\nhelmet\n')
    })

    test("a person's attached client sees what the agent types, and both share a directory and variables", async () => {
      const target = `${alias}:pair`
      mkdirSync(join(machines[alias].home, 'site'))
      const person = `person-${alias}`
      const attach = `unset TMUX; exec ${shellLine([helm.node, helm.entry, 'shell', 'open', target])}`
      fleet.local.tmux('new-session', '-d', '-s', person, '-x', '160', '-y', '40', attach)
      await sees(fleet.local, person, /^\$ /)

      expect((await shell('send', target, 'cd site; export BY_AGENT=1')).code).toBe(0)
      await sees(fleet.local, person, /\$ cd site; export BY_AGENT=1/)
      fleet.local.tmux('send-keys', '-t', `=${person}:`, 'BY_PERSON=2', 'Enter')
      await sees(machines[alias], 'helm-pair', /BY_PERSON=2\n\$ /)

      // The shell outlives the person's terminal and the connection.
      fleet.local.tmux('kill-session', '-t', `=${person}`)
      fleet.disconnect()
      expect(await shell('run', target, 'echo $PWD $BY_AGENT $BY_PERSON')).toEqual({
        code: 0,
        stdout: `${machines[alias].home}/site 1 2\n`,
        stderr: '',
      })
    })

    test('any text arrives unchanged', async () => {
      const target = `${alias}:bytes`
      const file = join(machines[alias].home, 'received')
      await shell('send', target, `stty raw -echo; exec cat > ${file}`)
      await expect.poll(() => existsSync(file)).toBe(true)
      // Keys have to reach the program while the person scrolls back, too.
      machines[alias].tmux('copy-mode', '-t', '=helm-bytes:')
      let sent = ''
      const examples = [[['']], [['--help', 'a;']], [['--', '--force', 'Enter']], [['é'.repeat(50_000)]]]
      await fc.assert(
        fc.asyncProperty(fc.array(anyText, { minLength: 1, maxLength: 3 }), async (words) => {
          expect(await shell('send', target, ...words)).toEqual({ code: 0, stdout: '', stderr: '' })
          sent += `${words.join(' ')}\r`
          await expect.poll(() => read(file), { interval: 10 }).toBe(sent)
        }),
        { seed: 11, numRuns: alias === 'local' ? 16 : 8, examples, endOnFailure: true },
      )
      expect(machines[alias].tmux('list-buffers')).toBe('')
    })

    test('a real passphrase prompt ends a wait, is refused with no override, and leaks nothing', async () => {
      const [machine, label] = [machines[alias], `secret-${alias}`]
      const target = `${alias}:${label}`
      const asked = await shell('run', target, 'ssh-keygen -q -t ed25519 -f new-key')
      expect(asked).toMatchObject({ code: 125, stderr: expect.stringContaining('asks for a password') })

      for (const args of [['send'], ['send', '--force'], ['run', '--force']]) {
        const refused = await shell(...args, target, 'hunter2')
        expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing was typed') })
      }
      expect(machine.screen(`helm-${label}`)).not.toContain('again')
      expect(JSON.stringify(fleet.activity())).not.toContain('hunter2')
      expect(recordsOf(label).at(-1)).toMatchObject({ cmd: '[refused: password prompt]', exit: 1 })

      machine.tmux('send-keys', '-t', `=helm-${label}:`, 'Enter')
      await sees(machine, `helm-${label}`, /again/)
      machine.tmux('send-keys', '-t', `=helm-${label}:`, 'Enter')
      await sees(machine, `helm-${label}`, /exit 0\]\n\$ /)
      expect((await shell('send', target, 'true')).code).toBe(0)
    })

    test('run gives all of the output, past the scrollback and unwrapped, and the exit code', async () => {
      const program = `BEGIN { for (n = 1; n <= 5000; n++) printf "%0250d\\t\\n", n; printf "\\033[31mend\\033[0m"; exit 3 }`
      const { code, stdout, stderr } = await shell('run', `${alias}:long`, `awk '${program}'`)
      const lines = Array.from({ length: 5000 }, (_, index) => `${String(index + 1).padStart(250, '0')}\t\n`)
      expect({ code, stderr, isWhole: stdout === `${lines.join('')}end` }).toEqual({
        code: 3,
        stderr: '',
        isWhole: true,
      })

      const [last] = (await shell('read', `${alias}:long`, '-n', '300')).stdout.split('\n')
      expect(last).toBe('4703'.padStart(250, '0'))
    })
  })

  test.each([
    ['hidden, in another language', 'read -s -p "Heslo: " answer', /Heslo: \n/],
    ['asked by sudo, in another language', `read -p '[sudo] Passwort für me: ' answer`, /^\[sudo/m],
    ['shown as stars', `printf 'Password: ***'; read -n 9 answer`, /^Password: \*/m],
  ])('a password is refused when it is %s', async (name, command, prompt) => {
    const label = name.slice(0, 5)
    await shell('send', `local:${label}`, command)
    await sees(fleet.local, `helm-${label}`, prompt)
    expect((await shell('send', `local:${label}`, 'hunter2')).stderr).toContain('asks for a password')
  })

  test.skipIf(!process.env.HELM_TEST_VIM)('a full-screen program is typed into only by force', async () => {
    const edit = await shell('run', 'local:edit', `${process.env.HELM_TEST_VIM} -u NONE note.txt`)
    expect(edit).toMatchObject({ code: 125, stderr: expect.stringContaining('full-screen') })
    expect(await shell('send', 'local:edit', 'dd')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--force'),
    })
    await shell('send', '--force', '--key', 'esc', 'local:edit', 'iforced')
    await shell('send', '--force', 'local:edit', ':wq')
    await sees(fleet.local, 'helm-edit', /exit 0\]/)
    expect(read(helm.box.home, 'note.txt')).toBe('forced\n')
  })

  test('tabs and lines reach a prompt as text, and a line that the system would cut is refused', async () => {
    await shell('send', 'local:paste', "echo 'a\tb\nc' > pasted; cat")
    await expect
      .poll(() => fleet.local.tmux('display', '-p', '-t', '=helm-paste:', '#{pane_current_command}'))
      .toBe('cat\n')
    expect(read(helm.box.home, 'pasted')).toBe('a\tb\nc\n')
    expect((await shell('send', 'local:paste', 'x'.repeat(5000))).stderr).toContain('would cut')
  })

  describe('run', () => {
    const SHELLS = [
      ['bash', '/bin/bash', '--norc'],
      ['sh', '/bin/sh', '-i'],
      ['zsh', process.env.HELM_TEST_ZSH, '-f'],
      ['fish', process.env.HELM_TEST_FISH, '--no-config'],
      ['ksh', '/bin/ksh', '-i'],
    ]

    test.for(SHELLS)('takes any command in %s, whose state lasts', async ([label, path, flag], { skip }) => {
      skip(!existsSync(path), `needs ${label}`)
      fleet.local.tmux('new-session', '-d', '-s', `helm-${label}`, path, flag)
      await sees(fleet.local, `helm-${label}`, /\S/)
      const run = (command) => shell('run', `local:${label}`, command)
      expect(await run('cd /usr; export KEPT=yes; false # a comment')).toEqual({
        code: 1,
        stdout: '',
        stderr: '',
      })
      const text = `it's\t"é!" \\n $HOME %s ${'long '.repeat(1000)}`
      const { stdout } = await run(`echo $PWD $KEPT\nprintf '%s' ${shellLine([text])}`)
      expect(stdout).toBe(`/usr yes\n${text}`)
    })

    // These three have to let time pass, so they do it together.
    test.concurrent('stops waiting at its timeout, refuses the busy shell, and leaves the exit code to be read', async () => {
      const slow = await shell('run', '--timeout', '1', 'local:slow', 'echo begun; read line; (exit 7)')
      expect(slow).toMatchObject({ code: 124, stderr: expect.stringContaining('still running') })
      await sees(fleet.local, 'helm-slow', /^begun/m)
      expect((await shell('run', 'local:slow', 'echo second')).stderr).toContain("not at a shell's prompt")
      await shell('send', 'local:slow', '')
      await sees(fleet.local, 'helm-slow', new RegExp(`${/\[(helm \w+):/.exec(slow.stderr)[1]}: exit 7`))
      expect(recordsOf('slow').map(({ exit }) => exit)).toEqual([124, 1, 0])
    })

    test.concurrent("takes no progress line behind sudo for the shell's prompt", async () => {
      symlinkSync('/bin/sleep', helm.box.path('sudo'))
      const command = `printf 'Copied 45.5%% '; ${helm.box.path('sudo')} 1.5`
      expect(await shell('run', 'local:progress', command)).toMatchObject({ code: 0, stderr: '' })
    })

    test.concurrent('goes ahead when a background job has printed over the prompt', async () => {
      await shell('run', 'local:job', 'true')
      await sees(fleet.local, 'helm-job', /exit 0\]\n\$ /)
      write(fleet.local.tmux('display', '-p', '-t', '=helm-job:', '#{pane_tty}').trim(), 'late\n')
      await sees(fleet.local, 'helm-job', /late/)
      expect(await shell('run', 'local:job', 'echo next')).toEqual({ code: 0, stdout: 'next\n', stderr: '' })
    })

    test("notices the person's Ctrl+C, and the end of the shell", async () => {
      const waiting = helm.spawnCli(['shell', 'run', 'web:stop', 'echo begun; sleep 600'])
      await expect.poll(() => waiting.output.stdout).toBe('begun\n')
      await expect
        .poll(() => machines.web.tmux('display', '-p', '-t', '=helm-stop:', '#{pane_current_command}'))
        .toBe('sleep\n')
      machines.web.tmux('send-keys', '-t', '=helm-stop:', 'C-c')
      expect(await waiting.done).toMatchObject({ code: 125, stderr: expect.stringContaining('interrupted') })
      expect(await shell('run', 'web:stop', 'exit')).toMatchObject({
        code: 125,
        stderr: expect.stringContaining('closed'),
      })
    })

    test('frees the shell when its caller is killed', async () => {
      const waiting = helm.spawnCli(['shell', 'run', 'web:killed', 'echo begun; sleep 600'])
      await expect.poll(() => waiting.output.stdout).toBe('begun\n')
      waiting.child.kill('SIGKILL')
      await expect
        .poll(() => machines.web.tmux('display', '-p', '-t', '=helm-killed:', '#{pane_pipe}'))
        .toBe('0\n')
    })

    test("leaves a person's half-typed command alone", async () => {
      await shell('send', '--no-enter', 'local:draft', 'rm -r ')
      await sees(fleet.local, 'helm-draft', /rm -r/)
      expect((await shell('run', 'local:draft', 'ls')).stderr).toContain('has begun to type')
      expect(fleet.local.screen('helm-draft').trim()).toBe('$ rm -r')
    })

    test('never mixes callers that come at once', async () => {
      await shell('read', 'local:race')
      const numbers = [1, 2, 3, 4]
      const results = await Promise.all(
        numbers.map((n) => shell('run', 'local:race', `echo ${n} >> ran; echo ${n}`)),
      )
      const served = numbers.filter((n) => results[n - 1].code === 0)
      expect(served.length).toBeGreaterThan(0)
      for (const [index, { code, stdout, stderr }] of results.entries()) {
        if (code === 0) expect(stdout).toBe(`${index + 1}\n`)
        else expect(stderr).toContain('Nothing was typed')
      }
      expect(read(helm.box.home, 'ran').trim().split('\n').map(Number).sort()).toEqual(served)
    })
  })

  test.skipIf(!process.env.HELM_TEST_FISH)("a host's login shell may be fish", async () => {
    await fleet.addHost('reef', { loginShell: process.env.HELM_TEST_FISH })
    expect(await shell('run', 'reef', 'echo "it\'s"')).toEqual({ code: 0, stdout: "it's\n", stderr: '' })
  })

  test('inside tmux, open moves the client over', async () => {
    const { tmux } = fleet.local
    tmux('new-session', '-d', '-s', 'outer', 'unset TMUX; exec tmux new-session -s own')
    await expect.poll(() => tmux('list-clients', '-F', '#S')).toBe('own\n')
    tmux(
      'send-keys',
      '-t',
      '=own:',
      shellLine([helm.node, helm.entry, 'shell', 'open', 'local:moved']),
      'Enter',
    )
    await expect.poll(() => tmux('list-clients', '-F', '#S')).toBe('helm-moved\n')
  })

  test('ssh connects once for many calls, through a private folder', async () => {
    const logins = () => machines.web.log.stderr.split('Accepted publickey').length
    await shell('list', 'web')
    const before = logins()
    await Promise.all([shell('list', 'web'), shell('read', 'web')])
    expect(logins()).toBe(before)
    expect(statSync(join(helm.box.home, '.helm/ssh')).mode & 0o777).toBe(0o700)
  })

  test('a host that is down, or has no tmux, is named, and the failure is logged', async () => {
    expect(await shell('list', 'down')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/reach down.*refused/),
    })
    expect(fleet.activity().at(-1)).toMatchObject({ kind: 'shell_list', alias: 'down', exit: 1 })
    mkdirSync(helm.box.path('bare'))
    symlinkSync('/bin/sh', helm.box.path('bare/sh'))
    const { code, stderr } = await shell('read', 'local', { env: { PATH: helm.box.path('bare') } })
    expect([code, stderr]).toEqual([1, expect.stringContaining('tmux was not found on local')])
  })

  test('bad usage exits with 2, and no alias or label becomes an option or a command', async () => {
    const wrong = [
      ['read', '--', '-oProxyCommand=touch made'],
      ['send', 'local:$(touch made)', 'x'],
      ['open', '-d', 'web;touch made'],
      ['open', '-d', 'local:a.b'],
      ['read', 'local', '-n', '0'],
      ['list', 'web:deploy'],
      ['send', 'local'],
      ['run', 'local', '--'],
      ['nonsense'],
      [],
    ]
    const results = await Promise.all(wrong.map((args) => shell(...args)))
    expect(results.map(({ code }) => code)).toEqual(wrong.map(() => 2))
    expect(readdirSync(helm.box.home)).not.toContain('made')
    expect((await shell('send', '--help')).code).toBe(0)
  })

  test('each verb leaves one record, and a log that cannot be written changes nothing', async () => {
    const target = 'local:logged'
    await shell('open', '-d', target)
    await shell('run', target, 'echo one; echo; echo two; true || sudo id')
    await shell('send', target, 'clear')
    await shell('read', '--lines', '5', target)
    await shell('close', target)
    expect(recordsOf('logged')).toMatchObject([
      { kind: 'shell_open', alias: 'local', cmd: '-d local:logged', exit: 0, ppid: process.pid },
      { kind: 'shell_run', output_preview: 'one ⏎ two', has_privilege_escalation: true },
      { kind: 'shell_send', cmd: 'clear', output_preview: '', has_privilege_escalation: false },
      { kind: 'shell_read', cmd: '-n 5' },
      { kind: 'shell_close', cmd: target },
    ])
    const env = { XDG_STATE_HOME: write(helm.box.path('a-file'), '') }
    expect(await shell('list', 'local', { env })).toMatchObject({ code: 0, stderr: '' })
  })

  test('tmux_flags in config.toml reach every call', async () => {
    const env = {
      HELM_FLEET_CONFIG: write(helm.box.path('other.toml'), 'tmux_flags = ["-u", "-L", "other"]'),
    }
    try {
      expect((await shell('run', 'local:apart', 'echo $TMUX', { env })).stdout).toContain('/other,')
      expect((await shell('list', 'local', { env })).stdout).toBe('local:apart\n')
    } finally {
      fleet.local.tmux('-L', 'other', 'kill-server')
    }
  })

  test('init installs the skill, and keeps one that a person has edited', async () => {
    const path = join(helm.repo, '.claude/skills/helm-shell/SKILL.md')
    mkdirSync(helm.repo)
    const init = (...args) => shell('init', ...args, { cwd: helm.repo })
    expect((await init()).code).toBe(0)
    write(path, `\uFEFF${read(path).replaceAll('\n', '\r\n')}`)
    expect((await init()).stderr).toContain('up to date')
    write(path, 'Mine.')
    expect([(await init()).code, read(path)]).toEqual([1, 'Mine.'])
    await init('--force')
    expect(read(path)).toBe(read(ROOT, '.claude/skills/helm-shell/SKILL.md'))
  })
})
