import type { Item } from '../../items/item.ts'
import { describeStandalone, findParent, findProject } from '../../okena/projects.ts'
import type { Project } from '../../okena/wire.ts'
import type { Config } from '../../protocol/config.ts'
import type { OkenaWorkspace } from '../../protocol/okena.ts'
import { branchTip, findCommit } from '../../workspaces/git.ts'
import { defaultBranchName } from '../../workspaces/names.ts'
import { findRemote } from '../../workspaces/repository.ts'
import { isOnDisk } from '../../workspaces/workspace.ts'
import { resolveSelection } from '../freeze.ts'

export interface Placement extends Omit<OkenaWorkspace, 'isInstalled'> {
  /** For `remote`: where the branch is there. */
  remoteCommit?: string
}

/** Where an Item's workspace stands between git and Okena. Throws if Okena does not have the repository. */
export async function findPlacement(
  item: Item,
  { repoPath, config, projects }: { repoPath: string; config: Config; projects: Project[] },
): Promise<Placement> {
  const { workspace } = item
  const parent = findParent(projects, repoPath)
  if ((workspace?.mode ?? resolveSelection(item.selection, config).workspace) === 'main') {
    const place = { branchName: workspace?.branch ?? null, worktreePath: repoPath }
    return {
      state: 'main',
      label: 'Main checkout',
      detail: "Opening focuses the repository's own project.",
      ...place,
    }
  }

  const branchName = workspace?.branch ?? item.wantedBranch ?? defaultBranchName(item)
  if (!workspace) {
    const detail = `Opening makes one from ${item.baseRef ?? 'HEAD'}.`
    return { state: 'create', label: 'No worktree yet', detail, branchName }
  }

  const place = { branchName, worktreePath: workspace.path }
  const found = findProject(projects, parent, workspace.path)
  if (found?.isStandalone) {
    const detail = describeStandalone(workspace.path)
    return { state: 'standalone', label: 'Open as its own project', detail, ...place }
  }
  if (isOnDisk(workspace)) {
    return found
      ? { state: 'open', label: 'Already there', detail: 'Opening focuses its pane.', ...place }
      : { state: 'register', label: 'Not there yet', detail: 'Opening adds its worktree.', ...place }
  }
  return placeBranch(repoPath, branchName)
}

/** For a worktree that was cleaned or deleted. Nothing is fetched. */
async function placeBranch(repoPath: string, branchName: string): Promise<Placement> {
  const rebuilds = (source: string): string => `Opening rebuilds its worktree from ${source}.`
  if (await branchTip(repoPath, branchName)) {
    return { state: 'local', label: 'Only its branch is here', detail: rebuilds('the branch'), branchName }
  }
  const remote = await findRemote(repoPath)
  const remoteCommit = remote && (await findCommit(repoPath, `refs/remotes/${remote}/${branchName}`))
  if (remoteCommit) {
    const label = `Its branch is on ${remote}`
    return { state: 'remote', label, detail: rebuilds('there'), branchName, remoteCommit }
  }
  return { state: 'create', label: 'Its branch is gone', detail: rebuilds('its last commit'), branchName }
}
