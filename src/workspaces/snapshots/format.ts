import { combine, readManifest, writeManifest } from './manifest.ts'
import type { Contents } from './restore-plan.ts'
import { inStore, writeCommit, writeTree } from './store.ts'

// A snapshot is a commit under `refs/helm/`. Its tree holds files byte for byte, past any filter, and its message
// what a tree can't hold. Taking one touches neither the index, nor a branch, nor the stash.

interface Draft extends Contents {
  /** A tree of the entries, if git has one already. */
  tree?: string | undefined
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
