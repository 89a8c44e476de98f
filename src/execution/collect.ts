import { firstLine, listSome, truncate } from '../protocol/text.ts'
import { commitLeftovers, findInHistory, settleBranch } from '../workspaces/commit.ts'
import { currentBranch, headCommit, isAncestor, keepCommit } from '../workspaces/git.ts'
import { resolveBase } from '../workspaces/repository.ts'
import { fingerprintChanges, haveSameTree, readChanges } from '../workspaces/status.ts'
import { helmsOwnPaths, isAmong } from '../workspaces/workspace.ts'
import type { Run, Work } from './job.ts'
import { changeWorkspace, enterPhase, stepScope, tell, workspaceOf } from './run-scope.ts'

/** Asks git what the agent did, whatever it said. In a worktree, what it left uncommitted is committed first. */
export async function collectWork(run: Run): Promise<Work> {
  const { mode } = workspaceOf(run)
  const work = mode === 'main' ? await inspectMain(run) : await commitWorktree(run)
  if (work.hasCommits) await keepHead(run, work.commit)
  run.journal.record({ work })
  return work
}

/** After any ending, so that a cancelled or waiting run still knows its branch and keeps its commits. */
export async function noteWhereAgentStopped(run: Run): Promise<void> {
  const workspace = workspaceOf(run)
  const { start } = run.journal.progress
  const [commit, branch] = await Promise.all([headCommit(workspace.path), currentBranch(workspace.path)])
  const isNewBranch = workspace.mode === 'main' && branch !== null && branch !== start?.branch
  if (isNewBranch) changeWorkspace(run, { branch })
  if (commit !== start?.commit) await keepHead(run, commit)
}

async function keepHead(run: Run, commit: string): Promise<void> {
  await keepCommit(workspaceOf(run).repoPath, `attempts/${run.job.attemptId}`, commit)
  if (workspaceOf(run).headCommit !== commit) changeWorkspace(run, { headCommit: commit })
}

async function commitWorktree(run: Run): Promise<Work> {
  const workspace = workspaceOf(run)
  const { path, baseCommit } = workspace
  enterPhase(run, 'commit', 'Collecting the work')
  const before = await headCommit(path)
  const commitError = await commitLeftovers(workspace, commitMessage(run), stepScope(run))
  run.signal.throwIfAborted()
  const commit = await headCommit(path)
  if (commit !== before) tell(run, 'notice', 'Committed what the agent left uncommitted')

  const flags: string[] = []
  const branch = commitError ? workspace.branch : await settleBranch(workspace)
  if (branch === null) flags.push(`The agent left ${workspace.branch}, and its commit is not on that branch.`)
  else if (branch !== workspace.branch) changeWorkspace(run, { branch })

  const leaked = await findInHistory(path, baseCommit, workspace.copied)
  if (leaked.length > 0) flags.push(`The agent committed ${listSome(leaked)}, which copyFiles keeps local.`)
  const { untracked } = await readChanges(path)
  const nested = untracked.filter((file) => file.endsWith('/') && !isAmong(file, helmsOwnPaths(workspace)))
  if (nested.length > 0)
    flags.push(`${listSome(nested)} is a git repository of its own and is not in the commit.`)

  const hasCommits = !(await haveSameTree(path, baseCommit, commit))
  return { commit, hasCommits, hasUncommitted: commitError !== null, commitError, flags }
}

function commitMessage({ job, journal }: Run): string {
  const subject = firstLine(journal.progress.report?.prTitle ?? job.item.title).replaceAll('\0', '')
  return `${truncate(subject, 72)}\n\nLeft uncommitted by the agent, and committed by Helm for ${job.item.number}.`
}

async function inspectMain(run: Run): Promise<Work> {
  const workspace = workspaceOf(run)
  const { path, baseCommit } = workspace
  const { start } = run.journal.progress
  const [commit, branch] = await Promise.all([headCommit(path), currentBranch(path)])
  const base = (await resolveBase(path, run.job.baseRef, { fetch: false })).commit
  const isTheItems = commit !== start?.commit || commit === workspace.headCommit
  // Switching to the base branch, or pulling it, moves HEAD without any work being done.
  const isOld = (await isAncestor(path, commit, baseCommit)) || (branch !== start?.branch && commit === base)
  const hasCommits = isTheItems && !isOld
  const { tracked, untracked } = await readChanges(path)
  const isDirty = tracked.length + untracked.length > 0
  const hasUncommitted = isDirty && (await fingerprintChanges(path)) !== start?.fingerprint

  const flags: string[] = []
  if (hasUncommitted) flags.push('The agent left uncommitted changes in Main, where Helm commits nothing.')
  if (hasCommits && (branch === null || branch !== workspace.branch)) {
    flags.push(`The agent committed on ${branch ?? 'a detached HEAD'} instead of a branch of its own.`)
  } else if (
    hasCommits &&
    (await isAncestor(path, baseCommit, commit)) &&
    !(await isAncestor(path, baseCommit, base))
  ) {
    flags.push(`The branch also carries commits from your checkout that ${run.job.baseRef} lacks.`)
  }
  return { commit, hasCommits, hasUncommitted, commitError: null, flags }
}
