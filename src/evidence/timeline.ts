import type { KeyedActivity } from '../execution/job.ts'
import type { Item } from '../items/item.ts'
import { now } from '../platform/clock.ts'
import type { Database } from '../platform/database.ts'
import { Signal } from '../platform/signal.ts'
import type { Activity, TimelineEntry } from '../protocol/attempts.ts'

type Owner = Pick<Item, 'id' | 'profileId'>
type ToolCall = Extract<Activity, { type: 'tool_call' }>

interface TimelineRow {
  id: number
  item_id: string
  attempt_id: string
  created_at: string
  data: string
}

/** What happened in each Attempt, in order. */
export class Timeline {
  /** Fires after the commit. */
  readonly appended = new Signal<{ profileId: string; entry: TimelineEntry }>()
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  /** An activity whose key the Attempt already has is dropped. */
  append(item: Owner, attemptId: string, activities: readonly KeyedActivity[]): void {
    if (activities.length === 0) return
    const at = now()
    const insert =
      'INSERT OR IGNORE INTO timeline (item_id, attempt_id, key, created_at, data) VALUES (?, ?, ?, ?, ?)'
    // What a power cut takes is read again from the step's files, or was about a phase that is done again.
    this.#database.unsyncedTransaction(() => {
      for (const [key, activity] of activities) {
        const result = this.#database.run(insert, item.id, attemptId, key, at, JSON.stringify(activity))
        if (result.changes === 0) continue
        // Spread last: fields added after a spread give each object a shape of its own, which V8 keeps for long.
        const entry = { id: Number(result.lastInsertRowid), itemId: item.id, attemptId, at, ...activity }
        this.#database.afterCommit(() => this.appended.emit({ profileId: item.profileId, entry }))
      }
    })
  }

  after(item: Owner, id: number, limit: number): TimelineEntry[] {
    const sql = 'SELECT * FROM timeline WHERE item_id = ? AND id > ? ORDER BY id LIMIT ?'
    return this.#database.all<TimelineRow>(sql, item.id, id, limit).map(toEntry)
  }

  /** Oldest first. */
  latest(item: Owner, limit: number): TimelineEntry[] {
    const sql = 'SELECT * FROM timeline WHERE item_id = ? ORDER BY id DESC LIMIT ?'
    return this.#database.all<TimelineRow>(sql, item.id, limit).map(toEntry).reverse()
  }

  /** The Attempt's tool calls and their results, in order. */
  toolUse(attemptId: string): TimelineEntry[] {
    const sql = `SELECT * FROM timeline WHERE attempt_id = ? AND data ->> 'type' IN ('tool_call', 'tool_result') ORDER BY id`
    return this.#database.all<TimelineRow>(sql, attemptId).map(toEntry)
  }

  /** The Attempt's tool calls that have no result. None where its timeline is full, since that can't be told. */
  unansweredCalls(attemptId: string): ToolCall[] {
    const isFull = "SELECT 1 FROM timeline WHERE attempt_id = ? AND key LIKE '%:full'"
    if (this.#database.get(isFull, attemptId)) return []
    const ofType = "FROM timeline WHERE attempt_id = ? AND data ->> 'type' = ?"
    const sql = `SELECT data ${ofType} AND data ->> 'callId' NOT IN (SELECT data ->> 'callId' ${ofType}) ORDER BY id`
    return this.#database.documents(sql, attemptId, 'tool_call', attemptId, 'tool_result')
  }
}

function toEntry(row: TimelineRow): TimelineEntry {
  return {
    ...JSON.parse(row.data),
    id: row.id,
    itemId: row.item_id,
    attemptId: row.attempt_id,
    at: row.created_at,
  }
}
