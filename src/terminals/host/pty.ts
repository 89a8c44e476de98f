import { closeSync, constants, openSync, readlinkSync, writeSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { IPty } from '@lydell/node-pty'
import { SECOND } from '../../platform/clock.ts'
import { sendSignal } from '../../platform/process.ts'
import { codeOf } from '../../protocol/errors.ts'
import { TERMINAL_LIMITS, type TerminalExit, type TerminalSize } from '../../protocol/terminals.ts'
import type { Launch } from '../wire.ts'

const KILL_GRACE = 2 * SECOND
const FIRST_RETRY = 1
const SLOWEST_RETRY = 50
const EXIT_CHECK = 20

/** node-pty has these on Unix, but not in its types. */
type UnixPty = IPty & {
  fd: number
  ptsName: string
  setEncoding(encoding: BufferEncoding): void
  _socket: { destroyed: boolean }
}

const addon: typeof import('@lydell/node-pty') = createRequire(import.meta.url)('@lydell/node-pty')

/** A program on a pseudo-terminal. */
export class Pty {
  /** Resolves after the last output. */
  readonly exited: Promise<TerminalExit>
  readonly #pty: UnixPty
  #folder: string
  #hasExited = false
  #wasSignalled = false
  #exitWatch: NodeJS.Timeout | undefined
  /** Input that the program has yet to take. A number is a pause. */
  #queue: (Buffer | number)[] = []
  #queuedBytes = 0
  #retry = FIRST_RETRY
  #timer: NodeJS.Timeout | undefined
  #isHeld = false

  /** `onOutput` gets a character for each byte: that can be searched as text, and costs no decoding. */
  constructor({ argv, folder, env }: Launch, size: TerminalSize, onOutput: (bytes: string) => void) {
    const [program = '', ...args] = argv
    this.#folder = folder
    this.#pty = addon.spawn(program, args, { ...size, cwd: folder, env }) as UnixPty
    // When the program's side closes, Node takes that for the end and drops what is unread. So it is held open.
    const programSide = openSync(this.#pty.ptsName, constants.O_RDWR | constants.O_NOCTTY)
    // Only now, since the terminal's line editing knows UTF-8 only if it was spawned with that.
    this.#pty.setEncoding('latin1')
    this.#pty.onData(onOutput)
    this.exited = new Promise((resolve) => {
      this.#pty.onExit(({ exitCode, signal }) => {
        this.#hasExited = true
        this.#wasSignalled = Boolean(signal)
        clearInterval(this.#exitWatch)
        this.dropInput()
        closeSync(programSide)
        resolve({ code: signal ? 128 + signal : exitCode })
      })
    })
  }

  get pid(): number {
    return this.#pty.pid
  }

  get wasSignalled(): boolean {
    return this.#wasSignalled
  }

  /** Where the program was last seen. Only Linux tells that cheaply, so elsewhere it is where it started. */
  get folder(): string {
    try {
      if (!this.#hasExited) this.#folder = readlinkSync(`/proc/${this.pid}/cwd`)
    } catch {
      // It is exiting, or there is no /proc.
    }
    return this.#folder
  }

  /** Types all of the parts, or none and gives false. node-pty's own queue has no limit, and spins while it is stuck. */
  write(...parts: (Buffer | number)[]): boolean {
    const bytes = parts.reduce<number>((sum, part) => sum + (typeof part === 'number' ? 0 : part.length), 0)
    if (this.#queuedBytes + bytes > TERMINAL_LIMITS.inputBytes) return false
    this.#queuedBytes += bytes
    this.#queue.push(...parts)
    if (!this.#timer && !this.#isHeld) this.#flush()
    return true
  }

  /** The reply to a query passes input that is held, since the program may wait for it. */
  answer(bytes: Buffer): void {
    if (this.#isHeld) this.#writeSome(bytes)
    else this.write(bytes)
  }

  /** Input is queued, and not typed, until `release`. */
  hold(): void {
    this.#isHeld = true
  }

  release(): void {
    this.#isHeld = false
    if (!this.#timer) this.#flush()
  }

  dropInput(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#queue = []
    this.#queuedBytes = 0
  }

  /** Stops reading output, so that the program comes to wait. node-pty drops what is unread soon after an exit. */
  pause(): void {
    if (!sendSignal(this.pid, 0)) return
    this.#pty.pause()
    this.#exitWatch ??= setInterval(() => sendSignal(this.pid, 0) || this.resume(), EXIT_CHECK)
  }

  resume(): void {
    clearInterval(this.#exitWatch)
    this.#exitWatch = undefined
    this.#pty.resume()
  }

  resize({ cols, rows }: TerminalSize): void {
    if (!this.#pty._socket.destroyed) this.#pty.resize(cols, rows)
  }

  /** As when a terminal's window is closed: a shell passes the hang-up on to its jobs, and `nohup` still holds. */
  async hangUp(): Promise<void> {
    if (this.#hasExited) return
    sendSignal(this.pid, 'SIGHUP')
    const killer = setTimeout(() => {
      if (!sendSignal(-this.pid, 'SIGKILL')) sendSignal(this.pid, 'SIGKILL')
    }, KILL_GRACE)
    await this.exited
    clearTimeout(killer)
  }

  #flush(): void {
    const wait = this.#writeQueued()
    this.#timer = wait === null ? undefined : setTimeout(() => this.#flush(), wait)
  }

  /** Gives how long to wait before going on, or null when nothing is left. */
  #writeQueued(): number | null {
    for (let part = this.#queue.shift(); part !== undefined; part = this.#queue.shift()) {
      if (typeof part === 'number') return part
      const written = this.#writeSome(part)
      this.#queuedBytes -= written
      this.#retry = written > 0 ? FIRST_RETRY : Math.min(this.#retry * 2, SLOWEST_RETRY)
      if (written === part.length) continue
      this.#queue.unshift(part.subarray(written))
      return this.#retry
    }
    return null
  }

  /** What can never be written counts as written. */
  #writeSome(bytes: Buffer): number {
    // A closed descriptor's number may be another terminal's by now.
    if (this.#pty._socket.destroyed) return bytes.length
    try {
      return writeSync(this.#pty.fd, bytes)
    } catch (error) {
      return codeOf(error) === 'EAGAIN' ? 0 : bytes.length
    }
  }
}
