import { baseBranchOf } from '../items/create.ts'
import { type Item, labelOf } from '../items/item.ts'
import { type Config, findProject } from '../protocol/config.ts'
import { HelmError } from '../protocol/errors.ts'
import type { ItemDiff } from '../protocol/items.ts'
import { diffCommits } from '../workspaces/diff.ts'
import { branchTip, isAncestor } from '../workspaces/git.ts'
import { findForkPoint } from '../workspaces/open.ts'
import { findUncommittedWork } from '../workspaces/ownership.ts'
import { detectBaseBranch, findSharedWithBase } from '../workspaces/repository.ts'
import { isOnDisk, type Workspace } from '../workspaces/workspace.ts'

export interface Branch {
  workspace: Workspace
  name: string
  commit: string
}

/** The Item's branch as it is now, which a person may have added to since the run. */
export async function requireBranch(item: Item, verb: string): Promise<Branch> {
  const { workspace } = item
  const commit = workspace?.branch && (await branchTip(workspace.repoPath, workspace.branch))
  if (!workspace?.branch || !commit || commit === workspace.baseCommit) {
    throw new HelmError(
      'wrong_state',
      `${labelOf(item)} has no branch with commits, so there is nothing to ${verb}.`,
    )
  }
  return { workspace, name: workspace.branch, commit }
}

/** Where work goes whose own base is no branch that can take it. */
export function projectBaseBranch(item: Item, workspace: Workspace, config: Config): Promise<string> {
  const project = findProject(config, item.projectSlug)
  return project ? baseBranchOf(project) : detectBaseBranch(workspace.repoPath)
}

export async function diffOf(item: Item): Promise<ItemDiff> {
  const { workspace, baseRef } = item
  if (!workspace || !baseRef) return { base: null, head: null, files: [], uncommitted: [] }
  const { repoPath, branch } = workspace
  const started = workspace.baseCommit ?? (await findForkPoint(workspace, baseRef))
  const head = (branch && (await branchTip(repoPath, branch))) || workspace.headCommit || started
  const base = await diffBase(item, repoPath, started, head)
  return {
    base,
    head,
    files: await diffCommits(repoPath, base, head),
    uncommitted: await uncommittedIn(workspace),
  }
}

/** If the base has been merged into the branch since, its commits are not the Item's changes. */
async function diffBase(item: Item, repoPath: string, started: string, head: string): Promise<string> {
  const shared = await findSharedWithBase(repoPath, item.baseRef ?? started, item.baseItemId !== null, head)
  return shared && shared !== head && (await isAncestor(repoPath, started, shared)) ? shared : started
}

async function uncommittedIn(workspace: Workspace): Promise<string[]> {
  if (!isOnDisk(workspace)) return []
  return (await findUncommittedWork(workspace)).slice(0, 1_000)
}
