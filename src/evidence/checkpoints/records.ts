import type { Database } from '../../platform/database.ts'
import type { Checkpoint } from '../../protocol/ledger/checkpoints.ts'
import { findByPrefix } from '../references.ts'

/** One Profile's checkpoints in the database. Their files are in git. */
export class CheckpointRecords {
  readonly #database: Database
  readonly #profileId: string

  constructor(database: Database, profileId: string) {
    this.#database = database
    this.#profileId = profileId
  }

  add(checkpoint: Checkpoint): void {
    const { checkpoint_id, workspace, task_id, created_at } = checkpoint
    this.#database.run(
      'INSERT INTO checkpoints (id, profile_id, workspace, task_id, created_at, data) VALUES (?, ?, ?, ?, ?, ?)',
      ...[checkpoint_id, this.#profileId, workspace, task_id, created_at, JSON.stringify(checkpoint)],
    )
  }

  remove({ checkpoint_id }: Checkpoint): void {
    this.#database.run('DELETE FROM checkpoints WHERE id = ?', checkpoint_id)
  }

  /** In any Profile, since two may share a repository. */
  isTaken(id: string): boolean {
    return this.#database.get('SELECT 1 FROM checkpoints WHERE id = ?', id) !== undefined
  }

  startingWith(prefix: string): Checkpoint[] {
    return findByPrefix(this.#database, 'checkpoints', this.#profileId, prefix)
  }

  firstOfTask(taskId: string): Checkpoint | undefined {
    return this.#select('task_id = ? ORDER BY sequence LIMIT 1', taskId)[0]
  }

  newestBefore(workspace: string, time: string): Checkpoint | undefined {
    return this.#select('workspace = ? AND created_at < ? ORDER BY sequence DESC LIMIT 1', workspace, time)[0]
  }

  /** Newest first. */
  list(workspace: string | undefined, limit: number): Checkpoint[] {
    const page = 'ORDER BY sequence DESC LIMIT ?'
    return workspace === undefined
      ? this.#select(`TRUE ${page}`, limit)
      : this.#select(`workspace = ? ${page}`, workspace, limit)
  }

  /**
   * Those beyond the newest `keep`. The ones of tasks are counted apart, so that they never push out one that a
   * person took, or the only copy of what a restore replaced.
   */
  surplus(workspace: string, keep: number, limit: number): Checkpoint[] {
    return ['IS NULL', 'IS NOT NULL'].flatMap((kind) =>
      this.#select(
        `workspace = ? AND task_id ${kind} ORDER BY sequence DESC LIMIT ? OFFSET ?`,
        workspace,
        limit,
        keep,
      ),
    )
  }

  #select(condition: string, ...parameters: (string | number)[]): Checkpoint[] {
    const sql = `SELECT data FROM checkpoints WHERE profile_id = ? AND ${condition}`
    return this.#database.documents(sql, this.#profileId, ...parameters)
  }
}
