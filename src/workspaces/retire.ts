import { existsSync } from 'node:fs'
import { HelmError } from '../protocol/errors.ts'
import { listSome } from '../protocol/text.ts'
import { followRename } from './commit.ts'
import { branchTip, headCommit } from './git.ts'
import { isLocked, locateWorktree } from './locate.ts'
import { isHelmsOwn } from './ownership.ts'
import { takeSnapshot } from './snapshot.ts'
import { findUnfinishedOperation } from './status.ts'
import { findUnsavable } from './unsaved.ts'
import type { Workspace } from './workspace.ts'

/** The worktree as it stands on disk, or null if there is none. Throws for one that must not be removed. */
export async function inspectForRemoval(recorded: Workspace, force: boolean): Promise<Workspace | null> {
  const path = await locateWorktree(recorded)
  const leave = (reason: string): HelmError =>
    new HelmError('unsaved_files', `${path ?? recorded.path} ${reason}. Helm leaves it alone.`)
  if (await isLocked(recorded.repoPath, path ?? recorded.path)) {
    throw leave('is locked; `git worktree unlock` frees it')
  }
  if (path === null) {
    if (existsSync(recorded.path)) throw leave('is no longer the worktree that Helm made')
    return null
  }

  const workspace = { ...recorded, path }
  const operation = force ? null : await findUnfinishedOperation(path)
  if (operation) {
    throw leave(`is in the middle of a ${operation}, which no snapshot can hold. Finish or abort it`)
  }
  const files = force ? [] : await findUnsavable(workspace)
  if (files.length === 0) return workspace
  throw new HelmError(
    'unsaved_files',
    `${path} holds ignored files or repositories that Helm did not put there and can't save: ` +
      `${listSome(files, 20)}. Move what you need out of it, or use --force to discard them.`,
    { files: files.slice(0, 1_000) },
  )
}

/** Gives the record from which the worktree can be made again, uncommitted work included. */
export async function saveForRemoval(workspace: Workspace, snapshotName: string): Promise<Workspace> {
  const { path } = workspace
  const branch = await followRename(workspace)
  // What appeared during a check is saved too, since a person may have written it meanwhile.
  const isReproducible = (file: string): boolean => isHelmsOwn({ ...workspace, checkOutput: [] }, file)
  const snapshot = await takeSnapshot(path, snapshotName, isReproducible)
  const tip = branch && (await branchTip(path, branch))
  return { ...workspace, branch, snapshot, headCommit: tip || (await headCommit(path)) }
}
