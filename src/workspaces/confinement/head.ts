import { branchTip, currentBranch, findCommit, git, isAncestor } from '../git.ts'

// Git changes a branch by renaming a lock file beside it, so whoever can move one can move its neighbours. A sandboxed
// command therefore commits on a detached HEAD, and Helm moves the branch.

export async function detachHead(worktree: string): Promise<void> {
  const commit = (await currentBranch(worktree)) && (await findCommit(worktree, 'HEAD'))
  if (commit) await git(worktree, ['update-ref', '--no-deref', '-m', 'sandbox: begin', 'HEAD', commit])
}

/**
 * Moves the branch from `formerTip` to HEAD, and checks it out. A HEAD that names another branch is only detached
 * from that.
 */
export async function reattachHead(
  worktree: string,
  branch: string | null,
  formerTip: string | null,
): Promise<void> {
  const current = await currentBranch(worktree)
  if (current !== null) return current === branch ? undefined : detachHead(worktree)
  const commit = branch && (await findCommit(worktree, 'HEAD'))
  if (!commit) return
  // Nothing had the branch checked out, so a person may have committed on it elsewhere.
  const tip = await branchTip(worktree, branch)
  if (tip && tip !== formerTip && !(await isAncestor(worktree, tip, commit))) return
  await git(worktree, ['update-ref', '-m', 'sandbox: end', `refs/heads/${branch}`, commit])
  await git(worktree, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
}
