import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { wasSandboxed } from './confinement/mark.ts'
import { git, gitFolders, gitList } from './git.ts'

export interface Changes {
  /** Tracked paths that differ from HEAD, staged or not. */
  tracked: string[]
  /** Untracked files that are not ignored. A nested repository ends with a slash. */
  untracked: string[]
  conflicted: string[]
}

export async function readChanges(path: string): Promise<Changes> {
  const flags = [
    '--porcelain',
    '-z',
    '--untracked-files=all',
    '--no-renames',
    ...submoduleFlags(path, '--ignore-submodules=none'),
  ]
  const changes: Changes = { tracked: [], untracked: [], conflicted: [] }
  for (const entry of await gitList(path, ['status', ...flags])) {
    const [state, file] = [entry.slice(0, 2), entry.slice(3)]
    changes[state === '??' ? 'untracked' : 'tracked'].push(file)
    if (/U|AA|DD/.test(state)) changes.conflicted.push(file)
  }
  return changes
}

/** To look into a submodule, git obeys that one's own settings, which a sandboxed command can write. */
function submoduleFlags(path: string, ...usual: string[]): string[] {
  return wasSandboxed(path) ? ['--ignore-submodules=dirty'] : usual
}

/** The checked-out submodules of a worktree that has been sandboxed. Nothing is known of what they hold. */
export async function readUnseenSubmodules(path: string): Promise<string[]> {
  if (!wasSandboxed(path)) return []
  const entries = await gitList(path, ['ls-files', '-z', '--stage'])
  return entries
    .flatMap((entry) => /^160000 .*?\t(.*)$/s.exec(entry)?.[1] ?? [])
    .filter((folder) => existsSync(join(path, folder, '.git')))
    .map((folder) => `${folder}/`)
}

/** Files that `git status` has been told to overlook, with assume-unchanged or skip-worktree. */
export async function readOverlooked(path: string): Promise<string[]> {
  const entries = await gitList(path, ['ls-files', '-z', '-v'])
  return entries
    .filter(
      (entry) => /^[a-z]/.test(entry) || (entry.startsWith('S') && existsSync(join(path, entry.slice(2)))),
    )
    .map((entry) => entry.slice(2))
}

/** A folder that is ignored as a whole is one entry, ending with a slash. */
export function readIgnored(path: string): Promise<string[]> {
  return readStatusEntries(path, /^!!/)
}

/** Everything that differs from HEAD, ignored or not, with a whole untracked folder as one entry. */
export function readLooseEntries(path: string): Promise<string[]> {
  return readStatusEntries(path, /^/)
}

async function readStatusEntries(path: string, state: RegExp): Promise<string[]> {
  const flags = ['--porcelain', '-z', '--untracked-files=normal', '--ignored=matching', '--no-renames']
  const entries = await gitList(path, ['status', ...flags, ...submoduleFlags(path)])
  return entries.filter((entry) => state.test(entry)).map((entry) => entry.slice(3))
}

export async function isDirty(path: string): Promise<boolean> {
  const { tracked, untracked } = await readChanges(path)
  return tracked.length + untracked.length > 0
}

/** Git can't commit a folder with nothing in it. */
export async function readEmptyFolders(path: string): Promise<string[]> {
  const list = (...flags: string[]) =>
    gitList(path, ['ls-files', '-z', '--others', '--directory', '--exclude-standard', ...flags])
  const [all, withFiles] = await Promise.all([list(), list('--no-empty-directory')])
  const holdsNothing = (folder: string): boolean =>
    readdirSync(join(path, folder), { withFileTypes: true }).every(
      (child) => child.isDirectory() && holdsNothing(join(folder, child.name)),
    )
  return all.filter((entry) => entry.endsWith('/') && !withFiles.includes(entry) && holdsNothing(entry))
}

/** The merge, rebase or the like that the checkout is in the middle of. */
export async function findUnfinishedOperation(path: string): Promise<string | null> {
  const gitFolder = (await gitFolders(path)).own
  const markers = {
    MERGE_HEAD: 'merge',
    'rebase-merge': 'rebase',
    'rebase-apply': 'rebase',
    CHERRY_PICK_HEAD: 'cherry-pick',
    REVERT_HEAD: 'revert',
  }
  const operation = Object.entries(markers).find(([marker]) => existsSync(join(gitFolder, marker)))?.[1]
  // A stash that was applied leaves its conflicts with no marker.
  return operation ?? ((await git(path, ['ls-files', '--unmerged'])) ? 'conflict' : null)
}

export async function haveSameTree(path: string, first: string, second: string): Promise<boolean> {
  const trees = await git(path, ['rev-parse', `${first}^{tree}`, `${second}^{tree}`])
  return new Set(trees.split('\n')).size === 1
}
