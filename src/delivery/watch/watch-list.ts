import type { Item } from '../../items/item.ts'
import { HOUR, MINUTE } from '../../platform/clock.ts'
import { groupBy } from '../../platform/group-by.ts'
import type { Forge } from '../forge.ts'
import { findForge, parsePullUrl, requireForgeOfPull } from '../forges.ts'
import { isMerged, type Merged } from './deployments.ts'
import { findPushed, mayGetLatePull } from './late-pulls.ts'

const CLOSED_FOR = 24 * HOUR
const IDLE_AND_DONE_FOR = 14 * 24 * HOUR
const SLOWEST_PACE = 30 * MINUTE

/** One repository's share of what is watched. */
export interface Watched {
  /** `host/owner/name` */
  name: string
  /** Asked only when a look is due, as it may start a program. Throws while there is no login for its host. */
  requireForge(): Promise<Forge>
  items: Item[]
}

/** Whether nothing more is to be expected of the Item's pull request. Deployments settle by their own rule. */
export function hasLapsed(item: Item, tracksDeployments: boolean): boolean {
  const quietFor = Date.now() - Date.parse(item.watchedFrom ?? '')
  switch (item.pullRequest?.state) {
    case 'merged':
      return !tracksDeployments || !isMerged(item)
    case 'closed':
      return quietFor > CLOSED_FOR
    default:
      return item.status === 'done' && quietFor > IDLE_AND_DONE_FOR
  }
}

/** How long the Item can go without a look. Merged work that has been quiet for long is looked at less often. */
export function paceOf(item: Item, intervalMs: number): number {
  if (!isMerged(item)) return intervalMs
  const quietFor = Date.now() - Date.parse(item.watchedFrom ?? '')
  return Math.max(intervalMs, Math.min(quietFor / 10, SLOWEST_PACE))
}

/** Those whose own pace has them due, though the repository may be looked at more often for another's sake. */
export function dueForDeployments(merged: Merged[], intervalMs: number): Merged[] {
  const isDue = (item: Merged): boolean =>
    Date.parse(item.deployState.checkedAt) + paceOf(item, intervalMs) <= Date.now() + intervalMs
  const [oldest] = merged
    .filter(isDue)
    .map(({ deployState }) => deployState.mergedAt)
    .sort()
  // A listing that reaches back to one merge serves every later one for nothing.
  return oldest ? merged.filter(({ deployState }) => deployState.mergedAt >= oldest) : []
}

/** Sorts Items by the repository to ask about them. Those that are on no forge are left out. */
export async function groupByForge(items: Item[]): Promise<Watched[]> {
  const groups = new Map<string, Watched>()
  const add = (group: Watched): void => {
    const key = group.name.toLowerCase()
    groups.set(key, { ...group, items: [...(groups.get(key)?.items ?? []), ...group.items] })
  }
  for (const [name, members] of groupBy(items, repositoryOfPull)) {
    add({ name, requireForge: () => requireForgeOfPull(members[0]?.prUrl ?? null), items: members })
  }
  const unlinked = items.filter(mayGetLatePull)
  for (const [repoPath, members] of groupBy(unlinked, ({ workspace }) => workspace?.repoPath)) {
    const pushed = await findPushed(repoPath, members)
    const forge = pushed.length > 0 && (await findForge(repoPath))
    if (forge) add({ name: forge.name, requireForge: async () => forge, items: pushed })
  }
  return [...groups.values()]
}

function repositoryOfPull({ prUrl }: Item): string | undefined {
  const address = parsePullUrl(prUrl)
  return address ? `${address.host}/${address.repository}` : undefined
}
