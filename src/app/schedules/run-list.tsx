import { useMutation } from '@tanstack/react-query'
import { clsx } from 'clsx'
import { Ellipsis } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import {
  describeRunState,
  type EditableRun,
  isOpenState,
  isResolvable,
  type ScheduledRun,
} from '../../protocol/schedules.ts'
import { formatDuration, formatTime } from '../../protocol/text.ts'
import { scheduleClient } from '../daemon/schedules.ts'
import { TerminalLink } from '../item/terminal-link.tsx'
import { itemPath } from '../state/route.ts'
import { Badge } from '../ui/badge.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { Code } from '../ui/code.tsx'
import { confirm } from '../ui/confirm.tsx'
import { cleanUp } from '../ui/force-if-asked.ts'
import { Link } from '../ui/link.tsx'
import { Menu, MenuItem } from '../ui/menu.tsx'
import { Prose } from '../ui/prose.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { ScheduleDialog } from './schedule-dialog.tsx'
import { formLike } from './schedule-form.ts'

interface RunListProps {
  label: string
  runs: ScheduledRun[]
  /** For a list with the runs of several schedules. */
  namesSchedule?: boolean | undefined
  chosenId?: string | undefined
}

export function RunBadge({ run }: { run: ScheduledRun }): ReactNode {
  const { label, tone } = describeRunState(run)
  return <Badge tone={tone}>{label}</Badge>
}

export function RunList({ label, runs, namesSchedule, chosenId }: RunListProps): ReactNode {
  const again = useMutation<EditableRun, Error, string>({
    mutationFn: (id) => scheduleClient().runEditor(id),
    onError: reportFailure,
  })
  return (
    <>
      <ul aria-label={label} className="divide-y overflow-hidden rounded-lg border">
        {runs.map((run) => (
          <Run
            key={run.id}
            run={run}
            namesSchedule={namesSchedule}
            isChosen={run.id === chosenId}
            onAgain={() => again.mutate(run.id)}
          />
        ))}
      </ul>
      {again.data && (
        <ScheduleDialog initial={formLike(again.data)} origin={again.data.id} onClose={again.reset} />
      )}
    </>
  )
}

interface RunProps {
  run: ScheduledRun
  namesSchedule: boolean | undefined
  isChosen: boolean
  onAgain(): void
}

function Run({ run, namesSchedule, isChosen, onAgain }: RunProps): ReactNode {
  const row = useRef<HTMLLIElement>(null)
  useEffect(() => {
    if (isChosen) row.current?.scrollIntoView({ block: 'nearest' })
  }, [isChosen])
  return (
    <li
      ref={row}
      className={clsx('flex flex-wrap items-start gap-x-3 gap-y-1 py-2 pr-2 pl-4', isChosen && 'bg-sunken')}
    >
      <div className="wrap-anywhere min-w-56 grow basis-0">
        <div className="flex min-h-7 flex-wrap items-center gap-x-2">
          {namesSchedule && (
            <a href={`#/schedules/${run.scheduleId}`} className="font-medium hover:underline">
              {run.scheduleName}
            </a>
          )}
          <time dateTime={run.scheduledFor} className={namesSchedule ? 'text-muted' : 'font-medium'}>
            {formatTime(run.scheduledFor)}
          </time>
          <RunBadge run={run} />
          <span className="text-muted text-xs">{remarksOn(run).join(' · ')}</span>
        </div>
        {run.reportSummary && <p>{run.reportSummary}</p>}
        {run.stall && <p>{run.stall}</p>}
        {run.detail && <Prose text={run.detail} className="text-muted" />}
        <Remains run={run} />
      </div>
      <RunActions run={run} onAgain={onAgain} />
    </li>
  )
}

function remarksOn({
  trigger,
  missedCount,
  startedAt,
  reportedAt,
  closedAt,
  deadlineAt,
  state,
}: ScheduledRun): string[] {
  const endedAt = reportedAt ?? closedAt
  return [
    trigger === 'manual' && 'Started by you',
    missedCount > 0 && `In place of ${missedCount.toLocaleString()} missed`,
    startedAt && endedAt && deadlineAt && formatDuration(Date.parse(endedAt) - Date.parse(startedAt)),
    state === 'running' && deadlineAt && `Until ${formatTime(deadlineAt)} at most`,
  ].filter((remark) => typeof remark === 'string')
}

/** Where its work is. */
function Remains({ run }: { run: ScheduledRun }): ReactNode {
  const { item, branchName, worktreePath, worktreeNote, snapshotRef } = run
  const places = Object.entries({
    Branch: branchName,
    Worktree: worktreePath,
    'Uncommitted files': snapshotRef,
  })
  return (
    <div className="text-muted text-xs">
      {item && (
        <p>
          Filed <Link to={itemPath(item.id)}>{item.number}</Link>
        </p>
      )}
      {places.map(
        ([name, place]) =>
          place && (
            <p key={name}>
              {name} <Code>{place}</Code>
            </p>
          ),
      )}
      {worktreeNote && <Prose text={worktreeNote} />}
    </div>
  )
}

function RunActions({ run, onAgain }: { run: ScheduledRun; onAgain(): void }): ReactNode {
  const act = (command: 'cancel' | 'resolve'): unknown =>
    scheduleClient().runCommand(run.id, command).catch(reportFailure)
  const clean = (): unknown =>
    cleanUp((extra) => scheduleClient().runCommand(run.id, 'clean', extra)).catch(reportFailure)
  const isOpen = isOpenState(run.state)
  async function cancel(): Promise<void> {
    const text =
      run.definition.kind === 'send'
        ? 'Nothing more is typed. The terminal stays open.'
        : 'Its terminal is closed. What it has changed is kept.'
    if (await confirm({ title: 'Cancel this run?', text, action: 'Cancel the run' })) act('cancel')
  }
  return (
    <div className="flex shrink-0 items-center gap-2">
      {run.terminalId && <TerminalLink id={run.terminalId} />}
      {isResolvable(run) && <Button onClick={() => act('resolve')}>Dealt with</Button>}
      <Menu
        align="end"
        trigger={
          <IconButton label="More for this run">
            <Ellipsis />
          </IconButton>
        }
      >
        {isOpen && <MenuItem onSelect={cancel}>Cancel the run…</MenuItem>}
        <MenuItem onSelect={onAgain}>New schedule like it…</MenuItem>
        {run.worktreePath && !isOpen && !run.terminalId && (
          <MenuItem onSelect={clean}>Clean up its worktree</MenuItem>
        )}
      </Menu>
    </div>
  )
}
