import { join } from 'node:path'
import { asStorageError } from '../platform/storage-errors.ts'
import type { Verification } from '../protocol/attempts.ts'
import { inlineCode, listSome, shortCommit } from '../protocol/text.ts'
import { headCommit } from '../workspaces/git.ts'
import { noteOwnFiles } from '../workspaces/ownership.ts'
import { allocatePort } from '../workspaces/ports.ts'
import { readChanges, readLooseEntries } from '../workspaces/status.ts'
import { pickFreePath } from '../workspaces/worktree.ts'
import { discardCheckout, makeCheckout } from './check-checkout.ts'
import { findDoubtAboutWorkspace } from './check-place.ts'
import type { Progress, Run, Work } from './job.ts'
import { type Place, runOnTimeline } from './project-command.ts'
import { changeWorkspace, enterPhase, tell, workspaceOf } from './run-scope.ts'

type CheckPlace = NonNullable<Progress['checkPlace']>

/**
 * Runs the checks on exactly the tree of the work's commit. That is the workspace itself when nothing else
 * lies in it, and otherwise a throwaway checkout.
 */
export async function verifyWork(run: Run, work: Work): Promise<Verification> {
  const { journal } = run
  const commands = journal.progress.commands?.verify ?? []
  if (commands.length === 0) {
    return record(run, { state: 'none', commit: work.commit, checks: [], flags: work.flags })
  }

  enterPhase(run, 'verify', `Checking ${shortCommit(work.commit)}`)
  const checkPlace = journal.progress.checkPlace ?? (await chooseCheckPlace(run, work.commit))
  const place = { ...checkPlace, repoPath: workspaceOf(run).repoPath }
  const isThrowaway = place.path !== workspaceOf(run).path
  const tidyUp = (): Promise<void> =>
    isThrowaway ? discardCheckout(run, place) : noteCheckOutput(run, checkPlace)
  try {
    const verification = journal.progress.verification ?? (await check(run, work, place, isThrowaway))
    await tidyUp()
    return verification
  } catch (error) {
    // After a storage error the same check is picked up again, and is still running there.
    if (!asStorageError(error)) await tidyUp()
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

async function check(run: Run, work: Work, place: Place, isThrowaway: boolean): Promise<Verification> {
  const { journal } = run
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
  }

  const { checks = [], drift } = journal.progress
  return record(run, {
    state: !drift && checks.every((result) => result.exitCode === 0) ? 'passed' : 'failed',
    commit: work.commit,
    checks: checks.map(({ command, exitCode }) => ({ command, exitCode })),
    flags: drift ? [...work.flags, drift] : work.flags,
  })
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
  if (made.length > 0) changeWorkspace(run, await noteOwnFiles(workspaceOf(run), 'checkOutput', made))
}
