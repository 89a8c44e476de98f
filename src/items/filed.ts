import type { Database } from '../platform/database.ts'

/** How many Items someone has filed since then, whatever has become of them. `by` is as their events have it. */
export function countFiled(database: Database, profileId: string, by: string, since: string): number {
  const from = `FROM items JOIN item_events ON item_id = items.id
    WHERE profile_id = ? AND items.created_at >= ? AND type = 'item_filed' AND payload ->> 'by' = ?`
  return database.count(from, profileId, since, by)
}
