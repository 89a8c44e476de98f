import type { Database } from '../platform/database.ts'
import { Signal } from '../platform/signal.ts'
import { didYouMean } from '../platform/suggest.ts'
import { HelmError } from '../protocol/errors.ts'
import { isSameName, requireOne } from '../protocol/names.ts'
import { SCHEDULE_LIMITS, type Schedule } from '../protocol/schedules.ts'

/** Makes the scheduler look at the schedule whose id is its key. */
export const DUE_TIMER = 'schedule-due'
/** The fewest characters that are taken for the start of an id. */
export const SHORTEST_ID = 4

export interface StoredSchedule
  extends Omit<Schedule, 'actionLabel' | 'nextRunAt' | 'idleReason' | 'lastRun'> {
  /** Every occurrence up to this time has fired or been given up. It moves in the transaction that records a run. */
  coveredUntil: string
  /** The first occurrence after that, once the scheduler has worked it out. */
  dueAt: string | null
}

export class ScheduleStore {
  /** With the Profile's id. */
  readonly changed = new Signal<string>()
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  all(): StoredSchedule[] {
    return this.#database.documents('SELECT data FROM schedules')
  }

  of(profileId: string): StoredSchedule[] {
    return this.#database
      .documents<StoredSchedule>('SELECT data FROM schedules WHERE profile_id = ?', profileId)
      .sort((first, second) => first.name.localeCompare(second.name))
  }

  find(id: string): StoredSchedule | undefined {
    return this.#database.documents<StoredSchedule>('SELECT data FROM schedules WHERE id = ?', id)[0]
  }

  /** By id, by name in any letter case, or by the start of its id. */
  require(profileId: string, reference: string): StoredSchedule {
    const schedules = this.of(profileId)
    const named = schedules.filter(({ name }) => isSameName(name, reference))
    const ways = [
      schedules.filter(({ id }) => id === reference),
      named.filter(({ archivedAt }) => !archivedAt),
      named,
      schedules.filter(({ id }) => reference.length >= SHORTEST_ID && id.startsWith(reference)),
    ]
    const names = schedules.map(({ name }) => name)
    return requireOne(ways, {
      none: () =>
        `There is no schedule "${reference}".${didYouMean(reference, names)} \`helm schedule list\` shows them.`,
      several: (matches) =>
        `Several schedules match "${reference}". Use an id: ${matches.map(({ id }) => id).join(', ')}.`,
    })
  }

  promptOf({ id }: StoredSchedule): string {
    return (
      this.#database.get<{ prompt: string }>('SELECT prompt FROM schedules WHERE id = ?', id)?.prompt ?? ''
    )
  }

  assertRoom(profileId: string): void {
    if (this.#database.count('FROM schedules WHERE profile_id = ?', profileId) < SCHEDULE_LIMITS.schedules)
      return
    throw new HelmError(
      'invalid_input',
      `A Profile can have ${SCHEDULE_LIMITS.schedules} schedules. Delete one with \`helm schedule delete\`.`,
    )
  }

  save(schedule: StoredSchedule, prompt: string = this.promptOf(schedule)): StoredSchedule {
    const { id, profileId } = schedule
    this.#database.run(
      'REPLACE INTO schedules VALUES (?, ?, ?, ?)',
      id,
      profileId,
      JSON.stringify(schedule),
      prompt,
    )
    this.#database.afterCommit(() => this.changed.emit(profileId))
    return schedule
  }

  remove({ id, profileId }: StoredSchedule): void {
    this.#database.run('DELETE FROM schedules WHERE id = ?', id)
    this.#database.afterCommit(() => this.changed.emit(profileId))
  }
}
