import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { homedir } from 'node:os'
import { SECOND } from '../../platform/clock.ts'
import { childEnvironment, type Environment } from '../../platform/environment.ts'
import { explainSpawnError, type ProcessResult, runProcess, sendSignal } from '../../platform/process.ts'
import { HelmError } from '../../protocol/errors.ts'
import { LOCAL } from '../../protocol/shells.ts'
import { lastLines } from '../../protocol/text.ts'
import { hostInvocation, type Invocation, type InvocationOptions, type Reach } from './invocation.ts'
import { plainText } from './plain-text.ts'

export const SSH_FAILED = 255
/** What ssh says when another has just opened the shared connection. It does no harm. */
const LOST_RACE = /^ControlSocket .* already exists, disabling multiplexing\n/gm
const KILL_GRACE = 2 * SECOND

export interface RunOptions extends Reach {
  input?: string | undefined
  /** 30 s by default. */
  timeoutMs?: number | undefined
  signal?: AbortSignal | undefined
}

interface SpawnOptions extends InvocationOptions {
  /** A caller's whole environment, in place of this process's. */
  inherited?: Environment
  signal?: AbortSignal | undefined
}

/** Runs a short `sh` script on a host and collects its output. It rejects only when ssh can't be started. */
export function runOnHost(alias: string, script: string, options: RunOptions = {}): Promise<ProcessResult> {
  const { program, args } = hostInvocation(alias, script, options)
  const { cwd = homedir(), env = {}, input, timeoutMs = 30 * SECOND, signal } = options
  return runProcess(program, args, { cwd, env, timeoutMs, signal, ...(input === undefined ? {} : { input }) })
}

/** The same, for a script that has to succeed: gives its stdout, or throws what went wrong. */
export async function readFromHost(alias: string, script: string, options: RunOptions = {}): Promise<string> {
  const result = await runOnHost(alias, script, options)
  if (result.exitCode !== 0) throw hostFailure(alias, result)
  return result.stdout
}

export function hostFailure(alias: string, { exitCode, stderr }: ProcessResult): HelmError {
  const said =
    lastLines(plainText(stderr).replace(LOST_RACE, ''), 3).replaceAll('\n', ' ') ||
    `The command exited with ${exitCode}.`
  const isUnreachable = alias !== LOCAL && (exitCode === SSH_FAILED || exitCode === null)
  if (!isUnreachable) return new HelmError('unavailable', `${alias}: ${said}`)
  return new HelmError('unavailable', `Can't reach ${alias}: ${said}${loginAdvice(alias, said)}`)
}

/** ssh was not allowed to ask anything, and does not say that it would have. */
function loginAdvice(alias: string, said: string): string {
  const attach = `\`helm shell open ${alias}\` in a terminal`
  if (said.includes('Host key verification failed')) return ` To check its key, run ${attach}.`
  if (!said.includes('Permission denied (')) return ''
  return ` Load its key with \`ssh-add\` into the agent that SSH_AUTH_SOCK names, or log in with ${attach}.`
}

/**
 * Starts a script whose output is streamed, with all three pipes open. The signal ends it and its local children; a
 * remote command is ended with it only under `terminal: 'pty'`. The caller listens for `error` and `close`.
 */
export function spawnOnHost(
  alias: string,
  script: string,
  options: SpawnOptions = {},
): ChildProcessWithoutNullStreams {
  return spawnInvocation(hostInvocation(alias, script, options), options)
}

export function spawnInvocation(
  { program, args }: Invocation,
  options: SpawnOptions,
): ChildProcessWithoutNullStreams {
  const { cwd = homedir(), inherited = childEnvironment(), env, signal } = options
  const child = spawn(program, args, { cwd, env: { ...inherited, ...env }, detached: true })
  let killTimer: NodeJS.Timeout | undefined

  function end(): void {
    const { pid } = child
    if (pid === undefined) return
    sendSignal(-pid, 'SIGTERM')
    killTimer = setTimeout(() => {
      sendSignal(-pid, 'SIGKILL')
      // A process that left the group may still hold the pipes.
      child.stdout.destroy()
      child.stderr.destroy()
    }, KILL_GRACE)
  }

  signal?.addEventListener('abort', end)
  if (signal?.aborted) end()
  child.stdin.on('error', () => {})
  return child.on('close', () => {
    clearTimeout(killTimer)
    signal?.removeEventListener('abort', end)
  })
}

/** Hands this process's terminal to a script, or with null to a login shell, and gives its exit code. */
export function interactWithHost(alias: string, script: string | null, reach: Reach = {}): Promise<number> {
  const { program, args } = hostInvocation(alias, script, { ...reach, terminal: 'interactive' })
  const { cwd = homedir(), env } = reach
  return new Promise((resolve, reject) => {
    spawn(program, args, { cwd, env: childEnvironment(env), stdio: 'inherit' })
      .on('error', (error) => reject(explainSpawnError(error, program, cwd)))
      .on('close', (exitCode) => resolve(exitCode ?? 1))
  })
}
