import { toast } from 'sonner'
import type { Card } from '../../protocol/cards.ts'
import { isArchived } from '../../protocol/values.ts'
import { useBoard } from '../daemon/board.ts'
import { plans } from '../daemon/plans.ts'
import { offerUndo } from '../ui/undo.ts'

type Named = Pick<Card, 'id' | 'number'>

/** A project's open Items but those in `taken`, newest first. */
export function useLinkable(projectSlug: string | null | undefined, taken: { id: string }[]): Card[] {
  const cards = useBoard((board) => board.cards)
  const takenIds = new Set(taken.map(({ id }) => id))
  return [...cards.values()]
    .filter((card) => card.projectSlug === projectSlug && !isArchived(card) && !takenIds.has(card.id))
    .sort((first, second) => second.number.localeCompare(first.number, 'en', { numeric: true }))
}

export async function addLink(item: Named, blocker: Named): Promise<void> {
  await plans.link(item.id, blocker.id)
  toast(`${item.number} waits for ${blocker.number}`)
}

/** One click does it, so it can be taken back. */
export async function removeLink(item: Named, blocker: Named): Promise<void> {
  await plans.unlink(item.id, blocker.id)
  offerUndo(`${item.number} no longer waits for ${blocker.number}`, () => addLink(item, blocker))
}
