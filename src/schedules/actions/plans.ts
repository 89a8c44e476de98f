// The Items that a prompt refers to.
import { type Item, labelOf } from '../../items/item.ts'
import { firstLine } from '../../protocol/text.ts'
import {
  claimItem,
  findObstacle,
  HANDED_TO_AGENT,
  planReference,
  whyNotWaitingForWork,
} from '../../terminals/claim-item.ts'
import type { OwnedRecord } from '../../terminals/store.ts'
import type { Launch } from './action.ts'

export function planReferences({ items, run }: Launch, planIds: string[]): string | null {
  if (planIds.length === 0) return null
  const lines = planIds.map((id) => {
    const item = items.of(run.profileId).find(id)
    return `- ${item ? planReference(item) : firstLine(id)}`
  })
  return ['Plan references:', ...lines].join('\n')
}

/** Claims the first for the terminal, as its agent could itself. Gives the reason if that can't be. */
export function claimFirstPlan(launch: Launch, [first]: string[], terminal: OwnedRecord): string | null {
  if (!first) return null
  const { items, run } = launch
  const store = items.of(run.profileId)
  const item = store.find(first)
  if (!item) return `The plan ${first} is not in this Profile, so nothing was claimed.`
  const reason = whyNotClaimable(launch, item, terminal)
  if (reason) return `${labelOf(item)} was not claimed, since it ${reason}`
  claimItem(store, item, terminal, { by: `the schedule ${run.scheduleName}` })
  return null
}

function whyNotClaimable({ locks, terminals }: Launch, item: Item, terminal: OwnedRecord): string | null {
  const obstacle = whyNotWaitingForWork(item) ?? findObstacle(terminals, item, terminal)
  if (obstacle) return obstacle
  if (item.workMode === 'agent') return HANDED_TO_AGENT
  return locks.isHeld(item) ? 'is busy.' : null
}
