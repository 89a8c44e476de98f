import { HelmError } from '../protocol/errors.ts'
import { now } from './clock.ts'
import type { Database } from './database.ts'

/** Once released, a migration is never edited, removed or reordered: a change is a new one. */
export interface Migration {
  name: string
  sql: string
}

export const platformTables: Migration = {
  name: 'platform-tables',
  sql: `
    CREATE TABLE settings (key TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT;

    CREATE TABLE timers (
      kind TEXT NOT NULL,
      key TEXT NOT NULL,
      due_at TEXT NOT NULL,
      PRIMARY KEY (kind, key)
    ) STRICT;
    CREATE INDEX timers_by_time ON timers (due_at);

    CREATE TABLE outbox (
      id TEXT PRIMARY KEY,
      kind TEXT NOT NULL,
      data TEXT NOT NULL,
      failures INTEGER NOT NULL DEFAULT 0,
      created_at TEXT NOT NULL
    ) STRICT;
  `,
}

/** The migrations that the database lacks. Only reads, and refuses a database from a newer Helm. */
export function pendingMigrations(database: Database, known: readonly Migration[]): Migration[] {
  if (!database.hasTable('migrations')) return [...known]
  const applied = database.all<{ name: string }>('SELECT name FROM migrations').map((row) => row.name)
  const unknown = applied.find((name) => !known.some((migration) => migration.name === name))
  if (unknown) throw newerDatabase(`it has the migration "${unknown}"`)
  return known.filter((migration) => !applied.includes(migration.name))
}

export function newerDatabase(evidence: string): HelmError {
  return new HelmError(
    'unsupported',
    `The database was written by a newer Helm (${evidence}) and was left untouched. ` +
      'Upgrade Helm, or restore a backup that this version made.',
  )
}

export function applyMigrations(database: Database, migrations: readonly Migration[]): void {
  database.transaction(() => {
    database.script('CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)')
    for (const migration of migrations) {
      database.script(migration.sql)
      database.run('INSERT INTO migrations (name, applied_at) VALUES (?, ?)', migration.name, now())
    }
  })
}
