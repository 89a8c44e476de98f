import { Handle, type Node, type NodeProps, Position } from '@xyflow/react'
import { clsx } from 'clsx'
import { memo, type ReactNode } from 'react'
import type { Card } from '../../protocol/cards.ts'
import { isArchived, STATUS_NAMES } from '../../protocol/values.ts'
import { noteOf } from '../sidebar/card-note.ts'
import { itemPath } from '../state/route.ts'
import { StatusIcon } from '../ui/status-icon.tsx'
import { TEXT_TONES } from '../ui/tones.ts'

export type ItemNodeType = Node<{ card: Card; isCurrent?: boolean; isTabStop?: boolean }, 'item'>

export const ItemNode = memo(function ItemNode({ data }: NodeProps<ItemNodeType>): ReactNode {
  const { card, isCurrent, isTabStop } = data
  const note = noteOf(card)
  return (
    <>
      <Handle type="target" position={Position.Left} />
      <a
        href={`#${itemPath(card.id)}`}
        data-item={card.id}
        draggable={false}
        tabIndex={isTabStop ? 0 : -1}
        aria-current={isCurrent}
        className={clsx(
          'flex h-full flex-col gap-0.5 whitespace-nowrap rounded-lg border px-3 py-[7px] hover:bg-hover',
          isCurrent ? 'border-blue' : 'border-outline',
          isArchived(card) ? 'bg-sunken text-muted' : 'bg-raised',
        )}
      >
        <span className="flex items-center gap-1.5 text-muted text-xs">
          <span aria-hidden className="flex text-sm">
            <StatusIcon status={card.status} />
          </span>
          <span className="grow">{card.number}</span>
          {STATUS_NAMES[card.status]}
        </span>
        <span title={card.title} className="truncate font-medium">
          {card.title}
        </span>
        <span className={clsx('truncate text-xs', TEXT_TONES[note?.tone ?? 'gray'])}>{note?.text}</span>
      </a>
      <Handle type="source" position={Position.Right} />
    </>
  )
})

export function HeadingNode(): ReactNode {
  return <h2 className="flex h-full items-end font-medium text-muted">Not linked</h2>
}
