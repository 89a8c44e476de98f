import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { createServer } from 'node:net'
import { userInfo } from 'node:os'
import { dirname, join } from 'node:path'
import { freePort, listen } from '../fakes/http.ts'
import { read, write } from './sandbox.ts'
import { until } from './wait.ts'

const PROGRAMS = '/usr/bin'

/** Whoever runs the tests, a new session has bash with the prompt `$ ` and no start-up files. */
const TMUX_CONFIG = `set -g default-shell /bin/sh
set -g default-command "exec env PS1='$ ' HISTFILE= bash --norc --noprofile"
`

/** A home and a tmux server of its own. `tmux(...)` speaks to that server, and gives '' when the command fails. */
function createMachine(box, home, socketFolder) {
  mkdirSync(socketFolder, { recursive: true })
  write(join(home, '.tmux.conf'), TMUX_CONFIG)
  const env = { HOME: home, PATH: box.bin, LANG: 'C.UTF-8', TMUX_TMPDIR: socketFolder }
  const tmux = (...args) =>
    spawnSync(process.env.HELM_TEST_TMUX, ['-u', ...args], { env, cwd: home, encoding: 'utf8' }).stdout
  return { home, env, tmux, screen: (session) => tmux('capture-pane', '-p', '-J', '-t', `=${session}:`) }
}

/**
 * Gives a sandbox tmux and ssh. Call it before the daemon starts, and `stop()` before the sandbox is removed.
 * ssh finds `~/.ssh` through the password file, not `$HOME`, so the `ssh` on the PATH is told of the sandbox's config.
 */
export class Fleet {
  #servers = []
  #machines = []

  constructor(box) {
    this.box = box
    this.sshConfig = join(box.home, '.ssh/config')
    this.key = join(box.home, '.ssh/fleet_key')
    this.local = createMachine(box, box.home, box.path('tmux'))
    this.#machines.push(this.local)
    box.env.TMUX_TMPDIR = this.local.env.TMUX_TMPDIR
    box.link('tmux', process.env.HELM_TEST_TMUX)
    for (const name of ['ssh-add', 'ssh-agent', 'ssh-keygen', 'mkfifo']) {
      box.link(name, join(PROGRAMS, name))
    }
    box.program('ssh', `exec ${PROGRAMS}/ssh -F '${this.sshConfig}' "$@"`)
    // An alias that no test has added fails here, and is never looked up.
    write(this.sshConfig, 'Host *\n  ProxyCommand sh -c "echo no such host >&2"\n', 0o600)
  }

  /** A real sshd on loopback. The host has its own `home`, `tmux()` and `screen()`, and the sandbox's PATH. */
  async addHost(alias, { loginShell = '/bin/sh' } = {}) {
    const folder = this.box.path('hosts', alias)
    const machine = createMachine(this.box, join(folder, 'home'), folder)
    const hostKey = this.#makeKey(join(folder, 'key'))
    const port = await freePort()
    const variables = Object.entries({ ...machine.env, SHELL: loginShell })
    const login = write(
      join(folder, 'login'),
      `cd "$HOME"; export SHELL='${loginShell}'
[ -n "$SSH_ORIGINAL_COMMAND" ] && exec "$SHELL" -c "$SSH_ORIGINAL_COMMAND"
PS1='$ ' exec "$SHELL" -i\n`,
    )
    const config = write(
      join(folder, 'sshd_config'),
      `ListenAddress 127.0.0.1:${port}
HostKey ${hostKey}
AuthorizedKeysFile ${this.#makeKey(this.key)}.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
PermitUserRC no
PrintMotd no
PrintLastLog no
SetEnv ${variables.map(([name, value]) => `${name}=${value}`).join(' ')}
ForceCommand exec /bin/sh ${login}
`,
    )
    if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true })
    const sshd = this.box.spawn(process.env.HELM_TEST_SSHD, ['-D', '-e', '-f', config])
    this.#servers.push(sshd)
    this.#machines.push(machine)
    await until(
      () => sshd.output.stderr.includes('Server listening'),
      () => sshd.output.stderr,
    )
    write(join(folder, 'known_hosts'), `[127.0.0.1]:${port} ${read(`${hostKey}.pub`)}`)
    this.#addAlias(alias, port, join(folder, 'known_hosts'))
    return { ...machine, port, log: sshd.output }
  }

  /** A host that refuses connections. */
  addDeadHost(alias) {
    this.#addAlias(alias, 1, '/dev/null')
  }

  /** A host that takes a connection and says nothing, until `hangUp()`. */
  async addSilentHost(alias) {
    const sockets = []
    const server = createServer((socket) => sockets.push(socket.on('error', () => {}))).unref()
    const port = await listen(server)
    this.#addAlias(alias, port, '/dev/null')
    return {
      hangUp() {
        server.close()
        for (const socket of sockets) socket.destroy()
      },
    }
  }

  /** The audit log's records. */
  activity() {
    const path = join(this.box.home, '.local/state/helm/activity.jsonl')
    return existsSync(path) ? read(path).trimEnd().split('\n').map(JSON.parse) : []
  }

  /** Ends the connections that ssh keeps for reuse. */
  disconnect() {
    const folder = join(this.box.home, '.helm/ssh')
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      spawnSync(join(this.box.bin, 'ssh'), ['-S', join(folder, name), '-O', 'exit', 'any'])
    }
  }

  stop() {
    for (const machine of this.#machines) machine.tmux('kill-server')
    this.disconnect()
    for (const { child } of this.#servers) child.kill()
  }

  #makeKey(path) {
    mkdirSync(dirname(path), { recursive: true })
    const args = ['-q', '-t', 'ed25519', '-N', '', '-C', 'test', '-f', path]
    if (!existsSync(path)) execFileSync(join(PROGRAMS, 'ssh-keygen'), args)
    return path
  }

  #addAlias(alias, port, knownHosts) {
    const block = `Host ${alias}
  HostName 127.0.0.1
  Port ${port}
  User ${userInfo().username}
  ProxyCommand none
  IdentityFile ${this.key}
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile ${knownHosts}
  UpdateHostKeys no
  KexAlgorithms curve25519-sha256
`
    write(this.sshConfig, `${block}\n${read(this.sshConfig)}`, 0o600)
  }
}
