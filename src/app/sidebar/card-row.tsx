import { clsx } from 'clsx'
import { GitPullRequest } from 'lucide-react'
import { type MouseEvent, memo, type ReactNode } from 'react'
import type { Card } from '../../protocol/cards.ts'
import { formatCost } from '../../protocol/text.ts'
import { useBoard } from '../daemon/board.ts'
import { ProjectMark } from '../frame/project-mark.tsx'
import { currentRoute, itemPath } from '../state/route.ts'
import { OutcomeIcon } from '../ui/outcome-icon.tsx'
import { StatusIcon } from '../ui/status-icon.tsx'
import { Age } from '../ui/time.tsx'
import { TEXT_TONES } from '../ui/tones.ts'
import { noteOf } from './card-note.ts'
import { select, selectThrough, useList } from './list-state.ts'

export const CardRow = memo(function CardRow({ card, isOpen }: { card: Card; isOpen: boolean }): ReactNode {
  const activity = useBoard((board) => board.activity[card.id])
  const isSelected = useList(({ selected }) => selected.has(card.id))
  const isSelecting = useList(({ selected }) => selected.size > 0)
  const note = noteOf(card, activity)

  function selectOnModifier(event: MouseEvent): void {
    if (!event.shiftKey && !event.metaKey && !event.ctrlKey) return
    event.preventDefault()
    const route = currentRoute()
    if (event.shiftKey) selectThrough(card.id, route.page === 'item' ? route.reference : null)
    else select([card.id], !isSelected)
  }

  return (
    <div className={clsx('group relative h-13 rounded-lg', isOpen ? 'bg-chosen' : 'hover:bg-hover')}>
      <a
        href={`#${itemPath(card.id)}`}
        aria-current={isOpen ? 'page' : undefined}
        onClick={selectOnModifier}
        className="grid h-full cursor-default select-none grid-cols-[16px_minmax(0,1fr)] content-center items-center gap-x-2 rounded-lg px-2"
      >
        <span className={clsx('flex group-hover:invisible', isSelecting && 'invisible')}>
          <StatusIcon status={card.status} />
        </span>
        <span className="flex items-baseline gap-2">
          <span title={card.title} className="truncate font-medium">
            {card.title}
          </span>
          {card.sibling && (
            <span className="text-muted text-xs tabular-nums">{`${card.sibling.position}/${card.sibling.size}`}</span>
          )}
          <Age iso={card.since} className="ml-auto text-muted text-xs tabular-nums" />
        </span>
        <span className="col-start-2 flex items-center gap-1.5 whitespace-nowrap text-muted text-xs">
          <ProjectMark slug={card.projectSlug} />
          <span className="sr-only">{card.projectSlug}</span>
          <span className="mr-0.5">{card.number}</span>
          <span title={note?.text} className={clsx('grow truncate', note && TEXT_TONES[note.tone])}>
            {note?.text}
          </span>
          <Evidence card={card} />
        </span>
      </a>
      <input
        type="checkbox"
        aria-label={`Select ${card.number}`}
        tabIndex={-1}
        checked={isSelected}
        onChange={(event) => select([card.id], event.target.checked)}
        className={clsx(
          'absolute top-2.5 left-[9px] size-3.5 accent-accent',
          !isSelecting && 'opacity-0 group-hover:opacity-100',
        )}
      />
    </div>
  )
})

function Evidence({ card: { checks, pull, costUsd } }: { card: Card }): ReactNode {
  return (
    <>
      {checks && <OutcomeIcon outcome={checks} label={`Checks ${checks}`} />}
      {pull && (
        <span className={clsx('flex items-center gap-0.5 tabular-nums', TEXT_TONES[pull.tone])}>
          <GitPullRequest role="img" aria-label="Pull request" />
          {pull.label}
        </span>
      )}
      {costUsd !== null && <span className="tabular-nums">{formatCost(costUsd)}</span>}
    </>
  )
}
