import { baseBranchOf } from '../items/create.ts'
import { type Item, labelOf } from '../items/item.ts'
import { type Config, findProject } from '../protocol/config.ts'
import { HelmError } from '../protocol/errors.ts'
import { branchTip } from '../workspaces/git.ts'
import { detectBaseBranch } from '../workspaces/repository.ts'
import type { Workspace } from '../workspaces/workspace.ts'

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
