import type { Socket } from 'node:net'
import { SECOND } from '../../platform/clock.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { FromViewer, ToViewer } from '../../protocol/terminals.ts'
import { onFrames, sendJson, sendOutput } from '../frames.ts'
import {
  type ArgumentsOf,
  type CallName,
  type FromHost,
  HOST_VERSION,
  type ResultOf,
  savedBufferPath,
  type ToHost,
} from '../wire.ts'
import { Session } from './session.ts'
import type { Outlet } from './viewer.ts'

/** For the daemon that started the host. */
const FIRST_CALL_WAIT = 20 * SECOND
/** A spinner in a title changes it many times a second. */
const CHANGE_WAIT = 50
/** A daemon that reads no more is cut off. It asks for everything when it connects again. */
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024

type Handlers = {
  [Name in CallName]: (args: ArgumentsOf<Name>, socket: Socket) => ResultOf<Name> | Promise<ResultOf<Name>>
}

/** Every terminal of one data folder, and the connections to them. */
export class Host {
  readonly #folder: string
  readonly #logError: (error: unknown) => void
  readonly #sessions = new Map<string, Session>()
  readonly #daemons = new Set<Socket>()
  readonly #colors = new Map<number, string>()
  readonly #changedIds = new Set<string>()
  readonly #told = new WeakMap<Session, string>()
  #wasGreeted = false

  readonly #handlers: Handlers = {
    hello: (_, socket) => {
      this.#wasGreeted = true
      this.#daemons.add(socket)
      socket.on('close', () => this.#daemons.delete(socket))
      const terminals = [...this.#sessions].map(([id, session]) => {
        this.#told.delete(session)
        return { id, folder: session.folder, live: session.live }
      })
      return { version: HOST_VERSION, pid: process.pid, terminals }
    },
    open: async ({ id, ...request }) => {
      const earlier = this.#sessions.get(id)
      if (earlier && !earlier.live.exit) return earlier.live
      await earlier?.saver.save()
      await this.#end(id)
      const savePath = savedBufferPath(this.#folder, id)
      const onChange = (): void => this.#tellSoon(id)
      const onPrinted = (): void => {
        for (const daemon of this.#daemons) send(daemon, { type: 'printed', id })
      }
      const session = new Session({ ...request, savePath, colors: this.#colors, onChange, onPrinted })
      this.#sessions.set(id, session)
      return session.live
    },
    end: ({ id }) => this.#end(id),
    send: ({ id, ...request }) => this.#require(id).send(request),
    read: ({ id, lines }) => ({ lines: this.#require(id).read(lines) }),
    inspect: ({ id, lines }) => this.#require(id).inspect(lines),
    hook: ({ id, ...report }) => {
      this.#require(id).hook(report)
      return null
    },
    watch: ({ id, isWatched }) => {
      this.#require(id).setWatched(isWatched)
      return null
    },
    changes: ({ id, after }) =>
      this.#require(id).watch?.changesAfter(after) ?? { changes: [], lastInputAt: 0 },
  }

  constructor(folder: string, logError: (error: unknown) => void) {
    this.#folder = folder
    this.#logError = logError
  }

  get isNeeded(): boolean {
    const awaitsDaemon = !this.#wasGreeted && performance.now() < FIRST_CALL_WAIT
    return awaitsDaemon || this.#sessions.size > 0 || this.#daemons.size > 0
  }

  accept(socket: Socket): void {
    let asViewer: ((message: FromViewer) => void) | undefined
    socket.on('error', () => {})
    onFrames(socket, (json) => {
      try {
        const message = JSON.parse(String(json))
        if (asViewer) asViewer(message)
        else if (message.type === 'attach') asViewer = this.#attach(socket, message)
        else void this.#call(socket, message)
      } catch (error) {
        if (!(error instanceof HelmError)) this.#logError(error)
        socket.destroy()
      }
    })
  }

  async saveAll(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map(({ saver }) => saver.save()))
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.#sessions.keys()].map((id) => this.#end(id)))
  }

  async #call(socket: Socket, call: Extract<ToHost, { type: 'call' }>): Promise<void> {
    const { serial, name } = call
    try {
      const result = await this.#handlers[name](call.arguments as never, socket)
      send(socket, { type: 'result', serial, result })
    } catch (error) {
      const code = error instanceof HelmError ? error.code : 'unavailable'
      const message =
        error instanceof HelmError ? error.message : `The terminal host failed: ${messageOf(error)}`
      send(socket, { type: 'error', serial, code, message })
    }
  }

  #attach(socket: Socket, request: Extract<ToHost, { type: 'attach' }>): (message: FromViewer) => void {
    const session = this.#require(request.id)
    const outlet: Outlet = {
      send: (message) => send(socket, message),
      output: (bytes) => sendOutput(socket, bytes),
      close: () => void socket.end(),
    }
    const viewer = session.attach(outlet, request)
    for (const event of ['end', 'close']) socket.on(event, () => session.detach(viewer))
    return (message) => session.receive(viewer, message)
  }

  async #end(id: string): Promise<null> {
    const session = this.#sessions.get(id)
    this.#changedIds.delete(id)
    await session?.end()
    if (this.#sessions.get(id) === session) this.#sessions.delete(id)
    return null
  }

  #require(id: string): Session {
    const session = this.#sessions.get(id)
    if (session) return session
    throw new HelmError('wrong_state', 'The terminal has no process. `helm term restart` starts one.')
  }

  #tellSoon(id: string): void {
    if (this.#changedIds.size === 0) setTimeout(() => this.#tell(), CHANGE_WAIT)
    this.#changedIds.add(id)
  }

  #tell(): void {
    for (const id of this.#changedIds) {
      const session = this.#sessions.get(id)
      if (!session) continue
      const { live } = session
      if (this.#told.get(session) === JSON.stringify(live)) continue
      this.#told.set(session, JSON.stringify(live))
      for (const daemon of this.#daemons) send(daemon, { type: 'changed', id, live })
    }
    this.#changedIds.clear()
  }
}

function send(socket: Socket, message: FromHost | ToViewer): void {
  if (socket.writableLength > MAX_BACKLOG_BYTES) socket.destroy()
  else sendJson(socket, message)
}
