import type { Database } from './database.ts'

/** One small durable value. */
export class Setting<Value> {
  readonly #database: Database
  readonly #key: string
  readonly #initial: Value

  constructor(database: Database, key: string, initial: Value) {
    this.#database = database
    this.#key = key
    this.#initial = initial
  }

  get(): Value {
    const stored = this.#database.documents<Value>('SELECT data FROM settings WHERE key = ?', this.#key)
    return stored.length > 0 ? (stored[0] as Value) : this.#initial
  }

  set(value: Value): void {
    this.#database.run('REPLACE INTO settings (key, data) VALUES (?, ?)', this.#key, JSON.stringify(value))
  }
}
