import { clsx } from 'clsx'
import { X } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { TERMINAL_LIMITS, type TerminalView } from '../../protocol/terminals.ts'
import { TextInput } from '../ui/text-input.tsx'
import { Tooltip } from '../ui/tooltip.tsx'
import { changeTerminal, closeTerminal } from './actions.ts'
import { ActivityMark, describeActivity } from './activity-mark.tsx'
import { AgentMarks, describeAgent } from './agent-marks.tsx'
import { beside, draggable, type Side, useDropTarget } from './dragging.ts'
import { usePane, viewTerminal } from './pane-state.ts'
import { PendingSendChip } from './pending-send-chip.tsx'

const MIDDLE_BUTTON = 1
/** By how many badges the tab has. */
const WIDTHS = ['min-w-20 max-w-44', 'min-w-48 max-w-64', 'min-w-68 max-w-84']

export const DROP_MARKS: Record<Side, string> = {
  before: 'shadow-[inset_2px_0_var(--color-blue)]',
  after: 'shadow-[inset_-2px_0_var(--color-blue)]',
}

interface TabProps {
  terminal: TerminalView
  isViewed: boolean
  onMenu(): void
}

export function Tab({ terminal, isViewed, onMenu }: TabProps): ReactNode {
  const { id, label } = terminal
  const isRenaming = usePane(({ renamingId }) => renamingId === id)
  const target = useDropTarget((side) => beside(terminal, side))
  const element = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (isViewed) element.current?.scrollIntoView({ inline: 'nearest', block: 'nearest' })
  }, [isViewed])

  if (isRenaming) return <NameBox terminal={terminal} />
  return (
    <div
      ref={element}
      {...draggable({ terminal: id })}
      {...target.props}
      className={clsx(
        'group/tab flex h-7 items-center rounded-md',
        WIDTHS[[terminal.claimed, terminal.pendingSend].filter(Boolean).length],
        isViewed ? 'bg-chosen' : 'text-muted hover:bg-hover hover:text-ink',
        target.side && DROP_MARKS[target.side],
      )}
    >
      <Tooltip
        label={[label, describeActivity(terminal), ...describeAgent(terminal)].filter(Boolean).join(' · ')}
      >
        <button
          type="button"
          aria-current={isViewed}
          onClick={() => viewTerminal(id)}
          onDoubleClick={() => usePane.setState({ renamingId: id, focusWanted: null })}
          onAuxClick={({ button }) => button === MIDDLE_BUTTON && closeTerminal(terminal)}
          onContextMenu={(event) => {
            event.preventDefault()
            onMenu()
          }}
          className="flex h-full min-w-0 grow items-center gap-1.5 rounded-md pl-2"
        >
          <ActivityMark terminal={terminal} />
          <span className="truncate">{label}</span>
          <AgentMarks terminal={terminal} />
        </button>
      </Tooltip>
      {terminal.pendingSend && (
        <span className="ml-1.5 flex">
          <PendingSendChip terminal={terminal} />
        </span>
      )}
      <button
        type="button"
        aria-label={`Close ${label}`}
        tabIndex={-1}
        onClick={() => closeTerminal(terminal)}
        className={clsx(
          'flex size-6 shrink-0 items-center justify-center text-muted text-xs hover:text-ink',
          !isViewed && 'opacity-0 group-hover/tab:opacity-100',
        )}
      >
        <X />
      </button>
    </div>
  )
}

/** Emptied, the tab follows the program's titles again. */
export function NameBox({ terminal }: { terminal: TerminalView }): ReactNode {
  function finish(text: string | null): void {
    if (usePane.getState().renamingId !== terminal.id) return
    usePane.setState({ renamingId: null })
    if (text !== null && text !== terminal.label) void changeTerminal(terminal, { name: text.trim() || null })
  }
  return (
    <TextInput
      autoFocus
      aria-label="Name of the terminal"
      placeholder="As its program says"
      maxLength={TERMINAL_LIMITS.nameCharacters}
      defaultValue={terminal.label}
      onFocus={({ target }) => target.select()}
      onBlur={({ target }) => finish(target.value)}
      onKeyDown={(event) => {
        if ((event.key !== 'Enter' && event.key !== 'Escape') || event.nativeEvent.isComposing) return
        // Else the rest of the press would reach the terminal.
        event.preventDefault()
        finish(event.key === 'Enter' ? event.currentTarget.value : null)
        viewTerminal(terminal.id)
      }}
      className="w-40! shrink-0"
    />
  )
}
