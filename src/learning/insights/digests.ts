import type { Attempts, StoredAttempt } from '../../evidence/attempts.ts'
import type { Timeline } from '../../evidence/timeline.ts'
import type { Database } from '../../platform/database.ts'
import { inSlices } from '../../platform/slices.ts'
import type { Usage } from '../../protocol/attempts.ts'
import type { AgentName } from '../../protocol/values.ts'
import { isSeenThrough, lackedProgram } from '../verdict.ts'

const CATCH_UP_BATCH = 200

export type TryResult = 'passed' | 'missed' | 'unchecked'

export interface Digest {
  itemId: string
  agent: AgentName
  model: string | null
  /** An agent was started, for something other than a merge of the base. */
  hasWorked: boolean
  /** Null when the Attempt says nothing of the agent's work. */
  result: TryResult | null
  /** Its loop went on. */
  continues: boolean
  startedAt: string
  durationMs: number
  /** Null when an agent ran and reported none. */
  costUsd: number | null
}

/** Spares Insights the ledger, whose entries hold whole prompts. */
export class Digests {
  readonly #database: Database
  readonly #attempts: Attempts
  readonly #timeline: Timeline
  readonly #caughtUp = new Set<string>()

  constructor(database: Database, attempts: Attempts, timeline: Timeline) {
    this.#database = database
    this.#attempts = attempts
    this.#timeline = timeline
    attempts.openedOrEnded.on(({ id, profileId }) => this.#add(profileId, id))
  }

  /** The ids of the Items with an ended Attempt that began at that time or later. */
  async itemsSince(profileId: string, since: string): Promise<string[]> {
    if (!this.#caughtUp.has(profileId)) await this.#catchUp(profileId)
    const sql = 'SELECT DISTINCT item_id AS id FROM attempt_digests WHERE profile_id = ? AND started_at >= ?'
    return this.#database.all<{ id: string }>(sql, profileId, since).map(({ id }) => id)
  }

  /** Of every ended Attempt of these Items, oldest first. */
  of(itemIds: string[]): Digest[] {
    return this.#database.documents(
      'SELECT data FROM attempt_digests WHERE item_id IN (SELECT value FROM json_each(?)) ORDER BY sequence',
      JSON.stringify(itemIds),
    )
  }

  /** There may be thousands from before the table was made. */
  async #catchUp(profileId: string): Promise<void> {
    const sql = `SELECT id FROM ledger_tasks WHERE sequence NOT IN (SELECT sequence FROM attempt_digests)
      AND profile_id = ? AND kind = 'attempt' AND id != item_id`
    const missing = this.#database.all<{ id: string }>(sql, profileId)
    await inSlices(missing, CATCH_UP_BATCH, (batch) =>
      this.#database.transaction(() => {
        for (const { id } of batch) this.#add(profileId, id)
      }),
    )
    this.#caughtUp.add(profileId)
  }

  #add(profileId: string, id: string): void {
    const attempt = this.#attempts.ledgerOf(profileId).find(id)
    // One that came with an upgrade has its Item's id, and only a guess for its agent.
    if (!attempt?.state.ending || id === attempt.spec.job.item.id) return
    const sql =
      'INSERT OR IGNORE INTO attempt_digests SELECT sequence, profile_id, ? FROM ledger_tasks WHERE id = ?'
    this.#database.run(sql, JSON.stringify(digestOf(attempt, this.#wasTurnedAway(attempt))), id)
  }

  /** A limit may also come after an hour's work, of which the agent then reports no usage. */
  #wasTurnedAway({ id, state }: StoredAttempt): boolean {
    const outcome = state.ending?.outcome
    if (outcome !== 'login_required' && outcome !== 'usage_limit') return false
    return !state.usage?.outputTokens && this.#timeline.toolUse(id).length === 0
  }
}

function digestOf(attempt: StoredAttempt, wasTurnedAway: boolean): Digest {
  const { spec, state, createdAt } = attempt
  const hasAgent = (state.prompt !== undefined || state.agent !== undefined) && !wasTurnedAway
  return {
    itemId: spec.job.item.id,
    agent: spec.job.selection.agent,
    model: spec.job.selection.model,
    hasWorked: hasAgent && !spec.run.baseUpdate,
    result: resultOf(attempt),
    continues: state.ending?.next !== undefined,
    startedAt: createdAt,
    durationMs: Date.parse(state.finishedAt ?? createdAt) - Date.parse(createdAt),
    costUsd: hasAgent ? costOf(state.usage) : (state.usage?.costUsd ?? 0),
  }
}

/** An agent reports $0 for the tokens of a model whose price it does not know. */
function costOf(usage: Usage | null | undefined): number | null {
  if (!usage || (usage.costUsd === 0 && usage.outputTokens > 0)) return null
  return usage.costUsd
}

function resultOf(attempt: StoredAttempt): TryResult | null {
  const { spec, state } = attempt
  const outcome = state.ending?.outcome
  if (spec.run.baseUpdate || !(isSeenThrough(outcome) || outcome === 'agent_failed')) return null
  const { commands, verification } = state
  // Where nothing can pass, counting the misses alone would make a rate of 0%.
  if (!commands?.verify.length || lackedProgram(attempt)) return 'unchecked'
  if (outcome !== 'succeeded') return 'missed'
  if (verification?.state !== 'passed') return 'unchecked'
  return verification.flags.length === 0 ? 'passed' : 'missed'
}
