import type { Database } from '../platform/database.ts'
import { HelmError } from '../protocol/errors.ts'
import { truncate } from '../protocol/text.ts'

const SHORTEST_PREFIX = 6
const MOST_MATCHES = 5

/** A table of JSON documents with the columns `id` and `profile_id`, and how to speak of one. */
export interface Collection {
  table: string
  noun: string
  listCommand: string
}

/** The first few of a Profile's documents whose id begins so. */
export function findByPrefix<Document>(
  database: Database,
  table: string,
  profileId: string,
  prefix: string,
): Document[] {
  // Without the hint, SQLite looks for a prefix by reading all of the Profile's rows.
  const sql = `SELECT data FROM ${table} WHERE likely(profile_id = ?) AND id >= ? AND id < ? LIMIT ?`
  return database.documents(sql, profileId, prefix, `${prefix}~`, MOST_MATCHES)
}

/** The document with that id, or the only one whose generated id begins so. */
export function findByReference<Document>(
  database: Database,
  { table, noun }: Collection,
  profileId: string,
  reference: string,
): Document | undefined {
  const sql = `SELECT data FROM ${table} WHERE likely(profile_id = ?) AND id = ?`
  const [exact] = database.documents<Document>(sql, profileId, reference)
  if (exact) return exact

  const mayBePrefix = reference.length >= SHORTEST_PREFIX && /^[\da-f-]+$/.test(reference)
  const matches = mayBePrefix ? findByPrefix<Document>(database, table, profileId, reference) : []
  if (matches.length < 2) return matches[0]
  throw new HelmError('invalid_input', `More than one ${noun} begins with ${reference}. Give more of its id.`)
}

export function requireByReference<Document>(
  database: Database,
  collection: Collection,
  profileId: string,
  reference: string,
): Document {
  const found = findByReference<Document>(database, collection, profileId, reference)
  if (found) return found
  throw new HelmError(
    'not_found',
    `This Profile has no ${collection.noun} "${truncate(reference, 100)}". \`${collection.listCommand}\` lists them.`,
  )
}
