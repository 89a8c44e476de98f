import Sqlite from 'better-sqlite3'
import { type HelmError, messageOf } from '../protocol/errors.ts'
import { asStorageError } from './storage-errors.ts'

type Parameter = string | number | null

/** In KiB. The system caches the file anyway, and the addon's default of 16 MB is never given back. */
const SMALL_CACHE = 'PRAGMA cache_size = -1000'
/** In pages. Requests wait while the log is written back, and the default of 1,000 takes some 20 ms. */
const SHORT_CHECKPOINTS = 'PRAGMA wal_autocheckpoint = 250'

/** The daemon's one connection. Statements are prepared once, and transactions nest. */
export class Database {
  readonly #connection: Sqlite.Database
  readonly #inTransaction: (work: () => unknown) => unknown
  readonly #statements = new Map<string, Sqlite.Statement<Parameter[]>>()
  readonly #afterCommit: (() => void)[] = []
  #damage: HelmError | null = null

  constructor(path: string, options: Sqlite.Options = {}) {
    this.#connection = new Sqlite(path, options)
    this.#inTransaction = this.#connection.transaction((work) => work())
  }

  /** Changes the file, so it comes after the checks that may refuse it. */
  prepareForWriting(): void {
    this.script('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON')
    this.script(SMALL_CACHE)
    this.script(SHORT_CHECKPOINTS)
  }

  script(sql: string): void {
    this.#connection.exec(sql)
  }

  /** Set once any statement has met damage. From then on every write is refused. */
  get damage(): HelmError | null {
    return this.#damage
  }

  run(sql: string, ...parameters: Parameter[]): Sqlite.RunResult {
    if (this.#damage) throw this.#damage
    return this.#guard(() => this.#statement(sql).run(...parameters))
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#guard(() => this.#statement(sql).get(...parameters) as Row | undefined)
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#guard(() => this.#statement(sql).all(...parameters) as Row[])
  }

  /** For a query whose `data` column holds JSON. */
  documents<Document>(sql: string, ...parameters: Parameter[]): Document[] {
    return this.all<{ data: string }>(sql, ...parameters).map((row) => JSON.parse(row.data))
  }

  /** `from` is a query from its FROM on. */
  count(from: string, ...parameters: Parameter[]): number {
    return this.get<{ count: number }>(`SELECT count(*) AS count ${from}`, ...parameters)?.count ?? 0
  }

  hasTable(name: string): boolean {
    return this.get("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", name) !== undefined
  }

  transaction<Result>(work: () => Result): Result {
    const result = this.#transact(work)
    this.#announce()
    return result
  }

  /** For what can be made again after a power cut: the commit does not wait for the disk. The next usual one does. */
  unsyncedTransaction<Result>(work: () => Result): Result {
    if (this.#connection.inTransaction) return this.transaction(work)
    this.script('PRAGMA synchronous = NORMAL')
    try {
      return this.#transact(work)
    } finally {
      this.script('PRAGMA synchronous = FULL')
      this.#announce()
    }
  }

  /** Nobody hears of a change before it is durable, or of one that was rolled back. */
  afterCommit(effect: () => void): void {
    if (this.#connection.inTransaction) this.#afterCommit.push(effect)
    else effect()
  }

  /** A consistent copy, made in slices so that the daemon keeps answering. */
  async copyTo(path: string): Promise<void> {
    await this.#connection.backup(path)
  }

  /** What SQLite finds wrong with the file, or null. It reads every page. */
  findDamage(): string | null {
    try {
      this.script(SMALL_CACHE)
      const verdict = this.#connection.pragma('quick_check(1)', { simple: true })
      return verdict === 'ok' ? null : String(verdict)
    } catch (error) {
      return messageOf(error)
    }
  }

  close(): void {
    this.#connection.close()
  }

  #transact<Result>(work: () => Result): Result {
    const waitingBefore = this.#afterCommit.length
    try {
      return this.#inTransaction(work) as Result
    } catch (error) {
      this.#afterCommit.length = waitingBefore
      throw error
    }
  }

  #announce(): void {
    if (!this.#connection.inTransaction) for (const effect of this.#afterCommit.splice(0)) effect()
  }

  #guard<Result>(access: () => Result): Result {
    try {
      return access()
    } catch (error) {
      const explained = asStorageError(error)
      if (explained?.code === 'storage_damaged') this.#damage = explained
      throw explained ?? error
    }
  }

  #statement(sql: string): Sqlite.Statement<Parameter[]> {
    let statement = this.#statements.get(sql)
    if (!statement) {
      statement = this.#connection.prepare<Parameter[]>(sql)
      this.#statements.set(sql, statement)
    }
    return statement
  }
}
