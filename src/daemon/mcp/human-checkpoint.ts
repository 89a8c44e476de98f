import { allWorkspaces, type Item, type ItemChanges, labelOf } from '../../items/item.ts'
import type { ItemStore } from '../../items/store.ts'
import { HelmError } from '../../protocol/errors.ts'
import { listSome } from '../../protocol/text.ts'
import { isArchived } from '../../protocol/values.ts'

// The human checkpoint: the rules by which no tool gets work run that a person has not handed to an agent as it is.

export function refuse(item: Item, reason: string): HelmError {
  return new HelmError('wrong_state', `${labelOf(item)} ${reason}`)
}

/** A run that goes on by itself, or with an answer, would take up a change that nobody has seen. */
export function assertOpenToChange(item: Item): void {
  if (item.status === 'done') throw refuse(item, 'is done. File a new plan with plan_create.')
  const isInLine = item.status === 'ready' && item.nextRun !== null && item.attemptId !== null
  const willRetry = item.status === 'failed' && item.waitingUntil !== null
  const isParked = item.question?.terminalId === null
  if (item.status === 'running' || isInLine || willRetry || isParked) {
    throw refuse(
      item,
      'has a run under way, so only a person can change it. Its run ends when its agent does.',
    )
  }
}

export function assertApproved(item: Item): void {
  if (item.status === 'inbox') throw refuse(item, 'is in Inbox, and only a person takes it out of there.')
}

/** What is run must be what a person handed over, so after a change they decide again. */
export function withoutAgent(item: Item): ItemChanges {
  return item.workMode === 'agent' ? { workMode: null, nextRun: null, waitingUntil: null } : {}
}

/** Why an agent's word is not enough to make the Item Done; null when it is. */
export function findNeedForReview(item: Item, store: ItemStore): string | null {
  if (allWorkspaces(item).length > 0 || item.prUrl)
    return 'It has a branch, which a person reviews and merges.'
  const waiting = store.dependants(item).filter((other) => other.workMode === 'agent' && !isArchived(other))
  if (waiting.length === 0) return null
  return `${listSome(waiting.map(labelOf))} would start once it is Done, so a person confirms that.`
}
