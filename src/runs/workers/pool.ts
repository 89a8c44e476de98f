import { isDeepStrictEqual } from 'node:util'
import type { Reach } from '../../execution/remote/contact.ts'
import type { Link } from '../../execution/remote/link.ts'
import type { RedisSettings } from '../../execution/remote/redis.ts'
import type { Card } from '../../execution/remote/wire.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import type { Log } from '../../platform/log.ts'
import { Signal } from '../../platform/signal.ts'
import { messageOf } from '../../protocol/errors.ts'
import { redisAddressOf } from '../../protocol/workers.ts'

/** The workers that are there. Until `workers.redis` is set, it loads nothing and starts no timer. */
export class WorkerPool implements Reach {
  /** Fires when a worker comes, changes or goes, and when Redis does. */
  readonly changed = new Signal()
  readonly heard = new Signal<Card>()
  link: Link | null = null
  readonly #config: ConfigFile
  readonly #log: Log
  #address: RedisSettings | undefined
  #failure: string | null = null
  #wasConnected = false

  constructor({ config, log }: { config: ConfigFile; log: Log }) {
    this.#config = config
    this.#log = log
  }

  start(): void {
    this.#config.changed.on(() => void this.#connect())
    void this.#connect()
  }

  get lostAfterSeconds(): number {
    return this.#config.workers.lostAfterSeconds
  }

  get cards(): Card[] {
    return this.link?.cards ?? []
  }

  /** Null without `workers.redis`. */
  get redis(): { address: string; problem: string | null } | null {
    const { redis } = this.#config.workers
    if (!redis) return null
    const problem = this.link ? this.link.problem : (this.#failure ?? 'Helm is connecting to Redis.')
    return { address: redisAddressOf(redis), problem }
  }

  async #connect(): Promise<void> {
    const { redis, caFile } = this.#config.workers
    const address = redis ? { redis, caFile } : undefined
    if (isDeepStrictEqual(address, this.#address) && !this.#failure) return
    this.#address = address
    this.link?.close()
    this.link = null
    this.#failure = null
    this.changed.emit()
    if (!address) return
    try {
      const { Link } = await import('../../execution/remote/link.ts')
      if (this.#address !== address) return
      this.link = new Link(address, {
        onChange: () => this.#noteChange(),
        onCard: (card) => this.heard.emit(card),
      })
    } catch (error) {
      this.#failure = messageOf(error)
    }
    this.changed.emit()
  }

  #noteChange(): void {
    const { redis } = this
    const isConnected = redis?.problem === null
    if (isConnected && !this.#wasConnected) this.#log.info(`Connected to Redis at ${redis.address}`)
    if (redis?.problem && this.#wasConnected) this.#log.warn(redis.problem)
    this.#wasConnected = isConnected
    this.changed.emit()
  }
}
