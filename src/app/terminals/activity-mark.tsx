import { CircleSlash } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TerminalView } from '../../protocol/terminals.ts'
import { callOf, isWorking } from '../daemon/terminals.ts'
import { Spinner } from '../ui/spinner.tsx'

/** What its program has reported, or null. */
export function describeActivity(terminal: TerminalView): string | null {
  const { live } = terminal
  if (live?.exit) return `Exited with ${live.exit.code}`
  const state = callOf(terminal) ?? (isWorking(terminal) ? 'Working' : null)
  return state && [state, live?.activity.detail].filter(Boolean).join(': ')
}

export function ActivityMark({ terminal }: { terminal: TerminalView }): ReactNode {
  const label = describeActivity(terminal)
  if (!label) return null
  return (
    <span role="img" aria-label={label} className="flex size-3.5 shrink-0 items-center justify-center">
      {terminal.live?.exit && <CircleSlash className="text-muted" />}
      {callOf(terminal) && <span className="size-2 rounded-full bg-amber-mark" />}
      {isWorking(terminal) && <Spinner className="text-blue" />}
    </span>
  )
}

/** For terminals that are out of sight: that of one which calls, else of one which works. */
export function LoudestMark({ terminals }: { terminals: TerminalView[] }): ReactNode {
  const loudest = terminals.find(callOf) ?? terminals.find(isWorking)
  return loudest && <ActivityMark terminal={loudest} />
}
