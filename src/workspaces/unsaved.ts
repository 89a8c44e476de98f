import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { ifExists } from '../platform/files.ts'
import { gitOrNull } from './git.ts'
import { readChanges, readIgnored } from './status.ts'
import { helmsOwnPaths, isAmong, type Workspace } from './workspace.ts'

/** What removing a worktree would destroy, because neither a commit nor a snapshot can hold it. */
export async function findUnsavable(workspace: Workspace): Promise<string[]> {
  const { path } = workspace
  const own = helmsOwnPaths(workspace)
  const { tracked, untracked } = await readChanges(path)
  const isRepository = (file: string): boolean => existsSync(join(path, file, '.git'))
  // Node can't name a file whose name is not UTF-8, so it can't read it either.
  const isUnreadable = (file: string): boolean => file.includes('\uFFFD')

  const candidates = [
    ...(await readIgnored(path)).filter((file) => !file.endsWith('/solver-result.json')),
    ...[...tracked, ...untracked].filter((file) => isRepository(file) || isUnreadable(file)),
  ]
  const foreign = candidates.filter((file) => !isAmong(file, own) && !holdsOnlyCopies(file, workspace))
  const editedCopies = workspace.copied.filter((file) => differsFromOriginal(workspace, file))
  return [...new Set([...foreign, ...editedCopies, ...(await findSubmodulesWithOwnCommits(path))])].sort()
}

/** An ignored folder is listed as a whole, also when Helm made it for the files that it copied. */
export function holdsOnlyCopies(entry: string, workspace: Workspace): boolean {
  if (!entry.endsWith('/') || !workspace.copied.some((file) => file.startsWith(entry))) return false
  const contents = readdirSync(join(workspace.path, entry), { recursive: true, withFileTypes: true })
  return contents
    .filter((child) => !child.isDirectory())
    .every((child) => workspace.copied.includes(relative(workspace.path, join(child.parentPath, child.name))))
}

function differsFromOriginal(workspace: Workspace, file: string): boolean {
  const copy = ifExists(() => readFileSync(join(workspace.path, file)))
  const original = ifExists(() => readFileSync(join(workspace.repoPath, file)))
  return copy !== null && !original?.equals(copy)
}

/** A submodule's objects live in the worktree's own git folder, and go with it. */
async function findSubmodulesWithOwnCommits(path: string): Promise<string[]> {
  if (!existsSync(join(path, '.gitmodules'))) return []
  const script = 'test -z "$(git rev-list -1 --all --not --remotes --tags)" || echo "$displaypath/"'
  const listing = await gitOrNull(path, ['submodule', '--quiet', 'foreach', '--recursive', script])
  return (listing ?? '').split('\n').filter(Boolean)
}
