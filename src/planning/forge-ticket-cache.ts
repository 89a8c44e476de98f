import { readForgeTickets } from '../delivery/forge-tickets.ts'
import type { Item } from '../items/item.ts'
import { MINUTE } from '../platform/clock.ts'
import { messageOf } from '../protocol/errors.ts'
import type { FullTicket } from '../workspaces/tickets.ts'

const FIRST_WAIT = MINUTE
const LONGEST_WAIT = 30 * MINUTE

export interface ForgeReading {
  /** Null when the forge could not be read. */
  tickets: FullTicket[] | null
  problem: string | null
}

interface Entry {
  reading: Promise<ForgeReading>
  readAt: number
  wait: number
}

/** Asks the forge for a plan's tickets less and less often, for as long as its answer stays the same. */
export class ForgeTicketCache {
  readonly #entries = new Map<string, Entry>()

  /** An answer older than `maxAge` is not used, however long the wait has become. */
  read(item: Item, maxAge = LONGEST_WAIT): Promise<ForgeReading> {
    const last = this.#entries.get(item.id)
    if (last && Date.now() - last.readAt < Math.min(last.wait, maxAge)) return last.reading
    const entry: Entry = { reading: this.#ask(item), readAt: Date.now(), wait: FIRST_WAIT }
    this.#entries.set(item.id, entry)
    void Promise.all([entry.reading, last?.reading]).then(([now, before]) => {
      if (last && JSON.stringify(now) === JSON.stringify(before)) {
        entry.wait = Math.min(last.wait * 2, LONGEST_WAIT)
      }
    })
    return entry.reading
  }

  forget(item: Item): void {
    this.#entries.delete(item.id)
  }

  #ask(item: Item): Promise<ForgeReading> {
    return readForgeTickets(item).then(
      (tickets) => ({ tickets, problem: null }),
      (error) => ({ tickets: null, problem: messageOf(error) }),
    )
  }
}
