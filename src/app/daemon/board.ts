import { create } from 'zustand'
import type { TimelineEntry } from '../../protocol/attempts.ts'
import { type Card, describeActivity } from '../../protocol/cards.ts'
import { isArchived } from '../../protocol/values.ts'
import { client } from './client.ts'

const ARCHIVE_PAGE = 100

interface BoardState {
  /** The Profile whose cards these are; null until the first have come. */
  profileId: string | null
  /** Every open Item, and as much of the archive as has been asked for. */
  cards: ReadonlyMap<string, Card>
  hasWholeArchive: boolean
  /** What each running Item is doing. */
  activity: Record<string, string>
}

export const useBoard = create<BoardState>()(() => ({
  profileId: null,
  cards: new Map(),
  hasWholeArchive: false,
  activity: {},
}))

export async function loadBoard(profileId: string): Promise<void> {
  const [open, archived] = await Promise.all([
    client.board(),
    client.board({ archived: true, limit: ARCHIVE_PAGE }),
  ])
  useBoard.setState({
    profileId,
    cards: withCards(new Map(), [...open.cards, ...archived.cards]),
    hasWholeArchive: archived.cards.length < ARCHIVE_PAGE,
    activity: withActivity({}, open.activity),
  })
}

export async function loadMoreArchive(): Promise<void> {
  const { cards, profileId } = useBoard.getState()
  // A page early, since Items that have left the archive meanwhile move the rest up.
  const offset = Math.max(0, [...cards.values()].filter(isArchived).length - ARCHIVE_PAGE)
  const page = await client.board({ archived: true, limit: 2 * ARCHIVE_PAGE, offset })
  if (useBoard.getState().profileId !== profileId) return
  useBoard.setState((board) => ({
    cards: withCards(board.cards, page.cards),
    hasWholeArchive: page.cards.length < 2 * ARCHIVE_PAGE,
  }))
}

export function updateBoard(cards: Card[], entries: TimelineEntry[]): void {
  useBoard.setState((board) => ({
    cards: cards.length > 0 ? withCards(board.cards, cards) : board.cards,
    activity: entries.length > 0 ? withActivity(board.activity, entries) : board.activity,
  }))
}

/** An older card never replaces a newer one, in whatever order they come. */
function withCards(known: ReadonlyMap<string, Card>, cards: Card[]): Map<string, Card> {
  const merged = new Map(known)
  for (const card of cards) {
    if (card.updatedAt >= (merged.get(card.id)?.updatedAt ?? '')) merged.set(card.id, card)
  }
  return merged
}

function withActivity(known: Record<string, string>, entries: TimelineEntry[]): Record<string, string> {
  const activity = { ...known }
  for (const entry of entries)
    activity[entry.itemId] = describeActivity(entry) ?? activity[entry.itemId] ?? ''
  return activity
}
