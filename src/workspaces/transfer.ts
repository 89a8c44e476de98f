import { closeSync, existsSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isFolder } from '../platform/files.ts'
import { HelmError } from '../protocol/errors.ts'
import { branchTip, findCommit, git, gitFolders, headCommit } from './git.ts'
import { findUncommittedWork, isHelmsOwn } from './ownership.ts'
import { applySnapshot, takeSnapshot } from './snapshot.ts'
import { readManifest } from './snapshots/manifest.ts'
import { haveSameTree } from './status.ts'
import type { Workspace } from './workspace.ts'

// Moves a worktree's state to a repository on another machine, as git objects. Ignored files stay behind.

export interface WorkState {
  head: string
  /** Where the Item's branch is. It differs from `head` when the agent has wandered off, or is in a rebase. */
  tip: string
  /** A snapshot of what is uncommitted. */
  loose: string | null
  /** The commit that is being merged, and the conflicts as `git ls-files --unmerged -z` lists them. */
  merge: { commit: string; unmerged: string } | null
}

export function commitsOf({ head, tip, loose, merge }: WorkState): string[] {
  return [...new Set([head, tip, loose ?? head, merge?.commit ?? head])]
}

/** Changes nothing in the worktree. Its snapshot, if it needs one, is kept as `refs/helm/<name>`. */
export async function captureWork(workspace: Workspace, name: string): Promise<WorkState> {
  const { path, branch } = workspace
  const [head, tip, merging, uncommitted] = await Promise.all([
    headCommit(path),
    branch && branchTip(path, branch),
    findMergeHead(path),
    findUncommittedWork(workspace),
  ])
  const ref =
    uncommitted.length > 0 && (await takeSnapshot(path, name, (file) => isHelmsOwn(workspace, file)))
  return {
    head,
    tip: tip || head,
    loose: ref ? await findCommit(path, ref) : null,
    merge: merging ? { commit: merging, unmerged: await git(path, ['ls-files', '--unmerged', '-z']) } : null,
  }
}

async function findMergeHead(path: string): Promise<string | null> {
  const isMerging = existsSync(join((await gitFolders(path)).own, 'MERGE_HEAD'))
  return isMerging ? findCommit(path, 'MERGE_HEAD') : null
}

export async function isSameWork(path: string, first: WorkState, second: WorkState): Promise<boolean> {
  if (first.head !== second.head || first.tip !== second.tip) return false
  return first.loose && second.loose
    ? haveSameTree(path, first.loose, second.loose)
    : first.loose === second.loose
}

/** Puts what was uncommitted into a clean checkout of `head`. */
export async function restoreLooseWork(path: string, { loose, merge }: WorkState): Promise<void> {
  if (loose) await applySnapshot(path, loose)
  if (!merge) return
  // An index with conflicts has no tree, so the snapshot could not say what was staged.
  await git(path, ['add', '--all'])
  const removals = merge.unmerged.replace(/\d+ (\w+) \d(\t[^\0]+\0)/gy, '0 $1$2')
  await git(path, ['update-index', '-z', '--index-info'], { input: removals + merge.unmerged })
  writeFileSync(join((await gitFolders(path)).own, 'MERGE_HEAD'), `${merge.commit}\n`)
}

/** Moves the branch and its files to `state`. Whatever is uncommitted is dropped, so the caller has saved it. */
export async function replaceWork(workspace: Workspace, state: WorkState): Promise<void> {
  const { path } = workspace
  for (const file of await findUncommittedWork(workspace)) {
    // No snapshot holds a repository, be it a submodule or one that lies here untracked.
    if (!file.endsWith('/') && !isFolder(join(path, file))) rmSync(join(path, file), { force: true })
  }
  await git(path, ['reset', '--quiet', '--hard', '--no-recurse-submodules', state.tip])
  if (state.tip === state.head) await restoreLooseWork(path, state)
}

/** Those of the commits that the repository has. */
export async function findPresent(repoPath: string, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return []
  const listing = await git(repoPath, ['cat-file', '--batch-check'], { input: lines(commits) })
  return listing.match(/^\w+(?= commit )/gm) ?? []
}

/** Writes all that `wanted` needs, less the history of the commits that both ends have. */
export async function writePack(
  repoPath: string,
  wanted: string[],
  shared: string[],
  file: string,
): Promise<void> {
  const input = lines([...wanted, ...shared.map((commit) => `^${commit}`)])
  const stdoutTo = openSync(`${file}.part`, 'w', 0o600)
  try {
    const flags = ['--revs', '--thin', '--delta-base-offset', '--stdout', '--quiet']
    await git(repoPath, ['pack-objects', ...flags], { input, stdoutTo })
  } finally {
    closeSync(stdoutTo)
  }
  renameSync(`${file}.part`, file)
}

/** Takes in a pack that was made elsewhere. With `isStrict`, git refuses any object that is malformed or unsafe. */
export async function readPack(repoPath: string, file: string, isStrict: boolean): Promise<void> {
  const stdinFrom = openSync(file, 'r')
  try {
    await git(repoPath, ['index-pack', '--stdin', '--fix-thin', ...(isStrict ? ['--strict'] : [])], {
      stdinFrom,
    })
  } finally {
    closeSync(stdinFrom)
  }
}

/** Throws unless the repository has all of a state that came from elsewhere, and it is safe to check out. */
export async function assertSound(repoPath: string, state: WorkState, builtOn: string): Promise<void> {
  const commits = commitsOf(state).map((commit) => `${commit}^{commit}`)
  await git(repoPath, ['rev-list', '--objects', '--quiet', ...commits, '--not', builtOn, '--'])
  if (!state.loose) return
  const snapshot = await git(repoPath, ['cat-file', 'commit', state.loose])
  // Git has checked the paths in its trees, and knows nothing of the manifest.
  const { usual, unusual, folders } = readManifest(snapshot)
  const permissions = [...Object.values(usual), ...unusual.map(([, bits]) => bits)]
  const isPlain = folders.length === 0 && permissions.every((bits) => bits >= 0 && bits <= 0o777)
  if (!isPlain || /^parent (\w+)/m.exec(snapshot)?.[1] !== state.head) {
    throw new HelmError('invalid_input', 'Its uncommitted files are not a plain snapshot over its commit.')
  }
}

function lines(texts: string[]): string {
  return texts.map((text) => `${text}\n`).join('')
}
