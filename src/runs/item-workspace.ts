import type { Item } from '../items/item.ts'
import type { Items } from '../items/store.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Profiles } from '../profiles/profiles.ts'
import type { WorkspaceMode } from '../protocol/values.ts'
import { defaultBranchName, worktreeFolderOf } from '../workspaces/names.ts'
import { createWorktree, openMain, reopenWorktree, type WorkspaceKeeper } from '../workspaces/open.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import { choreScope } from './chore-scope.ts'

interface Dependencies {
  items: Items
  profiles: Profiles
  config: ConfigFile
  dataFolder: string
}

/** Opens an Item's workspace for a person, outside any Attempt. The caller holds the Item's lock. */
export async function openItemWorkspace(
  item: Item,
  { mode, notify }: { mode: WorkspaceMode; notify(text: string): void },
  dependencies: Dependencies,
): Promise<Workspace> {
  const { items, profiles } = dependencies
  const project = profiles.requireProject(item.profileId, item.projectSlug ?? '')
  const request = {
    repoPath: project.repoPath,
    worktreeFolder: worktreeFolderOf(project),
    branch: item.wantedBranch ?? defaultBranchName(item),
    baseRef: item.baseRef ?? 'HEAD',
    isFork: item.baseItemId !== null,
  }
  if (mode === 'main') return openMain(item.workspace, request)
  const keeper: WorkspaceKeeper = {
    scope: choreScope(item, dependencies),
    save: (workspace) => items.update(item, { workspace }),
    notify,
  }
  const workspace = item.workspace
    ? await reopenWorktree(item.workspace, request.baseRef, keeper)
    : await createWorktree(request, keeper)
  keeper.save(workspace)
  return workspace
}
