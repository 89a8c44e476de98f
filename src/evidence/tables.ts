import type { Migration } from '../platform/migrations.ts'

export const evidenceTables: Migration = {
  name: 'evidence-tables',
  sql: `
    CREATE TABLE ledger_tasks (
      sequence INTEGER PRIMARY KEY,
      id TEXT NOT NULL UNIQUE,
      profile_id TEXT NOT NULL,
      kind TEXT NOT NULL,
      item_id TEXT,
      created_at TEXT NOT NULL,
      data TEXT NOT NULL
    ) STRICT;
    CREATE INDEX ledger_tasks_by_item ON ledger_tasks (item_id);

    CREATE TABLE ledger_entries (
      sequence INTEGER PRIMARY KEY,
      task_id TEXT NOT NULL REFERENCES ledger_tasks (id),
      created_at TEXT NOT NULL,
      data TEXT NOT NULL
    ) STRICT;
    CREATE INDEX ledger_entries_by_task ON ledger_entries (task_id);

    CREATE TRIGGER ledger_tasks_stay BEFORE UPDATE ON ledger_tasks
      BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END;
    CREATE TRIGGER ledger_tasks_remain BEFORE DELETE ON ledger_tasks
      BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END;
    CREATE TRIGGER ledger_entries_stay BEFORE UPDATE ON ledger_entries
      BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END;
    CREATE TRIGGER ledger_entries_remain BEFORE DELETE ON ledger_entries
      BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END;

    CREATE TABLE timeline (
      id INTEGER PRIMARY KEY,
      item_id TEXT NOT NULL,
      attempt_id TEXT NOT NULL REFERENCES ledger_tasks (id),
      key TEXT NOT NULL,
      created_at TEXT NOT NULL,
      data TEXT NOT NULL,
      UNIQUE (attempt_id, key)
    ) STRICT;
    CREATE INDEX timeline_by_item ON timeline (item_id);
  `,
}
