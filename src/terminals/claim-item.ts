// How a terminal comes to hold an Item, whether its agent asks, a schedule does, or a person.
import { type Item, type ItemChanges, labelOf } from '../items/item.ts'
import type { ItemStore } from '../items/store.ts'
import { listSome } from '../protocol/text.ts'
import { STATUS_NAMES } from '../protocol/values.ts'
import type { OwnedRecord } from './store.ts'
import type { Terminals } from './terminals.ts'

export const HANDED_TO_AGENT = "is handed to one of Helm's own runs, and only a person takes it back."

interface ClaimOptions {
  /** Who asked, for the Item's event. */
  by: string
  /** One that is blocked or in review goes back to work too. */
  resume?: boolean
}

/** The open terminal that has claimed the Item. A claim ends with its terminal. */
export function claimantOf(terminals: Terminals, item: Item): OwnedRecord | undefined {
  const record = item.claimedBy ? terminals.store.find(item.claimedBy) : undefined
  return record?.profileId === item.profileId && !record.closesAt ? record : undefined
}

/** What stands in the way of any claim. Like the reasons below, it completes "P-0007 …". */
export function findObstacle(terminals: Terminals, item: Item, terminal: OwnedRecord): string | null {
  const claimant = claimantOf(terminals, item)
  const isTaken = claimant && claimant.id !== terminal.id
  return whyBlocked(item) ?? (isTaken ? `is claimed by terminal ${claimant.number} (${claimant.id}).` : null)
}

export function whyBlocked({ blockedBy }: Item): string | null {
  if (blockedBy.length === 0) return null
  return `waits for ${listSome(blockedBy.map(({ number }) => number))}, which must be done first.`
}

export function whyNotWaitingForWork({ status }: Item): string | null {
  if (status === 'ready' || status === 'active') return null
  return `is in ${STATUS_NAMES[status]}, and a terminal is given only what is in Queue or Active.`
}

/** One from the Queue becomes Active. Staying is no transition, which would drop an open question. */
export function claimItem(store: ItemStore, item: Item, terminal: OwnedRecord, options: ClaimOptions): Item {
  const { by, resume = false } = options
  const begins = resume || item.status === 'ready'
  const changes: ItemChanges = {
    claimedBy: terminal.id,
    workMode: 'manual',
    ...(begins && { blockedReason: null }),
  }
  if (!begins || item.status === 'active') return store.update(item.id, changes)
  return store.transition(item.id, 'setStatus', { to: 'active', changes, payload: { by } })
}

/** Without its title, which may be a stranger's words. The agent reads the plan through its tools. */
export function planReference(item: Item): string {
  return `${labelOf(item)} (${item.id})`
}
