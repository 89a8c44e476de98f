import { type Item, labelOf } from '../items/item.ts'
import type { Database } from '../platform/database.ts'
import { Signal } from '../platform/signal.ts'
import { HelmError } from '../protocol/errors.ts'
import type { LineComment, Review } from '../protocol/review.ts'
import { formatCount } from '../protocol/text.ts'
import { LIMITS } from '../protocol/values.ts'
import type { CommitRange } from '../workspaces/diff.ts'

/** What a person has marked, written and read, kept until they send or undo it. */
export class ReviewStore {
  /** Fires after the commit. */
  readonly changed = new Signal<Pick<Item, 'id' | 'profileId'>>()
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  viewed(item: Item): Review['viewed'] {
    const sql = 'SELECT path, fingerprint FROM review_marks WHERE item_id = ?'
    const marks = this.#database.all<{ path: string; fingerprint: string }>(sql, item.id)
    return Object.fromEntries(marks.map(({ path, fingerprint }) => [path, fingerprint]))
  }

  /** Oldest first. */
  comments(item: Item): LineComment[] {
    const sql = 'SELECT data FROM review_comments WHERE item_id = ? ORDER BY position'
    return this.#database.documents(sql, item.id)
  }

  /** The diff as it stood at the last review. */
  reviewed(item: Item): CommitRange | undefined {
    return this.#database.get('SELECT base, head FROM reviewed_ranges WHERE item_id = ?', item.id)
  }

  mark(item: Item, path: string, fingerprint: string): void {
    this.#database.transaction(() => {
      this.#write(item, 'INSERT OR REPLACE INTO review_marks VALUES (?, ?, ?)', path, fingerprint)
      if (this.#count('review_marks', item) <= LIMITS.viewedFiles) return
      const limit = formatCount(LIMITS.viewedFiles)
      throw new HelmError(
        'too_large',
        `${labelOf(item)} has ${limit} files marked as viewed. Unmark one first.`,
      )
    })
  }

  unmark(item: Item, path: string): void {
    this.#write(item, 'DELETE FROM review_marks WHERE item_id = ? AND path = ?', path)
  }

  addComment(item: Item, comment: LineComment): void {
    if (this.#count('review_comments', item) >= LIMITS.pendingComments) {
      throw new HelmError(
        'too_large',
        `${labelOf(item)} has ${LIMITS.pendingComments} pending comments. Send them, or remove one.`,
      )
    }
    this.#write(item, 'INSERT INTO review_comments (item_id, data) VALUES (?, ?)', JSON.stringify(comment))
  }

  editComment(item: Item, id: string, body: string): void {
    const data = JSON.stringify({ ...this.#requireComment(item, id), body })
    this.#database.run('UPDATE review_comments SET data = ? WHERE item_id = ? AND id = ?', data, item.id, id)
    this.#announce(item)
  }

  removeComment(item: Item, id: string): void {
    this.#requireComment(item, id)
    this.#write(item, 'DELETE FROM review_comments WHERE item_id = ? AND id = ?', id)
  }

  /** Gives the pending comments and forgets them, for a transaction that sends them. */
  takeComments(item: Item): LineComment[] {
    const comments = this.comments(item)
    this.#write(item, 'DELETE FROM review_comments WHERE item_id = ?')
    return comments
  }

  noteReviewed(item: Item, { base, head }: CommitRange): void {
    this.#write(item, 'INSERT OR REPLACE INTO reviewed_ranges VALUES (?, ?, ?)', base, head)
  }

  #requireComment(item: Item, id: string): LineComment {
    const sql = 'SELECT data FROM review_comments WHERE item_id = ? AND id = ?'
    const [comment] = this.#database.documents<LineComment>(sql, item.id, id)
    if (comment) return comment
    throw new HelmError(
      'not_found',
      `${labelOf(item)} has no pending comment "${id}". \`helm item review ${labelOf(item)}\` lists them.`,
    )
  }

  #count(table: 'review_marks' | 'review_comments', item: Item): number {
    return this.#database.count(`FROM ${table} WHERE item_id = ?`, item.id)
  }

  /** The Item's id is the statement's first parameter. */
  #write(item: Item, sql: string, ...parameters: string[]): void {
    this.#database.run(sql, item.id, ...parameters)
    this.#announce(item)
  }

  #announce(item: Item): void {
    this.#database.afterCommit(() => this.changed.emit(item))
  }
}
