import { randomUUID } from 'node:crypto'
import { fromNow, HOUR, now, SECOND } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import { Signal } from '../../platform/signal.ts'
import type { Timers } from '../../platform/timers.ts'
import { HelmError } from '../../protocol/errors.ts'
import { APPROVAL_OPTIONS, type Approval, type ApprovalOption } from '../../protocol/ledger/approvals.ts'
import type { ApprovalRequest } from '../../protocol/ledger/requests.ts'
import { shortId } from '../../protocol/ledger/tasks.ts'
import { type Collection, requireByReference } from '../references.ts'

const TIMER = 'approval'
const LIFETIME = 24 * HOUR
const MAX_PENDING = 200
const MAX_LISTED = 200
const APPROVALS: Collection = { table: 'approvals', noun: 'approval', listCommand: 'helm harness approvals' }

export type Question = ApprovalRequest & Pick<Approval, 'task_id' | 'task_kind' | 'workspace'>

type Listener = (approval: Approval, profileId: string) => void

/** Questions for a person. Each is answered once, or expires, whether or not a daemon runs in between. */
export class Approvals {
  /** Fires after the commit. */
  readonly changed = new Signal<{ profileId: string }>()
  readonly #database: Database
  readonly #timers: Timers
  readonly #listeners = new Map<Approval['task_kind'], Listener>()

  constructor(database: Database, timers: Timers) {
    this.#database = database
    this.#timers = timers
    timers.handle(TIMER, (id) => this.#expire(id))
  }

  /** Called in the transaction that settles an approval, and again when a granted one runs out. */
  onSettled(kind: Approval['task_kind'], listener: Listener): void {
    this.#listeners.set(kind, listener)
  }

  request(profileId: string, { expires_in_seconds, resume_command, ...question }: Question): Approval {
    if (this.countPending(profileId) >= MAX_PENDING) {
      throw new HelmError(
        'too_large',
        `${MAX_PENDING} approvals are waiting. Answer some: \`helm harness approvals\`.`,
      )
    }
    const approval: Approval = {
      approval_id: randomUUID(),
      ...question,
      options: [...APPROVAL_OPTIONS],
      status: 'pending',
      created_at: now(),
      expires_at: fromNow(expires_in_seconds ? expires_in_seconds * SECOND : LIFETIME),
      resume_command: resume_command ?? null,
      response: null,
      responder: null,
      resolved_at: null,
    }
    return this.#database.transaction(() => {
      const insert = 'INSERT INTO approvals (id, profile_id, data) VALUES (?, ?, ?)'
      this.#database.run(insert, approval.approval_id, profileId, JSON.stringify(approval))
      this.#timers.set(TIMER, approval.approval_id, approval.expires_at)
      this.#database.afterCommit(() => this.changed.emit({ profileId }))
      return approval
    })
  }

  answer(profileId: string, reference: string, response: ApprovalOption, responder: string): Approval {
    const { approval_id, expires_at } = this.require(profileId, reference)
    // The timer may be a moment late, as after the machine has slept.
    if (expires_at <= now()) this.#expire(approval_id)
    const approval = this.require(profileId, approval_id)
    if (approval.status !== 'pending') {
      const fate =
        approval.status === 'expired' ? 'has expired' : `was ${approval.status} by ${approval.responder}`
      throw new HelmError(
        'wrong_state',
        `Approval ${shortId(approval_id)} ${fate}, and can't be answered now.`,
      )
    }
    const status = response === 'approve' ? 'approved' : 'cancelled'
    return this.#settle(profileId, { ...approval, status, response, responder, resolved_at: now() })
  }

  require(profileId: string, reference: string): Approval {
    return requireByReference(this.#database, APPROVALS, profileId, reference)
  }

  /** Oldest first. */
  pending(profileId: string): Approval[] {
    const sql = "SELECT data FROM approvals WHERE profile_id = ? AND status = 'pending' ORDER BY sequence"
    return this.#database.documents(sql, profileId)
  }

  countPending(profileId: string): number {
    return this.#database.count("FROM approvals WHERE profile_id = ? AND status = 'pending'", profileId)
  }

  /** Newest first. */
  latest(profileId: string): Approval[] {
    const sql = 'SELECT data FROM approvals WHERE profile_id = ? ORDER BY sequence DESC LIMIT ?'
    return this.#database.documents(sql, profileId, MAX_LISTED)
  }

  /** Open or granted, and not expired. */
  usable(profileId: string, kind: Approval['task_kind']): Approval[] {
    const sql = `SELECT data FROM approvals WHERE profile_id = ? AND status IN ('pending', 'approved')
      AND data ->> 'task_kind' = ? AND expires_at > ? ORDER BY sequence`
    return this.#database.documents(sql, profileId, kind, now())
  }

  #expire(id: string): void {
    const row = this.#database.get<{ profile_id: string; data: string }>(
      'SELECT profile_id, data FROM approvals WHERE id = ?',
      id,
    )
    if (!row) return
    const approval: Approval = JSON.parse(row.data)
    const expired: Approval = { ...approval, status: 'expired' }
    if (approval.status === 'pending') this.#settle(row.profile_id, { ...expired, resolved_at: now() })
    // The record of who granted it stays.
    if (approval.status === 'approved') this.#listeners.get(expired.task_kind)?.(expired, row.profile_id)
  }

  #settle(profileId: string, approval: Approval): Approval {
    return this.#database.transaction(() => {
      this.#database.run(
        'UPDATE approvals SET data = ? WHERE id = ?',
        JSON.stringify(approval),
        approval.approval_id,
      )
      this.#listeners.get(approval.task_kind)?.(approval, profileId)
      this.#database.afterCommit(() => this.changed.emit({ profileId }))
      return approval
    })
  }
}
