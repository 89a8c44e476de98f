import {
  describeReviewFlags,
  FINALIZATION_STATUSES,
  PENDING_CAPTURE,
  unwrittenLayers,
} from '../../protocol/ledger/capture.ts'
import { FINALIZATION_LABELS, noteOfTask } from '../../protocol/ledger/labels.ts'
import {
  finalizationOf,
  type LedgerSummary,
  shortId,
  type TaskListing,
  type TaskRecord,
} from '../../protocol/ledger/tasks.ts'
import { listSome } from '../../protocol/text.ts'
import { color, facts, formatTime, oneLine, safe, table } from '../output.ts'
import { describeRest, describeScope } from './listing.ts'
import { PASSED } from './marks.ts'

const COUNTED = {
  capture_planned: 'planned',
  capture_partial: 'partly written',
  capture_written: 'written',
  no_capture_needed: 'not needed',
  unknown: 'not planned yet',
}

export function describeFinalization({ finalization_counts: counts }: LedgerSummary): string {
  const present = FINALIZATION_STATUSES.filter((status) => counts[status] > 0)
  return present.map((status) => `${counts[status]} ${COUNTED[status]}`).join(', ') || 'none'
}

export function describeCapture(task: TaskRecord): string[] {
  const plan = task.memory_capture
  if (!plan) return ['It has no capture plan until it ends.']
  const { supersedes_task_ids, superseded_by } = plan.supersession
  const layers = [
    ...plan.written.map(({ layer, note }) => `${PASSED} ${layer}${note ? `: ${oneLine(note)}` : ''}`),
    ...unwrittenLayers(plan).map((layer) => `· ${layer}: ${oneLine(plan.suggested_entries[layer] ?? '')}`),
  ]
  const isPending = PENDING_CAPTURE.includes(plan.finalization_status)
  return facts([
    ['Memory', FINALIZATION_LABELS[plan.finalization_status]],
    ['Layers', layers.join('\n')],
    ['Because', plan.relevant && safe(plan.reasons.join('\n'))],
    ['Touched', safe(listSome(plan.touched_paths, 8))],
    ['Confidence', plan.relevant && plan.claim_state.confidence_hint],
    ['Supersedes', supersedes_task_ids.map(shortId).join(', ')],
    ['Superseded by', superseded_by && shortId(superseded_by)],
    ['To review', describeReviewFlags(plan)],
    ['Once written', isPending && `helm memory mark-written --task-id ${shortId(task.task_id)}`],
  ])
}

export function describeRecent(listing: TaskListing): string[] {
  if (listing.summary.tasks === 0) return [`No task has finished ${describeScope(listing)}`]
  return [...table(listing.tasks.map(toRow)), ...describeRest(listing)]
}

export function describePending(listing: TaskListing): string[] {
  if (listing.summary.tasks === 0) return [`No capture is pending ${describeScope(listing)}`]
  const advice = '`helm checkpoint finalize` shows what to write, and `helm memory mark-written` records it.'
  return [...table(listing.tasks.map(toRow)), ...describeRest(listing), '', color.dim(advice)]
}

export function describeReviewQueue(listing: TaskListing): string[] {
  if (listing.summary.tasks === 0) return [`No capture is flagged ${describeScope(listing)}`]
  const rows = listing.tasks.map((task) => [
    ...toRow(task),
    task.memory_capture ? describeReviewFlags(task.memory_capture) : '',
  ])
  return [...table(rows), ...describeRest(listing), '', color.dim('`helm ops show <id>` shows its plan.')]
}

function toRow(task: TaskRecord): string[] {
  const layers = task.memory_capture ? unwrittenLayers(task.memory_capture) : []
  const label = FINALIZATION_LABELS[finalizationOf(task)]
  return [
    shortId(task.task_id),
    formatTime(task.finished_at ?? task.started_at),
    noteOfTask(task).text,
    oneLine(task.task_name, 50),
    layers.length > 0 ? `${color.yellow(label)}: ${layers.join(', ')}` : color.dim(label),
  ]
}
