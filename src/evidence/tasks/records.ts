import type { Database } from '../../platform/database.ts'
import { Signal } from '../../platform/signal.ts'
import type { TaskRecord } from '../../protocol/ledger/tasks.ts'
import { Ledger } from '../ledger.ts'
import { type Collection, findByReference, requireByReference } from '../references.ts'

const TASKS: Collection = { table: 'task_records', noun: 'task', listCommand: 'helm ops tasks --all' }

/** The entries that make up a record. An Attempt has others too, which are its journal. */
interface RecordEntry {
  record: Partial<TaskRecord>
}

export interface OwnedTask {
  profileId: string
  task: TaskRecord
}

/** Every task of the ledger in one form. A change is an entry in the ledger, written with the sum that it gives. */
export class TaskRecords {
  /** Fires after the commit. */
  readonly changed = new Signal<OwnedTask>()
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  /** An Attempt is in the ledger already, with its job. */
  add(profileId: string, task: TaskRecord): TaskRecord {
    return this.#database.transaction(() => {
      const ledger = this.#ledgerOf(profileId, task)
      if (task.kind === 'command') ledger.open(task.task_id, null, {}, task.started_at)
      ledger.append(task.task_id, { record: task })
      const insert = 'INSERT INTO task_records (id, profile_id, data) VALUES (?, ?, ?)'
      this.#database.run(insert, task.task_id, profileId, JSON.stringify(task))
      this.#database.afterCommit(() => this.changed.emit({ profileId, task }))
      return task
    })
  }

  /** `change` is given the task as it is now, so that nothing which came in meanwhile is overwritten. */
  update(id: string, change: (task: TaskRecord) => Partial<TaskRecord>): TaskRecord {
    return this.#database.transaction(() => {
      const found = this.findAnywhere(id)
      if (!found) throw new Error(`The ledger has no task ${id}.`)
      const { profileId } = found
      const record = change(found.task)
      const task = { ...found.task, ...record }
      this.#ledgerOf(profileId, task).append(id, { record })
      this.#database.run('UPDATE task_records SET data = ? WHERE id = ?', JSON.stringify(task), id)
      this.#database.afterCommit(() => this.changed.emit({ profileId, task }))
      return task
    })
  }

  /** Takes an id or its beginning, as `require` does. */
  find(profileId: string, reference: string): TaskRecord | undefined {
    return findByReference(this.#database, TASKS, profileId, reference)
  }

  require(profileId: string, reference: string): TaskRecord {
    return requireByReference(this.#database, TASKS, profileId, reference)
  }

  /** For a command that ends after the active Profile has changed. */
  findAnywhere(id: string): OwnedTask | undefined {
    const row = this.#database.get<{ profile_id: string; data: string }>(
      'SELECT profile_id, data FROM task_records WHERE id = ?',
      id,
    )
    return row && { profileId: row.profile_id, task: JSON.parse(row.data) }
  }

  /** The whole task after each of its changes, oldest first. */
  historyOf(id: string): TaskRecord[] {
    const sql = 'SELECT data FROM ledger_entries WHERE task_id = ? ORDER BY sequence'
    const history: TaskRecord[] = []
    for (const { record } of this.#database.documents<Partial<RecordEntry>>(sql, id)) {
      if (record) history.push({ ...history.at(-1), ...record } as TaskRecord)
    }
    return history
  }

  #ledgerOf(profileId: string, { kind }: TaskRecord): Ledger<object, RecordEntry> {
    return new Ledger(this.#database, profileId, kind)
  }
}
