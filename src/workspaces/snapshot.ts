import { copyFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { git, gitFolders, gitList, gitOrNull, headCommit } from './git.ts'
import { type Entry, type Found, statInPlace, toEntry } from './snapshots/entries.ts'
import { writeSnapshot } from './snapshots/format.ts'
import { combine, readManifest, type TreeEntry } from './snapshots/manifest.ts'
import { putBack } from './snapshots/put-back.ts'
import { hashEntries, withScratch, writeCommit } from './snapshots/store.ts'
import { readChanges, readOverlooked } from './status.ts'

/** Begins the line, in the staged commit's message, that lists the files which git had been told to overlook. */
const OVERLOOKED = 'Overlooked: '

/**
 * Saves what is uncommitted in a checkout, for a fresh checkout to take up, and returns the ref. The parents are
 * HEAD and a commit of the staged state.
 */
export async function takeSnapshot(
  path: string,
  name: string,
  skip: (file: string) => boolean,
): Promise<string> {
  const [head, { own: store }] = await Promise.all([headCommit(path), gitFolders(path)])
  const { tracked, untracked } = await readChanges(path)
  const overlooked = await readOverlooked(path)
  const isSubmodule = (file: string): boolean => existsSync(join(path, file, '.git'))
  const found: Found[] = []
  const without: string[] = []
  for (const file of new Set([...tracked, ...overlooked, ...untracked])) {
    if (skip(file) || isSubmodule(file)) continue
    const stats = statInPlace(path, file)
    const entry = stats && toEntry(file, stats)
    if (entry && entry.kind !== 'folder') found.push(entry)
    else without.push(file)
  }

  const stagedTree = await withScratch(async (scratch) => {
    const env = { GIT_INDEX_FILE: join(scratch, 'index') }
    copyFileSync(join(store, 'index'), env.GIT_INDEX_FILE)
    // An index with conflicts has no tree; the files themselves still hold both sides.
    return (await gitOrNull(path, ['write-tree'], { env })) ?? `${head}^{tree}`
  })
  const message = `Staged changes\n\n${OVERLOOKED}${JSON.stringify(overlooked)}`
  return writeSnapshot(store, name, {
    subject: 'Uncommitted work, saved by Helm',
    entries: await hashEntries(store, path, found, 'save'),
    leftOut: [],
    parents: [head, await writeCommit(store, stagedTree, message, [head])],
    over: { commit: head, without },
  })
}

/** The commit that was checked out when the snapshot was taken. */
export function snapshotBase(repoPath: string, snapshot: string): Promise<string> {
  return git(repoPath, ['rev-parse', '--verify', `${snapshot}^1`])
}

/** Brings the changes that `takeSnapshot` saved back into a fresh checkout of their base. */
export async function applySnapshot(path: string, snapshot: string): Promise<void> {
  const raw = await gitList(path, ['diff-tree', '-r', '-z', '--no-renames', `${snapshot}^1`, snapshot])
  const changed: TreeEntry[] = []
  const remove: Entry[] = []
  for (let index = 0; index < raw.length; index += 2) {
    const [, mode = '', , object = '', status] = raw[index]?.split(' ') ?? []
    const file = raw[index + 1] ?? ''
    const stats = statInPlace(path, file)
    const entry = stats && toEntry(file, stats)
    if (status !== 'D') changed.push({ path: file, mode, object })
    else if (entry) remove.push(entry)
  }
  const write = combine(changed, readManifest(await git(path, ['cat-file', 'commit', snapshot])))
  await putBack((await gitFolders(path)).own, path, { remove, write })
  await git(path, ['read-tree', '--reset', '-i', `${snapshot}^2`])

  // Without its mark, a local edit that was never meant to be committed would be.
  const [, overlooked = '[]'] = (await git(path, ['cat-file', 'commit', `${snapshot}^2`])).split(
    `\n${OVERLOOKED}`,
  )
  const input = (JSON.parse(overlooked) as string[]).join('\0')
  await git(path, ['update-index', '--skip-worktree', '-z', '--stdin'], { input })
}
