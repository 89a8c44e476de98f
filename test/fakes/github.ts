import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { join, resolve } from 'node:path'
import { ApiError } from './github/errors.ts'
import { type GitHubRequest, route } from './github/routes.ts'
import { type Pull, type PullSeed, Store } from './github/store.ts'
import { closeServer, type JsonReply, readJsonObject, sendJson } from './http.ts'

export interface FakeGitHub {
  /** Makes the real gh talk to this server. */
  env: Record<string, string>
  /** The live records: a test closes or merges one by setting its fields. */
  pulls: Pull[]
  requests: GitHubRequest[]
  addRepo(fullName: string, bareRepoPath: string): void
  addPull(seed: PullSeed): Pull
  /** Each call fails one request. With `afterApplying`, that request still takes effect. */
  failNext(status: number, options?: { method?: string; afterApplying?: boolean }): void
  /** Applies the next request, then keeps its reply back until `release` is called. */
  holdNext(options?: { method?: string }): { arrived: Promise<void>; release(): void }
  close(): Promise<void>
}

interface Options {
  dir: string
  /** Accepts a second open pull request for a branch, so that a test can count duplicates. */
  allowDuplicates?: boolean
}

interface Fault {
  method?: string | undefined
  status: number
  afterApplying?: boolean
}

interface Hold {
  method?: string | undefined
  onArrival(): void
  released: Promise<void>
}

const TOKEN = 'dummy'
// The limit on macOS. Node cuts a longer path short without an error.
const MAX_SOCKET_PATH_BYTES = 103

/** Starts the pull request part of GitHub's REST API on a Unix socket in `dir`. */
export async function startFakeGitHub({ dir, allowDuplicates = false }: Options): Promise<FakeGitHub> {
  const store = new Store()
  const requests: GitHubRequest[] = []
  const faults: Fault[] = []
  const holds: Hold[] = []

  function apply(request: GitHubRequest, authorization: string | undefined): JsonReply {
    try {
      checkToken(authorization)
      // A copy, so that a held reply shows the state at the time of the request.
      return structuredClone(route(request, store, allowDuplicates))
    } catch (error) {
      if (error instanceof ApiError) return error.reply
      throw error
    }
  }

  function answer(request: GitHubRequest, authorization: string | undefined): JsonReply {
    const fault = takeFirst(faults, request.method)
    if (!fault) return apply(request, authorization)
    if (fault.afterApplying) apply(request, authorization)
    return new ApiError(fault.status).reply
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await readJsonObject(incoming)
    const request = { method: incoming.method ?? 'GET', path: incoming.url ?? '/', body }
    requests.push(request)
    const reply = answer(request, incoming.headers.authorization)

    const hold = takeFirst(holds, request.method)
    hold?.onArrival()
    await hold?.released
    sendJson(response, reply)
  }

  const socket = resolve(dir, 'github.sock')
  if (Buffer.byteLength(socket) > MAX_SOCKET_PATH_BYTES) throw new Error(`Socket path too long: ${socket}`)
  const env = configureGh(resolve(dir, 'gh'), socket)
  const server = createServer((incoming, response) => {
    // A gh that is killed in the middle of a request must not fail the test process.
    handle(incoming, response).catch((error: Error) => response.destroy(error))
  })
  await once(server.listen(socket), 'listening')

  return {
    env,
    pulls: store.pulls,
    requests,
    addRepo(fullName, bareRepoPath) {
      store.repos.push({ fullName, gitDir: bareRepoPath })
    },
    addPull: (seed) => store.addPull(seed),
    failNext(status, options) {
      faults.push({ status, ...options })
    },
    holdNext(options) {
      const arrival = signal()
      const release = signal()
      holds.push({ ...options, onArrival: arrival.fire, released: release.fired })
      return { arrived: arrival.fired, release: release.fire }
    },
    close: () => closeServer(server),
  }
}

function configureGh(configDir: string, socket: string): Record<string, string> {
  mkdirSync(configDir, { recursive: true })
  // Without a version, a newer gh rewrites the file to migrate it.
  writeFileSync(join(configDir, 'config.yml'), `version: "1"\nhttp_unix_socket: ${JSON.stringify(socket)}\n`)
  return { GH_CONFIG_DIR: configDir, GH_TOKEN: TOKEN, GH_NO_UPDATE_NOTIFIER: '1', GH_PROMPT_DISABLED: '1' }
}

function checkToken(authorization: string | undefined): void {
  if (!authorization) throw new ApiError(401, 'Requires authentication')
  if (authorization.replace(/^(token|bearer) /i, '') !== TOKEN) throw new ApiError(401, 'Bad credentials')
}

function takeFirst<T extends Fault | Hold>(queue: T[], method: string): T | undefined {
  const index = queue.findIndex((entry) => entry.method === undefined || entry.method === method)
  return index === -1 ? undefined : queue.splice(index, 1)[0]
}

function signal(): { fired: Promise<void>; fire(): void } {
  let fire = () => {}
  const fired = new Promise<void>((done) => {
    fire = done
  })
  return { fired, fire }
}
