import type { ItemStore } from '../items/store.ts'
import { findByHumanId, findByPlanId } from '../planning/import/identity.ts'
import type { Database } from '../platform/database.ts'
import { isObject, type JsonObject } from '../platform/json.ts'
import type { Timers } from '../platform/timers.ts'
import type { RecordCounts } from '../protocol/config-import.ts'
import type { FeatureEvent } from '../protocol/daemon.ts'
import { issuesOf } from '../protocol/errors.ts'
import { SCHEDULE_LIMITS } from '../protocol/schedules.ts'
import { localZone, resolveCadence } from '../schedules/cadence.ts'
import { importScheduledTasks } from '../schedules/import.ts'
import { terminalIdOf } from '../terminals/desk/import.ts'
import type { ImportContext } from './records.ts'
import { RowReader, rowsWith } from './rows.ts'
import { rowsOf, type StagedProfile, type StagedProfiles } from './setups.ts'

const TIME_KEYS = ['scheduledTime', 'endDate', 'nextRunAt', 'ranAt']
const ROWS = rowsWith(
  `id taskId title description initialPrompt cliType cliParams dirPath planIds mode targetSessionId scheduleKind
  intervalMs cronExpression status outcome error ${TIME_KEYS.join(' ')}`,
)

interface Dependencies {
  database: Database
  timers: Timers
  items: { of(profileId: string): ItemStore }
  announce(event: FeatureEvent): void
}

/** A folder's scheduled tasks and their history: read first, and stored within the import's transaction. */
export class ScheduledTasks {
  readonly #context: ImportContext
  readonly #reader = new RowReader()
  readonly #history: unknown[]
  #tasks: unknown[]

  constructor(context: ImportContext) {
    const { folder, findings } = context
    const read = (name: string, key: string): unknown[] =>
      findings.attempt(() => this.#reader.readList(folder, name, key, ROWS)) ?? []
    this.#context = context
    this.#tasks = read('scheduled-tasks.yaml', 'tasks')
    this.#history = read('scheduled-task-history.yaml', 'entries')
  }

  /** A task with a bad one becomes a problem. */
  async checkCronLines(): Promise<void> {
    const refused = new Set<unknown>()
    for (const task of this.#tasks.filter(isObject).filter(waitsForCron)) {
      const cron = String(task.cronExpression ?? '').trim()
      await resolveCadence({ cadenceKind: 'cron', cron, timezone: localZone() }).catch((error: unknown) => {
        const [issue] = issuesOf(error)
        if (!issue) throw error
        this.#context.findings.refuse(this.#reader.refuse(task, 'cronExpression', issue.message))
        refused.add(task)
      })
    }
    this.#tasks = this.#tasks.filter((task) => !refused.has(task))
  }

  store(
    dependencies: Dependencies,
    profiles: StagedProfiles,
  ): Pick<RecordCounts, 'schedules' | 'scheduledRuns'> {
    const counts = { schedules: 0, scheduledRuns: 0 }
    for (const row of [...this.#tasks, ...this.#history].filter(isObject)) this.#adapt(row)
    for (const profile of profiles) {
      const profileId = profile.summary.id
      const items = dependencies.items.of(profileId)
      const rows = {
        tasks: rowsOf(profile, profiles, this.#tasks),
        history: this.#newestOf(rowsOf(profile, profiles, this.#history)),
      }
      for (const task of rows.tasks.filter(isObject)) this.#noteUnknownType(task, profile)
      const { schedules, runs, notes } = importScheduledTasks(dependencies, profileId, rows, {
        cliType: (reference) => profile.typeFor(reference)?.id,
        terminal: terminalIdOf,
        item: (planId) => (findByPlanId(items, planId) ?? findByHumanId(items, planId))?.id,
        placeOf: this.#reader.placeOf,
      })
      counts.schedules += schedules
      counts.scheduledRuns += runs
      for (const note of notes) this.#context.findings.note(note)
      dependencies.announce({ type: 'schedules', profileId })
    }
    return counts
  }

  #adapt(row: JsonObject): void {
    row.dirPath = this.#context.folderMap.apply(row.dirPath)
    // The files are read with their numbers as text.
    for (const key of TIME_KEYS) if (/^\d+$/.test(String(row[key]))) row[key] = Number(row[key])
  }

  /** The rest would be stored only to be pruned. */
  #newestOf(history: unknown[]): unknown[] {
    const limit = SCHEDULE_LIMITS.history.perProfile
    if (history.length <= limit) return history
    this.#context.findings.note(
      `scheduled-task-history.yaml: left out the oldest ${history.length - limit}, since a Profile keeps ${limit} runs.`,
    )
    return history.toSorted((first, second) => timeOf(second) - timeOf(first)).slice(0, limit)
  }

  #noteUnknownType(task: JsonObject, profile: StagedProfile): void {
    if (!task.cliType || wordOf(task.mode) === 'direct' || profile.typeFor(String(task.cliType))) return
    const reason = `"${task.cliType}" is unknown, so the schedule fails until you give it another`
    this.#context.findings.note(this.#reader.refuse(task, 'cliType', reason).message)
  }
}

function waitsForCron({ scheduleKind, status }: JsonObject): boolean {
  return wordOf(scheduleKind) === 'cron' && ['pending', 'executing'].includes(wordOf(status ?? 'pending'))
}

function timeOf(run: unknown): number {
  return (isObject(run) && new Date(run.ranAt as string | number).getTime()) || 0
}

function wordOf(value: unknown): string {
  return String(value).trim().toLowerCase()
}
