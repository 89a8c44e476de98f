import { AlarmClock, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TerminalView } from '../../protocol/terminals.ts'
import { truncate } from '../../protocol/text.ts'
import { terminalClient } from '../daemon/terminals.ts'
import { Badge } from '../ui/badge.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Tooltip } from '../ui/tooltip.tsx'

const DAY_MS = 24 * 60 * 60 * 1_000

/** What a rule will type later, with a way to cancel it. Holds a button, so it can't stand in one. */
export function PendingSendChip({ terminal }: { terminal: TerminalView }): ReactNode {
  const { id, label, pendingSend } = terminal
  if (!pendingSend) return null
  const { dueAt, sequence, matched } = pendingSend
  const time = formatDue(new Date(dueAt))
  return (
    <Badge tone="amber">
      <Tooltip label={`Sends ${truncate(sequence, 80)} at ${time}, because of “${truncate(matched, 80)}”`}>
        <span className="flex items-center gap-1 whitespace-nowrap tabular-nums">
          <AlarmClock role="img" aria-label="Pending send at" />
          <time dateTime={dueAt} className="text-ink">
            {time}
          </time>
        </span>
      </Tooltip>
      <button
        type="button"
        aria-label={`Cancel the pending send of ${label}`}
        onClick={(event) => {
          event.stopPropagation()
          terminalClient.cancelPendingSend(id).catch(reportFailure)
        }}
        className="-mr-1.5 flex size-5 items-center justify-center rounded hover:bg-hover"
      >
        <X />
      </button>
    </Badge>
  )
}

/** With the date where the time alone would mean a sooner one. */
export function formatDue(due: Date): string {
  const clock = due.toTimeString().slice(0, 5)
  if (due.getTime() - Date.now() < DAY_MS) return clock
  return `${due.toLocaleDateString(undefined, { month: 'short', day: 'numeric' })}, ${clock}`
}
