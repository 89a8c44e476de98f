import { useMutation, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Note } from '../../protocol/cards.ts'
import type { Approval, ApprovalOption } from '../../protocol/ledger/approvals.ts'
import { shortId } from '../../protocol/ledger/tasks.ts'
import { formatTime } from '../../protocol/text.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useCommands } from '../commands/registry.ts'
import { ledger, useLedgerQuery } from '../daemon/ledger.ts'
import { itemPath } from '../state/route.ts'
import { Badge } from '../ui/badge.tsx'
import { Callout, Failure } from '../ui/callout.tsx'
import { Code } from '../ui/code.tsx'
import { Facts } from '../ui/facts.tsx'
import { Header } from '../ui/header.tsx'
import { Link } from '../ui/link.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Page, Section } from '../ui/section.tsx'
import { CommandText } from './command-text.tsx'
import { TaskBadge } from './task-list.tsx'

const STATES: Record<Approval['status'], Note> = {
  pending: { text: 'Needs approval', tone: 'amber' },
  approved: { text: 'Approved', tone: 'green' },
  cancelled: { text: 'Refused', tone: 'gray' },
  expired: { text: 'Expired', tone: 'gray' },
}

export default function ApprovalPage({ id }: { id: string }): ReactNode {
  const query = useQuery({ queryKey: ['approvals', id], queryFn: () => ledger.approval(id) })
  return <Loaded query={query}>{(approval) => <Question approval={approval} />}</Loaded>
}

function Question({ approval }: { approval: Approval }): ReactNode {
  const { approval_id, status, responder, resolved_at, task_kind } = approval
  const answer = useMutation({
    mutationFn: (response: ApprovalOption) => ledger.answer(approval_id, response),
  })
  const isOpen = status === 'pending' && !answer.isPending && !answer.isSuccess
  useCommands({
    'ledger.approve': isOpen && (() => answer.mutate('approve')),
    'ledger.refuse': isOpen && (() => answer.mutate('cancel')),
  })

  return (
    <>
      <Header
        facts={<Badge tone={STATES[status].tone}>{STATES[status].text}</Badge>}
        title={task_kind === 'command' ? 'May this command run?' : 'May this run go on?'}
      >
        <CommandButton command="ledger.refuse">Refuse</CommandButton>
        <CommandButton command="ledger.approve" variant="primary">
          Approve
        </CommandButton>
      </Header>
      <Page>
        <Failure error={answer.error} />
        <div className="flex flex-col gap-3">
          <CommandText label="The action" text={approval.pending_action} />
          <Callout tone={status === 'pending' ? 'amber' : 'gray'} text={approval.risk_reason} />
        </div>
        <Facts
          facts={[
            ['On', <Code key="on">{approval.resource}</Code>],
            ['Kind of risk', approval.risk_class.replaceAll('_', ' ')],
            ['Asked', formatTime(approval.created_at)],
            ['Expires', status === 'pending' && formatTime(approval.expires_at)],
            [
              STATES[status].text,
              resolved_at && [formatTime(resolved_at), responder].filter(Boolean).join(', by '),
            ],
            ['Run', task_kind === 'run' && <Link to="/ledger/runs">{shortId(approval.task_id)}</Link>],
          ]}
        />
        {task_kind === 'command' ? <ItsTask approval={approval} /> : <HowToGoOn approval={approval} />}
      </Page>
    </>
  )
}

function ItsTask({ approval }: { approval: Approval }): ReactNode {
  const task = useLedgerQuery(['task', approval.task_id], () => ledger.task(approval.task_id)).data
  if (!task) return null
  const { item } = task
  return (
    <>
      <Section title="Its task" aside={<TaskBadge task={task} />}>
        <Facts
          facts={[
            [
              'Name',
              <Link key="task" to={`/task/${task.task_id}`}>
                {task.task_name}
              </Link>,
            ],
            ['Asked by', item && <Link to={itemPath(item.id)}>The agent of {item.number}</Link>],
            ['Policy', task.policy],
            ['To compensate', task.compensating_action],
          ]}
        />
      </Section>
      {task.observation === 'approval_required' && <HowToGoOn approval={approval} />}
    </>
  )
}

function HowToGoOn({ approval: { status, resume_command } }: { approval: Approval }): ReactNode {
  if (status !== 'approved' || !resume_command) return null
  return (
    <Section title="To go on" aside="Helm runs nothing by itself. Unless it is waiting, run this:">
      <CommandText label="The command that goes on" text={resume_command} />
    </Section>
  )
}
