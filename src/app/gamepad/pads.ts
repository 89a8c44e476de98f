import { create } from 'zustand'

/** What the browser has shown so far. It shows a pad only after a press of one of its buttons. */
export const usePads = create<{ index: number; name: string; isStandard: boolean }[]>()(() => [])

/** Whether one is connected whose buttons can be told apart. */
export function useHasPad(): boolean {
  return usePads((pads) => pads.some((pad) => pad.isStandard))
}

/** Empty also where the browser keeps the API from a page that is not served from localhost or over HTTPS. */
export function connectedPads(): Gamepad[] {
  return (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null).filter((pad) => pad.connected)
}

export function isStandard(pad: Gamepad): boolean {
  return pad.mapping === 'standard'
}

function notePads(): void {
  const pads = connectedPads().map((pad) => ({
    index: pad.index,
    // Chromium adds the vendor's and the product's numbers.
    name: pad.id.replace(/\s*\([^()]*Vendor: [^()]*\)$/, '') || 'A gamepad',
    isStandard: isStandard(pad),
  }))
  usePads.setState(pads, true)
}

export function watchForPads(): void {
  for (const type of ['gamepadconnected', 'gamepaddisconnected']) addEventListener(type, notePads)
  notePads()
}
