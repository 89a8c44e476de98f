import { randomUUID } from 'node:crypto'
import type * as z from 'zod'
import { now } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import { sha256 } from '../../platform/hash.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { phaseRequest } from '../../protocol/ledger/requests.ts'
import type { PhaseCheckpoint } from '../../protocol/ledger/resumable.ts'

const MAX_PHASES = 1_000
const OWNED = 'FROM run_phases WHERE profile_id = ? AND run_id = ?'

export type Phase = z.output<typeof phaseRequest>

/** The phase checkpoints of one resumable run. */
export class Phases {
  readonly #database: Database
  readonly #owner: [profileId: string, runId: string]

  constructor(database: Database, profileId: string, runId: string) {
    this.#database = database
    this.#owner = [profileId, runId]
  }

  /** Oldest first. */
  all(): PhaseCheckpoint[] {
    return this.#select('ORDER BY sequence')
  }

  last(): PhaseCheckpoint | undefined {
    return this.#select('ORDER BY sequence DESC LIMIT 1')[0]
  }

  findRepeat(phase: Phase): PhaseCheckpoint | undefined {
    return this.#select('AND idempotency_key = ?', this.#keyOf(phase))[0]
  }

  add(phase: Phase): PhaseCheckpoint {
    if (this.#database.count(OWNED, ...this.#owner) >= MAX_PHASES) {
      throw new HelmError('too_large', `A run holds at most ${MAX_PHASES} checkpoints. Go on in a new run.`)
    }
    const checkpoint = {
      checkpoint_id: randomUUID(),
      ...phase,
      idempotency_key: this.#keyOf(phase),
      created_at: now(),
    }
    const insert = 'INSERT INTO run_phases (profile_id, run_id, idempotency_key, data) VALUES (?, ?, ?, ?)'
    this.#database.run(insert, ...this.#owner, checkpoint.idempotency_key, JSON.stringify(checkpoint))
    return checkpoint
  }

  /** The keys stand in sorted order, so that any program can work the same key out. */
  #keyOf({ input_hash, output_artifacts, phase, processed_items }: Phase): string {
    const identity = { input_hash, output_artifacts, phase, processed_items, task_id: this.#owner[1] }
    return sha256(JSON.stringify(identity))
  }

  #select(rest: string, ...values: string[]): PhaseCheckpoint[] {
    return this.#database.documents(`SELECT data ${OWNED} ${rest}`, ...this.#owner, ...values)
  }
}
