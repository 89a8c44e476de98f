import { clsx } from 'clsx'
import {
  type KeyboardEvent,
  lazy,
  type PointerEvent,
  type ReactNode,
  Suspense,
  useRef,
  useState,
} from 'react'
import { useCommands } from '../commands/registry.ts'
import { useTerminals } from '../daemon/terminals.ts'
import { Desk } from '../desk/desk.tsx'
import { usePreferences } from '../state/preferences.ts'
import { Boundary } from '../ui/boundary.tsx'
import { Loading } from '../ui/loaded.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { enterTerminals, openTerminal, undoClose } from './actions.ts'
import { findLastClosed, showPane, useIsMainCovered, useViewedTerminal } from './pane-state.ts'
import { usePoppedOut } from './pop-out.ts'
import { useKeptKeyboard } from './use-kept-keyboard.ts'

const Pane = lazy(() => import('./pane.tsx'))

const MIN_WIDTH = 320
const KEY_STEP = 40

export function TerminalSide(): ReactNode {
  return (
    <>
      <Side />
      <Desk />
    </>
  )
}

/** The right-hand side of the window. The emulator is loaded only when it is first shown, and then stays. */
function Side(): ReactNode {
  const isShown = usePreferences(({ showsTerminals }) => showsTerminals)
  const width = usePreferences(({ terminalWidth }) => terminalWidth)
  const fillsWindow = useIsMainCovered()
  const [wasShown, setWasShown] = useState(isShown)
  if (isShown && !wasShown) setWasShown(true)
  const side = useRef<HTMLElement>(null)
  const viewedId = useViewedTerminal()?.id
  const isPoppedOut = usePoppedOut((ids) => ids.has(viewedId ?? ''))
  const keyboard = useKeptKeyboard(side, isPoppedOut ? undefined : viewedId)
  const lastClosed = findLastClosed(useTerminals().terminals)

  const enter = (): Promise<void> => enterTerminals().catch(reportFailure)
  function leave(): void {
    document.querySelector<HTMLElement>(':focus')?.blur()
    if (fillsWindow) showPane(false)
  }
  useCommands({
    'terminal.new': () => openTerminal().catch(reportFailure),
    'terminal.toggle': () => (isShown ? showPane(false) : enter()),
    'terminal.focus': () => (isShown && side.current?.contains(document.activeElement) ? leave() : enter()),
    'terminal.undo': lastClosed && (() => undoClose(lastClosed.id)),
  })

  if (!wasShown) return null
  return (
    <aside
      ref={side}
      aria-label="Terminals"
      data-terminals
      {...keyboard}
      style={fillsWindow ? undefined : { width }}
      className={clsx(
        'relative min-w-0 flex-col outline-none',
        isShown ? 'flex' : 'hidden',
        fillsWindow ? 'grow basis-0' : 'max-w-[calc(100vw-50rem)] shrink-0 border-l',
      )}
    >
      {!fillsWindow && <Divider width={width} />}
      <Boundary>
        <Suspense fallback={<Loading />}>
          <Pane isShown={isShown} />
        </Suspense>
      </Boundary>
    </aside>
  )
}

function Divider({ width }: { width: number }): ReactNode {
  function resize(wanted: number): void {
    usePreferences.setState({ terminalWidth: Math.round(Math.max(MIN_WIDTH, Math.min(wanted, innerWidth))) })
  }

  function drag(event: PointerEvent<HTMLElement>): void {
    if (event.currentTarget.hasPointerCapture(event.pointerId)) resize(innerWidth - event.clientX)
  }
  function nudge(event: KeyboardEvent<HTMLElement>): void {
    const change = { ArrowLeft: KEY_STEP, ArrowRight: -KEY_STEP }[event.key]
    if (change) resize((event.currentTarget.parentElement?.offsetWidth ?? width) + change)
  }
  return (
    <hr
      tabIndex={0}
      aria-label="Width of the terminals"
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={MIN_WIDTH}
      aria-valuemax={innerWidth}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={drag}
      onKeyDown={nudge}
      className="absolute inset-y-0 -left-1 z-20 h-auto w-1.5 cursor-col-resize touch-none select-none border-0 transition-colors hover:bg-outline"
    />
  )
}
