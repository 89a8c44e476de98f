import type { Dispatcher } from '../delivery/dispatcher.ts'
import type { Forge } from '../delivery/forge.ts'
import { findForge } from '../delivery/forges.ts'
import { requireBranch } from '../delivery/item-branch.ts'
import { allWorkspaces, type Item, labelOf } from '../items/item.ts'
import type { ItemLocks } from '../items/locks.ts'
import type { ItemStore } from '../items/store.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { asRefusal } from '../platform/failures.ts'
import { KeyedMutex } from '../platform/mutex.ts'
import { HelmError } from '../protocol/errors.ts'
import type { Delivery } from '../protocol/items.ts'
import { isArchived, STATUS_NAMES } from '../protocol/values.ts'
import { findObjection } from '../runs/conclusion.ts'
import type { Runner } from '../runs/runner.ts'
import { siblingsOf } from './standings.ts'

const TO_MERGE_LOCALLY: Delivery = { state: 'local', reason: 'It was kept, and waits to be merged locally.' }

interface Dependencies {
  dispatcher: Dispatcher
  runner: Runner
  locks: ItemLocks
  config: ConfigFile
}

/** A sibling whose work has already gone out. */
interface Delivered {
  sibling: Item
  refusal: string
}

/** Delivers one sibling and archives the rest. Safe to repeat, should it be cut off. */
export class SiblingKeeper {
  readonly #dependencies: Dependencies
  readonly #turns = new KeyedMutex()

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  keep(item: Item, store: ItemStore): Promise<void> {
    if (!item.group) {
      throw new HelmError('wrong_state', `${labelOf(item)} has no siblings. Use \`open-pr\` or \`merge\`.`)
    }
    return this.#turns.run(item.group.id, () => this.#keep(store.require(item.id), store))
  }

  async #keep(item: Item, store: ItemStore): Promise<void> {
    const { dispatcher, locks, config } = this.#dependencies
    assertInReview(item)
    const { workspace } = await requireBranch(item, 'keep')
    const forge = await findForge(workspace.repoPath)
    const others = siblingsOf(item, store).filter(({ id }) => id !== item.id)
    const delivered = await findDelivered(others, forge)
    // Once a person has opened its pull request all the same, keeping it opens nothing.
    if (delivered[0] && !item.prUrl) {
      throw new HelmError('already_exists', `${labelOf(item)} was not kept. ${delivered[0].refusal}`)
    }
    for (const other of others) locks.assertFree(other)

    if (forge && config.current.github.createPrs && item.delivery?.state !== 'opened') {
      await dispatcher.openOnRequest(item)
    }
    const dropped = others.filter((other) => !delivered.some(({ sibling }) => sibling === other))
    store.transaction(() => {
      for (const { id, group } of siblingsOf(item, store)) {
        store.update(id, { group: group && { ...group, keptId: item.id } })
      }
      const kept = store.require(item.id)
      const waitedToBeChosen = !forge && kept.delivery?.state === 'held' && !findObjection(kept)
      store.update(item.id, waitedToBeChosen ? { delivery: TO_MERGE_LOCALLY } : {}, { type: 'sibling_kept' })
      // Those that wait go first, or they would start in the slots that the running ones free.
      for (const sibling of dropped) archive(sibling, item, store)
    })
    await Promise.all(dropped.map((sibling) => this.#stop(sibling, item, store)))
  }

  async #stop(sibling: Item, kept: Item, store: ItemStore): Promise<void> {
    await this.#dependencies.runner.cancel(sibling)
    archive(sibling, kept, store)
  }
}

function assertInReview(item: Item): void {
  if (item.status === 'review' || item.status === 'done') return
  const isUnderWay = item.status === 'running' || item.status === 'ready'
  const advice = isUnderWay
    ? 'Wait for its run to end.'
    : `\`helm item status ${labelOf(item)} review\` brings it back.`
  throw new HelmError(
    'wrong_state',
    `${labelOf(item)} is in ${STATUS_NAMES[item.status]}, so it can't be kept. ${advice}`,
    { status: item.status },
  )
}

function archive({ id }: Item, kept: Item, store: ItemStore): void {
  const sibling = store.require(id)
  if (sibling.status === 'running' || isArchived(sibling)) return
  store.transition(id, 'passOver', { payload: { kept: labelOf(kept) } })
}

async function findDelivered(siblings: Item[], forge: Forge | null): Promise<Delivered[]> {
  const delivered: Delivered[] = []
  for (const sibling of siblings) {
    const refusal = await describeDelivery(sibling, forge)
    if (refusal) delivered.push({ sibling, refusal })
  }
  return delivered
}

async function describeDelivery(sibling: Item, forge: Forge | null): Promise<string | null> {
  const name = `Its sibling ${labelOf(sibling)}`
  if (sibling.deployState?.merged) {
    return `${name} has been merged. To deliver both, use \`${forge ? 'open-pr' : 'merge'}\`.`
  }
  if (!forge) return null
  if (sibling.delivery?.state === 'pending') return `${name} is on its way to a pull request. Wait for that.`
  const url = await findLivePull(sibling, forge)
  return url && `${name} has the pull request ${url}. Close that first, or use \`open-pr\` to have both.`
}

/** The forge is asked, since Helm does not watch a Cancelled Item, and a retry forgets its pull request. */
async function findLivePull(sibling: Item, forge: Forge): Promise<string | null> {
  if (!sibling.prUrl && !sibling.pushedCommit && sibling.formerWorkspaces.length === 0) return null
  const branches = allWorkspaces(sibling).flatMap(({ branch }) => branch ?? [])
  const pulls = await forge.findFromBranches(branches).catch((error) => {
    throw asRefusal(error, 'forge_failed')
  })
  const live = [...pulls.values()].flat().find(({ state, url }) => state === 'open' || url === sibling.prUrl)
  return live?.url ?? null
}
