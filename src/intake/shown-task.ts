import { type Item, labelOf } from '../items/item.ts'
import type { ItemStore } from '../items/store.ts'
import { sha256 } from '../platform/hash.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import { HelmError } from '../protocol/errors.ts'
import { gistOf } from './task-gist.ts'

// Anyone who can edit a task or comment on it could otherwise do so between a person's look and their decision.

export function noteShown(item: Item, store: ItemStore): void {
  const shown = digestOfCopy(item, store)
  if (!item.tracker || item.tracker.shown === shown) return
  try {
    store.updateQuietly(item.id, { tracker: { ...item.tracker, shown } })
  } catch (error) {
    // An Item can be looked at on a full disk too.
    if (!asStorageError(error)) throw error
  }
}

/** Refuses only once, since the person may then read the task at its tracker. */
export function assertAsShown(item: Item, store: ItemStore): void {
  const { tracker, source, runContextEdited } = item
  if (!tracker?.shown || runContextEdited || tracker.shown === digestOfCopy(item, store)) return
  store.updateQuietly(item.id, { tracker: { ...tracker, shown: null } })
  throw new HelmError(
    'stale_revision',
    `The task has changed at ${source?.provider} since Helm last showed it, so nothing was done. ` +
      `Read it there or with \`helm show ${labelOf(item)}\`, then try again.`,
  )
}

function digestOfCopy(item: Item, store: ItemStore): string | null {
  const { sourceTask } = store.texts(item)
  return sourceTask && sha256(gistOf(sourceTask))
}
