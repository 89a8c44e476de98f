import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import type { TerminalView } from '../../protocol/terminals.ts'
import { ActivityMark, describeActivity } from '../terminals/activity-mark.tsx'
import { AgentMarks, describeAgent } from '../terminals/agent-marks.tsx'
import { PendingSendChip } from '../terminals/pending-send-chip.tsx'
import { DraftCount } from './draft-count.tsx'
import { Preview } from './previews.tsx'

interface Props {
  terminal: TerminalView
  typeName: string
  directoryName: string
  isViewed: boolean
  onOpen(): void
}

export function TerminalCard({ terminal, typeName, directoryName, isViewed, onOpen }: Props): ReactNode {
  const { id, label, folder, placement } = terminal
  const states = [describeState(terminal), ...describeAgent(terminal)].filter(Boolean).join(' · ')
  return (
    <li
      data-terminal-id={id}
      className={clsx(
        'min-w-0 rounded-lg border bg-raised outline-blue has-[[data-stop]:focus]:outline-2 hover:bg-hover',
        isViewed ? 'border-blue' : 'border-outline',
      )}
    >
      <button
        type="button"
        data-stop
        aria-current={isViewed}
        onClick={onOpen}
        className="block w-full scroll-my-12 text-left outline-none"
      >
        <span className="flex items-center gap-1.5 px-3 pt-2">
          <ActivityMark terminal={terminal} />
          <span className="grow truncate font-medium">{label}</span>
          <AgentMarks terminal={terminal} />
        </span>
        <span title={folder} className="block truncate px-3 pb-1.5 text-muted text-xs">
          {[typeName, directoryName, placement === 'background' && 'background'].filter(Boolean).join(' · ')}
        </span>
        <Preview id={id} />
      </button>
      <div className="flex h-8 items-center gap-1.5 pr-1.5 pl-3">
        <span title={states} className="grow truncate text-muted text-xs">
          {states}
        </span>
        <DraftCount terminalId={id} />
        <PendingSendChip terminal={terminal} />
      </div>
    </li>
  )
}

function describeState(terminal: TerminalView): string | null {
  if (!terminal.live) return 'No process'
  const isIdle = terminal.live.activity.state === 'idle' && !terminal.agentState
  return describeActivity(terminal) ?? (isIdle ? 'Idle' : null)
}
