import {
  awaitsReview,
  type Coherence,
  INCOHERENCES,
  type Incoherence,
  type MemoryListing,
  type MemoryOperation,
  noteOfOperation,
  whyReview,
} from '../../protocol/ledger/memory.ts'
import { shortId } from '../../protocol/ledger/tasks.ts'
import { color, facts, formatTime, indent, oneLine, safe, table } from '../output.ts'
import { describeMore, describeScope } from './listing.ts'
import { FAILED, PASSED, TONES } from './marks.ts'

const REMEDIES: Record<Incoherence, string> = {
  unknown_task: 'Record it again with the right --task-id, or with none.',
  lost_grounds: 'Write it again with a newer --task-id, or supersede or archive it.',
  unreviewed_operation:
    '`helm memory approve <id>` accepts one, and `helm memory op rollback --undoes <id>` refuses it.',
  pending_capture: '`helm memory mark-written --task-id <id>` records that it is.',
  flagged_task: '`helm ops show <id>` says why. `helm memory mark-written` settles it.',
}

export function describeOperation(record: MemoryOperation): string[] {
  const { operation_id, operation, subject, task_id, task_name, approval, episode } = record
  const id = shortId(operation_id)
  const task = task_name === null ? color.yellow('is not in the ledger') : oneLine(task_name)
  return [
    `${color.bold(id)}  ${operation}  ${oneLine(subject)}  ${describeState(record)}`,
    ...facts([
      ['Workspace', safe(record.workspace)],
      ['Rung, scope', `${record.rung}, ${record.scope}`],
      [
        'Recorded',
        `${formatTime(record.created_at)}${record.item ? `, by the agent of ${record.item.number}` : ''}`,
      ],
      ['Because', safe(record.reason)],
      ['Evidence', safe(record.evidence.join('\n'))],
      ['Task', task_id && `${shortId(task_id)} ${task}`],
      ['Question', episode && safe(episode.question)],
      ['Action', episode && safe(episode.action)],
      ['Result', episode && safe(episode.result)],
      ['Lesson', episode?.lesson !== record.reason && safe(episode?.lesson ?? '')],
      ['Entities', episode && safe(episode.affected_entities.join(', '))],
      [operation === 'rollback' ? 'Undoes' : 'Prior record', record.prior_id && shortId(record.prior_id)],
      ['Supersedes', record.supersedes_id && shortId(record.supersedes_id)],
      ['Superseded by', record.superseded_by && shortId(record.superseded_by)],
      ['Rolled back by', record.rolled_back_by && shortId(record.rolled_back_by)],
      ['For review', whyReview(record)],
      ['Approved', approval && `${formatTime(approval.at)}, by ${oneLine(approval.by)}`],
      ['To accept it', awaitsReview(record) && `helm memory approve ${id}`],
    ]),
  ]
}

export function describeHistory(listing: MemoryListing): string[] {
  if (listing.total === 0) return [`No memory operation matches ${describeScope(listing)}`]
  return describeRows(listing, ({ reason }) => color.dim(oneLine(reason, 60)))
}

export function describeUnreviewed(listing: MemoryListing): string[] {
  if (listing.total === 0) return []
  return ['', ...describeRows(listing, whyReview), '', color.dim(REMEDIES.unreviewed_operation)]
}

export function describeCoherence(coherence: Coherence): string[] {
  if (coherence.ok) return [`${PASSED} Nothing is amiss ${describeScope(coherence)}`]
  const kinds = (Object.keys(INCOHERENCES) as Incoherence[]).filter((kind) => coherence.counts[kind] > 0)
  return kinds.flatMap((kind) => {
    const rows = coherence.findings
      .filter((finding) => finding.kind === kind)
      .map(({ operation_id, task_id, name }) => [
        shortId(operation_id ?? task_id ?? ''),
        oneLine(name, 70),
        operation_id && task_id ? `task ${shortId(task_id)}` : '',
      ])
    const lines = [...table(rows), color.dim(REMEDIES[kind])]
    return [`${FAILED} ${INCOHERENCES[kind]}: ${coherence.counts[kind]}`, indent(lines.join('\n'), 2)]
  })
}

function describeRows(
  { operations, total }: MemoryListing,
  remark: (operation: MemoryOperation) => string,
): string[] {
  const rows = operations.map((record) => [
    shortId(record.operation_id),
    formatTime(record.created_at),
    record.operation,
    oneLine(record.subject, 50),
    `${record.rung}, ${record.scope}`,
    describeState(record),
    remark(record),
  ])
  return [...table(rows), ...describeMore(total - operations.length)]
}

function describeState(operation: MemoryOperation): string {
  const { text, tone } = noteOfOperation(operation)
  return TONES[tone](text)
}
