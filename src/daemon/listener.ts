import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { isDeepStrictEqual } from 'node:util'
import { KeyedMutex } from '../platform/mutex.ts'
import { codeOf, HelmError, messageOf } from '../protocol/errors.ts'
import { routeUpgrades } from './websockets.ts'

export interface Address {
  host: string
  /** 0 lets the system choose. */
  port: number
}

/** The daemon's listening sockets, which follow the config to a new address without a restart. */
export class MovableListener {
  url = ''
  /** Why the last move failed. The listener is then still where it was. */
  problem: string | null = null
  readonly #handler: RequestListener
  readonly #setting: string
  readonly #moves = new KeyedMutex()
  #address: Address | undefined
  #servers: Server[] = []

  /** `setting` names where another port is chosen. */
  constructor(handler: RequestListener, setting: string) {
    this.#setting = setting
    this.#handler = handler
  }

  moveTo(address: Address): Promise<void> {
    return this.#moves.run('', async () => {
      const previous = this.#address
      this.problem = null
      if (isDeepStrictEqual(address, previous)) return
      // The old sockets go first, since a new host may need the same port. Open connections are still served.
      for (const server of this.#servers) server.close()
      try {
        await this.#listen(address)
      } catch (error) {
        this.problem = describeFailure(address, error, this.#setting)
        if (previous) await this.#listen(previous)
        throw new HelmError('busy', this.problem)
      }
    })
  }

  close(): Promise<void> {
    return this.#moves.run('', async () => {
      for (const server of this.#servers.splice(0)) server.close()
      this.#address = undefined
      this.url = ''
    })
  }

  async #listen(address: Address): Promise<void> {
    this.#servers = await bindAll(address, this.#handler)
    this.#address = address
    const { port } = (this.#servers[0] as Server).address() as AddressInfo
    this.url = `http://${hostInUrl(address.host)}:${port}`
  }
}

function hostInUrl(host: string): string {
  if (host === '0.0.0.0' || host === '::') return 'localhost'
  return host.includes(':') ? `[${host}]` : host
}

function describeFailure({ host, port }: Address, error: unknown, setting: string): string {
  const isTaken = codeOf(error) === 'EADDRINUSE'
  const cause = isTaken ? 'something else is listening there, perhaps another Helm' : messageOf(error)
  return `Helm can't listen on ${host}:${port}: ${cause}. Free it, or set ${setting}.`
}

/** `localhost` is two addresses. Both are taken, so that nobody else can answer a client on the other one. */
async function bindAll({ host, port }: Address, handler: RequestListener): Promise<Server[]> {
  if (host !== 'localhost') return [await bind(host.replace(/^\[|\]$/g, ''), port, handler)]
  const ipv4 = await bind('127.0.0.1', port, handler)
  try {
    return [ipv4, await bind('::1', (ipv4.address() as AddressInfo).port, handler)]
  } catch (error) {
    const hasNoIpv6 = codeOf(error) !== 'EADDRINUSE'
    if (hasNoIpv6) return [ipv4]
    ipv4.close()
    if (port === 0) return bindAll({ host, port }, handler)
    throw error
  }
}

async function bind(host: string, port: number, handler: RequestListener): Promise<Server> {
  const server = createServer(handler).listen(port, host)
  routeUpgrades(server)
  await once(server, 'listening')
  return server
}
