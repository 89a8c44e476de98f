import { existsSync, lstatSync } from 'node:fs'
import { basename, join } from 'node:path'
import { ifExists, realPath } from '../platform/files.ts'
import { git, gitFolders, gitOrNull, tryGit } from './git.ts'
import { findCommonFolder } from './repository.ts'
import type { Workspace } from './workspace.ts'

/** Whether `path` itself, and no link to elsewhere, is a linked worktree of the repository. */
export async function isWorktreeOf(repoPath: string, path: string): Promise<boolean> {
  if (realPath(path) !== path || !hasGitLink(path)) return false
  const [own, expected] = await Promise.all([findCommonFolder(path), findCommonFolder(repoPath)])
  return own !== null && own === expected && path !== realPath(repoPath)
}

/** Git locks a worktree while it makes it, and a person may lock one to keep it. Its folder need not be there. */
export async function isLocked(repoPath: string, path: string): Promise<boolean> {
  const entries = (await git(repoPath, ['worktree', 'list', '--porcelain'])).split('\n\n')
  return entries.some((entry) => entry.startsWith(`worktree ${path}\n`) && /^locked/m.test(entry))
}

/** The checkout that has `branch` checked out, if any. A bare repository has a HEAD, but is no checkout. */
export async function findCheckoutOf(repoPath: string, branch: string): Promise<string | null> {
  const path = await git(repoPath, ['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`])
  return path && existsSync(join(path, '.git')) ? path : null
}

/** Where the recorded worktree is now, should it, its folder or its repository have been moved; else null. */
export async function locateWorktree(workspace: Workspace): Promise<string | null> {
  const { repoPath, path, branch } = workspace
  if (await isWorktreeOf(repoPath, path)) return path
  const hasLostItsRepository = hasGitLink(path) && !(await gitOrNull(path, ['rev-parse', '--git-dir']))
  if (hasLostItsRepository) await tryGit(repoPath, ['worktree', 'repair', path])

  for (const candidate of [path, branch && (await findCheckoutOf(repoPath, branch))]) {
    const place = candidate && realPath(candidate)
    if (!place || !(await isWorktreeOf(repoPath, place))) continue
    // Git knows a worktree by the name of its first folder, which tells Helm's from one of the user's own.
    if (basename((await gitFolders(place)).own).startsWith(basename(path))) return place
  }
  return null
}

function hasGitLink(path: string): boolean {
  return ifExists(() => lstatSync(join(path, '.git')))?.isFile() ?? false
}
