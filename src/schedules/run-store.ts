import { DAY, fromNow } from '../platform/clock.ts'
import type { Database } from '../platform/database.ts'
import { Signal } from '../platform/signal.ts'
import { requireOne } from '../protocol/names.ts'
import type { HistoryQuery } from '../protocol/schedule-requests.ts'
import { isOpenState, SCHEDULE_LIMITS } from '../protocol/schedules.ts'
import { hasWorktree, type StoredRun } from './run.ts'
import { SHORTEST_ID } from './schedule-store.ts'

const NEWEST_FIRST = 'ORDER BY created_at DESC, rowid DESC'
/** The record of a worktree is all that lets Helm remove it, so it outlasts the history. */
const IS_SPENT = 'NOT is_open AND NOT has_worktree'

/** One schedule's runs, or all of a Profile's. */
export interface HistoryScope {
  profileId: string
  scheduleId?: string | undefined
}

export class RunStore {
  /** With the Profile's id. */
  readonly changed = new Signal<string>()
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  find(id: string): StoredRun | undefined {
    return this.#select('id = ?', id)[0]
  }

  /** By its id, or the start of it. */
  require(profileId: string, reference: string): StoredRun {
    const exact = this.find(reference)
    if (exact?.profileId === profileId) return exact
    const begun =
      reference.length < SHORTEST_ID
        ? []
        : this.#select('profile_id = ? AND instr(id, ?) = 1 LIMIT 2', profileId, reference)
    return requireOne([begun], {
      none: () => `There is no run "${reference}". \`helm schedule history\` shows them.`,
      several: () => `Several runs begin with "${reference}". Give more of its id.`,
    })
  }

  reload({ profileId, id }: StoredRun): StoredRun {
    return this.require(profileId, id)
  }

  promptOf({ id }: StoredRun): string {
    const sql = 'SELECT prompt FROM schedule_runs WHERE id = ?'
    return this.#database.get<{ prompt: string }>(sql, id)?.prompt ?? ''
  }

  /** In all Profiles. */
  open(): StoredRun[] {
    return this.#select('is_open')
  }

  openOrNeedingYou(profileId: string): StoredRun[] {
    return this.#select(`profile_id = ? AND (is_open OR needs_you) ${NEWEST_FIRST}`, profileId)
  }

  failuresOf(scheduleId: string): StoredRun[] {
    return this.#select('schedule_id = ? AND needs_you AND NOT is_open', scheduleId)
  }

  /** Newest first. */
  withWorktree(scheduleId: string): StoredRun[] {
    return this.#select(`schedule_id = ? AND has_worktree ${NEWEST_FIRST}`, scheduleId)
  }

  history(scope: HistoryScope, { limit, before }: HistoryQuery): StoredRun[] {
    const [condition, value] = conditionOf(scope)
    if (!before) return this.#select(`${condition} ${NEWEST_FIRST} LIMIT ?`, value, limit)
    const isOlder = '(created_at, rowid) < (SELECT created_at, rowid FROM schedule_runs WHERE id = ?)'
    const { id } = this.require(scope.profileId, before)
    return this.#select(`${condition} AND ${isOlder} ${NEWEST_FIRST} LIMIT ?`, value, id, limit)
  }

  insert(run: StoredRun, prompt: string): StoredRun {
    const { id, profileId, scheduleId, createdAt } = run
    const sql = 'INSERT INTO schedule_runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)'
    this.#database.run(sql, id, profileId, scheduleId, createdAt, ...columnsOf(run), prompt)
    this.#announce(profileId)
    return run
  }

  /** Applies the changes to the run as it is stored now. */
  update(run: StoredRun, changes: Partial<StoredRun>): StoredRun {
    const current = this.reload(run)
    const next = { ...current, ...changes, revision: current.revision + 1 }
    const sql = 'UPDATE schedule_runs SET is_open = ?, needs_you = ?, has_worktree = ?, data = ? WHERE id = ?'
    this.#database.run(sql, ...columnsOf(next), run.id)
    this.#announce(run.profileId)
    return next
  }

  clear(scope: HistoryScope): { cleared: number; kept: number } {
    const [condition, value] = conditionOf(scope)
    const cleared = this.#delete(`${condition} AND ${IS_SPENT}`, value)
    this.#announce(scope.profileId)
    return { cleared, kept: this.#database.count(`FROM schedule_runs WHERE ${condition}`, value) }
  }

  /** Holds the history to its limits. What needs a person stays. */
  prune(scope: HistoryScope): void {
    const { days, perSchedule, perProfile } = SCHEDULE_LIMITS.history
    const [condition, value] = conditionOf(scope)
    const surplus = `SELECT rowid FROM schedule_runs WHERE ${condition} ${NEWEST_FIRST} LIMIT -1 OFFSET ?`
    const pruned = this.#delete(
      `${condition} AND ${IS_SPENT} AND NOT needs_you AND (created_at < ? OR rowid IN (${surplus}))`,
      value,
      fromNow(-days * DAY),
      value,
      scope.scheduleId ? perSchedule : perProfile,
    )
    if (pruned > 0) this.#announce(scope.profileId)
    if (scope.scheduleId) this.prune({ profileId: scope.profileId })
  }

  #select(clause: string, ...values: (string | number)[]): StoredRun[] {
    return this.#database.documents(`SELECT data FROM schedule_runs WHERE ${clause}`, ...values)
  }

  #delete(condition: string, ...values: (string | number)[]): number {
    return this.#database.run(`DELETE FROM schedule_runs WHERE ${condition}`, ...values).changes
  }

  #announce(profileId: string): void {
    this.#database.afterCommit(() => this.changed.emit(profileId))
  }
}

function conditionOf({ profileId, scheduleId }: HistoryScope): [condition: string, value: string] {
  return scheduleId ? ['schedule_id = ?', scheduleId] : ['profile_id = ?', profileId]
}

function columnsOf(run: StoredRun): [isOpen: number, needsYou: number, hasWorktree: number, data: string] {
  return [Number(isOpenState(run.state)), Number(run.needsYou), Number(hasWorktree(run)), JSON.stringify(run)]
}
