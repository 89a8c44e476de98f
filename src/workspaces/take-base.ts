import { join } from 'node:path'
import { isOccupied } from '../platform/files.ts'
import { HelmError } from '../protocol/errors.ts'
import { lastLines, listSome } from '../protocol/text.ts'
import { followRename } from './commit.ts'
import {
  currentBranch,
  fallbackIdentity,
  findCommit,
  gitList,
  isAncestor,
  keepCommit,
  tryGit,
} from './git.ts'
import { gitStep, runCommitting, type StepScope } from './git-step.ts'
import { findIgnoredWork, findUncommittedWork, isAmong } from './ownership.ts'
import { findUnfinishedOperation, readChanges } from './status.ts'
import type { Workspace } from './workspace.ts'

/** Whatever the user's settings: a merge commit, no stash, and no conflict resolved unseen. */
const MERGE_FLAGS = ['--no-ff', '--no-edit', '--no-autostash', '--no-rerere-autoupdate']

/** Throws unless the base can be merged into the worktree without touching anything that no commit holds. */
export async function assertCanTakeBase(workspace: Workspace, commit: string): Promise<void> {
  const { path } = workspace
  const refuse = (problem: string, files: string[] = []): HelmError =>
    new HelmError('dirty_checkout', `${path} ${problem}, then update again. Nothing was merged.`, { files })

  const operation = await findUnfinishedOperation(path)
  if (operation) throw refuse(`is in the middle of a ${operation}. Finish or abort it`)
  if ((await currentBranch(path)) !== (await followRename(workspace))) {
    throw refuse(`is not on ${workspace.branch}. Switch back to it`)
  }
  const uncommitted = await findUncommittedWork(workspace)
  if (uncommitted.length > 0) {
    throw refuse(`has uncommitted changes (${listSome(uncommitted)}). Commit or stash them`, uncommitted)
  }

  // Git overwrites an ignored file without a word.
  const ignored = await findIgnoredWork(workspace)
  const added = await gitList(path, [
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--diff-filter=A',
    'HEAD',
    commit,
  ])
  const inTheWay = added.filter((file) => isAmong(file, ignored) && isOccupied(join(path, file)))
  if (inTheWay.length > 0) {
    throw refuse(`has ignored files that the base would replace (${listSome(inTheWay)}). Move them`, inTheWay)
  }
}

/**
 * Merges the base into the worktree's branch, through the user's hooks. Gives the files that conflict, and
 * leaves those to be resolved. Any other failure is undone and thrown. Safe to repeat.
 */
export async function mergeBase(
  workspace: Workspace,
  base: { name: string; commit: string },
  scope: StepScope,
): Promise<string[]> {
  const { path } = workspace
  const branch = await currentBranch(path)
  // Git's usual wording, which commit linters let through.
  const message = `Merge branch '${base.name}' into ${branch}`
  const step = gitStep(scope, 'merge', {
    argv: [
      'git',
      '-c',
      `branch.${branch}.mergeOptions=`,
      'merge',
      ...MERGE_FLAGS,
      '-m',
      message,
      base.commit,
    ],
    cwd: path,
    env: await fallbackIdentity(path),
  })
  const result = await runCommitting(step, scope, workspace.branch)
  if (await isAncestor(path, base.commit, 'HEAD')) return []

  const { conflicted } = await readChanges(path)
  if (conflicted.length > 0 && !scope.signal?.aborted) return conflicted
  await tryGit(path, ['merge', '--abort'])
  const reason = lastLines(result.files.tail('stdout'), 20) || 'It was ended before it finished.'
  throw new HelmError(
    'git_failed',
    `${base.name} could not be merged, and the branch is as it was: ${reason}`,
  )
}

/** Once the branch has landed, git alone can no longer tell the base's commits on it from its own. */
export async function noteMergedBase(repoPath: string, itemId: string, commit: string): Promise<void> {
  await keepCommit(repoPath, `bases/${itemId}`, commit)
}

export function findMergedBase(repoPath: string, itemId: string): Promise<string | null> {
  return findCommit(repoPath, `refs/helm/bases/${itemId}`)
}
