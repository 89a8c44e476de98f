import { now } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import type { Signal } from '../../platform/signal.ts'
import type { MemoryOperation } from '../../protocol/ledger/memory.ts'
import { toSql } from '../conditions.ts'
import { type Collection, requireByReference } from '../references.ts'

const OPERATIONS: Collection = {
  table: 'memory_log',
  noun: 'memory operation',
  listCommand: 'helm memory history --all',
}

/** An operation as it is stored, before anything has become of it. */
export type NewOperation = Omit<MemoryOperation, 'mode' | 'approval' | 'rolled_back_by' | 'superseded_by'>

export interface MemoryFilter {
  profileId: string
  workspace?: string | undefined
  subject?: string | undefined
  taskId?: string | undefined
  operation?: string | undefined
  /** Neither a rollback nor rolled back. */
  standing?: boolean
  /** The record by which a memory is in use now. */
  current?: boolean | undefined
  review?: boolean | undefined
  unknownTask?: boolean
  lostGrounds?: boolean
}

const STANDING = "operation != 'rollback' AND rolled_back_by IS NULL"
const TASK = 'SELECT 1 FROM task_records AS task WHERE task.profile_id = own.profile_id AND task.id ='

const CONDITIONS: Record<keyof MemoryFilter, string> = {
  profileId: 'profile_id = ?',
  workspace: 'workspace = ?',
  subject: 'subject = ?',
  taskId: 'task_id = ?',
  operation: 'operation = ?',
  standing: STANDING,
  current: `operation != 'archive' AND superseded_by IS NULL AND sequence = (SELECT max(sequence) FROM memory_log
    WHERE profile_id = own.profile_id AND workspace = own.workspace AND subject = own.subject AND ${STANDING})`,
  // The first term follows from the second, and lets every status request use an index.
  review: "is_doubtful AND mode = 'suggested' AND rolled_back_by IS NULL",
  unknownTask: `task_id IS NOT NULL AND NOT EXISTS (${TASK} own.task_id)`,
  // A supersession that was known at the time has been before a person already.
  lostGrounds: `own.data ->> 'rung' IN ('semantic', 'procedural') AND EXISTS (
    ${TASK} coalesce(own.task_id, own.data ->> '$.episode.task_id') AND (
      task.data ->> '$.rollback.state' = 'done' OR (
        task.data ->> '$.memory_capture.supersession.superseded_by' IS NOT NULL
        AND 'superseded_task' NOT IN (SELECT value FROM json_each(own.data, '$.review_reasons')))))`,
}

/** The rows of memory operations, and of their approvals. Both are only ever added. */
export class MemoryLog {
  readonly #database: Database
  readonly #changed: Signal<{ profileId: string }>

  constructor(database: Database, changed: Signal<{ profileId: string }>) {
    this.#database = database
    this.#changed = changed
  }

  add(profileId: string, operation: NewOperation, approver?: string): MemoryOperation {
    const { operation_id } = operation
    return this.#database.transaction(() => {
      const insert = 'INSERT INTO memory_operations (id, profile_id, data) VALUES (?, ?, ?)'
      this.#database.run(insert, operation_id, profileId, JSON.stringify(operation))
      return approver
        ? this.approve(profileId, operation_id, approver)
        : this.#announce(profileId, operation_id)
    })
  }

  /** The first approval is the one that is kept. */
  approve(profileId: string, id: string, by: string): MemoryOperation {
    const insert = 'INSERT OR IGNORE INTO memory_approvals (operation_id, data) VALUES (?, ?)'
    this.#database.run(insert, id, JSON.stringify({ by, at: now() }))
    return this.#announce(profileId, id)
  }

  /** Takes an id or its beginning. */
  require(profileId: string, reference: string): MemoryOperation {
    return requireByReference(this.#database, OPERATIONS, profileId, reference)
  }

  newest(filter: MemoryFilter, limit: number): MemoryOperation[] {
    const [where, values] = toSql(CONDITIONS, filter)
    const sql = `SELECT data FROM memory_log WHERE sequence IN
      (SELECT sequence FROM memory_log AS own WHERE ${where} ORDER BY sequence DESC LIMIT ?) ORDER BY sequence DESC`
    return this.#database.documents(sql, ...values, limit)
  }

  count(filter: MemoryFilter): number {
    const [where, values] = toSql(CONDITIONS, filter)
    return this.#database.count(`FROM memory_log AS own WHERE ${where}`, ...values)
  }

  #announce(profileId: string, id: string): MemoryOperation {
    this.#database.afterCommit(() => this.#changed.emit({ profileId }))
    return this.require(profileId, id)
  }
}
