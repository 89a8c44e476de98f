import type { Item } from '../items/item.ts'
import type { ItemDiff } from '../protocol/items.ts'
import { type CommitRange, diffCommits } from '../workspaces/diff.ts'
import { branchTip, isAncestor } from '../workspaces/git.ts'
import { findForkPoint } from '../workspaces/open.ts'
import { findUncommittedWork } from '../workspaces/ownership.ts'
import { findSharedWithBase } from '../workspaces/repository.ts'
import { findMergedBase } from '../workspaces/take-base.ts'
import { isOnDisk, type Workspace } from '../workspaces/workspace.ts'

export async function diffOf(item: Item): Promise<ItemDiff> {
  const range = await rangeOf(item)
  if (!range || !item.workspace) return { base: null, head: null, files: [], uncommitted: [] }
  return diffRange(item.workspace, range)
}

export async function diffRange(workspace: Workspace, { base, head }: CommitRange): Promise<ItemDiff> {
  return {
    base,
    head,
    files: await diffCommits(workspace.repoPath, base, head),
    uncommitted: await uncommittedIn(workspace),
  }
}

/** Between which commits the Item's own changes lie: up to `commit`, or as they are now. Null before any run. */
export async function rangeOf(item: Item, commit?: string): Promise<CommitRange | null> {
  const { workspace, baseRef } = item
  if (!workspace || !baseRef) return null
  const { repoPath, branch } = workspace
  const started = workspace.baseCommit ?? (await findForkPoint(workspace, baseRef))
  const head = commit || (branch && (await branchTip(repoPath, branch))) || workspace.headCommit || started
  return { base: await diffBase(item, repoPath, started, head), head }
}

/** If the base has been merged into the branch since, its commits are not the Item's changes. */
async function diffBase(item: Item, repoPath: string, started: string, head: string): Promise<string> {
  let shared = await findSharedWithBase(repoPath, item.baseRef ?? started, item.baseItemId !== null, head)
  if (shared === head) {
    const merged = await findMergedBase(repoPath, item.id)
    shared = merged && (await isAncestor(repoPath, merged, head)) ? merged : null
  }
  return shared && (await isAncestor(repoPath, started, shared)) ? shared : started
}

async function uncommittedIn(workspace: Workspace): Promise<string[]> {
  if (!isOnDisk(workspace)) return []
  return (await findUncommittedWork(workspace)).slice(0, 1_000)
}
