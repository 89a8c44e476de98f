import type { Migration } from '../../platform/migrations.ts'

export const accessTables: Migration = {
  name: 'access-tables',
  sql: `
    CREATE TABLE paired_clients (
      id TEXT PRIMARY KEY,
      token_hash TEXT NOT NULL UNIQUE,
      data TEXT NOT NULL
    ) STRICT;
  `,
}
