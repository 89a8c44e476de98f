import {
  type Cadence,
  type CadencePreview,
  describeCadence,
  describeRunState,
  type EditableSchedule,
  isResolvable,
  SCHEDULES_OFF,
  type Schedule,
  type ScheduleAction,
  type ScheduledRun,
  type ScheduleOverview,
} from '../../protocol/schedules.ts'
import { color, facts, formatTime, headedTable, indent, oneLine, safe } from '../output.ts'
import { TONES } from './marks.ts'

const PAINT = { ...TONES, gray: color.dim }

const shortId = ({ id }: { id: string }): string => safe(id.slice(0, 8))

export function describeSchedules({ enabled, schedules, runs }: ScheduleOverview): string[] {
  const rows = schedules.map((schedule) => [
    shortId(schedule),
    oneLine(schedule.name, 40),
    describeWhen(schedule),
    schedule.nextRunAt ? formatTime(schedule.nextRunAt) : color.dim(describeIdle(schedule, enabled)),
    schedule.lastRun ? describeState(schedule.lastRun) : '',
    oneLine(schedule.actionLabel, 60),
  ])
  const listing =
    rows.length > 0
      ? headedTable(['ID', 'SCHEDULE', 'WHEN', 'NEXT', 'LAST RUN', 'DOES'], rows)
      : ['No schedules. `helm schedule add --help` shows how to make one.']
  const waiting = runs.filter(({ needsYou }) => needsYou)
  const advice = '`helm schedule resolve <run>` marks one as dealt with.'
  return [
    ...listing,
    ...(waiting.length > 0 ? ['', color.yellow('Needs you:'), ...describeRuns(waiting)] : []),
    ...(waiting.some(isResolvable) ? [advice] : []),
    ...(enabled ? [] : ['', color.yellow(SCHEDULES_OFF)]),
  ]
}

export function describeSchedule(schedule: Schedule): string[] {
  const { name, description, nextRunAt, idleReason, lastRun, endAt, timezone, definition } = schedule
  return [
    `${color.bold(safe(name))} ${color.dim(safe(schedule.id))}`,
    ...facts([
      ['About', description && safe(description)],
      ['When', describeWhen(schedule)],
      ['Until', endAt && formatInZone(endAt, timezone)],
      [
        'Next',
        nextRunAt ? formatInZone(nextRunAt, timezone) : color.yellow(`Never. ${safe(idleReason ?? '')}`),
      ],
      ['Does', safe(schedule.actionLabel)],
      ['With', safe(describeSettings(definition))],
      ['Last run', lastRun && `${describeState(lastRun)}, ${formatTime(lastRun.createdAt)}`],
    ]),
  ]
}

export function describeWithPrompt(schedule: EditableSchedule): string[] {
  return [...describeSchedule(schedule), '', indent(safe(schedule.definition.prompt.trimEnd()), 2)]
}

export function describeRuns(runs: ScheduledRun[]): string[] {
  if (runs.length === 0) return ['No runs.']
  const rows = runs.map((run) => [
    shortId(run),
    oneLine(run.scheduleName, 40),
    formatTime(run.scheduledFor),
    describeState(run),
    describeOutcome(run).join('\n'),
  ])
  return headedTable(['RUN', 'SCHEDULE', 'FOR', 'STATE', ''], rows)
}

export function describePreview({ cadence, times }: CadencePreview): string[] {
  return [describeWhen(cadence), ...times.map((time) => `  ${formatInZone(time, cadence.timezone)}`)]
}

function describeOutcome(run: ScheduledRun): string[] {
  const { reportSummary, detail, item, missedCount, terminalId, branchName, worktreePath, snapshotRef } = run
  const lines = [
    reportSummary,
    run.stall,
    detail,
    item && `Filed ${item.number}.`,
    missedCount > 0 && `Missed before it: ${missedCount}.`,
    terminalId && run.definition.kind !== 'send' && `helm term attach ${terminalId}`,
    worktreePath ? `Worktree ${worktreePath}` : branchName && `Branch ${branchName}`,
    run.worktreeNote,
    snapshotRef && `Snapshot ${snapshotRef}`,
  ]
  return lines.flatMap((line) => (line ? safe(line) : []))
}

function describeState(run: ScheduledRun): string {
  const { label, tone } = describeRunState(run)
  return PAINT[tone](label)
}

function describeWhen(cadence: Cadence): string {
  const { cadenceKind, cron, timezone, startAt } = cadence
  if (cadenceKind === 'once' && startAt) return `Once, ${formatInZone(startAt, timezone)}`
  return safe(cron ? `${describeCadence(cadence)} (${timezone})` : describeCadence(cadence))
}

function describeIdle({ archivedAt, enabled, idleReason }: Schedule, areOn: boolean): string {
  if (archivedAt) return 'archived'
  if (!enabled) return 'disabled'
  return areOn ? oneLine(idleReason ?? '', 40) : 'off'
}

function describeSettings(action: ScheduleAction): string {
  const settings = [
    'model' in action && action.model,
    'effort' in action && action.effort && `${action.effort} effort`,
    'cliParams' in action && action.cliParams,
    'maximumRuntimeMinutes' in action && `at most ${action.maximumRuntimeMinutes} minutes`,
  ]
  return settings.filter(Boolean).join(', ')
}

function formatInZone(time: string, timeZone: string): string {
  const day = { weekday: 'short', year: 'numeric', month: 'short', day: 'numeric' } as const
  const clock = { hour: '2-digit', minute: '2-digit', timeZoneName: 'short' } as const
  return new Date(time).toLocaleString('en-GB', { ...day, ...clock, timeZone })
}
