import { once } from 'node:events'
import { Queue, Worker } from 'bullmq'
import { type Connections, QUEUE_PREFIX, queueOf, STALLS } from '../execution/remote/redis.ts'
import type { Order } from '../execution/remote/wire.ts'
import { SECOND } from '../platform/clock.ts'

/** Takes jobs from a worker's queue, and holds the lock on each while its Attempt runs. */
export class Jobs {
  readonly #worker: Worker<Order>
  readonly #held = new Set<string>()
  readonly #connections: Connections

  constructor(
    connections: Connections,
    workerId: string,
    concurrency: number,
    carryOut: (order: Order) => Promise<void>,
  ) {
    this.#connections = connections
    this.#worker = new Worker<Order>(
      queueOf(workerId),
      async ({ data: order }, _token, lockLost) => {
        const { attemptId } = order.job
        this.#held.add(attemptId)
        try {
          await Promise.race([carryOut(order), lockLost && once(lockLost, 'abort')])
        } finally {
          this.#held.delete(attemptId)
        }
      },
      {
        connection: connections.commands,
        prefix: QUEUE_PREFIX,
        concurrency,
        runRetryDelay: SECOND,
        ...STALLS,
      },
    )
    // The run goes on without its lock. Its slot is freed for the same job, which a stall or the daemon brings back.
    this.#worker.on('lockRenewalFailed', (ids) => {
      for (const id of ids) this.#worker.cancelJob(id)
    })
    // An outage is told of once, by the connection.
    this.#worker.on('error', () => {})
  }

  has(attemptId: string): boolean {
    return this.#held.has(attemptId)
  }

  /** Takes the queue's keys out of Redis. The daemon queues again whatever it still wants. */
  async close(): Promise<void> {
    await this.#worker.close(true)
    const queue = new Queue(this.#worker.name, {
      connection: this.#connections.commands,
      prefix: QUEUE_PREFIX,
      skipMetasUpdate: true,
    })
    await queue.obliterate({ force: true })
  }
}
