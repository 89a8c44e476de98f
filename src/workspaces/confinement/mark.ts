import { existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

const MARK = 'helm-sandboxed'

/** Hooks run the worktree's code, and a repository nested in it brings settings of its own. */
export const INERT_GIT = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'submodule.recurse=false',
  'push.recurseSubmodules=no',
].flatMap((setting) => ['-c', setting])

/** A linked worktree's own folder in the repository. Null for any other path. */
export function findGitFolder(worktree: string): string | null {
  const link = join(worktree, '.git')
  if (!existsSync(link) || !lstatSync(link).isFile()) return null
  const target = /^gitdir: (.+)/.exec(readFileSync(link, 'utf8'))?.[1]
  return target ? resolve(worktree, target) : null
}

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
