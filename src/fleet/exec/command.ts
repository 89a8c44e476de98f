import type { ChildProcessWithoutNullStreams as Child } from 'node:child_process'
import { homedir } from 'node:os'
import { packagePath } from '../../platform/build-info.ts'
import { childEnvironment, childEnvironmentFrom, type Environment } from '../../platform/environment.ts'
import { isFolder } from '../../platform/files.ts'
import { explainSpawnError } from '../../platform/process.ts'
import { HelmError } from '../../protocol/errors.ts'
import { type ExecRequest, SIGNAL_EXIT } from '../../protocol/exec.ts'
import { LOCAL } from '../../protocol/shells.ts'
import { shellLine } from '../../protocol/text.ts'
import type { Launch } from '../../terminals/wire.ts'
import { loadFleetConfig } from '../config/config.ts'
import { hostInvocation } from '../hosts/invocation.ts'
import { spawnInvocation, spawnOnHost } from '../hosts/run.ts'

/** On a terminal, a pager would wait for keys that never come. */
const NO_PAGER = { PAGER: 'cat', GIT_PAGER: 'cat', SYSTEMD_PAGER: 'cat' }

/** A command under way. */
export interface RunningCommand {
  /** After the last output. It rejects if the program could not be started. */
  exited: Promise<number>
  /** Null if it has no terminal to ask on. */
  type: ((text: string) => void) | null
  pause(): void
  resume(): void
  /** Asks it to end, and then makes it. */
  cancel(): void
}

export interface Start {
  request: ExecRequest
  /** A person can answer it, so it gets a terminal on this computer. */
  isAttended: boolean
  onOutput(kind: 'out' | 'err', bytes: Buffer): void
}

interface Surroundings {
  cwd: string
  inherited: Environment
  sshConfig: string | undefined
  signal: AbortSignal
}

export function startCommand({ request, isAttended, onOutput }: Start): RunningCommand {
  const cancellation = new AbortController()
  const surroundings = surroundingsOf(request, cancellation.signal)
  const child = (isAttended ? spawnAttended : spawnUnattended)(request, surroundings)
  const streams = [
    child.stdout.on('data', (bytes) => onOutput('out', bytes)),
    child.stderr.on('data', (bytes) => onOutput('err', bytes)),
  ]
  return {
    exited: new Promise((resolve, reject) => {
      child.on('error', (error) => reject(explainSpawnError(error, child.spawnfile, surroundings.cwd)))
      child.on('close', (code) => resolve(code ?? SIGNAL_EXIT))
    }),
    type: child.stdin.writableEnded ? null : (text) => child.stdin.write(text),
    pause() {
      for (const stream of streams) stream.pause()
    },
    resume() {
      for (const stream of streams) stream.resume()
    },
    cancel: () => cancellation.abort(),
  }
}

function surroundingsOf({ caller }: ExecRequest, signal: AbortSignal): Surroundings {
  const cwd = caller?.folder ?? homedir()
  if (!isFolder(cwd)) throw new HelmError('invalid_input', `The folder ${cwd} does not exist.`)
  const { sshConfigFile } = caller ?? loadFleetConfig(null)
  const inherited = caller ? childEnvironmentFrom(caller.env) : childEnvironment()
  return { cwd, inherited, sshConfig: sshConfigFile ?? undefined, signal }
}

function spawnUnattended({ alias, cmd, raw }: ExecRequest, surroundings: Surroundings): Child {
  if (alias === LOCAL || raw) {
    const child = spawnOnHost(alias, cmd, { ...surroundings, shell: 'login' })
    child.stdin.end()
    return child
  }
  // Over a shared connection the terminal begins with every mode off. And its input never ends, so `cat` would hang.
  const script = `stty sane cols 200 rows 50 2>/dev/null; ${remoteScript(cmd)} </dev/null`
  return spawnOnHost(alias, script, { ...surroundings, terminal: 'pty' })
}

/** sudo, doas and ssh itself ask on the terminal, and not on their input. */
function spawnAttended({ alias, cmd }: ExecRequest, surroundings: Surroundings): Child {
  const { cwd, inherited, sshConfig, signal } = surroundings
  const script = alias === LOCAL ? cmd : remoteScript(cmd)
  const { program, args } = hostInvocation(alias, script, { sshConfig, terminal: 'interactive' })
  const launch: Launch = {
    // ssh would take a password that begins with `~` for a command of its own.
    argv: [program, ...(alias === LOCAL ? [] : ['-e', 'none']), ...args],
    folder: cwd,
    env: { ...inherited, ...NO_PAGER, TERM: 'dumb' },
  }
  const relay = { program: process.execPath, args: [packagePath('dist/exec-relay.js')] }
  const child = spawnInvocation(relay, { cwd, signal })
  child.stdin.write(`${JSON.stringify(launch)}\n`)
  return child
}

function remoteScript(cmd: string): string {
  const variables = Object.entries(NO_PAGER).map(([name, value]) => `${name}=${value}`)
  return `export ${variables.join(' ')}; exec "\${SHELL:-sh}" -c ${shellLine([cmd])}`
}
