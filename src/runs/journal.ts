import { type AttemptState, type Attempts, roundCost, type StoredAttempt } from '../evidence/attempts.ts'
import type { Timeline } from '../evidence/timeline.ts'
import type { Journal, KeyedActivity } from '../execution/job.ts'
import type { ItemChanges } from '../items/item.ts'
import type { EventDraft, ItemStore } from '../items/store.ts'

/** An open Attempt's journal: each entry goes to the ledger, and what the Item shows of it to the Item. */
export class AttemptJournal implements Journal {
  readonly folder: string
  readonly #attempts: Attempts
  readonly #timeline: Timeline
  readonly #store: ItemStore
  #attempt: StoredAttempt

  constructor(attempt: StoredAttempt, attempts: Attempts, timeline: Timeline, store: ItemStore) {
    this.folder = attempts.folderOf(attempt)
    this.#attempt = attempt
    this.#attempts = attempts
    this.#timeline = timeline
    this.#store = store
  }

  get attempt(): StoredAttempt {
    return this.#attempt
  }

  get progress(): AttemptState {
    return this.#attempt.state
  }

  record(entry: AttemptState): void {
    const { id, profileId, spec, state } = this.#attempt
    if (state.ending) throw new Error(`Attempt ${id} has ended and can't be changed.`)
    this.#store.transaction(() => {
      this.#attempts.ledgerOf(profileId).append(id, entry)
      const changes = this.#itemChanges(entry)
      if (Object.keys(changes).length > 0)
        this.#store.update(spec.job.item.id, changes, this.#eventFor(entry))
    })
    this.#attempt = { ...this.#attempt, state: { ...state, ...entry } }
  }

  emit(activities: readonly KeyedActivity[]): void {
    const { id, profileId, spec } = this.#attempt
    this.#timeline.append({ id: spec.job.item.id, profileId }, id, activities)
  }

  #eventFor({ loopProgress }: AttemptState): EventDraft | undefined {
    const runId = loopProgress?.almanac?.runId
    const isNews = runId && runId !== this.progress.loopProgress?.almanac?.runId
    return isNews ? { type: 'almanac_run_started', payload: { runId } } : undefined
  }

  #itemChanges({ phase, workspace, usage, prompt, loopProgress }: AttemptState): ItemChanges {
    const { mending, loop, baseUpdate, kind } = this.#attempt.spec.run
    const changes: ItemChanges = {}
    if (phase) changes.phase = phase
    if (loopProgress) changes.loopProgress = loopProgress
    const sendsFollowUp = kind === 'answer' || !(mending || loop || baseUpdate)
    if (prompt !== undefined && sendsFollowUp) changes.unsentFollowUp = null
    if (workspace !== undefined) changes.workspace = workspace
    if (usage && usage.costUsd !== null) {
      const before = this.#store.require(this.#attempt.spec.job.item.id).costUsd ?? 0
      changes.costUsd = roundCost(before - (this.progress.usage?.costUsd ?? 0) + usage.costUsd)
    }
    return changes
  }
}
