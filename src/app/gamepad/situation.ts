import { BUTTON_NAMES, type PadButton, type ProfileAutomation } from '../../protocol/terminal-automation.ts'
import { currentRoute, type Route } from '../state/route.ts'
import { topOverlay } from '../ui/overlays.ts'
import { command, firstOf, type Layout } from './actions.ts'
import { currentCaptor } from './capture.ts'
import { overlayLayout, pageLayout } from './controls-layout.ts'
import type { Situation } from './dispatcher.ts'
import { noticeAction } from './notice.ts'
import { scrollMiddleOf } from './scrolling.ts'
import { type ActiveTerminal, bindingsInOverlay, terminalLayout } from './terminal-layout.ts'
import { workLayout } from './work-layout.ts'

const WORK_PAGES: Route['page'][] = ['home', 'item', 'approval']

export interface Surroundings {
  sticks: ProfileAutomation['sticks']
  /** The one in view, whether or not it has the focus. */
  terminal: ActiveTerminal | undefined
}

function capturingLayout(captor: (button: PadButton) => void): Layout {
  return Object.fromEntries(BUTTON_NAMES.map((button) => [button, { label: '', run: () => captor(button) }]))
}

/** For the buttons that have nothing else to do. */
function waysOut(otherSide: string): Layout {
  return {
    Back: command('terminal.focus', otherSide),
    Sandwich: command('terminal.overview', 'All terminals'),
    LeftStick: command('app.palette', 'Palette'),
    RightStick: noticeAction(),
  }
}

/** A press goes to an open dialog or menu, else to the terminals if they have the focus, else to the page. */
export function findSituation({ sticks, terminal }: Surroundings): Situation {
  const captor = currentCaptor()
  if (captor) return { place: 'capture', subject: captor, layout: capturingLayout(captor) }

  const overlay = topOverlay()
  if (overlay) {
    const bound = bindingsInOverlay(terminal?.bindings ?? {}, (lines) => scrollMiddleOf(overlay, lines))
    const layout = firstOf(overlayLayout(overlay, sticks), bound, { RightStick: noticeAction() })
    return { place: 'overlay', subject: document.activeElement, layout }
  }

  const { page } = currentRoute()
  const main = document.querySelector('main')
  const hasFocus = document.activeElement?.closest('[data-terminals]')
  if (page === 'terminal' || hasFocus || !main?.checkVisibility()) {
    const layout = firstOf(terminal ? terminalLayout(terminal, sticks) : {}, waysOut('Work'))
    return { place: 'terminals', subject: terminal?.id, layout }
  }

  const isWork = WORK_PAGES.includes(page)
  const layout = firstOf(isWork ? workLayout(main, sticks) : pageLayout(main, sticks), waysOut('Terminals'))
  return { place: isWork ? 'work' : 'page', subject: location.hash, layout }
}
