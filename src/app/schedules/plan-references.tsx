import { Link2, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { isArchived } from '../../protocol/values.ts'
import { useBoard } from '../daemon/board.ts'
import { CardChooser } from '../links/card-chooser.tsx'
import { Button } from '../ui/button.tsx'

/** The Items that are named below the prompt. The terminal claims the first. */
export function PlanReferences({
  value,
  onChange,
}: {
  value: string[]
  onChange(ids: string[]): void
}): ReactNode {
  const [isChoosing, setChoosing] = useState(false)
  const cards = useBoard((board) => board.cards)
  const others = [...cards.values()].filter((card) => !isArchived(card) && !value.includes(card.id))
  if (value.length + others.length === 0) return null

  function add({ id }: { id: string }): void {
    onChange([...value, id])
    setChoosing(false)
  }

  return (
    <div className="flex flex-wrap items-center gap-2">
      <Button
        variant="quiet"
        className="-ml-2.5"
        disabled={others.length === 0}
        onClick={() => setChoosing(true)}
      >
        <Link2 aria-hidden /> Name an Item
      </Button>
      {value.map((id) => {
        const name = cards.get(id)?.number ?? 'An archived Item'
        return (
          <Button
            key={id}
            aria-label={`Do not name ${name}`}
            title={cards.get(id)?.title}
            className="font-normal"
            onClick={() => onChange(value.filter((other) => other !== id))}
          >
            {name} <X aria-hidden className="-mr-1 text-muted" />
          </Button>
        )
      })}
      {isChoosing && (
        <CardChooser
          title="Which Item is it about?"
          cards={others}
          onChoose={add}
          onClose={() => setChoosing(false)}
        />
      )}
    </div>
  )
}
