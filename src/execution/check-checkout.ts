import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isInside, isOccupied, realPath } from '../platform/files.ts'
import { endLeftovers } from '../platform/steps/step.ts'
import { StepFiles } from '../platform/steps/step-files.ts'
import { HelmError } from '../protocol/errors.ts'
import { copyFiles } from '../workspaces/copy-files.ts'
import { git } from '../workspaces/git.ts'
import { isDependencyFolder } from '../workspaces/ownership.ts'
import { allocatePort } from '../workspaces/ports.ts'
import { readIgnored } from '../workspaces/status.ts'
import { addWorktree, pickFreePath, removeWorktree } from '../workspaces/worktree.ts'
import type { Run } from './job.ts'
import { runSetup } from './prepare.ts'
import { type Place, runProjectCommand } from './project-command.ts'
import { stepScope, workspaceOf } from './run-scope.ts'

export interface Checkout extends Place {
  /** What the names of its steps begin with. */
  steps: 'check' | 'base'
}

export async function pickPlace(
  { job }: Run,
  steps: Checkout['steps'],
): Promise<{ path: string; port: number }> {
  const wanted = join(job.project.worktreeFolder, `helm-${steps}-${job.attemptId.slice(0, 8)}`)
  return { path: pickFreePath(wanted), port: await allocatePort() }
}

/** Makes a throwaway checkout of the commit ready for the checks. Gives the reason if set-up fails there. */
export async function makeCheckout(run: Run, place: Checkout, commit: string): Promise<string | null> {
  const scope = stepScope(run)
  await addWorktree({ ...place, branch: null, commit }, scope, `${place.steps}-checkout`)
  await copyFiles(place.repoPath, place.path, run.job.project.copyFiles)
  if (!run.journal.progress.commands?.setup.length) await lendEnvironment(run, place)
  try {
    await runSetup(run, place, `${place.steps}-setup`)
  } catch (error) {
    if (error instanceof HelmError && error.code === 'invalid_config') return error.message
    throw error
  }
  // Set-up may rewrite a lockfile, but what is checked has to be the commit.
  const hasBegun = new StepFiles(scope.folderOf(`${place.steps}-1`)).isClaimed()
  if (!hasBegun) await git(place.path, ['read-tree', '--reset', '-u', commit])
  return null
}

/** With no set-up to make them, the workspace's dependencies are all that there are; in Main, its ignored files too. */
async function lendEnvironment(run: Run, place: Place): Promise<void> {
  const { path, mode } = workspaceOf(run)
  const lent = (await readIgnored(path)).filter((entry) => mode === 'main' || isDependencyFolder(entry))
  for (const entry of lent.map((name) => name.replace(/\/$/, ''))) {
    const link = join(place.path, entry)
    // Not existsSync: after a restart, a link that leads nowhere may be there already.
    if (isOccupied(link) || !isInside(realPath(dirname(link)), place.path)) continue
    mkdirSync(dirname(link), { recursive: true })
    symlinkSync(join(path, entry), link)
  }
}

export async function discardCheckout(run: Run, place: Checkout): Promise<void> {
  const { job, journal } = run
  // Teardown also runs after a cancel, so it gets no signal.
  const scope = { ...stepScope(run), signal: undefined }
  for (const [index, command] of (existsSync(place.path) ? job.project.teardown : []).entries()) {
    const step = `${place.steps}-teardown-${index + 1}`
    await runProjectCommand({ step, command, place, item: job.item, leftovers: 'keep' }, scope)
  }
  for (const step of readdirSync(journal.folder).filter((name) => name.startsWith(`${place.steps}-setup`))) {
    await endLeftovers(new StepFiles(scope.folderOf(step)), place.path)
  }
  await removeWorktree(place.repoPath, place.path)
}
