import { useMemo } from 'react'
import type { ScheduledRun } from '../../protocol/schedules.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { usePendingApprovals } from '../daemon/ledger.ts'
import { useSchedules } from '../daemon/schedules.ts'
import { callOf, isWorking, useTerminals } from '../daemon/terminals.ts'
import type { Line } from './sections.ts'

export type OtherLines = Record<'needsYou' | 'running', Line[]>

export const NO_OTHER_LINES: OtherLines = { needsYou: [], running: [] }

const terminalLine = (terminal: TerminalView): Line => ({ kind: 'terminal', key: terminal.id, terminal })
const runLine = (run: ScheduledRun): Line => ({ kind: 'run', key: run.id, run })

/** What the list shows beside Items: approvals, scheduled runs, and terminals whose agent works or wants a person. */
export function useOtherLines(): OtherLines {
  const approvals = usePendingApprovals()
  const { terminals } = useTerminals()
  const runs = useSchedules().data?.runs
  return useMemo(() => {
    const asking = approvals.map(
      (approval): Line => ({ kind: 'approval', key: approval.approval_id, approval }),
    )
    // A run's line stands for its terminal too, and so follows it at once when that asks something.
    const wantsPerson = (run: ScheduledRun): boolean =>
      run.needsYou || terminals.some((terminal) => terminal.id === run.terminalId && callOf(terminal))
    const { calling = [], working = [] } = Object.groupBy(runs ?? [], (run) =>
      wantsPerson(run) ? 'calling' : 'working',
    )
    const unattached = terminals.filter(({ id }) => !runs?.some((run) => run.terminalId === id))
    return {
      needsYou: [...asking, ...calling.map(runLine), ...unattached.filter(callOf).map(terminalLine)],
      running: [...working.map(runLine), ...unattached.filter(isWorking).map(terminalLine)],
    }
  }, [approvals, terminals, runs])
}
