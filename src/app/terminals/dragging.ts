import { type DragEvent, type HTMLAttributes, useState } from 'react'
import type { TerminalView } from '../../protocol/terminals.ts'
import { knownTerminals, terminalClient } from '../daemon/terminals.ts'
import { reportFailure } from '../ui/report-failure.ts'
import { changeTerminal } from './actions.ts'
import { inStrip } from './pane-state.ts'

const TYPE = 'application/x-helm-tab'

type Dragged = { terminal: string } | { group: string }
export type Side = 'before' | 'after'

/** Where in the strip something goes: before which terminal, and for a tab, into which group. */
export interface Place {
  before: string | null
  group: string | null
}

export function draggable(dragged: Dragged): HTMLAttributes<HTMLElement> {
  return {
    draggable: true,
    onDragStart({ dataTransfer }) {
      dataTransfer.effectAllowed = 'move'
      dataTransfer.setData(TYPE, JSON.stringify(dragged))
    },
  }
}

/** Makes an element take tabs and groups. `side` is the half that one is held over. */
export function useDropTarget(placeAt: (side: Side) => Place): {
  side: Side | null
  props: HTMLAttributes<HTMLElement>
} {
  const [side, setSide] = useState<Side | null>(null)
  function sideOf({ clientX, currentTarget }: DragEvent<HTMLElement>): Side {
    const { left, width } = currentTarget.getBoundingClientRect()
    return clientX < left + width / 2 ? 'before' : 'after'
  }
  const props: HTMLAttributes<HTMLElement> = {
    onDragOver(event) {
      if (!event.dataTransfer.types.includes(TYPE)) return
      event.preventDefault()
      setSide(sideOf(event))
    },
    onDragLeave: () => setSide(null),
    onDrop(event) {
      event.preventDefault()
      setSide(null)
      drop(JSON.parse(event.dataTransfer.getData(TYPE)), placeAt(sideOf(event)))
    },
  }
  return { side, props }
}

function drop(dragged: Dragged, place: Place): void {
  if ('terminal' in dragged) void changeTerminal({ id: dragged.terminal }, place)
  else terminalClient.updateGroup(dragged.group, { before: place.before }).catch(reportFailure)
}

/** Beside a tab, and in its group. */
export function beside({ id, groupId }: TerminalView, side: Side): Place {
  const all = knownTerminals()
  const next = all[all.findIndex((terminal) => terminal.id === id) + 1]
  return { before: side === 'before' ? id : (next?.id ?? null), group: groupId }
}

/** One step, as by keyboard. At the edge of a group, the step is out of it or into it. */
export function moveTab(terminal: TerminalView, direction: 1 | -1): void {
  const tabs = knownTerminals().filter(inStrip)
  const neighbour = tabs[tabs.findIndex(({ id }) => id === terminal.id) + direction]
  const [near, far] = direction === 1 ? (['before', 'after'] as const) : (['after', 'before'] as const)
  if (terminal.groupId && neighbour?.groupId !== terminal.groupId) {
    void changeTerminal(terminal, { ...beside(terminal, far), group: null })
  } else if (neighbour) {
    void changeTerminal(terminal, beside(neighbour, neighbour.groupId === terminal.groupId ? far : near))
  }
}
