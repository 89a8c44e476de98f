import type { Item } from '../../items/item.ts'
import type { ItemStore } from '../../items/store.ts'
import { uuidFrom } from '../../platform/hash.ts'
import type { ItemSource } from '../../protocol/items.ts'
import { isUuid } from '../../protocol/values.ts'
import type { Plan } from './plan.ts'

/** Who vouches for a plan: a person who imports it, or nobody, since any program can write to the inbox folder. */
export type Origin = 'person' | 'inbox'

const PROVIDERS: Record<Origin, string> = { person: 'Plan file', inbox: 'Plan inbox' }

/** The Item id of a plan whose own is no UUID, or is taken in another Profile. The same at every import. */
export function derivedId(profileId: string, planId: string): string {
  return uuidFrom(`${profileId} ${planId.toLowerCase()}`)
}

export function findByPlanId(store: ItemStore, planId: string): Item | undefined {
  return (isUuid(planId) ? store.find(planId) : undefined) ?? store.find(derivedId(store.profileId, planId))
}

/** The store remembers an Item by its source, which is how a plan's old number finds it later. */
export function sourceOf({ id, humanId }: Plan, origin: Origin, store: ItemStore): ItemSource {
  const name = humanId ?? id
  // A dropped file must not take over the name by which another plan is linked.
  const isTaken = origin === 'inbox' && findByHumanId(store, name) !== undefined
  return {
    provider: PROVIDERS[origin],
    externalId: externalIdOf(isTaken ? derivedId(store.profileId, id) : name),
  }
}

export function findByHumanId(store: ItemStore, humanId: string): Item | undefined {
  return store.findBySource(externalIdOf(humanId))
}

/** It came through the inbox folder, and no person has taken it up yet. */
export function isJustDropped(item: Item): boolean {
  return item.status === 'inbox' && item.source?.provider === PROVIDERS.inbox
}

function externalIdOf(name: string): string {
  return `plan:${name.replace(/^p-(?=\d+$)/, 'P-')}`
}
