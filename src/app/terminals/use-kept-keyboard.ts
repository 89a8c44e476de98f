import { type HTMLAttributes, type RefObject, useEffect, useRef } from 'react'
import { isInOverlay } from '../ui/overlays.ts'
import { viewTerminal } from './pane-state.ts'

/**
 * Once a person is among the terminals, the keyboard stays there until they go elsewhere. After a click on a control,
 * or when what had the focus has gone, it returns to the terminal `id`, or with none to the side itself.
 */
export function useKeptKeyboard(
  side: RefObject<HTMLElement | null>,
  id: string | undefined,
): HTMLAttributes<HTMLElement> {
  const lastFocused = useRef<Element | null>(null)
  /** Whoever reaches the controls with Tab wants to stay on them. */
  const isTabbing = useRef(false)

  function settle(): void {
    const focused = document.activeElement
    if (!lastFocused.current || !focused || isInOverlay()) return
    const isLost = focused === document.body && !lastFocused.current.checkVisibility()
    const isHere = side.current?.checkVisibility() && (isLost || side.current.contains(focused))
    if (!isHere) lastFocused.current = null
    if (!isHere || focused.matches('input, textarea, [data-keeps-focus]')) return
    if (isTabbing.current && !isLost) return
    // At once where that can be, since a request would win over a box that is about to open.
    const input = side.current?.querySelector<HTMLElement>('[data-screen]:not([hidden]) textarea')
    if (input) input.focus()
    else if (id) viewTerminal(id)
    else if (isLost) side.current?.focus()
  }
  const latest = useRef(settle)
  const settleSoon = (): void => void setTimeout(() => latest.current())

  // A render may have taken away what had the focus, or brought a terminal into view.
  useEffect(() => {
    latest.current = settle
    settleSoon()
  })
  useEffect(() => {
    const listening = new AbortController()
    const options = { capture: true, signal: listening.signal }
    function onKeyDown({ key, target }: KeyboardEvent): void {
      if (key === 'Tab') isTabbing.current = !(target as Element).closest('.xterm')
      // A quick key comes before a timer, and an element may be removed without a blur.
      else latest.current()
    }
    function onPointerDown({ target }: PointerEvent): void {
      isTabbing.current = false
      if (!side.current?.contains(target as Node)) lastFocused.current = null
    }
    addEventListener('keydown', onKeyDown, options)
    addEventListener('pointerdown', onPointerDown, options)
    return () => listening.abort()
  }, [side])

  return {
    tabIndex: -1,
    onFocus({ target }) {
      lastFocused.current = target
      settleSoon()
    },
    onBlur: settleSoon,
    onClick: settleSoon,
  }
}
