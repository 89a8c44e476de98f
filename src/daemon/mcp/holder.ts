import { type Item, labelOf } from '../../items/item.ts'
import { HelmError } from '../../protocol/errors.ts'
import { claimantOf, HANDED_TO_AGENT } from '../../terminals/claim-item.ts'
import type { Services } from '../services.ts'
import { refuse } from './human-checkpoint.ts'
import type { Sender } from './tool.ts'

type Dependencies = Pick<Services, 'items' | 'terminals'>

/** A run's Item; for a terminal the one that it has claimed, else the one that it was opened for. */
export function findOwnItem({ items, terminals }: Dependencies, sender: Sender): Item | undefined {
  const store = items.of(sender.profileId)
  if (sender.kind === 'root') return undefined
  if (sender.kind === 'run') return store.require(sender.itemId)
  const record = terminals.store.find(sender.terminalId)
  const id = record && (terminals.view(record).claimed?.id ?? record.itemId)
  return id ? store.find(id) : undefined
}

export function requireOwnItem(dependencies: Dependencies, sender: Sender): Item {
  const item = findOwnItem(dependencies, sender)
  if (item) return item
  throw new HelmError('wrong_state', 'This terminal has no Item. Claim a plan with session_plan_claim.')
}

/** The root token speaks for every session and for the person, but for none of Helm's runs. */
export function holds(dependencies: Dependencies, item: Item, sender: Sender): boolean {
  if (sender.kind !== 'terminal') return sender.kind === 'root' && item.workMode !== 'agent'
  const claimant = claimantOf(dependencies.terminals, item)
  if (claimant) return claimant.id === sender.terminalId
  return item.workMode !== 'agent' && dependencies.terminals.store.find(sender.terminalId)?.itemId === item.id
}

export function assertHolds(dependencies: Dependencies, item: Item, sender: Sender): void {
  if (holds(dependencies, item, sender)) return
  if (item.workMode === 'agent') throw handedToAgent(item)
  const advice = sender.kind === 'run' ? 'Leave it to a person.' : 'Claim it with session_plan_claim first.'
  throw refuse(item, `is not your plan. ${advice}`)
}

export function handedToAgent(item: Item): HelmError {
  return refuse(item, HANDED_TO_AGENT)
}

/** For an Item's events. */
export function describeSender({ items, terminals }: Dependencies, sender: Sender): string {
  if (sender.kind === 'root') return 'an MCP client'
  if (sender.kind === 'terminal')
    return `the agent in terminal ${terminals.store.find(sender.terminalId)?.number}`
  return `the agent of ${labelOf(items.of(sender.profileId).require(sender.itemId))}`
}
