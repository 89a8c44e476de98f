import * as z from 'zod'
import { DAY, now } from '../platform/clock.ts'
import type { Database } from '../platform/database.ts'
import { sha256 } from '../platform/hash.ts'
import type { Timers } from '../platform/timers.ts'
import { validate } from '../platform/validation.ts'
import { HelmError } from '../protocol/errors.ts'
import { type Cadence, SCHEDULE_LIMITS, type ScheduleAction } from '../protocol/schedules.ts'
import { plainLine, singleSpaced } from '../protocol/text.ts'
import { localZone } from './cadence.ts'
import { newRun } from './run.ts'
import { RunStore } from './run-store.ts'
import { DUE_TIMER, ScheduleStore } from './schedule-store.ts'
import { isoOf } from './timetable.ts'

export interface ScheduledTaskRows {
  /** The `tasks` of scheduled-tasks.yaml, as parsed. */
  tasks: unknown[]
  /** The `entries` of scheduled-task-history.yaml. */
  history: unknown[]
}

/** Each gives Helm's id for a reference in the files. One that gives none stays as written, and fails when it fires. */
export interface ImportedReferences {
  cliType?(reference: string): string | undefined
  terminal?(sessionId: string): string | undefined
  item?(planId: string): string | undefined
  /** A row's file and line, where they are known. */
  placeOf?(row: unknown): string | undefined
}

export interface ScheduleImport {
  /** How many of each were added. */
  schedules: number
  runs: number
  notes: string[]
}

const text = z.union([z.string(), z.number()]).transform(String)
const time = z
  .union([z.string(), z.number(), z.date()])
  .pipe(z.coerce.date())
  .transform((date) => date.toISOString())

function anyCaseOf<const Words extends readonly [string, ...string[]]>(words: Words) {
  return z.string().trim().toLowerCase().pipe(z.enum(words))
}

const setupRow = z.object({
  title: text.nullish(),
  initialPrompt: text.nullish(),
  cliType: text.nullish(),
  cliParams: text.nullish(),
  dirPath: text.nullish(),
  planIds: z.array(text).nullish(),
  mode: anyCaseOf(['spawn', 'direct']).nullish(),
  targetSessionId: text.nullish(),
})

const taskRow = setupRow.extend({
  id: text.pipe(z.string().min(1)),
  description: text.nullish(),
  scheduledTime: time.nullish(),
  scheduleKind: anyCaseOf(['once', 'interval', 'cron']).nullish(),
  intervalMs: z.coerce.number().nullish(),
  cronExpression: text.nullish(),
  endDate: time.nullish(),
  nextRunAt: time.nullish(),
  status: anyCaseOf(['pending', 'executing', 'completed', 'failed', 'cancelled']).nullish(),
})

const historyRow = setupRow.extend({
  taskId: text,
  ranAt: time,
  outcome: anyCaseOf(['done', 'failed', 'cancelled']),
  error: text.nullish(),
})

type Task = z.output<typeof taskRow>

/** Joins the caller's transaction, and fires nothing that is overdue. Rows that are here already, or unusable, are passed over. */
export function importScheduledTasks(
  { database, timers }: { database: Database; timers: Timers },
  profileId: string,
  rows: ScheduledTaskRows,
  references: ImportedReferences = {},
): ScheduleImport {
  const [schedules, runs] = [new ScheduleStore(database), new RunStore(database)]
  const result: ScheduleImport = { schedules: 0, runs: 0, notes: [] }
  const runIds: string[] = []

  function addTask(row: unknown): void {
    const task = validate(taskRow, row, 'It')
    if (schedules.find(task.id)) return
    schedules.assertRoom(profileId)
    const cadence = cadenceOf(task)
    const name = nameOf(task)
    const isPending = ['pending', 'executing'].includes(task.status ?? 'pending')
    const problem = isPending ? findProblem(cadence) : null
    if (problem) result.notes.push(`The schedule "${name}" is disabled, since ${problem}.`)
    const schedule = {
      id: task.id,
      profileId,
      revision: 0,
      name,
      description: task.description || null,
      enabled: isPending && !problem,
      ...cadence,
      definition: actionOf(task, references),
      archivedAt: null,
      createdAt: now(),
      updatedAt: now(),
      coveredUntil: now(),
      dueAt: null,
    }
    schedules.save(schedule, task.initialPrompt ?? '')
    timers.set(DUE_TIMER, task.id, now())
    result.schedules++
  }

  function addRun(row: unknown): void {
    const entry = validate(historyRow, row, 'It')
    const { taskId, ranAt, outcome } = entry
    const id = sha256(`${taskId} ${ranAt}`).slice(0, 32)
    const isTooOld = Date.now() - Date.parse(ranAt) > SCHEDULE_LIMITS.history.days * DAY
    if (isTooOld || runs.find(id)) return
    const origin = {
      id: taskId,
      profileId,
      name: nameOf(entry),
      revision: 0,
      definition: actionOf(entry, references),
    }
    const times = { scheduledFor: ranAt, createdAt: ranAt, startedAt: ranAt, closedAt: ranAt }
    const state = outcome === 'done' ? 'completed' : outcome
    runs.insert(
      newRun(origin, { id, ...times, state, detail: entry.error ?? null }),
      entry.initialPrompt ?? '',
    )
    runIds.push(id)
  }

  function addEach(file: string, list: unknown[], add: (row: unknown) => void): void {
    for (const [index, row] of list.entries()) {
      try {
        add(row)
      } catch (error) {
        if (!(error instanceof HelmError) || error.code !== 'invalid_input') throw error
        const place = references.placeOf?.(row) ?? `${file}, row ${index + 1}`
        result.notes.push(`Left out ${place}: ${error.message}`)
      }
    }
  }

  database.transaction(() => {
    addEach('scheduled-tasks.yaml', rows.tasks, addTask)
    addEach('scheduled-task-history.yaml', rows.history, addRun)
    runs.prune({ profileId })
    result.runs = runIds.filter((id) => runs.find(id)).length
  })
  return result
}

function nameOf({ title }: z.output<typeof setupRow>): string {
  const line = plainLine(title ?? '') || 'Untitled'
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(SCHEDULE_LIMITS.nameBytes))
  return line.slice(0, read)
}

/** The files name no time zone, and meant the machine's. */
function cadenceOf(task: Task): Cadence {
  const cadenceKind = task.scheduleKind ?? 'once'
  const base = {
    cadenceKind,
    cron: null,
    timezone: localZone(),
    intervalMs: null,
    startAt: null,
    endAt: null,
  }
  const endAt = task.endDate ?? null
  switch (cadenceKind) {
    case 'once':
      return { ...base, startAt: task.scheduledTime ?? task.nextRunAt ?? isoOf(0) }
    case 'interval': {
      const intervalMs = Math.max(Math.round(task.intervalMs ?? 0), SCHEDULE_LIMITS.shortestIntervalMs)
      if (!task.intervalMs) throw new HelmError('invalid_input', 'intervalMs is required.')
      return { ...base, intervalMs, startAt: task.nextRunAt ?? task.scheduledTime ?? now(), endAt }
    }
    case 'cron':
      if (!task.cronExpression?.trim()) throw new HelmError('invalid_input', 'cronExpression is required.')
      return { ...base, cron: singleSpaced(task.cronExpression), endAt }
  }
}

function findProblem({ cadenceKind, cron, startAt }: Cadence): string | null {
  if (cron && cron.split(' ').length !== 5) return `its cron line "${cron}" does not have five fields`
  return cadenceKind === 'once' && (startAt ?? '') <= now() ? 'its time has passed' : null
}

function actionOf(setup: z.output<typeof setupRow>, references: ImportedReferences): ScheduleAction {
  const planIds = (setup.planIds ?? []).map((id) => references.item?.(id) ?? id)
  if (setup.mode === 'direct') {
    const target = setup.targetSessionId ?? ''
    return { kind: 'send', terminalId: references.terminal?.(target) ?? target, planIds, expectsAgent: true }
  }
  const cliType = setup.cliType ?? ''
  return {
    kind: 'terminal',
    cliType: references.cliType?.(cliType) ?? cliType,
    cliParams: setup.cliParams?.trim() || undefined,
    dirPath: setup.dirPath || '~',
    planIds,
    // Without one, an agent that stays at its prompt would time out every time.
    expectsReport: true,
    maximumRuntimeMinutes: SCHEDULE_LIMITS.runtimeMinutes.usual,
  }
}
