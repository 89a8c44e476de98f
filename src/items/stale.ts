import { groupBy } from '../platform/group-by.ts'
import type { Verification } from '../protocol/attempts.ts'
import { shortCommit } from '../protocol/text.ts'
import { branchTips } from '../workspaces/git.ts'
import type { Item } from './item.ts'
import type { ItemStore } from './store.ts'

/** Evidence belongs to a commit. This is what it still says of a branch that stands at `tip`. */
export function verificationAt(verification: Verification, tip: string): Verification {
  const checked = verification.stale ?? verification
  if (checked.state === 'none' || checked.commit === null || checked.commit === tip) return checked
  const result = checked.state === 'failed' ? ', where the checks failed' : ''
  const flag = `The branch has changed since it was checked at ${shortCommit(checked.commit)}${result}. A follow-up runs the checks again.`
  return { state: 'none', commit: null, checks: [], flags: [...checked.flags, flag], stale: checked }
}

/** Nothing tells Helm when a person commits, so it looks whenever it is asked. Gives the Items as they are then. */
export async function noteMovedBranches(items: Item[], store: ItemStore): Promise<Item[]> {
  const byRepository = groupBy(items.filter(canGoStale), ({ workspace }) => workspace?.repoPath)
  const updated = new Map<string, Item>()
  for (const [repoPath, ofRepository] of byRepository) {
    const branches = ofRepository.flatMap(({ workspace }) => workspace?.branch ?? [])
    const tips = await branchTips(repoPath, branches)
    for (const item of ofRepository) {
      const tip = tips.get(item.workspace?.branch ?? '')
      const verification = tip ? verificationAt(item.verification, tip) : item.verification
      if (verification.commit === item.verification.commit) continue
      // A run or a rollback may have moved the branch while git was being asked.
      const current = store.require(item.id)
      const event = verification.stale && { type: 'verification_stale', payload: { commit: tip } }
      const isAsSeen = current.updatedAt === item.updatedAt
      updated.set(item.id, isAsSeen ? store.update(item.id, { verification }, event) : current)
    }
  }
  return items.map((item) => updated.get(item.id) ?? item)
}

/** Once the work has landed, the evidence is of what landed. */
function canGoStale({ status, verification, deployState }: Item): boolean {
  return status !== 'running' && !deployState?.merged && (verification.stale ?? verification).state !== 'none'
}
