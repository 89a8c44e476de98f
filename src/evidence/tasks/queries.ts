import type { Database } from '../../platform/database.ts'
import {
  FINALIZATION_STATUSES,
  type FinalizationStatus,
  PENDING_CAPTURE,
} from '../../protocol/ledger/capture.ts'
import type { TaskQuery } from '../../protocol/ledger/requests.ts'
import {
  type LedgerSummary,
  TASK_STATUSES,
  type TaskRecord,
  type TaskStatus,
} from '../../protocol/ledger/tasks.ts'
import { toSql } from '../conditions.ts'

export interface TaskFilter extends Omit<TaskQuery, 'folder' | 'limit'> {
  profileId: string
  workspace?: string | undefined
}

const CONDITIONS: Record<keyof TaskFilter, string> = {
  profileId: 'profile_id = ?',
  workspace: 'workspace = ?',
  status: 'status = ?',
  policy: 'policy = ?',
  skill: 'skill = ?',
  since: 'started_at >= ?',
  until: 'started_at < ?',
  failed: "status IN ('failed', 'timeout', 'blocked')",
  finished: "finalization != 'unknown'",
  pending: "finalization IN ('capture_planned', 'capture_partial')",
  review: `finalization != 'capture_written' AND EXISTS (SELECT 1 FROM json_each(data, '$.memory_capture.review_flags')
    WHERE finalization != 'no_capture_needed' OR value ->> 'severity' != 'low')`,
  missing: 'is_missing',
}

interface CountRow {
  status: TaskStatus
  finalization: FinalizationStatus
  is_missing: number
  count: number
}

/** Listings and counts of the ledger's tasks. */
export class TaskQueries {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  newest(filter: TaskFilter, limit: number): TaskRecord[] {
    const [where, values] = toSql(CONDITIONS, filter)
    const sql = `SELECT data FROM task_records WHERE sequence IN
      (SELECT sequence FROM task_records WHERE ${where} ORDER BY sequence DESC LIMIT ?) ORDER BY sequence DESC`
    return this.#database.documents(sql, ...values, limit)
  }

  /** Oldest first, each with the cursor that leads past it. */
  after(filter: TaskFilter, cursor: number, limit: number): { cursor: number; task: TaskRecord }[] {
    const [where, values] = toSql(CONDITIONS, filter)
    const sql = `SELECT sequence, data FROM task_records NOT INDEXED
      WHERE ${where} AND sequence > ? ORDER BY sequence LIMIT ?`
    return this.#database
      .all<{ sequence: number; data: string }>(sql, ...values, cursor, limit)
      .map(({ sequence, data }) => ({ cursor: sequence, task: JSON.parse(data) }))
  }

  summarise(filter: TaskFilter): LedgerSummary {
    const [where, values] = toSql(CONDITIONS, filter)
    // SQLite would take the other index, which saves it a sort and makes it read every task.
    const index = filter.workspace || filter.since ? 'by_workspace' : 'counted'
    const sql = `SELECT status, finalization, is_missing, count(*) AS count FROM task_records INDEXED BY task_records_${index}
      WHERE ${where} GROUP BY status, finalization, is_missing`
    const summary: LedgerSummary = {
      tasks: 0,
      status_counts: zeroes(TASK_STATUSES),
      finalization_counts: zeroes(FINALIZATION_STATUSES),
      pending_captures: 0,
      missing_observations: 0,
    }
    for (const { status, finalization, is_missing, count } of this.#database.all<CountRow>(sql, ...values)) {
      summary.tasks += count
      summary.status_counts[status] += count
      summary.finalization_counts[finalization] += count
      if (PENDING_CAPTURE.includes(finalization)) summary.pending_captures += count
      if (is_missing) summary.missing_observations += count
    }
    return summary
  }

  /** The folders that the Profile's ledger knows anything of. */
  workspaces(profileId: string): string[] {
    const known = ['task_records', 'resumable_runs', 'specialists', 'memory_operations'].flatMap((table) =>
      this.#database.all<{ workspace: string }>(
        `SELECT DISTINCT workspace FROM ${table} WHERE profile_id = ?`,
        profileId,
      ),
    )
    return [...new Set(known.map(({ workspace }) => workspace))].sort()
  }

  /** In every Profile. */
  openCommandIds(): string[] {
    const sql = "SELECT id FROM task_records WHERE status IN ('queued', 'running') AND kind = 'command'"
    return this.#database.all<{ id: string }>(sql).map(({ id }) => id)
  }

  /** Attempts whose record is absent or may be behind, oldest first, in every Profile. */
  unsettledAttempts(): { id: string; profileId: string }[] {
    return this.#database.all(
      `SELECT task.id, task.profile_id AS profileId FROM ledger_tasks AS task LEFT JOIN task_records AS record USING (id)
       WHERE task.kind = 'attempt' AND coalesce(record.status, 'running') = 'running' ORDER BY task.sequence`,
    )
  }
}

function zeroes<Key extends string>(keys: readonly Key[]): Record<Key, number> {
  return Object.fromEntries(keys.map((key) => [key, 0])) as Record<Key, number>
}
