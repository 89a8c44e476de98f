import type { Migration } from '../../platform/migrations.ts'

export const execTables: Migration = {
  name: 'exec-tables',
  sql: `
    CREATE TABLE exec_runs (
      id INTEGER PRIMARY KEY AUTOINCREMENT,
      source TEXT NOT NULL,
      alias TEXT NOT NULL,
      cmd TEXT NOT NULL,
      started_at TEXT NOT NULL,
      state TEXT NOT NULL,
      exit INTEGER,
      duration_ms INTEGER,
      omitted_lines INTEGER NOT NULL DEFAULT 0,
      lines TEXT NOT NULL DEFAULT '[]'
    ) STRICT;`,
}
