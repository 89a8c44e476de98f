import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { ROOT, read, Sandbox, write } from '../../../test/support/sandbox.ts'
import { reachOf } from './config.ts'
import { loadFleet } from './hosts.ts'
import { ownConfigPaths } from './locate.ts'

const EXAMPLE = read(ROOT, 'config.example.toml')

let box, here
beforeEach(() => {
  box = new Sandbox()
  here = box.path('project')
  mkdirSync(here)
  vi.stubEnv('HOME', box.home)
  vi.stubEnv('XDG_CONFIG_HOME', box.path('xdg'))
  vi.stubEnv('HELM_FLEET_CONFIG', '')
})
afterEach(() => {
  vi.unstubAllEnvs()
  box.remove()
})

const inFolder = (content) => write(join(here, 'config.toml'), content)
const ssh = (name, content) => write(join(box.home, '.ssh', name), content)
function own(content) {
  write(ownConfigPaths()[0], content)
  return loadFleet(here)
}

describe('config.toml', () => {
  test('has defaults, and the example sets every kind of entry without a warning', () => {
    expect(loadFleet(here)).toMatchObject({
      ...{ path: null, autoDaemon: true, tmuxFlags: ['-u'], hosts: [], sshConfigFile: null, warnings: [] },
      features: { health: false, vultr: false, dns: false, money: false },
    })
    expect(own(EXAMPLE)).toMatchObject({
      warnings: [],
      hosts: [{ alias: 'web', name: 'Web server', os: 'linux', provider: 'vultr', user: 'deploy' }],
      businesses: [
        { name: 'Shop', primaryDomain: 'shop.example.com', host: 'web', deployCmd: 'make deploy' },
      ],
      shortcuts: [{ key: 'd', label: 'Disk space', cmd: 'df -h', hosts: [] }],
      logs: [{ key: 'n', path: '/var/log/nginx/error.log', hosts: ['web'] }],
    })
  })

  test.each([
    ['a BOM', `\uFEFF${EXAMPLE}`],
    ['CRLF', EXAMPLE.replaceAll('\n', '\r\n')],
    ['UTF-16', Buffer.from(`\uFEFF${EXAMPLE}`, 'utf16le')],
    ['Windows-1252', Buffer.from(EXAMPLE, 'latin1')],
    [
      'capitals',
      EXAMPLE.replace('"linux"', '"Linux"').replace('"macos"', '"macOS"').replace('"vultr"', '" Vultr"'),
    ],
    ['an address for a domain', EXAMPLE.replace('shop.example.com', 'https://shop.example.com/')],
    ['a text for a list', EXAMPLE.replace('["web"]', '"web"')],
  ])('with %s reads like a clean one', (_, content) => {
    const clean = own(EXAMPLE)
    expect(own(content)).toEqual(clean)
    const path = inFolder(content)
    expect(loadFleet(here)).toEqual({ ...clean, path })
  })

  test.each([
    ['\n\nauto_daemon = yes', ', line 3, column 15: '],
    ['[[hosts]]\nssh_alias = “web”', 'TOML needs straight quotes'],
    ['auto_daemon = "false"', ': auto_daemon must be true or false'],
    ['[hosts]\nssh_alias = "a"', 'each under the heading [[hosts]]'],
    [
      '[[hosts]]\nssh_alias = "a"\nos = "linx"',
      'os in [[hosts]] number 1 must be "openbsd", "linux" or "macos"',
    ],
    ['[[hosts]]\nssh_alias = "a"\nprovider = "aws"', 'provider in [[hosts]] number 1 must be'],
    ['[[hosts]]\nssh-alias = "a"', 'Is "ssh-alias" meant to be it?'],
    ['[[hosts]]\nssh_alias = "-oProxyCommand=x"', 'must be the name of a Host'],
    ['[[hosts]]\nssh_alias = "a"\n[[hosts]]\nssh_alias = "a"', 'number 2 is "a", which an earlier host has'],
    ['[[hosts]]\nssh_alias = "a"\nname = "\\u001b[2J"', 'must not hold control characters'],
    ['[ssh_config.os]\nweb = "plan9"', 'web in [ssh_config.os] must be'],
    ['[[shortcuts]]\nkey = "ab"', 'must be one character'],
    ['[[businesses]]\nname = "a"\nprimary_domain = "-f/etc/passwd"', 'must be a domain'],
    ['#'.repeat(1024 * 1024 + 1), 'is larger than 1 MiB'],
  ])('is refused with the file and the cause: case %#', (content, cause) => {
    expect(() => own(content)).toThrow(cause)
    expect(() => own(content)).toThrow(ownConfigPaths()[0])
  })

  test('warns of a key that it does not know', () => {
    expect(own('[features]\nhelth = true').warnings).toEqual([
      `${ownConfigPaths()[0]}: helth in [features] is unknown, and ignored. Did you mean "health"?`,
    ])
  })

  test('is looked for where it is named, in the current folder, the usual one, then XDG_CONFIG_HOME', () => {
    const named = box.path('named.toml')
    for (const path of [box.path('xdg/helm/config.toml'), ownConfigPaths()[0], join(here, 'config.toml')]) {
      write(path, 'auto_daemon = false')
      expect(loadFleet(here).path).toBe(path)
    }
    expect(loadFleet(null).path).toBe(ownConfigPaths()[0])
    vi.stubEnv('HELM_FLEET_CONFIG', named)
    expect(() => loadFleet(here)).toThrow('does not exist')
    write(named, '')
    expect(loadFleet(here).path).toBe(named)
    expect(ownConfigPaths('darwin')[0]).toBe(join(box.home, 'Library/Application Support/helm/config.toml'))
  })

  test.each([
    'baseURL = "https://example.com/"\n[params]\nhosts = 1',
    '[build]\njobs = 4\n[alias]\nb = "build"',
    'model = "x"\n[features]\ndns = true',
    '[features]\nweb_search = true',
    '[[hosts]]\nurl = "x"',
    'title = {{ template }}',
  ])('of another tool is passed over in the current folder: %j', (content) => {
    inFolder(content)
    expect(own('')).toMatchObject({ path: ownConfigPaths()[0], warnings: [] })
  })

  test("of Helm's that is broken is not passed over", () => {
    const path = inFolder('[[hosts]]\nssh_alias = web')
    expect(() => loadFleet(here)).toThrow(`${path}, line 2`)
  })

  test.each([
    '["-f", "tmux.conf"]',
    '["run-shell", "true", ";"]',
    '["-S", "notes.txt"]',
    '["-L", "../notes.txt"]',
    '["-uc", "true"]',
  ])("in the current folder can't give tmux %s, or ssh a file, unless it is the user's own", (flags) => {
    const sshConfig = write(join(here, 'ssh'), 'Host theirs')
    const path = inFolder(`tmux_flags = ${flags}\n[ssh_config]\npath = "${sshConfig}"`)
    expect(reachOf(loadFleet(here))).toEqual({ tmuxFlags: ['-u'] })
    expect(loadFleet(here).warnings).toHaveLength(2)

    mkdirSync(box.path('xdg/helm'), { recursive: true })
    symlinkSync(path, box.path('xdg/helm/config.toml'))
    expect(reachOf(loadFleet(here))).toEqual({ tmuxFlags: JSON.parse(flags), sshConfig })
  })
})

describe('the hosts of the ssh config', () => {
  const aliases = (fleet) => fleet.hosts.map(({ alias }) => alias)

  test('are merged with those of config.toml, which wins', () => {
    ssh(
      'config',
      `Host web\n HostName 10.0.0.5\n User ssh\nhost db nas.local *.example !x 192.0.2.1 ::1 local gone\n  user=dba\nHost *\n  User all\n  IdentityFile ~/.ssh/%r_key # mine\n`,
    )
    const settings =
      '[[hosts]]\nssh_alias = "web"\nuser = "toml"\nos = "macos"\n[ssh_config]\nignore = ["gone"]\n'
    const fleet = own(`${settings}os = { web = "linux", db = "linux" }`)
    expect(fleet.hosts).toMatchObject([
      { alias: 'web', name: 'web', hostname: '10.0.0.5', user: 'toml', os: 'macos', provider: 'unknown' },
      {
        alias: 'db',
        hostname: null,
        user: 'dba',
        os: 'linux',
        identityFiles: [join(box.home, '.ssh/dba_key')],
      },
      { alias: 'nas.local', os: 'openbsd', provider: 'local' },
    ])
    expect(aliases(own(`${settings}enabled = false`))).toEqual(['web'])
  })

  test('are left out with a warning if no command would take their name', () => {
    ssh('config', 'Host -v ok')
    const warnings = [expect.stringContaining('Host "-v" is left out')]
    expect(loadFleet(here)).toMatchObject({ hosts: [{ alias: 'ok' }], warnings })
  })

  test('are not lost in silence to a no-break space', () => {
    ssh('config', 'Host ok # a\u00A0note\nHost\u00A0web\n')
    const warnings = [expect.stringMatching(/line 2 is skipped.*no-break space/)]
    expect(loadFleet(here)).toMatchObject({ hosts: [{ alias: 'ok' }], warnings })
  })

  test('are local by their address', () => {
    const nearby = ['127.0.0.2', '::1', 'localhost', '10.1.1.1', '172.31.0.1', '192.168.1.1', 'mac.local']
    const addresses = [...nearby, '172.32.0.1', '192.0.2.1', '10.example.com', 'local.example.com']
    ssh('config', addresses.map((address, index) => `Host h${index}\nHostName ${address}\n`).join(''))
    const local = loadFleet(here).hosts.filter(({ provider }) => provider === 'local')
    expect(local.map(({ hostname }) => hostname)).toEqual(nearby)
  })

  test('follow Include, past a loop and a broken line, and run no Match', () => {
    const ran = box.path('ran')
    ssh('conf.d/b', '\uFEFFHost b\r\n  HostName %h.example.com\r\nInclude config\r\n')
    const broken = ssh('conf.d/a', 'Host a\n  User "unclosed\n')
    ssh('only c', 'User included\nHost unreachable\n')
    ssh(
      'config',
      `Include conf.d/* missing\nHost c\n  Include "~/.ssh/only c"\n  HostName c.example.com\nMatch exec "touch ${ran}"\n  User matched\n`,
    )
    const { hosts, warnings } = loadFleet(here)
    expect(hosts).toMatchObject([
      { alias: 'a', user: null },
      { alias: 'b', hostname: 'b.example.com', user: null },
      { alias: 'c', hostname: 'c.example.com', user: 'included' },
    ])
    expect(warnings).toEqual([expect.stringContaining(`${broken}, line 2 is skipped`)])
    expect(existsSync(ran)).toBe(false)
  })
})
