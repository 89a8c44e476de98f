import { useEffect } from 'react'
import { IS_MAC } from '../ui/kbd.tsx'
import { isInOverlay } from '../ui/overlays.ts'
import { isAvailable, runCommand } from './registry.ts'
import { COMMAND_IDS, COMMANDS, type CommandId } from './table.ts'
import { isCutOffTyping, isTyping } from './typing.ts'

const SEQUENCE_WITHIN_MS = 1_500
/** Holding one of these down is meant; holding Approve down would approve a whole Inbox. */
const REPEATABLE = /\.(next|previous|larger|smaller|scroll)/

/** In a layout with no Latin letters, a letter's key counts as the one in its place on a US keyboard. */
function keyOf(event: KeyboardEvent): string {
  const isOtherScript = /^(?!\p{sc=Latin})\p{L}$/u.test(event.key) && !event.getModifierState('AltGraph')
  const inItsPlace = isOtherScript ? /^Key([A-Z])$/.exec(event.code)?.[1] : undefined
  return (inItsPlace ?? event.key).toLowerCase()
}

/** A key press as the table writes it. Shift is named only with letters, since `?` takes it on some layouts. */
function pressOf(event: KeyboardEvent): string | null {
  const key = keyOf(event)
  if (['shift', 'control', 'alt', 'meta', 'altgraph'].includes(key)) return null
  // Many layouts have brackets only on Alt or AltGr.
  const isSymbol = /^[^a-z0-9]$/.test(key)
  const [mod, other] = IS_MAC
    ? [event.metaKey, event.ctrlKey]
    : [event.ctrlKey && !event.altKey, event.metaKey]
  if (other || (event.altKey && !isSymbol)) return null
  const shift = event.shiftKey && /^[a-z]+$/.test(key)
  return [mod && 'mod', shift && 'shift', key].filter(Boolean).join('+')
}

function findCommand(keys: string): CommandId | undefined {
  return COMMAND_IDS.find((id) => COMMANDS[id].keys === keys && isAvailable(id))
}

/** In a terminal every key is the program's, but for the terminal's own commands and, on macOS, those with ⌘. */
export function isAppsKeyInTerminal(event: KeyboardEvent): boolean {
  const command = findCommand(pressOf(event) ?? '')
  return command !== undefined && (COMMANDS[command].group === 'Terminal' || (IS_MAC && event.metaKey))
}

/**
 * Runs commands by their keys. Plain keys are left alone while a person types or is among the terminals, and all
 * while a dialog is open.
 */
export function useShortcuts(): void {
  useEffect(() => {
    let begun: { press: string; at: number } | null = null
    let isCutOff = false
    function onKeyDown(event: KeyboardEvent): void {
      const isInTerminal = event.target instanceof Element && event.target.closest('.xterm') !== null
      if (isCutOff || (isInTerminal && !isAppsKeyInTerminal(event))) return
      const press = pressOf(event)
      if (!press || event.defaultPrevented || event.isComposing || isInOverlay()) return
      const isAmongTerminals = document.activeElement?.closest('[data-terminals]')
      if ((isTyping(event) || isAmongTerminals) && !press.startsWith('mod+')) {
        if (press === 'escape') (document.activeElement as HTMLElement | null)?.blur()
        return
      }
      const keys =
        begun && event.timeStamp - begun.at < SEQUENCE_WITHIN_MS ? `${begun.press} ${press}` : press
      const beginsSequence = COMMAND_IDS.some((id) => COMMANDS[id].keys.startsWith(`${keys} `))
      begun = beginsSequence ? { press, at: event.timeStamp } : null

      const command = findCommand(keys)
      if (!command) return
      event.preventDefault()
      if (!event.repeat || REPEATABLE.test(command)) runCommand(command)
    }
    // A terminal lets none of the keys that it takes rise this far.
    function noteTyping(event: KeyboardEvent): void {
      isCutOff = isCutOffTyping(event)
    }
    const listening = new AbortController()
    addEventListener('keydown', noteTyping, { capture: true, signal: listening.signal })
    addEventListener('keydown', onKeyDown, { signal: listening.signal })
    return () => listening.abort()
  }, [])
}
