import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Note } from '../../protocol/cards.ts'
import {
  isOver,
  type PhaseCheckpoint,
  type ResumableRun,
  type RunStatus,
} from '../../protocol/ledger/resumable.ts'
import { shortId } from '../../protocol/ledger/tasks.ts'
import { formatTime, listSome } from '../../protocol/text.ts'
import { approvalPath, resumable, useLedgerQuery } from '../daemon/ledger.ts'
import { Badge } from '../ui/badge.tsx'
import { Button } from '../ui/button.tsx'
import { Code } from '../ui/code.tsx'
import { confirm } from '../ui/confirm.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Facts } from '../ui/facts.tsx'
import { Link } from '../ui/link.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Section } from '../ui/section.tsx'
import { FoldedRow, FoldedRows } from './folded-rows.tsx'

const PHASES_SHOWN = 10
const NEEDS_APPROVAL: Note = { text: 'Needs approval', tone: 'amber' }
const STATES: Record<RunStatus, Note> = {
  pending: { text: 'Pending', tone: 'gray' },
  running: { text: 'Running', tone: 'blue' },
  paused: { text: 'Paused', tone: 'gray' },
  completed: { text: 'Completed', tone: 'green' },
  failed: { text: 'Failed', tone: 'red' },
  cancelled: { text: 'Cancelled', tone: 'gray' },
}

export function RunList(): ReactNode {
  return (
    <Loaded query={useLedgerQuery(['runs'], () => resumable.runs(undefined))}>
      {(runs) => {
        if (runs.length === 0) {
          const text = 'A script or an agent saves how far it has come with `helm harness runs`.'
          return <EmptyState title="No resumable runs yet" text={text} />
        }
        return (
          <Section title="Latest runs" aside="Each status is the word of the script or agent that drives it.">
            <FoldedRows>
              {runs.map((run) => (
                <RunRow key={run.task_id} run={run} />
              ))}
            </FoldedRows>
          </Section>
        )
      }}
    </Loaded>
  )
}

function RunRow({ run }: { run: ResumableRun }): ReactNode {
  const { text, tone } = run.pending_approval_id ? NEEDS_APPROVAL : STATES[run.status]
  return (
    <FoldedRow
      title={run.user_message}
      detail={`${run.workspace.split('/').at(-1)} · ${shortId(run.task_id)}`}
      badge={<Badge tone={tone}>{text}</Badge>}
      at={run.updated_at}
      startsOpen={run.pending_approval_id !== null}
    >
      <Details run={run} />
      {!isOver(run) && <Controls run={run} />}
    </FoldedRow>
  )
}

function Details({ run }: { run: ResumableRun }): ReactNode {
  const detail = useLedgerQuery(['runs', run.task_id], () => resumable.run(run.task_id)).data
  const { checkpoints = [], artifact_paths = [] } = detail ?? {}
  const approval_id = run.pending_approval_id
  return (
    <Facts
      facts={[
        ['Waits for', approval_id && <Link to={approvalPath({ approval_id })}>Your approval</Link>],
        ['Intent', run.normalized_intent],
        ['From', [run.requester, run.source_surface].filter(Boolean).join(', by ')],
        ['Workspace', <Code key="workspace">{run.workspace}</Code>],
        ['Kind of risk', run.risk_class.replaceAll('_', ' ')],
        ['Checkpoints', checkpoints.length > 0 && <Phases checkpoints={checkpoints} />],
        ['Left', listSome(checkpoints.at(-1)?.pending_items ?? [], 10)],
        ['Artifacts', listSome(artifact_paths, 10)],
      ]}
    />
  )
}

function Phases({ checkpoints }: { checkpoints: PhaseCheckpoint[] }): ReactNode {
  const earlier = checkpoints.length - PHASES_SHOWN
  return (
    <ol>
      {earlier > 0 && <li className="text-muted">{earlier} earlier</li>}
      {checkpoints
        .slice(-PHASES_SHOWN)
        .map(({ checkpoint_id, phase, processed_items, pending_items, created_at }) => (
          <li key={checkpoint_id}>
            {phase}: {processed_items.length} done, {pending_items.length} left{' '}
            <span className="text-muted">{formatTime(created_at)}</span>
          </li>
        ))}
    </ol>
  )
}

function Controls({ run: { task_id, status, pending_approval_id } }: { run: ResumableRun }): ReactNode {
  const move = useMutation({ mutationFn: (act: () => Promise<unknown>) => act(), onError: reportFailure })

  async function cancel(): Promise<void> {
    const isSure = await confirm({
      title: 'Cancel this run?',
      text: "It can't be resumed, and is allowed no more risky actions. Helm ends no process of it.",
      action: 'Cancel the run',
      isDangerous: true,
    })
    if (isSure) await resumable.end(task_id, 'cancelled')
  }

  return (
    <div className="flex gap-2">
      {status === 'running' && (
        <Button onClick={() => move.mutate(() => resumable.pause(task_id))}>Pause</Button>
      )}
      {status === 'paused' && !pending_approval_id && (
        <Button onClick={() => move.mutate(() => resumable.start(task_id))}>Let it go on</Button>
      )}
      <Button onClick={() => move.mutate(cancel)}>Cancel…</Button>
    </div>
  )
}
