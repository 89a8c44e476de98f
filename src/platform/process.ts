import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { codeOf, HelmError } from '../protocol/errors.ts'
import { MINUTE, SECOND } from './clock.ts'
import { childEnvironment, describeMissingProgram, type Environment } from './environment.ts'
import { takeTurn } from './turns.ts'

/** A shell's exit code for a program that it can't find. */
export const COMMAND_NOT_FOUND = 127

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024
const KILL_GRACE = 2 * SECOND

export interface ProcessOptions {
  cwd?: string
  env?: Environment
  input?: string | Buffer
  /** An open file that is read in place of `input`. */
  stdinFrom?: number
  /** An open file that takes stdout in place of the result. */
  stdoutTo?: number
  timeoutMs?: number
  signal?: AbortSignal | undefined
}

export interface ProcessResult {
  /** Null when the process was ended; `stderr` then says why. */
  exitCode: number | null
  stdout: string
  stderr: string
}

/**
 * Runs a short command without a shell and collects its output. It rejects only when the program can't be
 * started. Work that has to outlive the daemon is a step instead.
 */
export async function runProcess(
  program: string,
  args: readonly string[],
  options: ProcessOptions = {},
): Promise<ProcessResult> {
  const { cwd = '/', timeoutMs = MINUTE, signal } = options
  await takeTurn()
  return new Promise((resolve, reject) => {
    // Detached, it has no terminal to prompt on, and its children can be ended with it.
    const child = spawn(program, args, {
      cwd,
      env: childEnvironment(options.env),
      detached: true,
      stdio: [
        options.input === undefined ? (options.stdinFrom ?? 'ignore') : 'pipe',
        options.stdoutTo ?? 'pipe',
        'pipe',
      ],
    })
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] }
    let bytes = 0
    let endedBecause: string | null = null
    let killTimer: NodeJS.Timeout | undefined

    function end(reason: string): void {
      const { pid } = child
      if (endedBecause || pid === undefined) return
      endedBecause = reason
      sendSignal(-pid, 'SIGTERM')
      killTimer = setTimeout(() => {
        sendSignal(-pid, 'SIGKILL')
        // A process that left the group may still hold the pipes.
        child.stdout?.destroy()
        child.stderr?.destroy()
      }, KILL_GRACE)
    }

    const cancel = (): void => end('was cancelled')
    const deadline = setTimeout(() => end(`did not finish within ${timeoutMs / SECOND} s`), timeoutMs)
    signal?.addEventListener('abort', cancel)
    if (signal?.aborted) cancel()

    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.on('data', (chunk: Buffer) => {
        bytes += chunk.length
        if (bytes > MAX_OUTPUT_BYTES) end('printed more than 64 MiB')
        else output[stream].push(chunk)
      })
    }
    // A program may exit without reading its input; the exit code tells the rest.
    child.stdin?.on('error', () => {}).end(options.input)
    child.on('error', (error) => reject(explainSpawnError(error, program, cwd)))
    child.on('close', (exitCode) => {
      clearTimeout(deadline)
      clearTimeout(killTimer)
      signal?.removeEventListener('abort', cancel)
      const stdout = Buffer.concat(output.stdout).toString()
      const stderr = Buffer.concat(output.stderr).toString()
      if (endedBecause) resolve({ exitCode: null, stdout, stderr: `${stderr}${program} ${endedBecause}` })
      else resolve({ exitCode, stdout, stderr })
    })
  })
}

export function explainSpawnError(error: Error, program: string, cwd: string): Error {
  if (codeOf(error) !== 'ENOENT') return error
  if (!existsSync(cwd)) return new HelmError('invalid_input', `The folder ${cwd} does not exist.`)
  return new HelmError('unavailable', `${describeMissingProgram(program)} Install it, then try again.`)
}

/** Signals a process, or a group for a negative id. False when there is none of ours. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal)
  } catch {
    return false
  }
}
