import { existsSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import { rangeOf } from '../delivery/item-diff.ts'
import type { StoredAttempt } from '../evidence/attempts.ts'
import { MAX_PATHS } from '../execution/collect.ts'
import { type Item, labelOf } from '../items/item.ts'
import { ifExists } from '../platform/files.ts'
import { HelmError } from '../protocol/errors.ts'
import type { Checkpoint } from '../protocol/ledger/checkpoints.ts'
import { listSome, shortCommit } from '../protocol/text.ts'
import { followRename } from '../workspaces/commit.ts'
import { listChangedPaths } from '../workspaces/diff.ts'
import { currentBranch, gitFolders, headCommit, isAncestor } from '../workspaces/git.ts'
import { isAmong } from '../workspaces/ownership.ts'
import { foldersAbove } from '../workspaces/snapshots/entries.ts'
import { findUnfinishedOperation, haveSameTree, readChanges } from '../workspaces/status.ts'
import { commitOldTree, isUnpushedSince } from '../workspaces/take-back.ts'
import { modifiedAt } from '../workspaces/user-changes.ts'
import type { Workspace } from '../workspaces/workspace.ts'

export interface Aim {
  item: Item
  workspace: Workspace
  /** The first of those that are undone. */
  attempt: StoredAttempt
  /** What was checked out before it. */
  target: string
  isLatest: boolean
  /** The Item's Attempts that have been rolled back before. */
  rolledBack: StoredAttempt[]
}

export interface RollbackPlan {
  branch: string | null
  from: string
  to: string
  /** The files whose staged state goes back too. Null for all. */
  files: string[] | null
  /** The paths that stay as they are. */
  leave(path: string): boolean
}

/** Refuses what would lose a person's work or rewrite what is pushed. It moves no ref and changes no file. */
export async function planRollback(aim: Aim): Promise<RollbackPlan> {
  const { workspace, target } = aim
  const { path } = workspace
  const operation = await findUnfinishedOperation(path)
  if (operation) throw refusal(aim, `${path} is in the middle of a ${operation}. Finish or abort it first.`)
  const lock = join((await gitFolders(path)).own, 'index.lock')
  if (existsSync(lock)) throw refusal(aim, `Git is at work there. If it is not, remove ${lock}.`)
  const branch = await followRename(workspace)
  if (branch && (await currentBranch(path)) !== branch) {
    throw refusal(aim, `${path} is not on ${branch}. Switch back to it first.`)
  }

  const from = await headCommit(path)
  const committed = await listChangedPaths(path, target, from)
  const scope =
    workspace.mode === 'main' ? await scopeInMain(aim, from, committed) : scopeInWorktree(aim, committed)
  return { branch, from, to: await findNewTip(aim, from), ...scope }
}

/** What is uncommitted after a rollback because a checkpoint could not hold it, and so was not put back. */
export async function findRemains(
  path: string,
  plan: RollbackPlan,
  checkpoints: Checkpoint[],
): Promise<string[]> {
  const leftOut = new Set(checkpoints.flatMap(({ left_out }) => left_out.map((entry) => entry.path)))
  if (leftOut.size === 0) return []
  const { tracked, untracked } = await readChanges(path)
  const loose = [...tracked, ...untracked]
    .map((file) => file.replace(/\/$/, ''))
    .filter((file) => !plan.leave(file))
  const reached = new Set(loose.flatMap((file) => [file, ...foldersAbove(file)]))
  return [...leftOut].filter((entry) => reached.has(entry)).sort()
}

function refusal({ item }: Aim, reason: string): HelmError {
  return new HelmError('wrong_state', `${labelOf(item)} was not rolled back. ${reason}`)
}

/** History only grows, so that a push is never forced. */
async function findNewTip(aim: Aim, tip: string): Promise<string> {
  const { item, workspace, attempt, target } = aim
  const { path } = workspace
  if (await haveSameTree(path, target, tip)) return tip
  const [then, now] = await Promise.all([rangeOf(item, target), rangeOf(item, tip)])
  if (then?.base === now?.base) {
    const message = `Roll back ${labelOf(item)} to before Attempt ${attempt.spec.number}\n\nThe files are those of ${target}.`
    return commitOldTree(path, target, tip, message)
  }
  // On top of a merge of the base, the old files would undo the base's changes too, and land that with the work.
  if (workspace.mode === 'worktree' && (await isUnpushedSince(path, target, tip, item.pushedCommit)))
    return target
  throw refusal(
    aim,
    `${item.baseRef} has come into the branch since, and the old files would undo its changes too. Send a follow-up that says what to take back.`,
  )
}

/** What set-up and checks made is left alone, since a restored copy would pass for somebody's work. */
function scopeInWorktree(
  { workspace, attempt }: Aim,
  committed: string[],
): Pick<RollbackPlan, 'files' | 'leave'> {
  const records = [workspace, attempt.state.workspace ?? workspace]
  const own = records.flatMap(({ installed, checkOutput }) => [...installed, ...checkOutput])
  const changed = new Set(committed)
  return {
    files: null,
    leave: (path) => !changed.has(path) && (isAmong(path, own) || isAmong(`${path}/`, own)),
  }
}

/** Main is its owner's, so only what the Attempt itself changed goes back, and only if nobody has built on it. */
async function scopeInMain(
  aim: Aim,
  tip: string,
  committed: string[],
): Promise<Pick<RollbackPlan, 'files' | 'leave'>> {
  const { workspace, attempt } = aim
  await assertOnlyAttemptsCommits(aim, tip)
  const { tracked, untracked } = await readChanges(workspace.path)
  const endedAt = Date.parse(attempt.state.finishedAt ?? attempt.createdAt)
  const loose = [...tracked, ...untracked]
  const collected = attempt.state.work?.paths ?? []
  // A deleted file has no time. It is the Attempt's doing only if it was collected, and no commit explains that.
  const isLater = (file: string): boolean => {
    const time = changedAt(aim, file)
    return time === undefined ? !collected.includes(file) || committed.includes(file) : time > endedAt
  }
  const later = new Set(loose.filter(isLater))

  const builtOn = [...new Set([...committed, ...collected])].filter((file) => later.has(file))
  if (builtOn.length > 0) {
    throw refusal(aim, `You have changed ${listSome(builtOn)} since the Attempt did. Stash that first.`)
  }
  const hadChanges = Object.keys(attempt.state.workspace?.userChanges?.stamps ?? {})
  // Times are the last resort: the files of a folder that is moved in later keep their old ones.
  const left = attempt.state.work && collected.length < MAX_PATHS ? collected : loose
  const files = [...committed, ...left, ...hadChanges].filter((file) => !later.has(file))
  const reached = new Set(files.flatMap((file) => [file, ...foldersAbove(file)]))
  return { files: committed, leave: (path) => !reached.has(path) }
}

/** A file that a rollback has put back counts as last changed when it was before that Attempt. */
function changedAt({ workspace, rolledBack }: Aim, file: string): number | undefined {
  let time = ifExists(() => lstatSync(join(workspace.path, file)))?.ctimeMs
  const undoneAt = ({ state }: StoredAttempt): number => Date.parse(state.rolledBackAt ?? '')
  for (const attempt of rolledBack.toSorted((first, second) => undoneAt(second) - undoneAt(first))) {
    const { work, workspace: then } = attempt.state
    const isItsDoing = time && time > Date.parse(attempt.createdAt) && time <= undoneAt(attempt)
    if (isItsDoing && work?.paths?.includes(file)) time = modifiedAt(then?.userChanges?.stamps[file])
  }
  return time
}

async function assertOnlyAttemptsCommits(aim: Aim, tip: string): Promise<void> {
  const { workspace, attempt, target, isLatest } = aim
  if (!isLatest) throw refusal(aim, 'In Main, roll back one Attempt at a time, from the latest.')
  const { path, branch, baseCommit } = workspace
  const ended = attempt.state.workspace?.headCommit ?? target
  if (tip === target && ended === target) return

  const began = attempt.spec.job.workspace?.headCommit ?? baseCommit ?? target
  const byHand =
    began === ended ? '' : ` \`git revert ${shortCommit(began)}..${shortCommit(ended)}\` undoes its commits.`
  // The rollback of a later Attempt has added a commit, and no change.
  if (tip !== workspace.headCommit || !(await haveSameTree(path, tip, ended))) {
    throw refusal(aim, `${path} has other commits than when the Attempt ended.${byHand}`)
  }
  if (!branch || !(await isAncestor(path, began, target)) || !(await isAncestor(path, target, tip))) {
    throw refusal(aim, `The Attempt did not go on from your checkout on a branch of its own.${byHand}`)
  }
}
