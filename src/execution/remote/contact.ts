import { setTimeout as delay } from 'node:timers/promises'
import { SECOND } from '../../platform/clock.ts'
import { parseReply } from '../../platform/validation.ts'
import type { WorkerName } from '../../protocol/attempts.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { Link } from './link.ts'
import { ANSWERS, type Answer, type Method, type Questions } from './wire.ts'

const PAUSE = SECOND / 4
/** A daemon that has just started needs a moment to connect. */
const QUIET_TRIES = 4
/** How long a cancel waits for a worker that says nothing. It is stopped when it is next heard of. */
const CANCEL_PATIENCE = 3 * SECOND

/** The way to the workers, as the config has it at the moment. */
export interface Reach {
  readonly link: Link | null
  readonly lostAfterSeconds: number
}

export class WorkerLost extends Error {}

interface Terms {
  reach: Reach
  worker: WorkerName
  attemptId: string
  signal: AbortSignal
  /** Hears of each try that fails, after the first few. */
  onSilence?(): void
}

/** Calls about one Attempt, which are repeated through any outage until they are answered or the worker is lost. */
export class Contact {
  readonly worker: WorkerName
  readonly reach: Reach
  readonly #terms: Terms

  constructor(terms: Terms) {
    this.worker = terms.worker
    this.reach = terms.reach
    this.#terms = terms
  }

  async ask<Name extends Method>(method: Name, question: Questions[Name]): Promise<Answer<Name>> {
    const { reach, worker, attemptId, signal, onSilence } = this.#terms
    let abandonedFor = 0
    let cancelledFor = 0
    for (let tries = 1; ; tries++) {
      const reply = await reach.link?.call(worker.id, { attemptId, method, question })
      if (reply?.error) throw new HelmError('unavailable', `The worker ${worker.name} failed: ${reply.error}`)
      if (reply) return this.#check(method, reply.answer)

      if (tries > QUIET_TRIES) onSilence?.()
      // While Redis is away nothing is known of the worker, so that time does not count.
      abandonedFor = (await reach.link?.isAbandoned(worker.id, attemptId)) ? abandonedFor + PAUSE : 0
      if (signal.aborted) cancelledFor += PAUSE
      if (abandonedFor >= reach.lostAfterSeconds * SECOND || cancelledFor >= CANCEL_PATIENCE) {
        throw new WorkerLost(`The worker ${worker.name} stopped answering.`)
      }
      await delay(PAUSE)
    }
  }

  #check<Name extends Method>(method: Name, answer: unknown): Answer<Name> {
    return parseReply('It', ANSWERS[method], answer, (problem) => this.disbelieve(problem)) as Answer<Name>
  }

  disbelieve(reason: string): HelmError {
    return new HelmError('invalid_input', `Helm refused what the worker ${this.worker.name} sent. ${reason}`)
  }
}
