import type { Migration } from '../platform/migrations.ts'
import { parseItemNumber } from '../protocol/values.ts'

const MAX_WORDS = 12
/** The index splits text at spaces, which these scripts do without. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u

/** Triggers keep the index, so no way of writing an Item can forget it. */
export const itemSearch: Migration = {
  name: 'item-search',
  sql: `
    CREATE VIEW item_words AS
      SELECT number, id, concat_ws(' ',
        items.data ->> 'title', items.data ->> 'displayName', items.data ->> 'resultSummary',
        items.data ->> '$.workspace.branch', items.data ->> '$.source.externalId',
        coalesce(texts.data ->> '$.sourceTask.description', texts.data ->> 'prompt'),
        texts.data ->> '$.runContext.markdown',
        (SELECT group_concat(value ->> 'body', ' ') FROM json_each(texts.data, '$.sourceTask.comments'))
      ) AS text
      FROM items JOIN item_texts AS texts ON texts.item_id = items.id;

    CREATE VIRTUAL TABLE item_search USING fts5 (
      text, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
    );
    INSERT INTO item_search (rowid, text) SELECT number, text FROM item_words;

    CREATE TRIGGER item_search_on_insert AFTER INSERT ON item_texts BEGIN
      INSERT INTO item_search (rowid, text) SELECT number, text FROM item_words WHERE id = new.item_id;
    END;
    CREATE TRIGGER item_search_on_texts AFTER UPDATE ON item_texts BEGIN
      REPLACE INTO item_search (rowid, text) SELECT number, text FROM item_words WHERE id = new.item_id;
    END;
    CREATE TRIGGER item_search_on_item AFTER UPDATE ON items
    WHEN json_extract(old.data, '$.title', '$.displayName', '$.resultSummary', '$.workspace.branch', '$.source.externalId')
      != json_extract(new.data, '$.title', '$.displayName', '$.resultSummary', '$.workspace.branch', '$.source.externalId')
    BEGIN
      REPLACE INTO item_search (rowid, text) SELECT number, text FROM item_words WHERE id = new.id;
    END;
  `,
}

export interface Condition {
  sql: string
  values: (string | number)[]
}

export interface Search extends Condition {
  /** What to select from, and in which order, newest first. */
  source: string
  order: string
}

export const BY_AGE = { source: 'items', order: 'created_at DESC, number DESC' }

/** In the index's own order, so that a page ends the search however many Items match. */
const BY_INDEX = {
  source: 'item_search CROSS JOIN items ON number = item_search.rowid',
  order: 'item_search.rowid DESC',
}

/** Matches the Item of that number, and those in which every word begins some word. */
export function planSearch(query: string): Search {
  const words = query.replaceAll('\0', ' ').split(/\s+/).filter(Boolean).slice(0, MAX_WORDS)
  const unspaced = words.filter((word) => UNSPACED.test(word))
  // Quoted, so that nothing a person types is taken for the index's own syntax.
  const phrases = words
    .filter((word) => !unspaced.includes(word) && /[\p{L}\p{N}]/u.test(word))
    .map((word) => `"${word.replaceAll('"', '""')}"*`)
  const scanned = phrases.length > 0 ? unspaced : words

  const tests = scanned.map(
    () => '(SELECT instr(text, ?) FROM item_words WHERE item_words.number = items.number)',
  )
  const values = phrases.length > 0 ? [...scanned, phrases.join(' ')] : scanned
  const number = parseItemNumber(query)
  if (phrases.length > 0 && number === null) {
    return { ...BY_INDEX, sql: [...tests, 'item_search MATCH ?'].join(' AND '), values }
  }

  if (phrases.length > 0) tests.push('number IN (SELECT rowid FROM item_search WHERE item_search MATCH ?)')
  const sql = `(number = ? OR (${tests.join(' AND ') || 'false'}))`
  return { ...BY_AGE, sql, values: [number ?? 0, ...values] }
}
