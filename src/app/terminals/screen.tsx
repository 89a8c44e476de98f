import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react'
import { SCROLL_LINES } from '../../protocol/bindings.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { useCommands } from '../commands/registry.ts'
import { terminalClient } from '../daemon/terminals.ts'
import { TerminalPrompts } from '../prompts/terminal-prompts.tsx'
import { Button } from '../ui/button.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Attachment, type AttachmentState } from './attachment.ts'
import { Emulator, loadFont } from './emulator.ts'
import { FindBar } from './find-bar.tsx'
import { FONT_COMMANDS } from './font-size.ts'
import { TerminalMenu } from './terminal-menu.tsx'
import { takeTyping } from './typed-ahead.ts'

interface ScreenProps {
  id: string
  /** Undefined until it is known. The screen does not wait for it. */
  terminal: TerminalView | undefined
  isInView: boolean
  wantsFocus: boolean
  onFocused?(): void
  onTitle?(title: string): void
  onClose(): void
  onGone?(): void
}

/** One terminal's screen, attached for as long as it is rendered. */
export function Screen(props: ScreenProps): ReactNode {
  const { id, terminal, isInView, wantsFocus, onClose } = props
  const frame = useRef<HTMLDivElement>(null)
  const [emulator, setEmulator] = useState<Emulator | null>(null)
  const [state, setState] = useState<AttachmentState>({ kind: 'attaching' })
  const [findRequests, setFindRequests] = useState(0)
  const [hasFocus, setHasFocus] = useState(false)

  const onTitle = useEffectEvent((title: string) => props.onTitle?.(title))
  const onFocused = useEffectEvent(() => props.onFocused?.())
  const onState = useEffectEvent((next: AttachmentState) => {
    setState(next)
    if (next.kind === 'gone') props.onGone?.()
  })

  useEffect(() => {
    const life = new AbortController()
    void loadFont().then(() => {
      if (life.signal.aborted || !frame.current) return
      const made = new Emulator(frame.current, life.signal)
      made.terminal.onTitleChange(onTitle)
      new Attachment(id, made, onState, life.signal).start()
      setEmulator(made)
    })
    return () => life.abort()
  }, [id])

  useEffect(() => {
    if (!emulator || !isInView || !wantsFocus) return
    const typed = takeTyping()
    emulator.terminal.focus()
    if (typed) emulator.terminal.input(typed)
    onFocused()
  }, [emulator, isInView, wantsFocus])

  useCommands({
    'terminal.find': isInView && (() => setFindRequests((count) => count + 1)),
    'terminal.copy': isInView && (() => emulator?.copySelection()),
    'terminal.scrollUp': isInView && ((lines = SCROLL_LINES) => emulator?.scroll(-lines)),
    'terminal.scrollDown': isInView && ((lines = SCROLL_LINES) => emulator?.scroll(lines)),
    // Elsewhere these keys zoom the page.
    ...(hasFocus && FONT_COMMANDS),
  })

  function closeFindBar(): void {
    setFindRequests(0)
    emulator?.terminal.focus()
  }

  return (
    <div hidden={!isInView} className="absolute inset-0 flex flex-col bg-surface">
      {terminal && (
        <TerminalPrompts
          terminal={terminal}
          isInView={isInView}
          focusScreen={() => emulator?.terminal.focus()}
        />
      )}
      {terminal && emulator && <TerminalMenu terminal={terminal} emulator={emulator} isInView={isInView} />}
      <div className="relative flex min-h-0 grow flex-col">
        {/* biome-ignore lint/a11y/noStaticElementInteractions: it only watches where the focus is */}
        <div
          ref={frame}
          data-screen
          hidden={!isInView}
          onFocus={() => setHasFocus(true)}
          onBlur={() => setHasFocus(false)}
          className="mt-2 ml-3 min-h-0 grow overflow-hidden"
        />
        {emulator && findRequests > 0 && (
          <FindBar search={emulator.search} requests={findRequests} onClose={closeFindBar} />
        )}
      </div>
      <Notice id={id} state={state} onClose={onClose} />
    </div>
  )
}

const NOTICE = 'z-10 flex min-h-10 items-center gap-2 border-t bg-sunken py-1.5 pr-2 pl-3'

function Notice({ id, state, onClose }: { id: string; state: AttachmentState; onClose(): void }): ReactNode {
  if (state.kind === 'attaching' || state.kind === 'live') return null
  if (state.kind === 'exited') {
    return (
      <div role="status" className={NOTICE}>
        <span className="grow text-muted">Its program exited with {state.code}.</span>
        <Button onClick={() => terminalClient.restart(id).catch(reportFailure)}>Restart</Button>
        <Button onClick={onClose}>Close</Button>
      </div>
    )
  }
  const text = state.kind === 'gone' ? state.reason : 'Reconnecting. What you type meanwhile is not sent.'
  // Over the screen, since a change of its size would redraw the program.
  return (
    <p role="status" className={`${NOTICE} absolute inset-x-0 bottom-0 text-amber`}>
      {text}
    </p>
  )
}
