import { randomUUID } from 'node:crypto'
import { now } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import { HelmError } from '../../protocol/errors.ts'
import { isSameName, requireOne } from '../../protocol/names.ts'
import type { AddDraftRequest, UpdateDraftRequest } from '../../protocol/prompt-requests.ts'
import { type Draft, type DraftCounts, PROMPT_LIMITS, titleOf } from '../../protocol/prompts.ts'
import type { PromptStorage } from './storage.ts'

const SELECT = `
  SELECT id, terminal_id AS terminalId, number, label, text, created_at AS createdAt FROM terminal_drafts`

/** Where an imported draft came from, and when it was written there. */
interface Origin {
  importKey: string
  createdAt: string | undefined
}

/** Drafts hang on a terminal's id alone, so they follow it to another Profile and into the recycle bin. */
export class DraftStore {
  readonly #database: Database
  readonly #announce: PromptStorage['announce']

  constructor({ database, announce }: PromptStorage) {
    this.#database = database
    this.#announce = announce
  }

  of(terminalId: string): Draft[] {
    return this.#database.all(`${SELECT} WHERE terminal_id = ? ORDER BY number`, terminalId)
  }

  counts(): DraftCounts {
    const rows = this.#database.all<{ id: string; count: number }>(
      'SELECT terminal_id AS id, count(*) AS count FROM terminal_drafts GROUP BY terminal_id',
    )
    return Object.fromEntries(rows.map(({ id, count }) => [id, count]))
  }

  /** By its id or number, else its title. */
  require(terminal: { id: string; number: number }, reference: string): Draft {
    const drafts = this.of(terminal.id)
    const ways = [
      drafts.filter(({ id, number }) => [id, String(number)].includes(reference)),
      drafts.filter((draft) => isSameName(titleOf(draft), reference)),
    ]
    return requireOne(ways, {
      none: () =>
        `Terminal ${terminal.number} has no draft "${reference}". It may have been applied or deleted.`,
      several: (matches) =>
        `Several drafts are titled "${reference}". Use a number: ${matches.map(({ number }) => number).join(', ')}.`,
    })
  }

  add(terminalId: string, { label = null, text }: AddDraftRequest, origin?: Origin): Draft {
    const others = this.of(terminalId)
    if (others.length >= PROMPT_LIMITS.draftsPerTerminal) {
      throw new HelmError(
        'too_large',
        `A terminal can have ${PROMPT_LIMITS.draftsPerTerminal} drafts. Apply or delete one.`,
      )
    }
    const id = randomUUID()
    const number = (others.at(-1)?.number ?? 0) + 1
    const createdAt = origin?.createdAt ?? now()
    const values = [id, terminalId, number, label, text, createdAt, origin?.importKey ?? null]
    this.#write('INSERT INTO terminal_drafts VALUES (?, ?, ?, ?, ?, ?, ?)', ...values)
    return { id, terminalId, number, label, text, createdAt }
  }

  hasImported(terminalId: string, importKey: string): boolean {
    const sql = 'SELECT 1 FROM terminal_drafts WHERE terminal_id = ? AND import_key = ?'
    return this.#database.get(sql, terminalId, importKey) !== undefined
  }

  update(draft: Draft, { label = draft.label, text = draft.text }: UpdateDraftRequest): Draft {
    this.#write('UPDATE terminal_drafts SET label = ?, text = ? WHERE id = ?', label, text, draft.id)
    return { ...draft, label, text }
  }

  /** Unless its text has been edited since it was read. */
  remove(draft: Draft): Draft {
    this.#write('DELETE FROM terminal_drafts WHERE id = ? AND text = ?', draft.id, draft.text)
    return draft
  }

  removeAllOf(terminalId: string): void {
    this.#write('DELETE FROM terminal_drafts WHERE terminal_id = ?', terminalId)
  }

  #write(...statement: Parameters<Database['run']>): void {
    if (this.#database.run(...statement).changes > 0) this.#announce({ type: 'drafts', profileId: null })
  }
}
