import { spawn } from 'node:child_process'
import { closeSync, openSync } from 'node:fs'
import type { Socket } from 'node:net'
import { join } from 'node:path'
import { packagePath } from '../platform/build-info.ts'
import { SECOND } from '../platform/clock.ts'
import { childEnvironment } from '../platform/environment.ts'
import { makePrivateFolder } from '../platform/files.ts'
import { rotateIfFull } from '../platform/log.ts'
import { poll } from '../platform/poll.ts'
import { runProcess } from '../platform/process.ts'
import { Signal } from '../platform/signal.ts'
import { HelmError } from '../protocol/errors.ts'
import type { LiveState } from '../protocol/terminals.ts'
import { onFrames, sendJson } from './frames.ts'
import {
  type ArgumentsOf,
  type CallName,
  dialHost,
  type FromHost,
  HOST_VERSION,
  type HostedTerminal,
  type ResultOf,
  type ToHost,
} from './wire.ts'

const PATIENCE = 30 * SECOND
const START_PATIENCE = { limitMs: PATIENCE, intervalMs: 15 }

type Reply = Exclude<FromHost, { type: 'changed' | 'printed' }> | HelmError

/** The daemon's connection to a running terminal host. */
export class HostLink {
  readonly changed = new Signal<string>()
  readonly printed = new Signal<string>()
  readonly closed = new Signal()
  /** Always as the host last reported them. */
  readonly terminals = new Map<string, HostedTerminal>()
  pid = 0
  readonly #socket: Socket
  readonly #waiting = new Map<number, (reply: Reply) => void>()
  #serial = 0

  private constructor(socket: Socket) {
    this.#socket = socket
    onFrames(socket, (json) => {
      const message: FromHost = JSON.parse(String(json))
      if (message.type === 'changed') this.#update(message.id, message.live)
      else if (message.type === 'printed') this.printed.emit(message.id)
      else this.#waiting.get(message.serial)?.(message)
    })
    socket.on('close', () => {
      for (const settle of this.#waiting.values()) settle(hostEnded())
      this.closed.emit()
    })
  }

  /** Null when no host runs. */
  static async find(hostFolder: string): Promise<HostLink | null> {
    const socket = await dialHost(hostFolder)
    if (!socket) return null
    const link = new HostLink(socket)
    try {
      await link.#greet()
      return link
    } catch (error) {
      // A host that has just lost its last terminal exits without an answer.
      if (socket.destroyed) return null
      socket.destroy()
      throw error
    }
  }

  static async start(hostFolder: string, logFolder: string): Promise<HostLink> {
    makePrivateFolder(hostFolder)
    const logPath = join(logFolder, 'terminal-host.log')
    const log = openSync(logPath, 'a', 0o600)
    // A host that can't start writes there on every try.
    rotateIfFull(logPath)
    const child = spawn(process.execPath, [packagePath('dist/terminal-host.js'), hostFolder, logPath], {
      env: childEnvironment(),
      detached: true,
      stdio: ['ignore', log, log],
    })
    closeSync(log)
    child.on('error', () => {}).unref()

    const found = await poll(START_PATIENCE, async () => {
      // Read first: a host also exits when it finds that another one runs.
      const hasExited = child.exitCode !== null || child.signalCode !== null
      return (await HostLink.find(hostFolder)) ?? hasExited
    })
    if (found instanceof HostLink) return found
    const problem = await findAddonProblem()
    throw new HelmError('unavailable', problem ?? `The terminal host did not start. ${logPath} may say why.`)
  }

  get isOpen(): boolean {
    return !this.#socket.destroyed
  }

  open(request: ArgumentsOf<'open'>): Promise<LiveState> {
    const { id, launch } = request
    return this.call('open', request, (live) => this.terminals.set(id, { id, folder: launch.folder, live }))
  }

  async end(id: string): Promise<void> {
    await this.call('end', { id })
    this.terminals.delete(id)
  }

  /** `apply` runs before any later message is read, which a promise's listeners would not. */
  call<Name extends CallName>(
    name: Name,
    args: ArgumentsOf<Name>,
    apply?: (result: ResultOf<Name>) => void,
  ): Promise<ResultOf<Name>> {
    if (!this.isOpen) return Promise.reject(hostEnded())
    const serial = ++this.#serial
    return new Promise((resolve, reject) => {
      const settle = (reply: Reply): void => {
        clearTimeout(timer)
        this.#waiting.delete(serial)
        if ('result' in reply) {
          apply?.(reply.result as ResultOf<Name>)
          resolve(reply.result as ResultOf<Name>)
        } else reject(new HelmError(reply.code, reply.message))
      }
      const timer = setTimeout(() => settle(hostSilent(this.pid)), PATIENCE)
      this.#waiting.set(serial, settle)
      sendJson<ToHost>(this.#socket, { type: 'call', serial, name, arguments: args })
    })
  }

  /** A host without terminals then exits. */
  close(): void {
    this.#socket.destroy()
  }

  async #greet(): Promise<void> {
    const { version, pid } = await this.call('hello', {}, (hello) => {
      if (hello.version !== HOST_VERSION) return
      for (const terminal of hello.terminals) this.terminals.set(terminal.id, terminal)
    })
    this.pid = pid
    if (version === HOST_VERSION) return
    throw new HelmError(
      'unsupported',
      `The terminal host belongs to another version of Helm, and its programs still run. \`kill ${pid}\` ends ` +
        'them; the terminals then return with their text.',
    )
  }

  #update(id: string, live: LiveState): void {
    const terminal = this.terminals.get(id)
    if (!terminal) return
    terminal.live = live
    this.changed.emit(id)
  }
}

/** Asked of another process, since an addon that does not fit can crash the one that loads it. */
export async function findAddonProblem(): Promise<string | null> {
  const { exitCode } = await runProcess(process.execPath, ['-e', 'require("@lydell/node-pty")'], {
    cwd: packagePath(''),
  })
  if (exitCode === 0) return null
  return (
    `Terminals need the addon @lydell/node-pty, which does not load on this ${process.platform}-${process.arch}. ` +
    `Run \`npm install --include=optional\` in ${packagePath('')}.`
  )
}

export function hostEnded(): HelmError {
  return new HelmError(
    'unavailable',
    'The terminal host has ended, and is being started again. Try once more.',
  )
}

function hostSilent(pid: number): HelmError {
  const advice = pid ? `\`kill -9 ${pid}\`` : 'Ending terminal-host.js'
  return new HelmError(
    'unavailable',
    `The terminal host does not answer. ${advice} ends its programs; the terminals then return with their text.`,
  )
}
