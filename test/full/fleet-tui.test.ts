import { execFileSync, spawnSync } from 'node:child_process'
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { readOwner } from '../../src/platform/owner.ts'
import { startFakeSite } from '../fakes/https-site.ts'
import { startFakeVultr, VULTR_KEY } from '../fakes/vultr.ts'
import { Fleet } from '../support/fleet.ts'
import { Helm } from '../support/helm.ts'
import { read, write } from '../support/sandbox.ts'
import { describeWith } from '../support/setup.ts'
import { isAlive, until } from '../support/wait.ts'

const PASSWORD = 'correct-horse-7731'
const STRIPE_KEY = 'sk_test_dummy_0123456789'

describeWith(['tmux', 'sshd', 'netstat', 'openssl', 'Linux'], '`helm fleet` in tmux, over ssh', () => {
  let helm
  let fleet
  let web
  let config
  const servers = []

  const tmux = (...args) => fleet.local.tmux(...args)
  const screen = () => fleet.local.screen('operator')
  const press = (...keys) => tmux('send-keys', '-t', '=operator:', ...keys)
  const enter = (text) => press('-l', `${text}\r`)
  const paneSays = (format) => tmux('display-message', '-p', '-t', '=operator:', format).trim()
  const shows = (...wanted) =>
    until(() => {
      const shown = screen()
      return wanted.every((part) => (part instanceof RegExp ? part.test(shown) : shown.includes(part)))
    }, screen)
  const pidOf = (pattern) =>
    execFileSync('ps', ['-eo', 'pid,args'], { encoding: 'utf8' })
      .split('\n')
      .find((line) => line.includes(pattern) && !line.includes('ssh'))
      ?.trim()
      .split(' ')[0]

  /** Back to Browse, one pane at a time. */
  async function back(...titles) {
    for (const title of [...titles, 'Fleet']) {
      press('Escape')
      await shows(new RegExp(`^ Helm › ${title}`))
    }
  }

  async function open(variables = '') {
    enter(
      `printf '\\033[H\\033[J'; stty -g >before; ${variables} sh -c 'echo $$ >pid; exec helm fleet'; echo "ended $?"; stty -g >after`,
    )
    await shows('Helm › Fleet')
  }

  async function expectRestored(exitCode) {
    await shows(`ended ${exitCode}`, /^\$ *$/m)
    expect(paneSays('#{alternate_on} #{cursor_flag} #{wrap_flag}')).toBe('0 1 1')
    expect(read(helm.box.home, 'after')).toBe(read(helm.box.home, 'before'))
  }

  beforeAll(async () => {
    helm = new Helm()
    const { box } = helm
    fleet = new Fleet(box)
    web = await fleet.addHost('web')
    fleet.addDeadHost('dead')
    helm.configure({ server: { port: 0 } })
    box.link('helm', helm.entry)
    box.link('netstat', process.env.HELM_TEST_NETSTAT)
    box.program(
      'ask',
      `stty -echo; printf 'Password: '; read -r typed; stty echo; echo; echo "got \${#typed}"`,
    )
    box.program(
      'stripe-pp-cli',
      `echo '{"available": [{"amount": '\${#STRIPE_SECRET_KEY}', "currency": "usd"}], "pending": []}'`,
    )

    const vultr = await startFakeVultr()
    const site = await startFakeSite(box, { days: 45 })
    const misnamed = await startFakeSite(box, { days: 45, name: 'DNS:other.test' })
    servers.push(vultr, site, misnamed)
    config = `[features]
health = true
vultr = true
money = true

[[hosts]]
ssh_alias = "web"
os = "linux"
hostname = "203.0.113.10"

[[businesses]]
name = "Shop"
primary_domain = "${site.domain}"
host = "web"

[[businesses]]
name = "Blog"
primary_domain = "${misnamed.domain}"
host = "web"

[[logs]]
key = "x"
label = "App"
path = "${write(join(web.home, 'app.log'), 'first line\n')}"
`
    write(join(box.home, '.config/helm/config.toml'), config)
    const variables = {
      VULTR_API_KEY: VULTR_KEY,
      HELM_VULTR_URL: vultr.url,
      STRIPE_SECRET_KEY: STRIPE_KEY,
      NODE_EXTRA_CA_CERTS: write(box.path('trusted.pem'), site.certificate + misnamed.certificate),
      // Ink's own renderer would draw nothing under the first, and look for developer tools under the second.
      CI: 'true',
      DEV: 'true',
    }
    const settings = Object.entries(variables).flatMap(([name, value]) => ['-e', `${name}=${value}`])
    tmux('new-session', '-d', '-s', 'operator', '-x', '110', '-y', '36', ...settings)
    await shows('$')
  })

  afterAll(async () => {
    fleet.stop()
    await helm.cli('stop')
    await Promise.all(servers.map((server) => server.close()))
    await helm.dispose()
  })

  test('starts the daemon, and shows its overlays', async () => {
    await open()
    await shows(
      'running · ams',
      '200 · certificate 45 days left',
      'certificate for another name, 45 days left',
    )
    expect(isAlive(readOwner(helm.dataFolder).pid)).toBe(true)
    press('m')
    await shows(`0.${STRIPE_KEY.length} USD`)
    await back()
  })

  test('passes on a password that is then in no log, history or other file, and neither are the keys', async () => {
    press('r')
    enter('ask')
    await shows('web: Password:')
    enter(PASSWORD)
    await shows(`got ${PASSWORD.length}`, 'another command')
    await back()
    press('t')
    await shows(/operator +web +ok .* ask/)
    press('Enter')
    await shows('Runner', `got ${PASSWORD.length}`)
    await back('History')
    press('c')
    await shows('Nothing yet')
    await helm.cli('exec', 'web', 'echo sudo')
    await shows(/ok +exec +web +\[DOAS\] +echo sudo/)
    await back()

    const { pid } = readOwner(helm.dataFolder)
    const files = readdirSync(helm.box.home, { recursive: true }).map((name) => join(helm.box.home, name))
    const kept = [
      ...files.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile()),
      `/proc/${pid}/environ`,
    ]
    const holding = (text) => kept.filter((path) => existsSync(path) && readFileSync(path).includes(text))
    expect(holding(`got ${PASSWORD.length}`)).not.toEqual([])
    expect([PASSWORD, VULTR_KEY, STRIPE_KEY].flatMap(holding)).toEqual([])
  })

  test("reads the host's processes and sockets, and ends a tail on the host with its pane", async () => {
    press('p')
    await shows(/CPU% +MEM%/, /PORT +PROTOCOL/)
    press('G')
    await shows(/\d+ +tcp +127.0.0.1/)
    await back()

    const log = join(web.home, 'app.log')
    press('l', 'x')
    await shows('first line')
    appendFileSync(log, '\x1b]2;owned\x07\x1b[?1049lsecond line\n')
    await shows('second line')
    expect(paneSays('#{alternate_on} #{pane_title}')).toMatch(/^1 (?!owned)/)
    const tail = pidOf(`-F -- ${log}`)
    expect(isAlive(tail)).toBe(true)
    await back('Logs › web *\n')
    await until(() => !isAlive(tail))
  })

  test('lends the terminal to ssh and to a shared session, and takes it back', async () => {
    press('Enter')
    await until(() => paneSays('#{alternate_on}') === '0' && /^\$ *$/m.test(screen()), screen)
    enter('echo "at $HOME"')
    await shows(`at ${web.home}`)
    tmux('resize-window', '-t', '=operator:', '-x', '90', '-y', '30')
    // The mouse and a scroll region stay on, as when a connection is lost.
    enter("printf '\\033[?1000h\\033[3;8r'; exit")
    await shows(/^╰─{30}╯╰─{56}╯/m)
    expect(paneSays('#{mouse_any_flag} #{scroll_region_upper}')).toBe('0 0')

    press('S')
    await shows("Can't reach dead", /web +none/)
    press('j', 'd')
    await shows(/web +detached/)
    press('Enter')
    await shows('[helm]')
    web.tmux('detach-client', '-s', '=helm')
    await shows('Helm › Sessions')
    await back()

    press('j', 'Enter')
    await shows('Connection refused', 'Press any key')
    press('q')
    await shows('› dead')
  })

  test('gives the terminal back when it is suspended, and when it quits', async () => {
    press('C-z')
    await shows('Stopped', /^\$ *$/m)
    enter('fg; echo "ended $? in the end"; stty -g >after')
    await shows('Helm › Fleet')
    press('q')
    await expectRestored('0 in the end')
  })

  test('works without a daemon, and gives the terminal back on a signal', async () => {
    await helm.cli('stop')
    write(join(helm.box.home, '.config/helm/config.toml'), `auto_daemon = false\n${config}`)
    await open()
    press('t')
    await shows('History', 'not running')
    await back()
    press('r')
    await shows('Runner', 'not running')
    await back()
    press('S')
    await shows(/web +detached/)
    process.kill(Number(read(helm.box.home, 'pid')), 'SIGTERM')
    await expectRestored(143)
  })

  test('keeps the keys from a tmux server that it starts, where an agent could read them', async () => {
    const folder = helm.box.path('second-tmux')
    mkdirSync(folder)
    const env = { ...fleet.local.env, TMUX_TMPDIR: folder }
    const second = (...args) => spawnSync(process.env.HELM_TEST_TMUX, args, { env, encoding: 'utf8' }).stdout
    onTestFinished(() => void second('kill-server'))
    await open(`TMUX= TMUX_TMPDIR=${folder}`)
    press('S', 'd')
    await shows('Started local')
    const inherited = second('show-environment', '-g')
    press('C-c')
    await expectRestored(0)
    expect(inherited).toContain('HELM_VULTR_URL')
    expect([VULTR_KEY, STRIPE_KEY].filter((key) => inherited.includes(key))).toEqual([])
  })

  test('gives the terminal back after a crash, and leaves the error in sight', async () => {
    const crash = write(
      helm.box.path('crash.cjs'),
      `process.on('SIGUSR2', () => { throw new Error('a ' + 'bug') })`,
    )
    await open(`NODE_OPTIONS='--require ${crash}'`)
    process.kill(Number(read(helm.box.home, 'pid')), 'SIGUSR2')
    await expectRestored(1)
    expect(screen()).toContain('Error: a bug')
  })

  test('says that it needs a terminal', async () => {
    expect(await helm.cli('fleet')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('needs a terminal'),
    })
  })
})
