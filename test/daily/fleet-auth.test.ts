import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Fleet } from '../support/fleet.ts'
import { write } from '../support/sandbox.ts'
import { describeWith, newHelm } from '../support/setup.ts'
import { until } from '../support/wait.ts'

/** No daemon, and hosts that are never connected to. */
function setUp(passphrases) {
  const helm = newHelm()
  const { sshConfig } = new Fleet(helm.box)
  const keyOf = (name) => join(helm.box.home, '.ssh', `${name} key`)
  const hosts = Object.entries(passphrases).map(([name, passphrase]) => {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', passphrase, '-f', keyOf(name)])
    return `Host ${name}\n  IdentityFile "~/.ssh/%n key"\n`
  })
  write(sshConfig, `${hosts.join('')}Host keyless\n  User me\n`)
  return { helm, keyOf, sshConfig }
}

async function startAgent(helm) {
  const socket = helm.box.path('agent.sock')
  const agent = helm.box.spawn('ssh-agent', ['-D', '-a', socket])
  onTestFinished(() => agent.child.kill())
  await until(() => agent.output.stdout)
  return socket
}

describeWith(['tmux', 'sshd'], 'helm auth', () => {
  test('names what to load, loads it past a failure, and checks again', async () => {
    const { helm, keyOf } = setUp({ first: 'another', second: 'the right one', open: '', hidden: 'whatever' })
    rmSync(`${keyOf('hidden')}.pub`)
    const before = await helm.cli('auth')
    expect(before.code).toBe(1)
    expect(before.stderr).toContain('No ssh-agent answers')
    expect(before.stderr.match(/ssh-add .*/g)).toEqual(
      ['first', 'second', 'open'].map((name) => `ssh-add '${keyOf(name)}'`),
    )
    expect(before.stdout).toMatch(/open key +not loaded, but needs no passphrase +open\n/)

    const SSH_ASKPASS = helm.box.program(
      'askpass',
      'case "$1" in *"second key"*) echo the right one ;; *) exit 1 ;; esac',
    )
    const env = { SSH_AUTH_SOCK: await startAgent(helm), SSH_ASKPASS, SSH_ASKPASS_REQUIRE: 'force' }
    const loaded = await helm.cli('auth', '--load', '--json', { env })
    expect(loaded.code).toBe(1)
    expect(JSON.parse(loaded.stdout)).toMatchObject({
      keys: [{ state: 'locked' }, { state: 'loaded' }, { state: 'loaded' }],
      blocked: ['first'],
    })

    const config = write(join(helm.box.home, '.config/helm/config.toml'), '[ssh_config]\nignore = ["first"]')
    expect(await helm.cli('auth', { env })).toMatchObject({ code: 0, stderr: `Config: ${config}\n` })
    rmSync(join(helm.box.bin, 'ssh-add'))
    expect(await helm.cli('auth', { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('ssh-add was not found'),
    })
    expect((await helm.cli('auth', '--unknown')).code).toBe(2)
  })

  test('asks the agent that a host names for itself', async () => {
    const { helm, keyOf, sshConfig } = setUp({ vault: '' })
    const socket = await startAgent(helm)
    write(sshConfig, `Host vault\n  IdentityFile "${keyOf('vault')}.pub"\n  IdentityAgent ${socket}\n`)
    expect((await helm.cli('auth')).stderr).toContain(`SSH_AUTH_SOCK=${socket} ssh-add '${keyOf('vault')}'`)
    expect((await helm.cli('auth', '--load')).code).toBe(0)
  })

  test('helm doctor speaks of the fleet only to someone who has a config.toml', async () => {
    const { helm } = setUp({ web: 'passphrase' })
    await helm.serve()
    const fleetFindings = async () =>
      JSON.parse((await helm.cli('doctor', '--json')).stdout).filter(({ subject }) => subject === 'fleet')
    write(join(helm.box.home, 'config.toml'), 'baseURL = "https://example.com/"')
    expect(await fleetFindings()).toEqual([])
    write(join(helm.box.home, '.config/helm/config.toml'), '')
    expect(await fleetFindings()).toMatchObject([
      { level: 'ok', text: expect.stringContaining('2 hosts') },
      { level: 'warning', text: expect.stringContaining('The ssh key for web is not loaded') },
    ])
  })
})
