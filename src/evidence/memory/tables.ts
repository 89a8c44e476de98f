import type { Migration } from '../../platform/migrations.ts'

/** `memory_log` is each operation with what later rows say of it. */
export const memoryTables: Migration = {
  name: 'memory-tables',
  sql: `
    CREATE TABLE memory_operations (
      sequence INTEGER PRIMARY KEY,
      id TEXT NOT NULL UNIQUE,
      profile_id TEXT NOT NULL,
      workspace TEXT AS (data ->> 'workspace') STORED,
      subject TEXT AS (data ->> 'subject') STORED,
      operation TEXT AS (data ->> 'operation') STORED,
      task_id TEXT AS (data ->> 'task_id') STORED,
      undoes_id TEXT AS (iif(operation = 'rollback', data ->> 'prior_id', NULL)) STORED,
      supersedes_id TEXT AS (data ->> 'supersedes_id') STORED,
      is_doubtful INTEGER AS (json_array_length(data, '$.review_reasons') > 0) STORED,
      data TEXT NOT NULL
    ) STRICT;
    CREATE INDEX memory_operations_by_subject ON memory_operations (profile_id, workspace, subject);
    CREATE INDEX memory_operations_doubtful ON memory_operations (profile_id) WHERE is_doubtful;
    CREATE INDEX memory_operations_by_task ON memory_operations (task_id);
    CREATE INDEX memory_operations_undoing ON memory_operations (undoes_id);
    CREATE INDEX memory_operations_superseding ON memory_operations (supersedes_id);

    CREATE TABLE memory_approvals (
      operation_id TEXT PRIMARY KEY REFERENCES memory_operations (id),
      data TEXT NOT NULL
    ) STRICT;

    CREATE TRIGGER memory_operations_stay BEFORE UPDATE ON memory_operations
      BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END;
    CREATE TRIGGER memory_operations_remain BEFORE DELETE ON memory_operations
      BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END;

    CREATE VIEW memory_log AS
    SELECT sequence, id, profile_id, workspace, subject, operation, task_id,
      is_doubtful, mode, rolled_back_by, superseded_by,
      json_set(recorded, '$.mode', mode, '$.approval', json(approval),
        '$.rolled_back_by', rolled_back_by, '$.superseded_by', superseded_by) AS data
    FROM (
      SELECT own.*, own.data AS recorded, approval.data AS approval,
        CASE
          WHEN approval.data IS NOT NULL THEN 'approved'
          WHEN own.is_doubtful THEN 'suggested'
          ELSE 'automatic'
        END AS mode,
        (SELECT id FROM memory_operations WHERE undoes_id = own.id) AS rolled_back_by,
        (SELECT id FROM memory_operations AS later WHERE supersedes_id = own.id
          AND NOT EXISTS (SELECT 1 FROM memory_operations WHERE undoes_id = later.id)) AS superseded_by
      FROM memory_operations AS own LEFT JOIN memory_approvals AS approval ON approval.operation_id = own.id
    );
  `,
}
