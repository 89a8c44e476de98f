const OVERLAYS = '[role=dialog], [role=alertdialog], [role=menu]'

/** The dialog or menu that has the focus, else the one that opened last. */
export function topOverlay(): HTMLElement | undefined {
  const focused = document.activeElement?.closest<HTMLElement>(OVERLAYS)
  return focused ?? [...document.querySelectorAll<HTMLElement>(OVERLAYS)].at(-1)
}

export function isInOverlay(): boolean {
  return topOverlay() !== undefined
}
