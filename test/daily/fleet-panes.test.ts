import { EventEmitter, on } from 'node:events'
import { appendFileSync, existsSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { auditPath } from '../../src/fleet/audit/log.ts'
import { fit, spansOf, widthOf, wrap } from '../../src/tui/drawing/line.ts'
import { read, write } from '../support/sandbox.ts'
import {
  CTRL_C,
  configure,
  ENTER,
  ESC,
  enterSandbox,
  F5,
  openTui,
  PAGE_UP,
  pasted,
  printing,
} from '../support/tui.ts'
import { isAlive, until } from '../support/wait.ts'

const host = (alias, rest = '') => `[[hosts]]\nssh_alias = "${alias}"\n${rest}\n`

const FLEET = `${host('web', 'name = "Web 東京"\nprovider = "vultr"\nhostname = "203.0.113.10"\nuser = "deploy"\nnotes = "Serves the shop"')}
${host('db', 'os = "linux"\nprovider = "buyvm"')}
${host('mini', 'os = "macos"\nprovider = "local"')}
${host('dead')}
[[businesses]]
name = "Shop"
primary_domain = "shop.test"
host = "web"
deploy_cmd = "make deploy"

[[shortcuts]]
key = "k"
label = "Kernel"
cmd = "uname -a"

[[shortcuts]]
key = "b"
label = "Back up"
cmd = "pg_dumpall"
hosts = ["db"]
`

/** It would set the title, write to the clipboard, clear the screen and ask the terminal to answer. */
const HOSTILE = '\x1b]0;owned\x07\x1b]52;c;b3duZWQ=\x07\x1b[2J\x1b[6n\x9b31m\x1bP+q\x1b\\\x08\u202e'

function expectHarmless(tui) {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the only sequences that the TUI itself writes.
  const rest = tui.written().replace(/\x1b\[(\d*[mH]|2K|\?(1049|25|7|2004|2026)[hl])/g, '')
  expect(rest).not.toMatch(/[\p{Cc}\u202e]/u)
}

describe('Browse', () => {
  test('lists the hosts beside the chosen one, and leaves out the panes that are off', async () => {
    const tui = openTui(enterSandbox(), FLEET)
    expect(await tui.shows('Serves the shop')).toMatchSnapshot()
    tui.type('Hvdm?')
    await tui.shows('Help › Fleet', '↓ more')
    tui.resize(60, 29)
    expect(await tui.shows('This help')).toMatchSnapshot()
    tui.resize(100, 16)
    tui.type('?jjk')
    await tui.shows('› db', 'System   linux')
    tui.type('q')
    await tui.closed
    await until(() => tui.emulator.buffer.active.type === 'normal')
  })

  test('says how to add hosts, and reloads; a broken config changes nothing', async () => {
    const box = enterSandbox()
    const tui = openTui(box, '', { columns: 200, rows: 19 })
    await tui.shows(
      'No hosts yet',
      `${box.home}/.ssh/config`,
      `${box.home}/.config/helm/config.toml`,
      'ssh_alias',
    )
    configure(box, host('web'))
    tui.type(F5)
    await tui.shows('› web', 'Reloaded')
    configure(box, host('db', 'os = "plan9"'))
    tui.type(F5)
    await tui.shows('› web', 'Not reloaded', 'plan9')
  })

  test('fits any terminal, and keeps the chosen host in sight', async () => {
    const tui = openTui(
      enterSandbox(),
      FLEET + Array.from({ length: 40 }, (_, n) => host(`node${n}`)).join(''),
    )
    tui.resize(44, 18)
    expect(await tui.shows('Address')).toMatchSnapshot()
    tui.type('G')
    await tui.shows('› node39')
    tui.resize(20, 4)
    await tui.shows('Helm needs 30×9')
    tui.resize(30, 9)
    await tui.shows('› node39', '? help')
  })
})

describe('Services', () => {
  test('are read from rcctl, systemctl and launchctl, failures first', async () => {
    const box = enterSandbox()
    box.program(
      'doas',
      `case "$*" in
  '-n rcctl ls on') printf 'cron\\nhttpd\\npf\\nrelayd\\n' ;;
  '-n rcctl ls started') printf 'cron\\nhttpd\\nunbound\\n' ;;
  '-n rcctl ls failed') echo relayd; echo 'A warning' >&2; exit 1 ;;
esac`,
    )
    printing(
      box,
      'systemctl',
      `cron.service       loaded    active     running Regular background program processing daemon
apt-daily.service  loaded    inactive   dead    Daily apt download activities
● nginx.service    loaded    failed     failed  A web server${HOSTILE}
redis@a.b.service  loaded    activating start   Redis
`,
    )
    printing(
      box,
      'launchctl',
      'PID\tStatus\tLabel\n-\t0\tcom.apple.idle\n412\t0\tcom.apple.Finder\n-\t-9\tdev.crashed\n',
    )
    const tui = openTui(box, FLEET, { rows: 10 })
    tui.type('s')
    expect(await tui.settles('relayd')).toMatchSnapshot('openbsd')
    tui.type('qjs')
    await tui.settles('nginx')
    expect(tui.screen().replace(/(web server).*│/, '$1')).toMatchSnapshot('linux')
    tui.type('qjs')
    expect(await tui.settles('Finder')).toMatchSnapshot('macos')
    expectHarmless(tui)
  })

  test('explain a missing doas rule, a wrong os and a dead host', async () => {
    const box = enterSandbox()
    const race = 'ControlSocket /tmp/s already exists, disabling multiplexing'
    box.program('doas', `echo '${race}' >&2; echo 'doas: Authentication required' >&2; exit 1`)
    const tui = openTui(box, FLEET)
    tui.type('s')
    await tui.shows('web: doas: Authentication required', 'permit nopass deploy cmd rcctl args ls started')
    tui.type('qjjs')
    await tui.shows('Helm takes mini for macos')
    tui.type('qGs')
    await tui.shows("Can't reach dead", 'Connection refused')
  })

  test('end their probe when the pane is left', async () => {
    const box = enterSandbox()
    box.program('systemctl', `echo $$ > ${box.path('pid')}; exec sleep 600`)
    const tui = openTui(box, FLEET)
    tui.type('js')
    const pid = await until(() => existsSync(box.path('pid')) && read(box.path('pid')).trim())
    tui.type(ESC)
    await tui.shows('› db')
    await until(() => !isAlive(pid))
  })
})

describe('Processes', () => {
  const PS = `%CPU %MEM   RSS   PID USER     COMMAND
${Array.from({ length: 25 }, (_, n) => ` 0.0  0.1  ${900 + n} ${100 + n} root     getty ${n}`).join('\n')}
12.5  3.2 65000  4242 www      httpd: server (httpd)
 9.0 40.0 2400000 77 _postgresql postgres -D /var/postgresql/data
`
  const NETSTAT = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp          0      0  203.0.113.10.22        198.51.100.7.50211     ESTABLISHED
tcp          0      0  *.443                  *.*                    LISTEN
tcp6         0      0  :::22                  :::*                   LISTEN
tcp46        0      0  fe80::1%lo0.25         *.*                    LISTEN
udp          0      0  127.0.0.1.53           *.*
udp          0      0  203.0.113.10.4000      198.51.100.7.123
udp4         0      0  *.*                    *.*
unix  2      [ ACC ]     STREAM     LISTENING     1234     /run/a.sock
`

  test('shows the twenty busiest and the sockets that listen, and scrolls', async () => {
    const box = enterSandbox()
    printing(box, 'ps', PS)
    printing(box, 'netstat', NETSTAT)
    const tui = openTui(box, FLEET, { columns: 80, rows: 33 })
    tui.type('p')
    expect(await tui.settles('443')).toMatchSnapshot()
    tui.resize(80, 10)
    tui.type('G')
    expect(await tui.shows('443', /╯\n.*help$/)).not.toContain('httpd')
    tui.type('g')
    await tui.shows('httpd')
  })

  test('falls back on ss', async () => {
    const box = enterSandbox()
    printing(box, 'ps', '')
    printing(
      box,
      'ss',
      'Netid State Recv-Q Send-Q Local Peer\ntcp LISTEN 0 128 [::]:22 [::]:*\nudp UNCONN 0 0 0.0.0.0:68 0.0.0.0:*\n',
    )
    const tui = openTui(box, FLEET)
    tui.type('p')
    await tui.shows(/22 +tcp +\[::\]/, /68 +udp +0.0.0.0/)
  })
})

describe('Logs', () => {
  const LOGS = `${FLEET}
[[logs]]
key = "d"
label = "App"
path = "~/it's $(an) app.log"

[[logs]]
key = "x"
label = "Elsewhere"
path = "/elsewhere"
hosts = ["db"]
`

  test('follow a file, hold still when scrolled back, and keep 5000 lines of a flood', async () => {
    const box = enterSandbox()
    box.program('uname', 'echo Linux')
    const file = write(
      `${box.home}/it's $(an) app.log`,
      `started\ta\tb\n\x1b[31mred\x1b[0m\n${'日本語 '.repeat(12)}\n`,
    )
    const tui = openTui(box, LOGS, { columns: 72, rows: 10 })
    tui.type('l')
    expect(await tui.shows('authlog')).toMatchSnapshot('picker')
    tui.type('d')
    expect(await tui.shows('日本語')).toMatchSnapshot('tail')

    const numbered = (from, count) => Array.from({ length: count }, (_, n) => `line ${from + n}.\n`).join('')
    appendFileSync(file, `${numbered(0, 50_000)}${HOSTILE}\n`)
    await tui.shows('line 49999.', 'last 5000 lines')
    tui.type('g')
    await tui.shows('line 45001.', 'paused')
    tui.type(`G${PAGE_UP}`)
    await tui.shows('line 49990.')
    appendFileSync(file, numbered(50_000, 100))
    tui.type('g')
    await tui.shows('line 45101.')
    tui.type('G')
    await tui.shows('line 50099.', 'following')
    expectHarmless(tui)
  })

  test('use -f on OpenBSD, and say when the tail has ended', async () => {
    const box = enterSandbox()
    box.program('uname', 'echo OpenBSD')
    box.program('tail', 'printf "tail %s" "$*"; exit 1')
    const tui = openTui(box, FLEET)
    tui.type('lm')
    await tui.shows('tail -n 200 -f -- /var/log/messages', 'ended', 'exited with 1')
    tui.type('qqGlm')
    await tui.shows("Can't reach dead")
  })
})

test('Sessions shows each host as it answers, and a dead or silent one holds up none', async () => {
  const box = enterSandbox()
  box.program(
    'tmux',
    `[ "$HOST" != web ] || printf 'helm:1:1:vim:/etc\\nother:0:1:sh:/\\nhelm-deploy:0:1:make:/srv/shop\\n'`,
  )
  const tui = openTui(box, host('silent') + host('dead') + host('web'), { rows: 11 })
  tui.type('S')
  expect(await tui.shows('loading 3/4')).toMatchSnapshot()
})

test('Agent activity follows the audit log, and flags privilege', async () => {
  const box = enterSandbox()
  const record = (fields) => {
    const usual = {
      ts_unix: 1_700_000_000,
      pid: 1,
      ppid: 0,
      alias: 'web',
      session: '',
      output_preview: '',
      exit: 0,
    }
    return `${JSON.stringify({ ...usual, has_privilege_escalation: false, ...fields })}\n`
  }
  const tui = openTui(box, FLEET, { rows: 9 })
  tui.type('c')
  await tui.shows('Nothing yet')
  write(
    auditPath(),
    [
      record({ kind: 'shell_open', session: 'deploy', cmd: 'attach web:deploy', exit: null }),
      record({ kind: 'shell_read', cmd: '-n 50', output_preview: '$ make ⏎ ok' }),
      '{"cut\n',
      record({ kind: 'exec', cmd: 'doas rcctl restart httpd', has_privilege_escalation: true, exit: 1 }),
      record({ kind: 'shell_send', cmd: 'rm -rf data\rls' }),
    ].join(''),
  )
  expect(await tui.shows('rm -rf data')).toMatchSnapshot()
  expect(tui.colorOf('[DOAS]')).toBe('red')
  appendFileSync(
    auditPath(),
    record({ kind: HOSTILE, alias: HOSTILE, cmd: `late${HOSTILE}`, output_preview: HOSTILE }),
  )
  await tui.shows('late')
  expectHarmless(tui)
})

describe('the Runner', () => {
  const RUN = { id: 7, source: 'operator', alias: 'web', startedAt: '2023-11-14T22:13:20Z', state: 'running' }
  const ended = (exit, state = 'exited') => ({
    type: 'ended',
    run: { ...RUN, state, exit, durationMs: 1200 },
  })
  const output = (text, kind = 'out') => ({ type: 'output', kind, text })

  /** A daemon whose runs go as the test says. */
  function scriptedExec(history = []) {
    const events = new EventEmitter()
    return {
      calls: [],
      emit: (...sent) => sent.map((event) => events.emit('event', event)),
      async *run({ alias, cmd }) {
        const coming = on(events, 'event')
        this.calls.push(`${alias}: ${cmd}`)
        yield { type: 'started', run: RUN }
        for await (const [event] of coming) {
          yield event
          if (event.type === 'ended') return
        }
      },
      async answerPassword(id, password) {
        this.calls.push(`password ${id} ${password}`)
      },
      async cancel(id) {
        this.calls.push(`cancel ${id}`)
        this.emit(ended(130, 'cancelled'))
      },
      history: async () => history,
      get: async (id) => ({
        ...history.find((run) => run.id === id),
        lines: [output('old output')],
        omittedLines: 3,
      }),
    }
  }

  async function running(keys, rows = 12) {
    const exec = scriptedExec()
    const tui = openTui(enterSandbox(), FLEET, { exec, columns: 72, rows })
    tui.type(keys)
    await until(() => exec.calls.length > 0)
    return { tui, exec }
  }

  test('runs a command, and passes on a password that it never shows', async () => {
    const { tui, exec } = await running(`rdoas lsx\x7f ?${ENTER}`)
    exec.emit(output('doas (deploy@web) password: '), {
      type: 'password',
      prompt: 'doas (deploy@web) password:',
    })
    await tui.shows('Enter send')
    tui.type('hunter?q')
    expect(await tui.shows('••••••••')).toMatchSnapshot('password')
    tui.type(ENTER)
    await until(() => exec.calls.length === 2)
    exec.emit(output('\na\n'), output('no b\n', 'err'), ended(1))
    expect(await tui.shows('exit 1')).toMatchSnapshot('ended')
    expect(exec.calls).toEqual(['web: doas ls ?', 'password 7 hunter?q'])
    expect(tui.written()).not.toContain('hunter')
  })

  test('cancels on Esc in the password box', async () => {
    const { tui, exec } = await running(`rsu${ENTER}`)
    exec.emit({ type: 'password', prompt: 'Password:' })
    await tui.shows('Enter send')
    tui.type(`abc${ESC}`)
    await tui.shows('cancelled')
    expect(exec.calls).toEqual(['web: su', 'cancel 7'])
  })

  test('does not take the rest of a password for a command when the prompt gives up', async () => {
    const { tui, exec } = await running(`rsu${ENTER}`)
    exec.emit({ type: 'password', prompt: 'Password:' })
    await tui.shows('Enter send')
    tui.type('sec')
    await tui.shows('•••')
    exec.emit({ type: 'password', prompt: null }, ended(1))
    await tui.shows('No longer asked for', 'exit 1')
    tui.type(`ret${ENTER}`)
    await tui.shows('another command')
    expect(exec.calls).toEqual(['web: su'])
  })

  test('takes a paste as text, never as keys or as Enter', async () => {
    const exec = scriptedExec()
    const tui = openTui(enterSandbox(), FLEET, { exec })
    tui.type(`${pasted('ak\rq')}r${pasted('cd /srv\r\nls 日本\r')}\x1b[D\x7f\x01time `)
    await tui.shows('$ time cd /srv⏎ls 本')
    expect(exec.calls).toEqual([])
    tui.type(ENTER)
    await expect.poll(() => exec.calls).toEqual(['web: time cd /srv\nls 本'])
  })

  test('edits a long paste, and clears the line on Ctrl+C', async () => {
    const tui = openTui(enterSandbox(), FLEET, { exec: scriptedExec() })
    tui.type(`r${pasted(`echo ${'A'.repeat(100_000)} | base64 -dx`)}\x7f\x17\x17wc`)
    await tui.shows(/AAA \| wc +│/)
    tui.type(`${CTRL_C}ls`)
    await tui.shows(/\$ ls +│/)
  })

  test('hides no part of a command from History behind a control character', async () => {
    const exec = scriptedExec([{ ...RUN, cmd: 'rm -rf data #\rls', durationMs: null }])
    const tui = openTui(enterSandbox(), FLEET, { exec })
    tui.type('t')
    await tui.settles('1 run')
    tui.type(ENTER)
    expect((await tui.shows('old output')).match(/\$ rm -rf data #\uFFFDls/g)).toHaveLength(2)
  })

  test('lets a command go on while its pane is left, and asks before quitting on it', async () => {
    const { tui, exec } = await running(`rmake${ENTER}`)
    tui.type('qq')
    await tui.shows('● [vultr]', 'Quit again')
    tui.type('ak')
    await tui.shows('still running on web')
    tui.type(CTRL_C)
    await tui.shows('cancelled')
    expect(exec.calls).toEqual(['web: make', 'cancel 7'])
  })

  test("runs a host's shortcut by its key", async () => {
    const exec = scriptedExec()
    const tui = openTui(enterSandbox(), FLEET, { exec, columns: 72, rows: 9 })
    tui.type('a')
    expect(await tui.shows('Kernel')).not.toContain('Back up')
    tui.type('qja')
    expect(await tui.shows('Back up')).toMatchSnapshot()
    tui.type('k')
    await expect.poll(() => exec.calls).toEqual(['db: uname -a'])
  })

  test('loads a run from History, and runs it again only on Enter', async () => {
    const exec = scriptedExec([
      { ...RUN, id: 3, cmd: 'make deploy', state: 'interrupted', exit: null, durationMs: null },
      {
        ...RUN,
        id: 2,
        alias: 'db',
        source: 'agent',
        cmd: 'df -h',
        state: 'exited',
        exit: 0,
        durationMs: 340,
      },
      { ...RUN, id: 1, cmd: 'false', state: 'exited', exit: 1, durationMs: 75_000 },
    ])
    const tui = openTui(enterSandbox(), FLEET, { exec, columns: 72, rows: 10 })
    tui.type('t')
    expect(await tui.settles('3 runs')).toMatchSnapshot('history')
    tui.type(`j${ENTER}`)
    expect(await tui.shows('old output')).toMatchSnapshot('loaded')
    expect(exec.calls).toEqual([])
    tui.type(ENTER)
    await expect.poll(() => exec.calls).toEqual(['db: df -h'])
  })
})

test('any text is drawn at its width, whole when wrapped, and with no control character', () => {
  const textOf = (line) => spansOf(line).reduce((text, span) => text + span.text, '')
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(...HOSTILE, '日本', '👩‍💻', ' ', '\t', 'é'),
  )
  fc.assert(
    fc.property(fc.array(piece), fc.integer({ min: 8, max: 40 }), (pieces, width) => {
      const text = pieces.join('')
      const rows = wrap(text, width)
      expect(widthOf(fit(text, width))).toBe(width)
      expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(width)
      expect(textOf(rows)).toBe(textOf(text))
      expect(textOf(text)).not.toMatch(/\p{Cc}/u)
    }),
    { seed: 11, numRuns: 300 },
  )
})

test('a line of many tabs is drawn without a stall', () => {
  expect(widthOf('日\t'.repeat(20_000))).toBe(160_000)
})
