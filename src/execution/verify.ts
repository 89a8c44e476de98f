import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { StepFiles } from '../platform/steps/step-files.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import type { Verification } from '../protocol/attempts.ts'
import { HelmError } from '../protocol/errors.ts'
import { inlineCode, listSome, shortCommit } from '../protocol/text.ts'
import { copyFiles } from '../workspaces/copy-files.ts'
import { git, headCommit } from '../workspaces/git.ts'
import { noteOwnFiles } from '../workspaces/ownership.ts'
import { allocatePort } from '../workspaces/ports.ts'
import { readChanges, readLooseEntries } from '../workspaces/status.ts'
import { addWorktree, pickFreePath, removeWorktree } from '../workspaces/worktree.ts'
import { findDoubtAboutWorkspace } from './check-place.ts'
import type { Progress, Run, Work } from './job.ts'
import { runSetup } from './prepare.ts'
import { type Place, runOnTimeline, runProjectCommand } from './project-command.ts'
import { changeWorkspace, enterPhase, stepScope, tell, workspaceOf } from './run-scope.ts'

type CheckPlace = NonNullable<Progress['checkPlace']>

/**
 * Runs the checks on exactly the tree of the work's commit. That is the workspace itself when nothing else
 * lies in it, and otherwise a throwaway checkout.
 */
export async function verifyWork(run: Run, work: Work): Promise<Verification> {
  const { journal } = run
  const commands = journal.progress.commands?.verify ?? []
  if (commands.length === 0)
    return record(run, { state: 'none', commit: work.commit, checks: [], flags: work.flags })

  enterPhase(run, 'verify', `Checking ${shortCommit(work.commit)}`)
  const place = journal.progress.checkPlace ?? (await chooseCheckPlace(run, work.commit))
  const isThrowaway = place.path !== workspaceOf(run).path
  try {
    const verification = journal.progress.verification ?? (await check(run, work, place, isThrowaway))
    if (isThrowaway) await discardCheckout(run, place)
    return verification
  } catch (error) {
    // After a storage error the same check is picked up again, and is still running there.
    if (isThrowaway && !asStorageError(error)) await discardCheckout(run, place)
    throw error
  }
}

function record({ journal }: Run, verification: Verification): Verification {
  journal.record({ verification })
  return verification
}

async function chooseCheckPlace(run: Run, commit: string): Promise<CheckPlace> {
  const { job, journal } = run
  const workspace = workspaceOf(run)
  const doubt = await findDoubtAboutWorkspace(run, commit)
  if (doubt) tell(run, 'notice', `The checks run in a clean checkout, since ${doubt}.`)
  const throwaway = join(job.project.worktreeFolder, `helm-check-${job.attemptId.slice(0, 8)}`)
  const checkPlace = doubt
    ? { path: pickFreePath(throwaway), port: await allocatePort(), looseBefore: [] }
    : { path: workspace.path, port: workspace.port, looseBefore: await readLooseEntries(workspace.path) }
  journal.record({ checkPlace })
  return checkPlace
}

async function check(
  run: Run,
  work: Work,
  checkPlace: CheckPlace,
  isThrowaway: boolean,
): Promise<Verification> {
  const { journal } = run
  const place = { ...checkPlace, repoPath: workspaceOf(run).repoPath }
  const setupError = isThrowaway ? await makeCheckout(run, place, work.commit) : null
  if (setupError) {
    journal.record({ drift: `A clean checkout of the commit could not be set up. ${setupError}` })
  } else {
    for (const [index, command] of (journal.progress.commands?.verify ?? []).entries()) {
      if (journal.progress.checks?.[index]) continue
      const result = await runOnTimeline(run, {
        step: `check-${index + 1}`,
        command,
        place,
        leftovers: 'end',
      })
      const drift = journal.progress.drift ?? (await findDrift(place.path, work.commit, command))
      journal.record({ checks: [...(journal.progress.checks ?? []), result], ...(drift ? { drift } : {}) })
    }
    if (!isThrowaway) await noteCheckOutput(run, checkPlace)
  }

  const { checks = [], drift } = journal.progress
  return record(run, {
    state: !drift && checks.every((result) => result.exitCode === 0) ? 'passed' : 'failed',
    commit: work.commit,
    checks: checks.map(({ command, exitCode }) => ({ command, exitCode })),
    flags: drift ? [...work.flags, drift] : work.flags,
  })
}

/** Gives the reason if the project's set-up fails there. */
async function makeCheckout(run: Run, place: Place, commit: string): Promise<string | null> {
  await addWorktree({ ...place, branch: null, commit }, stepScope(run), 'check-checkout')
  await copyFiles(place.repoPath, place.path, run.job.project.copyFiles)
  try {
    await runSetup(run, place, 'check-setup')
    // Set-up may rewrite a lockfile, but what is checked has to be the commit.
    const hasBegun = new StepFiles(stepScope(run).folderOf('check-1')).isClaimed()
    if (!hasBegun) await git(place.path, ['read-tree', '--reset', '-u', commit])
    return null
  } catch (error) {
    if (error instanceof HelmError && error.code === 'invalid_config') return error.message
    throw error
  }
}

async function findDrift(path: string, commit: string, command: string): Promise<string | null> {
  const changed = (await headCommit(path)) === commit ? (await readChanges(path)).tracked : ['HEAD']
  if (changed.length === 0) return null
  return `${listSome(changed)} changed while ${inlineCode(command)} ran, so what was checked is not the commit.`
}

/** Remembered so that Helm never commits a check's output as the agent's work. */
async function noteCheckOutput(run: Run, { path, looseBefore }: CheckPlace): Promise<void> {
  // A tracked file that a check rewrote is for the repair to commit or undo.
  const known = [...looseBefore, ...(await readChanges(path)).tracked]
  const made = (await readLooseEntries(path)).filter((entry) => !known.includes(entry))
  if (made.length > 0) changeWorkspace(run, noteOwnFiles(workspaceOf(run), 'checkOutput', made))
}

async function discardCheckout(run: Run, checkPlace: CheckPlace): Promise<void> {
  const { job } = run
  const place = { ...checkPlace, repoPath: workspaceOf(run).repoPath }
  // Teardown also runs after a cancel, so it gets no signal.
  const scope = { ...stepScope(run), signal: undefined }
  for (const [index, command] of (existsSync(place.path) ? job.project.teardown : []).entries()) {
    const step = `check-teardown-${index + 1}`
    await runProjectCommand({ step, command, place, item: job.item, leftovers: 'keep' }, scope)
  }
  await removeWorktree(place.repoPath, place.path)
}
