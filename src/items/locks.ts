import { Signal } from '../platform/signal.ts'
import { HelmError } from '../protocol/errors.ts'
import { type Item, labelOf } from './item.ts'

/** Keeps a run from starting while a merge, a clean-up or a restore works on the Item's files. */
export class ItemLocks {
  readonly released = new Signal()
  readonly #held = new Map<string, string>()

  isHeld(item: Item): boolean {
    return this.#held.has(item.id)
  }

  assertFree(item: Item): void {
    const activity = this.#held.get(item.id)
    if (activity) throw new HelmError('busy', `${labelOf(item)} is being ${activity}. Try again in a moment.`)
  }

  /** `activity` completes "P-0007 is being …". */
  async hold<Result>(item: Item, activity: string, work: () => Promise<Result>): Promise<Result> {
    this.assertFree(item)
    this.#held.set(item.id, activity)
    try {
      return await work()
    } finally {
      this.#held.delete(item.id)
      this.released.emit()
    }
  }
}
