import { join } from 'node:path'
import { type GitFolders, readGitFile, readGitFolders } from './git-folders.ts'

// Starting git costs a hundred times as much as reading a ref's own file, which is always the truth where there is one.
// Each function gives null for anything else (packed refs, a reftable, a bare repository, a subfolder), and git is asked.

const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})\n$/

export function readLooseBranch(checkout: string, branch: string): string | null {
  return readBranchIn(readGitFolders(checkout), branch)
}

/** For several branches of one checkout, whose folders are then found once. */
export function readBranchIn(folders: GitFolders | null, branch: string): string | null {
  if (branch.includes('..') || branch.split('/').some((part) => part === '' || part === '.')) return null
  return folders && readGitFile(join(folders.shared, 'refs/heads', branch), OBJECT_ID)
}

/** Null also while HEAD is detached. */
export function readLooseHead(checkout: string): { branch: string; commit: string } | null {
  const folders = readGitFolders(checkout)
  const branch = folders && readGitFile(join(folders.own, 'HEAD'), /^ref: refs\/heads\/(.+)\n$/)
  const commit = branch && readBranchIn(folders, branch)
  return branch && commit ? { branch, commit } : null
}
