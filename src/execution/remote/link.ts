import { randomUUID } from 'node:crypto'
import { Queue, Worker } from 'bullmq'
import { ReplyError } from 'ioredis'
import { SECOND } from '../../platform/clock.ts'
import { parseJson } from '../../platform/json.ts'
import { messageOf } from '../../protocol/errors.ts'
import { firstLine } from '../../protocol/text.ts'
import { CHANNELS, Connections, QUEUE_PREFIX, queueOf, type RedisSettings, STALLS } from './redis.ts'
import { type Call, type Card, cardSchema, HEARTBEAT, type Order, replySchema } from './wire.ts'

const SILENT_BEATS_UNTIL_GONE = 4
const MAX_WORKERS = 200
const CALL_TIMEOUT = 30 * SECOND
const QUEUE_TIMEOUT = 5 * SECOND
const IDLE_BEATS_UNTIL_CLOSED = 30

export interface Reply {
  answer?: unknown
  error?: string | undefined
}

/** A worker's queue. A dead worker can't notice its own stalls, so the daemon runs BullMQ's check too. */
interface Line {
  queue: Queue<Order>
  stallCheck: Worker
  idleBeats: number
}

/** The daemon's end of Redis: who is there, their queues, and calls to them. It remembers nothing that matters. */
export class Link {
  readonly #id = randomUUID()
  readonly #connections: Connections
  readonly #onChange: () => void
  readonly #present = new Map<string, { card: Card; silentBeats: number }>()
  readonly #pending = new Map<number, { workerId: string; settle(reply: Reply | null): void }>()
  readonly #lines = new Map<string, Line>()
  readonly #timer: NodeJS.Timeout
  #problem: string | null = null
  #lastCall = 0

  /** `onChange` hears when `cards` or `problem` has changed, and `onCard` of every heartbeat. */
  constructor(settings: RedisSettings, listeners: { onChange(): void; onCard(card: Card): void }) {
    this.#onChange = listeners.onChange
    this.#connections = new Connections(settings, () => this.#noteConnection())
    this.#timer = setInterval(() => this.#beat(), HEARTBEAT)
    this.#connections.listen(CHANNELS.cards, (message) => {
      const card = cardSchema.safeParse(parseJson(message)).data
      if (card && this.#noteCard(card)) listeners.onCard(card)
    })
    this.#connections.listen(CHANNELS.repliesTo(this.#id), (message) => {
      const reply = replySchema.safeParse(parseJson(message)).data
      if (reply) this.#noteReply(reply)
    })
  }

  get problem(): string | null {
    return this.#connections.problem
  }

  get cards(): Card[] {
    return [...this.#present.values()].map(({ card }) => card)
  }

  /** Null when no reply came. The worker may have acted all the same. */
  call(workerId: string, request: Omit<Call, 'id' | 'from'>): Promise<Reply | null> {
    // One that hangs, or has lost its power, still seems to listen.
    if (!this.#present.has(workerId)) return Promise.resolve(null)
    return new Promise((resolve) => {
      const id = ++this.#lastCall
      const timer = setTimeout(() => settle(null), CALL_TIMEOUT)
      const settle = (reply: Reply | null): void => {
        clearTimeout(timer)
        this.#pending.delete(id)
        resolve(reply)
      }
      this.#pending.set(id, { workerId, settle })
      void this.#connections
        .publish(CHANNELS.callsTo(workerId), { ...request, id, from: this.#id })
        .then((wasHeard) => {
          if (!wasHeard) settle(null)
        })
    })
  }

  /** Does nothing if the job is there already. Gives the reason, if Redis refuses it. */
  async enqueue(workerId: string, order: Order): Promise<string | null> {
    const options = { jobId: order.job.attemptId, removeOnComplete: true, removeOnFail: true }
    let refusal: string | null = null
    await this.#withQueue(workerId, (queue) =>
      queue.add('attempt', order, options).catch((error) => {
        if (error instanceof ReplyError) refusal = firstLine(messageOf(error))
        throw error
      }),
    )
    return refusal
  }

  /** Whether BullMQ says that nobody works on the job: it has stalled, was never taken, or is gone. */
  async isAbandoned(workerId: string, attemptId: string): Promise<boolean> {
    const state = await this.#withQueue(workerId, (queue) => queue.getJobState(attemptId))
    return state !== null && state !== 'active'
  }

  async dequeue(workerId: string, attemptId: string): Promise<void> {
    await this.#withQueue(workerId, (queue) => queue.remove(attemptId))
  }

  close(): void {
    clearInterval(this.#timer)
    for (const workerId of this.#lines.keys()) this.#closeLine(workerId)
    for (const { settle } of this.#pending.values()) settle(null)
    this.#connections.close()
  }

  #noteConnection(): void {
    const { problem } = this.#connections
    if (problem === this.#problem) return
    this.#problem = problem
    if (problem) {
      this.#present.clear()
      for (const { settle } of this.#pending.values()) settle(null)
    } else void this.#connections.publish(CHANNELS.rollCall, {})
    this.#onChange()
  }

  #noteReply(reply: Reply & { id: number }): void {
    const call = this.#pending.get(reply.id)
    // On a slow line, its heartbeats wait behind its replies.
    const sender = call && this.#present.get(call.workerId)
    if (sender) sender.silentBeats = 0
    call?.settle(reply)
  }

  /** Whether the worker is now among those present. */
  #noteCard(card: Card): boolean {
    const before = this.#present.get(card.id)?.card
    if (before && before.connection !== card.connection) {
      for (const { workerId, settle } of this.#pending.values()) if (workerId === card.id) settle(null)
    }
    if (card.state === 'gone') {
      this.#present.delete(card.id)
      this.#closeLine(card.id)
    } else if (before || this.#present.size < MAX_WORKERS) {
      this.#present.set(card.id, { card, silentBeats: 0 })
    }
    if (JSON.stringify({ ...before, holds: [] }) !== JSON.stringify({ ...card, holds: [] })) this.#onChange()
    return this.#present.has(card.id)
  }

  /** Counts beats rather than reading a clock, so that time asleep is held against nobody. */
  #beat(): void {
    this.#connections.probe()
    for (const [workerId, entry] of this.#present) {
      if (++entry.silentBeats < SILENT_BEATS_UNTIL_GONE) continue
      this.#present.delete(workerId)
      this.#onChange()
    }
    for (const { workerId, settle } of this.#pending.values()) if (!this.#present.has(workerId)) settle(null)
    for (const [workerId, line] of this.#lines) {
      if (++line.idleBeats > IDLE_BEATS_UNTIL_CLOSED) this.#closeLine(workerId)
    }
  }

  /** Null when Redis can't say. */
  async #withQueue<Value>(
    workerId: string,
    use: (queue: Queue<Order>) => Promise<Value>,
  ): Promise<Value | null> {
    if (this.problem) return null
    const line = this.#lines.get(workerId) ?? this.#openLine(workerId)
    line.idleBeats = 0
    const timeout = new Promise<null>((resolve) => setTimeout(resolve, QUEUE_TIMEOUT, null))
    return Promise.race([use(line.queue), timeout]).catch(() => {
      this.#closeLine(workerId)
      return null
    })
  }

  #openLine(workerId: string): Line {
    const options = { connection: this.#connections.commands, prefix: QUEUE_PREFIX }
    const queue = new Queue<Order>(queueOf(workerId), { ...options, streams: { events: { maxLen: 100 } } })
    const stallCheck = new Worker(queueOf(workerId), null, { ...options, ...STALLS, autorun: false })
    // `problem` tells of these.
    const ignore = (): void => {}
    queue.on('error', ignore)
    stallCheck.on('error', ignore).startStalledCheckTimer().catch(ignore)
    const line = { queue, stallCheck, idleBeats: 0 }
    this.#lines.set(workerId, line)
    return line
  }

  #closeLine(workerId: string): void {
    const line = this.#lines.get(workerId)
    this.#lines.delete(workerId)
    void Promise.allSettled([line?.queue.close(), line?.stallCheck.close(true)])
  }
}
