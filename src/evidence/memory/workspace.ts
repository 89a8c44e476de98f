import { join, relative } from 'node:path'
import { allWorkspaces, type Item } from '../../items/item.ts'
import { isFolder, isInside, realPath } from '../../platform/files.ts'
import { findWorkspace } from '../workspace.ts'
import type { MemoryLog } from './log.ts'

/** A folder that is gone still names its memories, or what waits for review there could never be settled. */
export function findMemoryWorkspace(log: MemoryLog, profileId: string, folder: string): string {
  const isRemembered = !isFolder(folder) && log.newest({ profileId, workspace: folder }, 1).length > 0
  return isRemembered ? folder : findWorkspace(folder)
}

/** A memory outlasts an Item's worktree, so it belongs to the same place in the repository. */
export function placeInRepository(workspace: string, item: Item | undefined): string {
  const worktree = item && allWorkspaces(item).find(({ path }) => isInside(workspace, realPath(path)))
  return worktree
    ? join(realPath(worktree.repoPath), relative(realPath(worktree.path), workspace))
    : workspace
}
