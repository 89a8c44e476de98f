import { clsx } from 'clsx'
import { Layers2 } from 'lucide-react'
import { Popover } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import type { TerminalView } from '../../protocol/terminals.ts'
import { Button } from '../ui/button.tsx'
import { FLOATING, keepMovedFocus } from '../ui/menu.tsx'
import { restoreToStrip } from './actions.ts'
import { ActivityMark, LoudestMark } from './activity-mark.tsx'
import { viewTerminal } from './pane-state.ts'

interface Props {
  /** Those in the background. */
  terminals: TerminalView[]
  viewed: TerminalView | undefined
}

/** No tab stands for one of these that is in view, so the control takes its name. */
export function BackgroundControl({ terminals, viewed }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false)
  if (terminals.length === 0) return null
  const inView = terminals.find(({ id }) => id === viewed?.id)
  const then = (act: () => unknown) => (): void => {
    setOpen(false)
    act()
  }

  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button
          variant="quiet"
          aria-label={inView ? `Background: ${inView.label}` : `Background: ${terminals.length} not in view`}
          className={clsx('max-w-52 font-normal', inView && 'min-w-0 shrink! bg-chosen text-ink!')}
        >
          <Layers2 aria-hidden />
          <span className="truncate tabular-nums">
            {inView ? `Background: ${inView.label}` : terminals.length}
          </span>
          <LoudestMark terminals={terminals} />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Background terminals"
          align="end"
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={keepMovedFocus}
          className={`${FLOATING} max-h-96 w-80 overflow-y-auto`}
        >
          <p className="px-2 pt-1.5 pb-1 text-muted text-xs">Running in the background</p>
          {terminals.map((terminal) => (
            <div key={terminal.id} className="flex h-9 items-center gap-1.5 pl-2">
              <ActivityMark terminal={terminal} />
              <span className="grow truncate">{terminal.label}</span>
              <Button
                variant="quiet"
                aria-label={`Open ${terminal.label}`}
                onClick={then(() => viewTerminal(terminal.id))}
              >
                Open
              </Button>
              <Button
                variant="quiet"
                aria-label={`Restore ${terminal.label}`}
                onClick={then(() => restoreToStrip(terminal))}
              >
                Restore
              </Button>
            </div>
          ))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  )
}
