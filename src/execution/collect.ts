import type { AttemptKind } from '../protocol/attempts.ts'
import { firstLine, listSome, truncate } from '../protocol/text.ts'
import { commitLeftovers, findInHistory, settleBranch } from '../workspaces/commit.ts'
import { listChangedPaths } from '../workspaces/diff.ts'
import { headCommit } from '../workspaces/git.ts'
import { findUncommittedWork } from '../workspaces/ownership.ts'
import { findSharedWithBase } from '../workspaces/repository.ts'
import { haveSameTree } from '../workspaces/status.ts'
import { stampChanges } from '../workspaces/user-changes.ts'
import { findUnmergedBaseFlags } from './base-merge.ts'
import type { Run, Work } from './job.ts'
import { findCommittedKnowledge } from './knowledge/committed.ts'
import { inspectMain, noteWorkInMain } from './main-checkout.ts'
import { changeWorkspace, enterPhase, keepHead, stepScope, tell, workspaceOf } from './run-scope.ts'

const SUBJECT_SUFFIXES: Partial<Record<AttemptKind, string>> = {
  repair: ' (repair)',
  pr_repair: ' (repair)',
  follow_up: ' (follow-up)',
}

export const MAX_PATHS = 200

/** Asks git what the agent did, whatever it said. In a worktree, what it left uncommitted is committed first. */
export async function collectWork(run: Run): Promise<Work> {
  const work = workspaceOf(run).mode === 'main' ? await inspectMain(run) : await commitWorktree(run)
  const { start, loop } = run.journal.progress
  if (work.hasCommits && !work.hasUncommitted && work.commit === start?.commit && !loop?.end) {
    tell(run, 'warning', 'This Attempt changed nothing. The branch is as the one before it left it.')
  }
  const flags = [...work.flags, ...(await findKnowledgeFlags(run, work.commit))]
  const collected = { ...work, flags, paths: await findChangedPaths(run, work) }
  run.journal.record({ work: collected })
  return collected
}

async function findKnowledgeFlags(run: Run, head: string): Promise<string[]> {
  const { brief } = run.job
  const { path, baseCommit: base } = workspaceOf(run)
  return brief && base ? findCommittedKnowledge(path, { base, head }, brief) : []
}

async function findChangedPaths(run: Run, work: Work): Promise<string[]> {
  const workspace = workspaceOf(run)
  const { start } = run.journal.progress
  // In Main, the Attempt may have begun on a branch of the person's.
  const from =
    workspace.mode === 'main' ? (run.job.workspace?.headCommit ?? workspace.baseCommit) : start?.commit
  const committed = work.hasCommits && from ? await listChangedPaths(workspace.path, from, work.commit) : []
  const stamps = work.hasUncommitted ? Object.entries(await stampChanges(workspace)) : []
  const uncommitted = stamps.flatMap(([file, stamp]) =>
    workspace.userChanges?.stamps[file] === stamp ? [] : [file],
  )
  return [...new Set([...committed, ...uncommitted])].slice(0, MAX_PATHS)
}

/** After any ending, so that a cancelled or waiting run still knows its branch and keeps its commits. */
export async function noteWhereAgentStopped(run: Run): Promise<void> {
  const { mode, path } = workspaceOf(run)
  if (mode === 'main') return noteWorkInMain(run)
  const commit = await headCommit(path)
  if (commit !== run.journal.progress.start?.commit) await keepHead(run, commit)
}

async function commitWorktree(run: Run): Promise<Work> {
  const workspace = workspaceOf(run)
  const { path, baseCommit } = workspace
  enterPhase(run, 'commit', 'Collecting the work')
  const before = await headCommit(path)
  // Where no agent ran, whatever is uncommitted is a person's.
  const agentRan = run.journal.progress.prompt !== undefined
  const commitError = agentRan
    ? await commitLeftovers(workspace, commitMessage(run, before), stepScope(run))
    : null
  run.signal.throwIfAborted()
  const commit = await headCommit(path)
  if (commit !== before) tell(run, 'notice', 'Committed what the agent left uncommitted')

  const flags = await findUnmergedBaseFlags(run, commit)
  const branch = commitError ? workspace.branch : await settleBranch(workspace)
  if (branch === null) flags.push(`The agent left ${workspace.branch}, and its commit is not on that branch.`)
  else if (branch !== workspace.branch) changeWorkspace(run, { branch })

  const leaked = await findInHistory(path, `${baseCommit}..${commit}`, Object.keys(workspace.copied))
  if (leaked.length > 0) flags.push(`The agent committed ${listSome(leaked)}, which copyFiles keeps local.`)
  const nested = (await findUncommittedWork(workspace)).filter((file) => file.endsWith('/'))
  if (nested.length > 0) {
    flags.push(`${listSome(nested)} is a git repository of its own and is not in the commit.`)
  }

  const hasCommits = !(await haveSameTree(path, baseCommit, commit)) && !(await onlyCaughtUp(run, commit))
  if (hasCommits) await keepHead(run, commit)
  return { commit, hasCommits, hasUncommitted: commitError !== null, commitError, flags }
}

/** Merging a newer base moves the branch without adding any work to it. */
async function onlyCaughtUp(run: Run, commit: string): Promise<boolean> {
  if (commit === run.journal.progress.start?.commit) return false
  const { path } = workspaceOf(run)
  const shared = await findSharedWithBase(path, run.job.baseRef, run.job.isFork, commit)
  return shared !== null && haveSameTree(path, shared, commit)
}

function commitMessage(run: Run, parent: string): string {
  const { job, journal } = run
  // A suffix tells a branch's commits apart, and still suits a hook that wants `fix: ` in front.
  const suffix = (parent !== workspaceOf(run).baseCommit && SUBJECT_SUFFIXES[job.kind]) || ''
  const subject = firstLine(journal.progress.report?.prTitle ?? job.item.title).replaceAll('\0', '')
  return `${truncate(subject, 72 - suffix.length)}${suffix}\n\nLeft uncommitted by the agent, and committed by Helm for ${job.item.number}.`
}
