import { asStorageError } from '../platform/storage-errors.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { listSome } from '../protocol/text.ts'
import { catchUp } from '../workspaces/catch-up.ts'
import { copyFiles, noteCopies } from '../workspaces/copy-files.ts'
import { headCommit } from '../workspaces/git.ts'
import { createWorktree, openMain, reopenWorktree, type WorkspaceKeeper } from '../workspaces/open.ts'
import { findUntouchedInstalls, noteOwnFiles } from '../workspaces/ownership.ts'
import { findPersonsWork } from '../workspaces/persons-work.ts'
import { copyPlan } from '../workspaces/plan-files.ts'
import { findUnfinishedOperation, readLooseEntries } from '../workspaces/status.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import { takeInBase } from './base-merge.ts'
import { takeInBlockersWork } from './blockers-work.ts'
import { resolveCommands } from './infer.ts'
import type { Job, Progress, Run } from './job.ts'
import { handOverBrief } from './knowledge/handover.ts'
import { enterLoop } from './loop/loop.ts'
import { observeMain } from './main-checkout.ts'
import { describeFailure, type Place, runOnTimeline } from './project-command.ts'
import { clearReport } from './report.ts'
import { changeWorkspace, enterPhase, stepScope, tell, workspaceOf } from './run-scope.ts'
import { copyAttachments } from './task.ts'

/** Brings the workspace to where an agent can start in it. */
export async function prepareWorkspace(run: Run): Promise<void> {
  const { job, journal } = run
  await openWorkspace(run)
  if (!workspaceOf(run).isSetUp) await setUp(run)

  const { path, mode } = workspaceOf(run)
  if (job.attachmentFolder) copyAttachments(job.task, job.attachmentFolder, path)
  if (job.planFrom && mode === 'worktree') copyPlan(job.planFrom, path, job.item.planDirName)
  clearReport(path, job.item.planDirName)
  if (!journal.progress.checkpoint) await recordCheckpoint(run)
  const progress =
    job.kind === 'update_base' && job.baseUpdate ? await takeInBase(run, job.baseUpdate) : await begin(run)
  await handOverBrief(run)
  journal.record(progress)
}

/** Makes or finds the workspace, with the commits that the Attempt is to build on. */
export async function openWorkspace(run: Run): Promise<void> {
  const { job, journal } = run
  if (!journal.progress.commands) {
    await assertNoPersonsWork(job)
    const opened = await open(run)
    // What follows may fail, and the Item has to know of its worktree all the same.
    if (job.landed) journal.record({ workspace: opened })
    const workspace = await takeInBlockersWork(run, opened)
    const commands = await resolveCommands(workspace.repoPath, workspace.baseCommit ?? 'HEAD', job.project)
    journal.record({ workspace, commands })
  }
  if (job.catchUp && !journal.progress.beforeSetup && !journal.progress.beforeMerge) {
    const notice = await catchUp(workspaceOf(run), job.catchUp, run.signal)
    if (notice) tell(run, 'notice', notice)
  }
}

async function begin(run: Run): Promise<Progress> {
  const { job } = run
  const ofLoop = job.loop ? await enterLoop(run) : {}
  const ofMain = job.selection.workspace === 'main' ? await observeMain(run) : {}
  return { ...ofLoop, start: { commit: await headCommit(workspaceOf(run).path), ...ofMain } }
}

/** Git has every commit as it is, so a workspace that is too large to save does not stop the work. */
export async function recordCheckpoint(run: Run): Promise<void> {
  const { path } = workspaceOf(run)
  const taken = await run.takeCheckpoint(path).catch((error) => {
    if (asStorageError(error)) throw error
    tell(run, 'warning', `No checkpoint was taken before this Attempt. ${messageOf(error)}`)
    return null
  })
  const isFresh = !run.job.workspace && run.job.selection.workspace === 'worktree'
  const during = isFresh ? null : await findUnfinishedOperation(path)
  const commit = taken?.commit ?? (await headCommit(path))
  run.journal.record({ checkpoint: { id: taken?.id ?? null, commit, during } })
}

/** A repair that nobody asked for may have waited in the queue while a person went to work. */
async function assertNoPersonsWork({ onlyOver, workspace }: Job): Promise<void> {
  const reason = onlyOver && (await findPersonsWork(workspace, onlyOver))
  if (reason) throw new HelmError('busy', reason)
}

function open(run: Run): Promise<Workspace> {
  const { job, journal } = run
  const existing = journal.progress.workspace === undefined ? job.workspace : journal.progress.workspace
  const request = { ...job.project, branch: job.branch, baseRef: job.baseRef, isFork: job.isFork }
  if (job.selection.workspace === 'main') {
    enterPhase(run, 'workspace', `Working in the Main checkout, ${job.project.repoPath}`)
    return openMain(existing, request)
  }
  const keeper: WorkspaceKeeper = {
    scope: stepScope(run),
    save: (workspace) => journal.record({ workspace }),
    notify: (text) => tell(run, 'warning', text),
  }
  enterPhase(
    run,
    'workspace',
    existing ? 'Returning to the worktree' : `Making a worktree from ${job.baseRef}`,
  )
  return existing ? reopenWorktree(existing, job.baseRef, keeper) : createWorktree(request, keeper)
}

async function setUp(run: Run): Promise<void> {
  const { job, journal } = run
  const { repoPath, path } = workspaceOf(run)
  const copied = await copyFiles(repoPath, path, job.project.copyFiles)
  if (copied.length > 0) tell(run, 'notice', `Copied ${listSome(copied)}`)
  const workspace = { ...workspaceOf(run), copied: noteCopies(workspaceOf(run), copied) }
  if (!journal.progress.commands?.setup.length) {
    return journal.record({ workspace: { ...workspace, isSetUp: true } })
  }

  enterPhase(run, 'setup', 'Setting up')
  if (!journal.progress.beforeSetup) {
    const beforeSetup = { loose: await readLooseEntries(path), copies: copied }
    journal.record({
      beforeSetup,
      workspace: { ...workspace, installed: await findUntouchedInstalls(workspace) },
    })
  }
  try {
    await runSetup(run, workspace, 'setup')
  } finally {
    // Also after a failure, or the next try would take these for the agent's files.
    const { loose = [], copies = [] } = journal.progress.beforeSetup ?? {}
    const made = (await readLooseEntries(path)).filter((entry) => !loose.includes(entry))
    changeWorkspace(run, {
      ...(await noteOwnFiles(workspaceOf(run), 'installed', made)),
      copied: noteCopies(workspaceOf(run), copies),
    })
  }
  changeWorkspace(run, { isSetUp: true })
}

/** Throws at the first command that fails. What set-up leaves running is for teardown to stop. */
export async function runSetup(run: Run, place: Place, stepPrefix: string): Promise<void> {
  for (const [index, command] of (run.journal.progress.commands?.setup ?? []).entries()) {
    const result = await runOnTimeline(run, {
      step: `${stepPrefix}-${index + 1}`,
      command,
      place,
      leftovers: 'keep',
    })
    if (result.exitCode !== 0) {
      throw new HelmError('invalid_config', `The set-up step ${describeFailure(result)}`)
    }
  }
}
