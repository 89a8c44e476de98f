import { requireBranch } from '../delivery/item-branch.ts'
import { type BaseUpdate, type Item, labelOf } from '../items/item.ts'
import { assertCan } from '../items/lifecycle.ts'
import { HelmError } from '../protocol/errors.ts'
import { git, isAncestor } from '../workspaces/git.ts'
import { type Base, resolveBase } from '../workspaces/repository.ts'
import { assertCanTakeBase } from '../workspaces/take-base.ts'
import { isOnDisk } from '../workspaces/workspace.ts'

/** As the base was last fetched. */
export async function countBehindBase(item: Item): Promise<number> {
  const { repoPath, branch } = item.workspace ?? {}
  if (!repoPath || !branch) return 0
  const base = await findBaseOf(item, repoPath, false)
  return Number(await git(repoPath, ['rev-list', '--count', `refs/heads/${branch}..${base.commit}`, '--']))
}

/** Fetches the base, and refuses what is sure to fail or would change nothing. */
export async function planBaseUpdate(item: Item): Promise<BaseUpdate> {
  assertCan(item, 'updateBase')
  const { workspace, commit } = await requireBranch(item, 'update')
  if (workspace.mode === 'main') {
    throw new HelmError(
      'unsupported',
      `${labelOf(item)} works in your Main checkout, where Helm merges nothing. Merge ${item.baseRef} there yourself.`,
    )
  }

  const base = await findBaseOf(item, workspace.repoPath, true)
  if (await isAncestor(workspace.repoPath, base.commit, commit)) {
    const caveat = base.notice ? ` ${base.notice}` : ''
    throw new HelmError(
      'wrong_state',
      `${labelOf(item)} is already up to date with ${item.baseRef}.${caveat}`,
    )
  }
  if (await isAncestor(workspace.repoPath, commit, base.commit)) {
    throw new HelmError(
      'wrong_state',
      `${item.baseRef} already holds the work of ${labelOf(item)}. Mark it Done.`,
    )
  }
  if (isOnDisk(workspace)) await assertCanTakeBase(workspace, base.commit)
  return { ...base, runOutcome: item.runOutcome }
}

function findBaseOf(item: Item, repoPath: string, fetch: boolean): Promise<Base> {
  return resolveBase(repoPath, item.baseRef ?? 'HEAD', { fetch, preferLocal: item.baseItemId !== null })
}
