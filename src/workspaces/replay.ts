import type { CommitRange } from './diff.ts'
import { git, HELM_IDENTITY, tryGit } from './git.ts'

const FIXED_DATE = '2000-01-01T00:00:00Z'
/** The same replay is always the same commit, so a comment on it stays in place. */
const FIXED_IDENTITY = { ...HELM_IDENTITY, GIT_AUTHOR_DATE: FIXED_DATE, GIT_COMMITTER_DATE: FIXED_DATE }

/**
 * A commit that is `newBase` with the range's changes on it, conflict markers and all. No checkout or ref is
 * touched. Null when git can't make it: merging without a checkout came with 2.38.
 */
export async function replayOnto(
  repoPath: string,
  range: CommitRange,
  newBase: string,
): Promise<string | null> {
  if (range.base === newBase) return range.head
  const commit = (tree: string, parent: string): Promise<string> =>
    git(repoPath, ['commit-tree', '--no-gpg-sign', '-m', 'Replayed by Helm', '-p', parent, tree], {
      env: FIXED_IDENTITY,
    })

  // As a child of the old base, the new one merges against that even if its history was rewritten.
  const onto = await commit(`${newBase}^{tree}`, range.base)
  const merge = await tryGit(repoPath, ['merge-tree', '--write-tree', '--no-messages', range.head, onto])
  const tree = /^[0-9a-f]{40,64}$/m.exec(merge.stdout)?.[0]
  return tree ? commit(tree, newBase) : null
}
