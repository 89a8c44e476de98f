import { createHash } from 'node:crypto'
import { existsSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import { ifExists } from '../platform/files.ts'
import { git, gitList, gitPath } from './git.ts'

export interface Changes {
  /** Tracked paths that differ from HEAD, staged or not. */
  tracked: string[]
  /** Untracked files that are not ignored. A nested repository ends with a slash. */
  untracked: string[]
  conflicted: string[]
}

/** Folders and files that tools make again by themselves, and that hold nobody's work. */
const CACHES =
  /(^|\/)(node_modules|__pycache__|\.(pytest|mypy|ruff)_cache|\.turbo|\.next|\.nyc_output|\.gradle|\.DS_Store|\.eslintcache|\.(helm|vigil)-[^/]*)(\/|$)|\.(tsbuildinfo|pyc)$/

export async function readChanges(path: string): Promise<Changes> {
  const flags = ['--porcelain', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=none']
  const changes: Changes = { tracked: [], untracked: [], conflicted: [] }
  for (const entry of await gitList(path, ['status', ...flags])) {
    const [state, file] = [entry.slice(0, 2), entry.slice(3)]
    changes[state === '??' ? 'untracked' : 'tracked'].push(file)
    if (/U|AA|DD/.test(state)) changes.conflicted.push(file)
  }
  return changes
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

/** Ignored paths, less the caches. A folder that is ignored as a whole is one entry, ending with a slash. */
export async function readIgnored(path: string): Promise<string[]> {
  return (await readStatusEntries(path, '!!')).filter((entry) => !CACHES.test(entry))
}

/** Everything that git does not track, with whole folders as one entry. */
export async function readUntrackedEntries(path: string): Promise<string[]> {
  return readStatusEntries(path, '??', '!!')
}

async function readStatusEntries(path: string, ...states: string[]): Promise<string[]> {
  const flags = ['--porcelain', '-z', '--untracked-files=normal', '--ignored=matching', '--no-renames']
  const entries = await gitList(path, ['status', ...flags])
  return entries.filter((entry) => states.includes(entry.slice(0, 2))).map((entry) => entry.slice(3))
}

/** Changes whenever an uncommitted file does. It writes nothing, so it is safe in the user's own checkout. */
export async function fingerprintChanges(path: string): Promise<string> {
  const { tracked, untracked } = await readChanges(path)
  const hash = createHash('sha256')
  for (const file of [...tracked, ...untracked]) {
    const stats = ifExists(() => lstatSync(join(path, file)))
    hash.update(`${file}\0${stats?.size}\0${stats?.mtimeMs}\0`)
  }
  return hash.digest('hex')
}

/** The merge, rebase or the like that the checkout is in the middle of. */
export async function findUnfinishedOperation(path: string): Promise<string | null> {
  const gitFolder = await gitPath(path, '.')
  const markers = {
    MERGE_HEAD: 'merge',
    'rebase-merge': 'rebase',
    'rebase-apply': 'rebase',
    CHERRY_PICK_HEAD: 'cherry-pick',
    REVERT_HEAD: 'revert',
  }
  return Object.entries(markers).find(([marker]) => existsSync(join(gitFolder, marker)))?.[1] ?? null
}

export async function haveSameTree(path: string, first: string, second: string): Promise<boolean> {
  const trees = await git(path, ['rev-parse', `${first}^{tree}`, `${second}^{tree}`])
  return new Set(trees.split('\n')).size === 1
}
