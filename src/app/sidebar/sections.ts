import type { Card } from '../../protocol/cards.ts'
import type { Approval } from '../../protocol/ledger/approvals.ts'
import type { ScheduledRun } from '../../protocol/schedules.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { isArchived } from '../../protocol/values.ts'

export const SECTIONS = {
  needsYou: 'Needs you',
  inbox: 'Inbox',
  ready: 'Queue',
  active: 'Active',
  running: 'Running',
  review: 'Review',
  archive: 'Archive',
}
export type SectionId = keyof typeof SECTIONS
export const SECTION_IDS = Object.keys(SECTIONS) as SectionId[]

export type Line =
  | { kind: 'heading'; key: string; section: SectionId; count: number; isCollapsed: boolean }
  | { kind: 'card'; key: string; card: Card }
  | { kind: 'approval'; key: string; approval: Approval }
  | { kind: 'terminal'; key: string; terminal: TerminalView }
  | { kind: 'run'; key: string; run: ScheduledRun }
  | { kind: 'more'; key: string }

function sectionOf(card: Card): SectionId {
  if (card.attention) return 'needsYou'
  if (isArchived(card)) return 'archive'
  // One that Helm is about to retry waits like any other.
  return card.status === 'failed' ? 'ready' : (card.status as SectionId)
}

function compare(first: string, second: string): number {
  return first < second ? -1 : Number(first > second)
}

const newestFirst = (first: Card, second: Card): number =>
  compare(second.since, first.since) || compare(first.number, second.number)

/** The order in which the queue takes them, then those that nobody has handed to it. */
const inLine = (first: Card, second: Card): number =>
  Number(second.workMode === 'agent') - Number(first.workMode === 'agent') ||
  compare(first.since, second.since) ||
  compare(first.number, second.number)

/** Sections with nothing in them are left out. */
export function groupIntoSections(cards: Card[]): Map<SectionId, Card[]> {
  const groups = Map.groupBy(cards, sectionOf)
  const sections = new Map<SectionId, Card[]>()
  for (const id of SECTION_IDS) {
    const members = groups.get(id)?.sort(id === 'ready' ? inLine : newestFirst)
    if (members) sections.set(id, withSiblingsTogether(members))
  }
  return sections
}

function withSiblingsTogether(cards: Card[]): Card[] {
  const families = Map.groupBy(cards, (card) => card.sibling?.groupId ?? card.id)
  if (families.size === cards.length) return cards
  return [...families.values()].flatMap((family) =>
    family.sort((first, second) => compare(first.number, second.number)),
  )
}

/** `others` are the lines that are no Items. They stand first, since something may be waiting on each. */
export function toLines(
  sections: Map<SectionId, Card[]>,
  others: Partial<Record<SectionId, Line[]>>,
  collapsed: Record<string, boolean>,
  hasMore: boolean,
): Line[] {
  const lines: Line[] = []
  for (const section of SECTION_IDS) {
    const cards = sections.get(section) ?? []
    const first = others[section] ?? []
    const count = first.length + cards.length
    const isCollapsed = collapsed[section] ?? false
    if (count > 0) lines.push({ kind: 'heading', key: section, section, count, isCollapsed })
    if (isCollapsed) continue
    lines.push(...first)
    for (const card of cards) lines.push({ kind: 'card', key: card.id, card })
  }
  if (hasMore && !collapsed.archive) lines.push({ kind: 'more', key: 'more' })
  return lines
}
