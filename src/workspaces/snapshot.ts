import { copyFileSync, existsSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import { ifExists, isOccupied } from '../platform/files.ts'
import { HelmError } from '../protocol/errors.ts'
import type { LeftOut } from '../protocol/ledger/checkpoints.ts'
import { formatBytes } from '../protocol/text.ts'
import { git, gitFolders, gitList, gitOrNull, headCommit } from './git.ts'
import { Committed } from './snapshots/committed.ts'
import { byPath, type Entry, type Found, type Stored, statInPlace, toEntry } from './snapshots/entries.ts'
import { combine, readManifest, type TreeEntry, writeManifest } from './snapshots/manifest.ts'
import { putBack } from './snapshots/put-back.ts'
import type { Contents, RestorePlan } from './snapshots/restore-plan.ts'
import { readBounds, type Site } from './snapshots/site.ts'
import { hashEntries, inStore, withScratch, writeCommit, writeTree } from './snapshots/store.ts'
import { Survey } from './snapshots/survey.ts'
import { readChanges, readOverlooked } from './status.ts'

// A snapshot is a commit under `refs/helm/`. Its tree holds files byte for byte, past any filter, and its message
// what a tree can't hold. Taking one touches neither the index, nor a branch, nor the stash.

/** Begins the line, in the staged commit's message, that lists the files which git had been told to overlook. */
const OVERLOOKED = 'Overlooked: '
const MAX_TOTAL_BYTES = 2_000_000_000
const MAX_SURVEYS = 3

export interface Present extends Contents<Found & Stored> {
  /** A tree of the entries, if git has one already. */
  tree?: string | undefined
}

/** A `checkpoint` takes git's word for what is unchanged. What a restore is to `replace` is read to the last byte. */
type Purpose = 'checkpoint' | 'replace' | 'compare'

interface Draft extends Contents, Pick<Present, 'tree'> {
  subject: string
  parents: string[]
  over?: { commit: string; without: string[] }
}

export async function writeSnapshot(store: string, name: string, draft: Draft): Promise<string> {
  const tree = draft.tree ?? (await writeTree(store, draft.entries, draft.over))
  const message = `${draft.subject}\n\n${writeManifest(draft.entries, draft.leftOut)}`
  const ref = `refs/helm/${name}`
  await inStore(store, ['update-ref', ref, await writeCommit(store, tree, message, draft.parents)])
  return ref
}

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

/** What `paths` hold now, or with none the whole folder, and whatever lies where `replacements` are to go. */
export async function readPresent(
  site: Site,
  paths: readonly string[],
  purpose: Purpose,
  replacements: readonly Entry[] = [],
): Promise<Present> {
  for (let round = 1; ; round++) {
    try {
      const isWhole = purpose === 'checkpoint' && (paths.length === 0 || paths.includes('.'))
      const [bounds, committed] = await Promise.all([readBounds(site), isWhole ? Committed.read(site) : null])
      const survey = new Survey(bounds)
      await survey.cover(paths)
      await survey.coverPlacesOf(replacements)
      const found = [...survey.found.values()].sort(byPath)
      if (purpose !== 'compare') assertFits(site.root, found)
      const leftOut = [...survey.leftOut].map(([path, reason]): LeftOut => ({ path, reason })).sort(byPath)
      const known = (entry: Found): string | undefined =>
        bounds.changed.has(entry.path) ? undefined : committed?.objectOf(entry)
      const entries = await hashEntries(
        site.store,
        site.root,
        found,
        purpose === 'compare' ? purpose : 'save',
        known,
      )
      return { entries, leftOut, tree: committed?.treeOf(entries) }
    } catch (error) {
      // An editor or a build may take a file away between the listing and the reading.
      const isFinal = error instanceof HelmError && error.code !== 'git_failed'
      if (isFinal || round === MAX_SURVEYS) throw error
    }
  }
}

export function totalBytes(entries: readonly Found[]): number {
  return entries.reduce((sum, { bytes }) => sum + bytes, 0)
}

function assertFits(root: string, entries: readonly Found[]): void {
  const bytes = totalBytes(entries)
  if (bytes <= MAX_TOTAL_BYTES) return
  throw new HelmError(
    'too_large',
    `The files in ${root} come to ${formatBytes(bytes)}, and a checkpoint holds ${formatBytes(MAX_TOTAL_BYTES)}. Name the paths that it is to cover.`,
  )
}

export async function readSnapshot(store: string, ref: string): Promise<Contents> {
  const [listing, commit] = await Promise.all([
    inStore(store, ['ls-tree', '-r', '-t', '-z', '--full-tree', ref]),
    inStore(store, ['cat-file', 'commit', ref]),
  ])
  const tree = [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)].map(
    ([, mode = '', object = '', path = '']) => ({ path, mode, object }),
  )
  const manifest = readManifest(commit)
  return { entries: combine(tree, manifest), leftOut: manifest.leftOut }
}

/** Carries out a plan that was made from `present`, which has been saved. */
export async function applyPlan(
  store: string,
  root: string,
  plan: RestorePlan,
  present: Present,
): Promise<void> {
  const write = [...plan.overwrite, ...plan.bringBack]
  const beforeChange = (): void => assertAsSaved(root, [...write, ...plan.remove], present)
  await putBack(store, root, { remove: plan.remove, write, beforeChange })
  // Where names ignore case, removing `readme` has also taken `README`.
  const lost =
    plan.remove.length > 0 ? plan.unchanged.filter(({ path }) => !isOccupied(join(root, path))) : []
  if (lost.length > 0) await putBack(store, root, { remove: [], write: lost })
}

function assertAsSaved(root: string, entries: readonly Entry[], present: Present): void {
  const saved = new Map(present.entries.map((entry) => [entry.path, entry]))
  for (const { path } of entries) {
    const then = saved.get(path)
    const now = then ? ifExists(() => lstatSync(join(root, path))) : statInPlace(root, path)
    if (now && now.ctimeMs !== then?.changedAt) {
      throw new HelmError(
        'busy',
        `${path} is being changed, so nothing was restored. Stop what writes to it.`,
      )
    }
  }
}
