import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { wasSandboxed } from './confinement/mark.ts'
import { findEditedCopies } from './copy-files.ts'
import { gitOrNull } from './git.ts'
import { findIgnoredWork, findUncommittedWork, isCache } from './ownership.ts'
import { readIgnored, readUnseenSubmodules } from './status.ts'
import type { Workspace } from './workspace.ts'

/** What removing a worktree would destroy, because neither a commit nor a snapshot can hold it. */
export async function findUnsavable(workspace: Workspace): Promise<string[]> {
  const { path } = workspace
  const isRepository = (file: string): boolean => existsSync(join(path, file, '.git'))
  // Node can't name a file whose name is not UTF-8, so it can't read it either.
  const isUnreadable = (file: string): boolean => file.includes('\uFFFD')

  const uncommitted = await findUncommittedWork(workspace)
  const found = [
    ...(await findIgnoredWork(withoutLoneCheckOutput(workspace))),
    ...uncommitted.filter(isRepository).map((file) => join(file, '/')),
    ...uncommitted.filter(isUnreadable),
    ...findEditedCopies(workspace),
    ...(await findWorkInSubmodules(path)),
  ]
  return [...new Set(found)].sort()
}

/** A lone file that appeared while a check ran may as well be a person's, unless it is a log. */
function withoutLoneCheckOutput(workspace: Workspace): Workspace {
  return { ...workspace, checkOutput: workspace.checkOutput.filter((entry) => /\/$|\.log$/.test(entry)) }
}

/** A submodule's commits and stash live in the worktree's own git folder, and go with it. */
async function findWorkInSubmodules(path: string): Promise<string[]> {
  if (wasSandboxed(path)) return readUnseenSubmodules(path)
  if (!existsSync(join(path, '.gitmodules'))) return []
  const listing = await gitOrNull(path, [
    'submodule',
    '--quiet',
    'foreach',
    '--recursive',
    'echo "$displaypath"',
  ])
  const found: string[] = []
  for (const submodule of (listing ?? '').split('\n').filter(Boolean)) {
    const folder = join(path, submodule)
    if (await gitOrNull(folder, ['rev-list', '-1', '--all', '--not', '--remotes', '--tags'])) {
      found.push(`${submodule}/`)
    }
    const ignored = (await readIgnored(folder)).filter((entry) => !isCache(folder, entry))
    found.push(...ignored.map((entry) => `${submodule}/${entry}`))
  }
  return found
}
