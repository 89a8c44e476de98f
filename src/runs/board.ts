import type { Timeline } from '../evidence/timeline.ts'
import type { Item } from '../items/item.ts'
import { toRow } from '../items/row.ts'
import { noteMovedBranches } from '../items/stale.ts'
import type { ItemStore } from '../items/store.ts'
import { slicesOf } from '../platform/slices.ts'
import { type Board, describeActivity, toCard } from '../protocol/cards.ts'
import type { BoardQuery } from '../protocol/requests.ts'

/** Tool results and usage say nothing of what is being done, so a few entries are looked through. */
const RECENT_ENTRIES = 20
/** A card is a small part of its Item, so thousands of Items are never held at once. */
const ITEMS_AT_ONCE = 200

export async function readBoard(store: ItemStore, timeline: Timeline, query: BoardQuery): Promise<Board> {
  const board: Board = { cards: [], activity: [] }
  for (const slice of slicesOf(selectItems(store, query), ITEMS_AT_ONCE)) {
    for (const item of await noteMovedBranches(slice, store)) {
      board.cards.push(toCard(toRow(item)))
      const latest =
        item.status === 'running' && timeline.latest(item, RECENT_ENTRIES).findLast(describeActivity)
      if (latest) board.activity.push(latest)
    }
  }
  return board
}

function selectItems(store: ItemStore, { archived, ...query }: BoardQuery): Iterable<Item> {
  if (query.q) return store.list(query)
  return archived ? store.archived(query) : store.eachOpen()
}
