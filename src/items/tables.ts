import type { Migration } from '../platform/migrations.ts'

/** An Item is one JSON document; the columns that queries need are generated from it, so they can't disagree. */
export const itemTables: Migration = {
  name: 'item-tables',
  sql: `
    CREATE TABLE items (
      number INTEGER PRIMARY KEY,
      id TEXT NOT NULL UNIQUE,
      profile_id TEXT NOT NULL,
      status TEXT NOT NULL AS (data ->> 'status') STORED
        CHECK (status IN ('inbox', 'ready', 'active', 'running', 'review', 'done', 'failed', 'cancelled')),
      work_mode TEXT AS (data ->> 'workMode') STORED,
      lane TEXT AS (data ->> 'executionMode') STORED,
      project_slug TEXT AS (data ->> 'projectSlug') STORED,
      external_id TEXT AS (data ->> '$.source.externalId') STORED,
      created_at TEXT AS (data ->> 'createdAt') STORED,
      queued_at TEXT AS (data ->> 'queuedAt') STORED,
      updated_at TEXT AS (data ->> 'updatedAt') STORED,
      cleanup_from TEXT AS (data ->> 'cleanupFrom') STORED,
      data TEXT NOT NULL
    ) STRICT;
    CREATE INDEX items_by_age ON items (profile_id, created_at);
    CREATE INDEX items_by_status ON items (status, profile_id, created_at);
    CREATE INDEX items_by_project ON items (profile_id, project_slug, created_at);
    CREATE INDEX items_open ON items (profile_id, updated_at) WHERE status NOT IN ('done', 'cancelled');
    CREATE INDEX items_archived ON items (profile_id, updated_at) WHERE status IN ('done', 'cancelled');
    CREATE INDEX items_queued ON items (profile_id, lane, queued_at) WHERE status = 'ready' AND work_mode = 'agent';
    CREATE INDEX items_by_source ON items (profile_id, external_id) WHERE external_id IS NOT NULL;
    CREATE INDEX items_to_clean ON items (cleanup_from) WHERE cleanup_from IS NOT NULL;

    CREATE TABLE item_texts (item_id TEXT PRIMARY KEY REFERENCES items (id), data TEXT NOT NULL) STRICT;

    CREATE TABLE item_events (
      id INTEGER PRIMARY KEY,
      item_id TEXT NOT NULL REFERENCES items (id),
      type TEXT NOT NULL,
      payload TEXT NOT NULL,
      created_at TEXT NOT NULL
    ) STRICT;
    CREATE INDEX item_events_by_item ON item_events (item_id);
  `,
}

export const itemSources: Migration = {
  name: 'item-sources',
  sql: `
    -- Every name that an Item's source has had, so that a promoted or moved task is still known.
    CREATE TABLE item_sources (
      profile_id TEXT NOT NULL,
      name TEXT NOT NULL,
      item_id TEXT NOT NULL REFERENCES items (id),
      PRIMARY KEY (profile_id, name)
    ) STRICT, WITHOUT ROWID;
    INSERT OR IGNORE INTO item_sources
      SELECT profile_id, external_id, id FROM items WHERE external_id IS NOT NULL ORDER BY number;
    DROP INDEX items_by_source;
    ALTER TABLE items DROP COLUMN external_id;

    ALTER TABLE items ADD COLUMN watched_from TEXT AS (data ->> 'watchedFrom');
    CREATE INDEX items_watched ON items (watched_from) WHERE watched_from IS NOT NULL;

    UPDATE items SET data = json_insert(data,
      '$.tracker', NULL, '$.wantedBranch', NULL, '$.pullRequest', NULL, '$.repairs', NULL, '$.mending', NULL,
      '$.nextRun.mending', NULL, '$.watchedFrom', iif(data ->> 'prUrl' IS NULL, NULL, updated_at));
    UPDATE item_texts SET data = json_remove(json_insert(data, '$.sourceTask', data -> 'captured'), '$.captured');
  `,
}

export const runContextRevisions: Migration = {
  name: 'run-context-revisions',
  sql: `
    CREATE TABLE run_context_revisions (
      item_id TEXT NOT NULL REFERENCES items (id),
      revision INTEGER NOT NULL,
      markdown TEXT NOT NULL,
      created_at TEXT NOT NULL,
      PRIMARY KEY (item_id, revision)
    ) STRICT;
    INSERT INTO run_context_revisions
      SELECT item_id, data ->> 'runContextRevision', data ->> '$.runContext.markdown', data ->> '$.runContext.updatedAt'
      FROM item_texts WHERE data ->> '$.runContext.updatedAt' IS NOT NULL;
  `,
}

export const trackerLinkFields: Migration = {
  name: 'tracker-link-fields',
  sql: `
    UPDATE items SET data = json_insert(data, '$.tracker.shown', NULL, '$.tracker.commentProblem', NULL)
      WHERE data ->> 'tracker' IS NOT NULL;
  `,
}

export const itemLinks: Migration = {
  name: 'item-links',
  sql: `
    -- An index of dependsOn, by blocker.
    CREATE TABLE item_links (
      blocker_id TEXT NOT NULL REFERENCES items (id),
      item_id TEXT NOT NULL REFERENCES items (id),
      PRIMARY KEY (blocker_id, item_id)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX item_links_by_item ON item_links (item_id);
    CREATE INDEX items_startable ON items (profile_id, lane, queued_at)
      WHERE status = 'ready' AND work_mode = 'agent' AND data ->> '$.blockedBy[0]' IS NULL;

    UPDATE items SET data = json_insert(data,
      '$.planType', NULL, '$.ticketItems', json('{}'), '$.loopProgress', NULL, '$.dependsOn', json('[]'),
      '$.blockedBy', json('[]'), '$.landed', json('{}'), '$.blockedReason', NULL, '$.question', NULL,
      '$.claimedBy', NULL);
  `,
}

export const itemSolvers: Migration = {
  name: 'item-solvers',
  sql: `
    UPDATE items SET data = json_insert(data, '$.selection.solver', NULL, '$.selection.workerLabels', NULL);
  `,
}
