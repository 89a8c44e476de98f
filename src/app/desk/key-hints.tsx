import type { ReactNode } from 'react'
import { PadKey } from '../gamepad/pad-key.tsx'
import { useHasPad } from '../gamepad/pads.ts'
import { Kbd } from '../ui/kbd.tsx'

const PAD_BUTTONS: Record<string, string> = { enter: 'A', escape: 'B', delete: 'X', f5: 'Y' }

/** A key, and with a gamepad connected also the button that stands in for it. */
export function KeyHint({ keys }: { keys: string }): ReactNode {
  const hasPad = useHasPad()
  return (
    <>
      <Kbd keys={keys} />
      {hasPad && <PadKey>{PAD_BUTTONS[keys]}</PadKey>}
    </>
  )
}

/** The foot of a dialog: what each key does. */
export function KeyHints({ hints }: { hints: Record<string, string> }): ReactNode {
  return (
    <p className="flex shrink-0 flex-wrap gap-x-4 gap-y-1 border-t px-4 py-2.5 text-muted text-xs">
      {Object.entries(hints).map(([keys, effect]) => (
        <span key={keys} className="flex items-center gap-1.5">
          <KeyHint keys={keys} />
          {effect}
        </span>
      ))}
    </p>
  )
}
