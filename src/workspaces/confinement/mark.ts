import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { findGitFolder } from '../git-folders.ts'

const MARK = 'helm-sandboxed'

/** Hooks run the worktree's code, and a repository nested in it brings settings of its own. */
export const INERT_GIT = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'submodule.recurse=false',
  'push.recurseSubmodules=no',
].flatMap((setting) => ['-c', setting])

export function markPath(gitFolder: string): string {
  return join(gitFolder, MARK)
}

/** From now on, and whatever the config comes to say, Helm's own git runs nothing that lies in this worktree. */
export function markSandboxed(worktree: string): void {
  const gitFolder = findGitFolder(worktree)
  if (gitFolder) writeFileSync(markPath(gitFolder), 'Helm runs no git hooks here outside its sandbox.\n')
}

export function wasSandboxed(worktree: string): boolean {
  const gitFolder = findGitFolder(worktree)
  return gitFolder !== null && existsSync(markPath(gitFolder))
}
