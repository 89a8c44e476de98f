import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { toast } from 'sonner'
import { SHORT_NAMES } from '../../protocol/bindings.ts'
import type { PadButton } from '../../protocol/terminal-automation.ts'
import { Dispatcher } from './dispatcher.ts'
import { type Effect, rumble } from './haptics.ts'
import { Legend } from './legend.tsx'
import { useHasPad, usePads } from './pads.ts'
import { pollPads } from './polling.ts'
import { findSituation } from './situation.ts'
import { useSurroundings } from './use-surroundings.ts'

/** The legend goes this long after the last press. */
const IN_USE_MS = 120_000

export default function PadControl({ poppedOutId }: { poppedOutId: string | null }): ReactNode {
  const hasStandard = useHasPad()
  const unusable = usePads((pads) => pads.find((pad) => !pad.isStandard)?.name)
  useEffect(() => {
    if (!unusable || hasStandard) return
    toast(`${unusable} has no standard mapping, so Helm can't tell its buttons apart.`, { id: 'gamepad' })
  }, [unusable, hasStandard])
  return hasStandard && <StandardPad poppedOutId={poppedOutId} />
}

function StandardPad({ poppedOutId }: { poppedOutId: string | null }): ReactNode {
  const surroundings = useSurroundings(poppedOutId)
  const [isInUse, setInUse] = useState(true)
  const [held, setHeld] = useState<PadButton | null>(null)
  const surroundingsNow = useEffectEvent(() => surroundings)
  const feel = useEffectEvent((effect: Effect) => surroundings.hasHaptics && rumble(effect))

  useEffect(() => {
    const dispatcher = new Dispatcher(() => findSituation(surroundingsNow()), {
      acted: ({ needsHold }) => feel(needsHold ? 'thump' : 'tick'),
      holding: setHeld,
      releasedEarly: (button, { label }) =>
        toast(`Hold ${SHORT_NAMES[button]} for “${label}”`, { id: 'gamepad' }),
    })
    const awaitIdle = (): number => window.setTimeout(() => setInUse(false), IN_USE_MS)
    let idle = awaitIdle()
    const stopPolling = pollPads(surroundingsNow, (event) => {
      clearTimeout(idle)
      idle = awaitIdle()
      setInUse(true)
      if (event.type === 'press') showFocusRing()
      dispatcher.handle(event)
    })
    return () => {
      stopPolling()
      clearTimeout(idle)
    }
  }, [])

  return isInUse && <Legend layoutNow={() => findSituation(surroundings).layout} held={held} />
}

/** A browser rings what has the focus only after a real key. */
function showFocusRing(): void {
  const root = document.documentElement
  if (root.hasAttribute('data-pad')) return
  root.toggleAttribute('data-pad', true)
  addEventListener('pointerdown', () => root.removeAttribute('data-pad'), { capture: true, once: true })
}
