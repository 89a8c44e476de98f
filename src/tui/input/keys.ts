import { emitKeypressEvents, type Interface, type Key } from 'node:readline'

/** A key is the character that it types, or a name such as `Enter`, `PgUp` or `Ctrl+C`. */
export type Input = { key: string } | { paste: string }

/** How long the rest of an escape sequence may take to arrive. */
const ESCAPE_TIMEOUT_MS = 40

const NAMES: Record<string, string> = {
  return: 'Enter',
  enter: 'Enter',
  escape: 'Esc',
  backspace: 'Backspace',
  delete: 'Delete',
  tab: 'Tab',
  up: 'Up',
  down: 'Down',
  left: 'Left',
  right: 'Right',
  home: 'Home',
  end: 'End',
  pageup: 'PgUp',
  pagedown: 'PgDn',
  f5: 'F5',
}

/** Ink's own reader knows neither F5 nor pastes, and runs keys that arrive together into one. */
export function readKeys(stream: NodeJS.ReadableStream, onInput: (input: Input) => void): void {
  let pasted: string | null = null
  emitKeypressEvents(stream, { escapeCodeTimeout: ESCAPE_TIMEOUT_MS } as unknown as Interface)
  stream.on('keypress', (_text: string | undefined, key: Key) => {
    if (key.name === 'paste-start') {
      pasted = ''
    } else if (pasted === null) {
      for (const name of namesOf(key)) onInput({ key: name })
    } else if (key.name === 'paste-end') {
      onInput({ paste: pasted })
      pasted = null
    } else {
      pasted += key.sequence ?? ''
    }
  })
}

export function isCharacter(key: string): boolean {
  return /^\P{Cc}$/u.test(key)
}

function namesOf({ name = '', sequence = '', ctrl, meta }: Key): string[] {
  if (isCharacter(sequence)) return [sequence]
  if (name === 'escape') return [...sequence].map(() => 'Esc')
  if (meta) return [`Alt+${NAMES[name] ?? name.toUpperCase()}`]
  const named = NAMES[name] ?? (ctrl ? `Ctrl+${name.toUpperCase()}` : null)
  return named ? [named] : []
}
