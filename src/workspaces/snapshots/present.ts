import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { ifExists, isOccupied } from '../../platform/files.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { LeftOut } from '../../protocol/ledger/checkpoints.ts'
import { formatBytes } from '../../protocol/text.ts'
import { Committed } from './committed.ts'
import { byPath, type Entry, type Found, type Stored, statInPlace } from './entries.ts'
import { putBack } from './put-back.ts'
import type { Contents, RestorePlan } from './restore-plan.ts'
import { readBounds, type Site } from './site.ts'
import { hashEntries } from './store.ts'
import { Survey } from './survey.ts'

const MAX_TOTAL_BYTES = 2_000_000_000
const MAX_SURVEYS = 3

export interface Present extends Contents<Found & Stored> {
  /** A tree of the entries, if git has one already. */
  tree?: string | undefined
}

/** A `checkpoint` takes git's word for what is unchanged. What a restore is to `replace` is read to the last byte. */
type Purpose = 'checkpoint' | 'replace' | 'compare'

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
