import type { ReactNode } from 'react'
import type { Neighbour } from '../../protocol/items.ts'
import { Chooser } from '../ui/chooser.tsx'
import { StatusIcon } from '../ui/status-icon.tsx'

interface CardChooserProps {
  /** The question that the choice answers. */
  title: string
  cards: Neighbour[]
  hintOf?(card: Neighbour): string
  /** Why the last choice was refused. */
  error?: unknown
  onChoose(card: Neighbour): void
  onClose(): void
}

/** One Item from a list, which typing narrows. */
export function CardChooser({ cards, hintOf, ...dialog }: CardChooserProps): ReactNode {
  return (
    <Chooser
      {...dialog}
      placeholder="Find an Item by its number or title"
      empty="This project has no other open Item to link."
      options={cards}
      textOf={(card) => `${card.number} ${card.title}`}
    >
      {(card) => (
        <>
          <StatusIcon status={card.status} />
          <span className="shrink-0 text-muted">{card.number}</span>
          <span className="grow truncate">{card.title}</span>
          <span className="shrink-0 text-muted text-xs">{hintOf?.(card)}</span>
        </>
      )}
    </Chooser>
  )
}
