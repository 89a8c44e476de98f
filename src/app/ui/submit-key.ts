import type { KeyboardEvent } from 'react'

/** Ctrl or ⌘ and Enter, unless an input method is still composing. */
export function isSubmit({ key, metaKey, ctrlKey, nativeEvent }: KeyboardEvent): boolean {
  return key === 'Enter' && (metaKey || ctrlKey) && !nativeEvent.isComposing
}

/** An `onKeyDown` that takes that press. */
export function onSubmitKey(submit: (event: KeyboardEvent) => unknown): (event: KeyboardEvent) => void {
  return (event) => {
    if (!isSubmit(event)) return
    event.preventDefault()
    submit(event)
  }
}
