import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { noteOfTask, whyNotRolledBack } from '../../protocol/ledger/labels.ts'
import { isOpen, shortId, type TaskRecord } from '../../protocol/ledger/tasks.ts'
import { formatDuration, formatTime, shellLine } from '../../protocol/text.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useCommands } from '../commands/registry.ts'
import { approvalPath, ledger, useLedgerQuery } from '../daemon/ledger.ts'
import { itemPath } from '../state/route.ts'
import { Callout } from '../ui/callout.tsx'
import { Code } from '../ui/code.tsx'
import { Facts } from '../ui/facts.tsx'
import { Header } from '../ui/header.tsx'
import { Link } from '../ui/link.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Row, Rows } from '../ui/rows.tsx'
import { Page, Section } from '../ui/section.tsx'
import { CaptureSection } from './capture-section.tsx'
import { CommandText } from './command-text.tsx'
import { EpisodeSection } from './episode-section.tsx'
import { EvidenceSection } from './evidence-section.tsx'
import { RestoreButton } from './restore-button.tsx'
import { TaskBadge } from './task-list.tsx'

export default function TaskPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useLedgerQuery(['task', id], () => ledger.task(id))}>
      {(task) => <Task task={task} />}
    </Loaded>
  )
}

function Task({ task }: { task: TaskRecord }): ReactNode {
  const postflight = useMutation({
    mutationFn: () => ledger.postflight(task.task_id),
    onError: reportFailure,
  })
  const hasRun = task.started_execution_at !== null && !isOpen(task)
  useCommands({ 'ledger.postflight': hasRun && (() => postflight.mutate()) })
  const isToProve = task.kind === 'command' && task.status === 'needs_verification'
  const facts = (
    <>
      <Link to="/ledger">Ledger</Link>
      <span>{shortId(task.task_id)}</span>
      <TaskBadge task={task} />
    </>
  )

  return (
    <>
      <Header facts={facts} title={task.task_name}>
        <CommandButton
          command="ledger.postflight"
          variant={isToProve ? 'primary' : 'plain'}
          isBusy={postflight.isPending}
        />
      </Header>
      <Page>
        <div className="flex flex-col gap-3 empty:hidden">
          {task.kind === 'command' && <CommandText label="The command" text={shellLine(task.command)} />}
          {task.failure_reason && <Callout tone={noteOfTask(task).tone} text={task.failure_reason} />}
          {task.missing_observations.length > 0 && (
            <Callout tone="amber" title="Never reported" text={task.missing_observations.join('\n')} />
          )}
        </div>
        <Details task={task} />
        {task.started_execution_at && <EvidenceSection task={task} />}
        <Undoing task={task} />
        <CaptureSection task={task} />
        {task.memory_capture && <EpisodeSection task={task} />}
      </Page>
    </>
  )
}

function Details({ task }: { task: TaskRecord }): ReactNode {
  const { item, guard, approval_id, started_execution_at: began, finished_at: ended } = task
  const took = began && ended ? `, took ${formatDuration(Date.parse(ended) - Date.parse(began))}` : ''
  const exit = task.exit_code === null ? '' : `, exit ${task.exit_code}`
  const itemName = task.kind === 'attempt' ? task.command_preview : `The agent of ${item?.number}`
  const isGuardsWordNew = guard && guard.reasons.join(' ') !== task.failure_reason
  return (
    <Facts
      facts={[
        [
          task.kind === 'attempt' ? 'Item' : 'Run by',
          item && <Link to={itemPath(item.id, 'attempts')}>{itemName}</Link>,
        ],
        ['Folder', <Code key="folder">{task.folder}</Code>],
        ['Policy', task.policy && `${task.policy}, ${task.meta.harness.enforcement_level} enforcement`],
        ['Skill', task.skill],
        ['Target', [task.runtime_target, task.runtime_note].filter(Boolean).join(': ')],
        ['Began', `${formatTime(task.started_at)}${took}`],
        ['Observed', task.observation && `${task.observation.replace('_', ' ')}${exit}`],
        ['Guard', task.guard_mode === 'off' ? 'Turned off' : isGuardsWordNew && guard.reasons.join(' ')],
        ['Approval', approval_id && <Link to={approvalPath({ approval_id })}>{shortId(approval_id)}</Link>],
      ]}
    />
  )
}

/** An Attempt is rolled back from its Item, where its commits are undone too. */
function Undoing({
  task: { kind, checkpoint_id, rollback, compensating_action },
}: {
  task: TaskRecord
}): ReactNode {
  if (kind === 'attempt' || !(checkpoint_id || compensating_action)) return null
  return (
    <Section title="To undo it">
      <Rows>
        {checkpoint_id && (
          <Row
            title="The files before it ran"
            detail={rollback?.reason ? whyNotRolledBack(rollback) : `Checkpoint ${checkpoint_id}`}
          >
            <RestoreButton checkpointId={checkpoint_id} />
          </Row>
        )}
        {rollback?.undo_checkpoint_id && (
          <Row
            title="The files that it left"
            detail={`Helm rolled these back at ${formatTime(rollback.at)}, and kept them as ${rollback.undo_checkpoint_id}`}
          >
            <RestoreButton checkpointId={rollback.undo_checkpoint_id} />
          </Row>
        )}
        {compensating_action && <Row title="Outside the workspace" detail={compensating_action} />}
      </Rows>
    </Section>
  )
}
