import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import {
  awaitsReview,
  type MemoryOperation,
  noteOfOperation,
  whyReview,
} from '../../protocol/ledger/memory.ts'
import { shortId } from '../../protocol/ledger/tasks.ts'
import { formatTime, inlineCode } from '../../protocol/text.ts'
import { memory } from '../daemon/ledger.ts'
import { Badge } from '../ui/badge.tsx'
import { Button } from '../ui/button.tsx'
import { Code } from '../ui/code.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Facts } from '../ui/facts.tsx'
import { Link } from '../ui/link.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { FoldedRow, FoldedRows } from './folded-rows.tsx'

/** One that waits for review begins unfolded where `isForReview`. */
export function OperationList({
  operations,
  isForReview,
}: {
  operations: MemoryOperation[]
  isForReview?: boolean
}): ReactNode {
  return (
    <FoldedRows>
      {operations.map((record) => {
        const { text, tone } = noteOfOperation(record)
        return (
          <FoldedRow
            key={record.operation_id}
            title={record.subject}
            detail={`${record.operation} · ${record.rung} · ${record.scope}`}
            badge={<Badge tone={tone}>{text}</Badge>}
            at={record.created_at}
            startsOpen={isForReview}
          >
            <Details record={record} />
            {isForReview && awaitsReview(record) && <Decision record={record} />}
          </FoldedRow>
        )
      })}
    </FoldedRows>
  )
}

function Details({ record }: { record: MemoryOperation }): ReactNode {
  const { task_id, task_name, episode, approval, item } = record
  const task = task_name ? (
    <Link to={`/task/${task_id}`}>{task_name}</Link>
  ) : (
    `${task_id} is not in the ledger`
  )
  return (
    <Facts
      facts={[
        ['For review', whyReview(record)],
        ['Because', record.reason],
        ['Evidence', record.evidence.join('; ')],
        ['Task', task_id && task],
        ['Episode', episode && <Episode episode={episode} />],
        ['Lesson', episode?.lesson !== record.reason && episode?.lesson],
        ['Workspace', <Code key="workspace">{record.workspace}</Code>],
        ['Recorded', `${shortId(record.operation_id)}${item ? `, by the agent of ${item.number}` : ''}`],
        [
          record.operation === 'rollback' ? 'Undoes' : 'Prior record',
          record.prior_id && shortId(record.prior_id),
        ],
        ['Supersedes', record.supersedes_id && shortId(record.supersedes_id)],
        ['Approved', approval && `${formatTime(approval.at)}, by ${approval.by}`],
      ]}
    />
  )
}

function Episode({ episode }: { episode: NonNullable<MemoryOperation['episode']> }): ReactNode {
  return (
    <>
      <Link to={`/task/${episode.task_id}`}>{episode.question}</Link>: {episode.result}
    </>
  )
}

function Decision({ record }: { record: MemoryOperation }): ReactNode {
  const approve = useMutation({
    mutationFn: () => memory.approve(record.operation_id),
    onError: reportFailure,
  })
  const refuse = useMutation({ mutationFn: () => rollBack(record), onError: reportFailure })
  return (
    <div className="flex gap-2">
      <Button isBusy={approve.isPending} onClick={() => approve.mutate()}>
        Approve
      </Button>
      {record.operation !== 'rollback' && (
        <Button isBusy={refuse.isPending} onClick={() => refuse.mutate()}>
          Roll back…
        </Button>
      )}
    </div>
  )
}

async function rollBack({ operation_id, workspace, subject }: MemoryOperation): Promise<void> {
  const isSure = await confirm({
    title: 'Record it as rolled back?',
    text: `Helm changes no memory file. If ${inlineCode(subject)} was changed already, put it back yourself.`,
    action: 'Roll back',
  })
  if (!isSure) return
  await memory.record({
    folder: workspace,
    operation: 'rollback',
    subject,
    undoes: operation_id,
    reason: 'It was refused in review.',
    evidence: [`The review of ${shortId(operation_id)} in the app`],
    approve: true,
  })
}
