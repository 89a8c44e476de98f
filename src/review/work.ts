import { rangeOf } from '../delivery/item-diff.ts'
import { type Item, labelOf } from '../items/item.ts'
import { HelmError } from '../protocol/errors.ts'
import { shortCommit } from '../protocol/text.ts'
import { type CommitRange, readTextAt } from '../workspaces/diff.ts'
import { findCommit } from '../workspaces/git.ts'

/** The Item's changes up to `commit`, or as they are now. */
export async function requireWork(item: Item, commit?: string): Promise<CommitRange & { repoPath: string }> {
  if (commit) await assertKnown(item, commit)
  const range = await rangeOf(item, commit)
  if (!range) throw noWork(item)
  return { ...range, repoPath: repositoryOf(item) }
}

/** Null for a file that is absent, binary or too large. */
export async function readFileOf(item: Item, commit: string, path: string): Promise<string | null> {
  const text = await readTextAt(repositoryOf(item), commit, path)
  if (text === null) await assertKnown(item, commit)
  return text
}

async function assertKnown(item: Item, commit: string): Promise<void> {
  if ((await findCommit(repositoryOf(item), commit)) === commit) return
  throw new HelmError(
    'unknown_ref',
    `The repository of ${labelOf(item)} has no commit ${shortCommit(commit)}. Load its diff again.`,
  )
}

function repositoryOf(item: Item): string {
  if (!item.workspace) throw noWork(item)
  return item.workspace.repoPath
}

function noWork(item: Item): HelmError {
  return new HelmError('wrong_state', `${labelOf(item)} has no work to review yet. Run it first.`)
}
