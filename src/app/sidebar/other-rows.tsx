import { clsx } from 'clsx'
import { CalendarClock, ShieldAlert, SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Approval } from '../../protocol/ledger/approvals.ts'
import { describeRunState, type ScheduledRun } from '../../protocol/schedules.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { revealControls, truncate } from '../../protocol/text.ts'
import { approvalPath } from '../daemon/ledger.ts'
import { runPath } from '../daemon/schedules.ts'
import { callOf, useTerminals } from '../daemon/terminals.ts'
import { viewTerminal } from '../terminals/pane-state.ts'
import { Age } from '../ui/time.tsx'
import { TEXT_TONES } from '../ui/tones.ts'

const ROW =
  'grid h-13 w-full cursor-default select-none grid-cols-[16px_minmax(0,1fr)] content-center items-center gap-x-2 rounded-lg px-2 text-left'
const SECOND_LINE = 'col-start-2 flex gap-2 whitespace-nowrap text-muted text-xs'

export function ApprovalRow({ approval, isOpen }: { approval: Approval; isOpen: boolean }): ReactNode {
  return (
    <a
      href={`#${approvalPath(approval)}`}
      aria-current={isOpen ? 'page' : undefined}
      className={clsx(ROW, isOpen ? 'bg-chosen' : 'hover:bg-hover')}
    >
      <ShieldAlert aria-hidden className="text-amber" />
      <span className="flex items-baseline gap-2">
        <span className="truncate font-medium">{revealControls(truncate(approval.pending_action, 200))}</span>
        <Age iso={approval.created_at} className="ml-auto text-muted text-xs tabular-nums" />
      </span>
      <span className={SECOND_LINE}>
        <span className="truncate">{approval.workspace.split('/').at(-1)}</span>
        <span className="text-amber">Needs approval</span>
      </span>
    </a>
  )
}

export function TerminalRow({ terminal }: { terminal: TerminalView }): ReactNode {
  const call = callOf(terminal)
  return (
    <button type="button" onClick={() => viewTerminal(terminal.id)} className={clsx(ROW, 'hover:bg-hover')}>
      <SquareTerminal aria-hidden className={call ? 'text-amber' : 'text-blue'} />
      <span className="truncate font-medium">{terminal.label}</span>
      <span className={SECOND_LINE}>
        <span>Terminal {terminal.number}</span>
        <span className={clsx(call && 'text-amber')}>{call ?? 'Working'}</span>
        <span className="truncate">{terminal.live?.activity.detail}</span>
      </span>
    </button>
  )
}

export function RunRow({ run, isOpen }: { run: ScheduledRun; isOpen: boolean }): ReactNode {
  const terminal = useTerminals().terminals.find(({ id }) => id === run.terminalId)
  const call = terminal && !run.needsYou ? callOf(terminal) : null
  const { label, tone } = call ? ({ label: call, tone: 'amber' } as const) : describeRunState(run)
  return (
    <a
      href={`#${runPath(run)}`}
      aria-current={isOpen ? 'page' : undefined}
      className={clsx(ROW, isOpen ? 'bg-chosen' : 'hover:bg-hover')}
    >
      <CalendarClock aria-hidden className={TEXT_TONES[tone]} />
      <span className="flex items-baseline gap-2">
        <span className="truncate font-medium">{run.scheduleName}</span>
        <Age iso={run.reportedAt ?? run.createdAt} className="ml-auto text-muted text-xs tabular-nums" />
      </span>
      <span className={SECOND_LINE}>
        {run.state !== 'needs_attention' && (
          <span className={clsx((run.needsYou || call) && TEXT_TONES[tone])}>{label}</span>
        )}
        <span className="truncate">{run.reportSummary ?? run.stall ?? run.detail}</span>
      </span>
    </a>
  )
}
