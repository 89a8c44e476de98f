import { readFileSync } from 'node:fs'
import { isIP } from 'node:net'
import { Redis, type RedisOptions } from 'ioredis'
import { SECOND } from '../../platform/clock.ts'
import { expandPath } from '../../platform/paths.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { parseRedisUrl, REDIS_URL_RULE, redisAddressOf } from '../../protocol/workers.ts'

export interface RedisSettings {
  redis: string
  /** The authority that signed the server's certificate, where the system does not know it. */
  caFile?: string | undefined
}

export const QUEUE_PREFIX = 'helm'

/**
 * A stall costs nothing where the worker is alive, as it takes the job again and goes on with the same run. So locks
 * are short and stalls are never counted; the daemon decides how long a stalled job may wait.
 */
export const STALLS = { lockDuration: 6 * SECOND, stalledInterval: SECOND, maxStalledCount: 1_000_000_000 }

/** Every worker's queue listens to the one connection. */
const MAX_LISTENERS = 1_000

export function queueOf(workerId: string): string {
  return `worker-${workerId}`
}

/** One connection for commands and one that listens. Both come back by themselves, for ever. */
export class Connections {
  readonly commands: Redis
  readonly address: string
  readonly #listener: Redis
  readonly #scope: string
  readonly #handlers = new Map<string, (message: string) => void>()
  #failure: string | null = null
  #isListening = false

  /** `onChange` hears when `problem` may have changed. */
  constructor(settings: RedisSettings, onChange: () => void) {
    const options = optionsOf(settings)
    this.address = redisAddressOf(settings.redis)
    // Channels know nothing of databases.
    this.#scope = `${QUEUE_PREFIX}:${options.db}`
    this.commands = new Redis(options)
    this.#listener = new Redis({ ...options, autoResubscribe: false })
    const fail = (error: unknown): void => {
      this.#failure = (messageOf(error) || 'The connection was refused').replace(/\.?$/, '.')
      onChange()
    }
    for (const connection of [this.commands, this.#listener]) {
      connection.setMaxListeners(MAX_LISTENERS).on('error', fail).on('ready', onChange)
    }
    this.commands.on('close', () => fail(this.#failure ?? 'The connection was lost.'))
    this.#listener.on('message', (channel, message) => this.#handlers.get(channel)?.(message))
    this.#listener.on('close', () => {
      this.#isListening = false
      fail(this.#failure ?? 'The connection was lost.')
    })
    this.#listener.on('ready', () => {
      this.#listener.subscribe(...this.#handlers.keys()).then(() => {
        this.#isListening = true
        this.#failure = null
        onChange()
      }, fail)
    })
  }

  /** Null while messages go both ways. */
  get problem(): string | null {
    if (this.#isListening && this.commands.status === 'ready') return null
    return `Redis at ${this.address} can't be reached: ${this.#failure ?? 'It has not answered yet.'}`
  }

  /** False while a connection is being made, and no try has failed. */
  get hasFailed(): boolean {
    return this.#failure !== null
  }

  /** To be called before the connection is made, in the tick of the constructor. */
  listen(channel: string, handle: (message: string) => void): void {
    this.#handlers.set(`${this.#scope}:${channel}`, handle)
  }

  /** Whether anybody was listening. A message that can't be sent now is dropped. */
  async publish(channel: string, message: object): Promise<boolean> {
    if (this.problem) return false
    return (
      (await this.commands.publish(`${this.#scope}:${channel}`, JSON.stringify(message)).catch(() => 0)) > 0
    )
  }

  /** A connection that only listens would never notice that its peer has gone. */
  probe(): void {
    if (this.#isListening) this.#listener.ping().catch(() => {})
  }

  close(): void {
    this.commands.disconnect()
    this.#listener.disconnect()
  }
}

export const CHANNELS = {
  cards: 'cards',
  /** Asks every worker for its card. */
  rollCall: 'roll-call',
  callsTo: (workerId: string) => `calls:${workerId}`,
  /** Between processes that take themselves for the same worker. */
  claimsOn: (workerId: string) => `claims:${workerId}`,
  repliesTo: (caller: string) => `replies:${caller}`,
}

function optionsOf({ redis, caFile }: RedisSettings): RedisOptions {
  const url = parseRedisUrl(redis)
  if (!url) throw new HelmError('invalid_input', `The Redis address ${REDIS_URL_RULE}.`)
  if (caFile && url.protocol !== 'rediss:') {
    throw new HelmError(
      'invalid_input',
      'A CA file is for TLS, so the Redis address must begin with rediss://.',
    )
  }
  const host = url.hostname.replace(/^\[|\]$/g, '')
  const tls = { ...(isIP(host) ? {} : { servername: host }), ...(caFile && { ca: readCa(caFile) }) }
  return {
    host,
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    username: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    ...(url.protocol === 'rediss:' && { tls }),
    // BullMQ asks for this: its commands wait for the connection to come back.
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(tries * 100, SECOND),
    socketTimeout: 30 * SECOND,
  }
}

function readCa(caFile: string): Buffer {
  try {
    return readFileSync(expandPath(caFile))
  } catch (error) {
    throw new HelmError('invalid_input', `The CA file can't be read: ${messageOf(error)}`)
  }
}
