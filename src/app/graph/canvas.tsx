import './graph.css'
import { useMutation } from '@tanstack/react-query'
import { type OnConnectEnd, ReactFlow } from '@xyflow/react'
import { type FocusEvent, type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from 'react'
import type { Graph } from '../../protocol/graph.ts'
import { addLink, removeLink } from '../links/linking.ts'
import { Failure } from '../ui/callout.tsx'
import { markCurrent, toEdges, toNodes } from './elements.ts'
import { GraphBar } from './graph-bar.tsx'
import { HeadingNode, ItemNode } from './item-node.tsx'
import { type Cell, findFirst, findNext, layOut } from './layout.ts'
import { LinkEdge } from './link-edge.tsx'
import { useView } from './use-view.ts'

const NODE_TYPES = { item: ItemNode, heading: HeadingNode }
const EDGE_TYPES = { link: LinkEdge }
const STEPS: Record<string, Cell> = {
  ArrowLeft: { column: -1, row: 0 },
  ArrowRight: { column: 1, row: 0 },
  ArrowUp: { column: 0, row: -1 },
  ArrowDown: { column: 0, row: 1 },
}

function itemIdAt(target: EventTarget | null): string | undefined {
  return target instanceof Element ? target.closest<HTMLElement>('[data-item]')?.dataset.item : undefined
}

/** The graph itself. `firstId` is the Item that has the keyboard at first. */
export function Canvas({ graph, firstId }: { graph: Graph; firstId: string }): ReactNode {
  const { cards, links } = graph
  const frame = useRef<HTMLElement>(null)
  const [chosenId, setChosenId] = useState(firstId)
  const current = cards.find(({ id }) => id === chosenId)
  const currentId = current?.id
  const change = useMutation({ mutationFn: (act: () => Promise<void>) => act() })
  const { mutate } = change

  const layout = useMemo(
    () =>
      layOut(
        cards.map(({ id }) => id),
        links,
      ),
    [cards, links],
  )
  const nodes = useMemo(() => toNodes(cards, layout), [cards, layout])
  const edges = useMemo(
    () => toEdges(graph, (item, blocker) => mutate(() => removeLink(item, blocker))),
    [graph, mutate],
  )
  const elements = useMemo(() => markCurrent(nodes, edges, currentId), [nodes, edges, currentId])
  const view = useView(frame, layout, currentId)

  function goTo(id: string | undefined): void {
    if (!id) return
    frame.current?.querySelector<HTMLElement>(`[data-item="${id}"]`)?.focus({ preventScroll: true })
    view.reveal(id)
  }

  function onInit(): void {
    view.begin()
    if (currentId) goTo(currentId)
    else if (!document.activeElement?.closest('main, [role=dialog], [data-terminals], input'))
      frame.current?.focus()
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key]
    if (!step || event.altKey || event.metaKey) return
    event.preventDefault()
    const fromId = itemIdAt(event.target)
    goTo(fromId ? findNext(layout.cells, fromId, step) : (currentId ?? findFirst(layout.cells)))
  }

  function onFocus({ target }: FocusEvent<HTMLElement>): void {
    const id = itemIdAt(target)
    if (!id) return
    setChosenId(id)
    if (target.matches(':focus-visible')) view.reveal(id)
  }

  // Not `onConnect`, which would take a drop on a handle only.
  const onConnectEnd: OnConnectEnd = (event, { fromNode, fromHandle, toNode }) => {
    const point = 'changedTouches' in event ? event.changedTouches[0] : event
    const toId = itemIdAt(document.elementFromPoint(point?.clientX ?? 0, point?.clientY ?? 0)) ?? toNode?.id
    const [from, to] = [fromNode?.id, toId].map((wanted) => cards.find(({ id }) => id === wanted))
    if (!from || !to || from === to) return
    setChosenId(to.id)
    mutate(() => (fromHandle?.type === 'source' ? addLink(to, from) : addLink(from, to)))
  }

  return (
    <>
      <section
        ref={frame}
        aria-label="Graph"
        tabIndex={-1}
        onKeyDown={onKeyDown}
        onFocus={onFocus}
        className="relative min-h-0 grow outline-none"
      >
        <ReactFlow
          {...elements}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          onInit={onInit}
          onConnectEnd={onConnectEnd}
          nodesDraggable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          connectOnClick={false}
          deleteKeyCode={null}
          selectionKeyCode={null}
          panActivationKeyCode={null}
          disableKeyboardA11y
          panOnScroll
          minZoom={0.05}
          maxZoom={1.5}
        />
        {change.error && (
          <div className="absolute inset-x-8 bottom-4 z-10 mx-auto max-w-2xl rounded-lg bg-raised shadow-float">
            <Failure error={change.error} onDismiss={change.reset} />
          </div>
        )}
      </section>
      <GraphBar graph={graph} current={current} />
    </>
  )
}
