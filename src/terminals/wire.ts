// What the daemon and the terminal host say to each other over a Unix socket.
import { once } from 'node:events'
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { connect, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '../platform/environment.ts'
import { codeOf, type ErrorCode } from '../protocol/errors.ts'
import type { SendRequest } from '../protocol/terminal-requests.ts'
import type { LiveState, TerminalSize } from '../protocol/terminals.ts'

/**
 * A host outlives upgrades, so a new daemon meets old hosts. Raise this only for a change that they can't
 * ignore: users then have to end the host, and their programs with it. `hello` itself never changes.
 */
export const HOST_VERSION = 2

export const SOCKET_FILE = 'host.sock'
/** macOS allows 104 bytes, and Linux 108. */
const MAX_SOCKET_PATH_BYTES = 100

export interface Launch {
  argv: string[]
  folder: string
  env: Environment
}

export interface HostedTerminal {
  id: string
  folder: string
  live: LiveState
}

export interface HookReport {
  event: string
  session: string
  /** The tool that wants permission, or the kind of notification. */
  subject: string | null
}

export interface SendOptions {
  /** For a shell that has just been started. Whatever is typed later waits behind it. */
  awaitsPrompt?: boolean
  submitKey?: string | undefined
  /** It starts an agent that will print an earlier conversation again. */
  replays?: boolean
}

/** Where a change stands among all of a terminal's. */
export interface ChangePosition {
  /** Another for each time that the terminal is watched anew. */
  watchId: string
  serial: number
}

/** Lines of a watched terminal, as plain text, and those that stood in their place. */
export interface ScreenChange {
  position: ChangePosition
  at: number
  before: string
  after: string
  /** The lines that were typed just before, whose echo it may hold. */
  typed: string[]
}

export interface Inspection {
  lines: string[]
  /** The same lines with their colours. */
  styled: string[]
  lastOutputAt: number | null
  takesPaste: boolean
}

/** Each call with its arguments and its result. */
export interface HostCalls {
  /** Makes this connection the one that is told of changes. */
  hello(_: object): { version: number; pid: number; terminals: HostedTerminal[] }
  /** Continues below the saved buffer, if there is one. Changes nothing for a terminal that runs. */
  open(_: { id: string; launch: Launch; isWatched: boolean } & Partial<TerminalSize>): LiveState
  end(_: { id: string }): null
  send(_: { id: string } & SendRequest & SendOptions): { isRepeat: boolean }
  /** The last lines, or with no count those of the screen. */
  read(_: { id: string; lines: number | undefined }): { lines: string[] }
  inspect(_: { id: string; lines: number | undefined }): Inspection
  hook(_: { id: string } & HookReport): null
  /** Keeps the changes of its screen from now on, also while no daemon runs. */
  watch(_: { id: string; isWatched: boolean }): null
  /** Forgets those up to `after`, and gives the rest. */
  changes(_: { id: string; after: ChangePosition | null }): { changes: ScreenChange[]; lastInputAt: number }
}

export type CallName = keyof HostCalls
export type ArgumentsOf<Name extends CallName> = Parameters<HostCalls[Name]>[0]
export type ResultOf<Name extends CallName> = ReturnType<HostCalls[Name]>

export type ToHost =
  | { type: 'call'; serial: number; name: CallName; arguments: object }
  /** From here on the connection carries `FromViewer` and `ToViewer`. */
  | ({ type: 'attach'; id: string } & Partial<TerminalSize>)

export type FromHost =
  | { type: 'result'; serial: number; result: unknown }
  | { type: 'error'; serial: number; code: ErrorCode; message: string }
  | { type: 'changed'; id: string; live: LiveState }
  /** A watched terminal has new changes. */
  | { type: 'printed'; id: string }

export function savedBufferPath(hostFolder: string, id: string): string {
  return join(hostFolder, `${id}.json`)
}

/** Null when no host listens. Later errors only close the socket. */
export async function dialHost(hostFolder: string): Promise<Socket | null> {
  const path = join(hostFolder, SOCKET_FILE)
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return dial(path)
  const shortcut = mkdtempSync(join(tmpdir(), 'helm-'))
  try {
    symlinkSync(path, join(shortcut, SOCKET_FILE))
    return await dial(join(shortcut, SOCKET_FILE))
  } finally {
    rmSync(shortcut, { recursive: true })
  }
}

async function dial(path: string): Promise<Socket | null> {
  const socket = connect(path).on('error', () => {})
  try {
    await once(socket, 'connect')
    return socket
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(codeOf(error) ?? '')) return null
    throw error
  }
}
