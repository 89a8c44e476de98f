import { type Item, labelOf } from '../items/item.ts'
import type { Items } from '../items/store.ts'
import { Signal } from '../platform/signal.ts'
import type { ClaimedItem } from '../protocol/terminals.ts'
import { isArchived } from '../protocol/values.ts'
import type { OwnedRecord } from './store.ts'

/** The open Items that terminals have claimed. Kept in memory, since each change of a title asks for them. */
export class Claims {
  /** With the Profile's id. */
  readonly changed = new Signal<string>()
  readonly #items: Items
  /** By Profile, then by the Item's id. */
  readonly #claimed = new Map<string, Map<string, Item>>()

  constructor(items: Items) {
    this.#items = items
    items.changed.on((item) => {
      const claimed = this.#claimed.get(item.profileId)
      if (!claimed || !(claimed.delete(item.id) || isClaimed(item))) return
      if (isClaimed(item)) claimed.set(item.id, item)
      this.changed.emit(item.profileId)
    })
  }

  /** Of several, the one being worked on, and then the one that changed last. */
  of({ id, profileId }: OwnedRecord): ClaimedItem | null {
    const own = [...this.#inProfile(profileId).values()]
      .filter(({ claimedBy }) => claimedBy === id)
      .toSorted((first, second) => second.updatedAt.localeCompare(first.updatedAt))
    const item = own.find(({ status }) => status === 'active') ?? own[0]
    return item ? { id: item.id, number: labelOf(item), title: item.title } : null
  }

  #inProfile(profileId: string): Map<string, Item> {
    const known = this.#claimed.get(profileId)
    if (known) return known
    const items = this.#items.of(profileId).open().filter(isClaimed)
    const claimed = new Map(items.map((item) => [item.id, item]))
    this.#claimed.set(profileId, claimed)
    return claimed
  }
}

function isClaimed(item: Item): boolean {
  return Boolean(item.claimedBy) && !isArchived(item)
}
