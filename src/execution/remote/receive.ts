import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { asStorageError } from '../../platform/storage-errors.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { formatBytes } from '../../protocol/text.ts'
import { markSandboxed } from '../../workspaces/confinement/mark.ts'
import { currentBranch, git, headCommit, keepCommit, tryGit } from '../../workspaces/git.ts'
import { withScratch } from '../../workspaces/snapshots/store.ts'
import { haveSameTree } from '../../workspaces/status.ts'
import { noteMergedBase } from '../../workspaces/take-base.ts'
import {
  assertSound,
  captureWork,
  isSameWork,
  readPack,
  replaceWork,
  type WorkState,
} from '../../workspaces/transfer.ts'
import type { Run } from '../job.ts'
import { keepHead, tell, workspaceOf } from '../run-scope.ts'
import type { Contact } from './contact.ts'
import type { Result } from './reports.ts'
import { MAX_PACK_BYTES, RETURNED_PACK } from './wire.ts'

type Returned = NonNullable<Result['returned']>

/** Brings a worker's commits into the repository, where no branch has them yet. */
export async function fetchWork(
  contact: Contact,
  repoPath: string,
  sent: WorkState,
  { work, packBytes }: Returned,
): Promise<void> {
  if (packBytes > MAX_PACK_BYTES.returned) throw contact.disbelieve(`It comes to ${formatBytes(packBytes)}.`)
  await withScratch(async (scratch) => {
    const file = join(scratch, RETURNED_PACK)
    for (let offset = 0; offset < packBytes; ) {
      const chunk = Buffer.from(await contact.ask('get', { offset }), 'base64')
      if (chunk.length === 0) throw contact.disbelieve('Its commits end too soon.')
      appendFileSync(file, chunk)
      offset += chunk.length
    }
    try {
      if (packBytes > 0) await readPack(repoPath, file, true)
      await assertSound(repoPath, work, sent.head)
    } catch (error) {
      throw asStorageError(error) ?? contact.disbelieve(messageOf(error))
    }
  })
}

/** Keeps work that is not put on the Item's branch, and says how to get at it. */
export async function setAside(repoPath: string, attemptId: string, work: WorkState): Promise<string> {
  const keep = (name: string, commit: string): Promise<string> =>
    keepCommit(repoPath, `returned/${attemptId}/${name}`, commit)
  const advice = [`\`git merge ${await keep('head', work.head)}\` takes in its commits`]
  if (work.tip !== work.head) await keep('branch', work.tip)
  if (work.loose) {
    advice.push(
      `\`git cherry-pick --no-commit -m 1 ${await keep('loose', work.loose)}\` its uncommitted files`,
    )
  }
  return `${advice.join(', and ')}.`
}

export function describeKept({ worker }: Contact, kept: string): string {
  return `On the worker ${worker.name}: ${kept}`
}

/** Checks a worker's result, brings the daemon's worktree to where the worker's ended, and only then records it. */
export async function receiveWork(
  run: Run,
  contact: Contact,
  sent: WorkState,
  result: Result,
): Promise<void> {
  const { job, journal } = run
  const { returned, progress, candidates } = result
  const { repoPath } = workspaceOf(run)
  if (result.kept) tell(run, 'warning', describeKept(contact, result.kept))
  if (returned) await fetchWork(contact, repoPath, sent, returned)
  const contradiction = await findContradiction(run, result)
  if (contradiction) throw contact.disbelieve(contradiction)
  if (returned) await checkOut(run, contact, sent, returned.work)

  if (progress.beforeMerge && job.baseUpdate) {
    await noteMergedBase(repoPath, job.item.id, job.baseUpdate.commit)
  }
  if (candidates.length > 0) await run.saveCandidates(candidates)
  if (returned && (progress.work?.hasCommits || returned.work.head !== sent.head)) {
    await keepHead(run, returned.work.head)
  }
  journal.record({ ...progress, isReceived: true })
}

/** A worker is trusted to have run the checks. It is not taken at its word for what git and the Job can tell. */
async function findContradiction(run: Run, { ending, progress, returned }: Result): Promise<string | null> {
  const { work, verification, start, drift } = progress
  const { commands, checks = [], shipment, isSandboxed } = run.journal.progress
  const { repoPath, baseCommit } = workspaceOf(run)
  if (start && run.job.sandbox && !isSandboxed) return 'It ran without the sandbox.'
  if (start && start.commit !== shipment?.work.head) return 'It began on another commit than it was sent.'
  if (work && work.commit !== returned?.work.head) return 'It speaks of another commit than it returned.'
  if (verification?.commit && verification.commit !== work?.commit) {
    return 'It checked another commit than it returned.'
  }
  if (work?.hasCommits && (await haveSameTree(repoPath, baseCommit, work.commit))) {
    return 'Its commits change nothing.'
  }

  const wanted = (commands?.verify ?? []).map((command) => [command, 0])
  const areAllGreen = (runs: { command: string; exitCode: number | null }[]): boolean =>
    isDeepStrictEqual(
      runs.map(({ command, exitCode }) => [command, exitCode]),
      wanted,
    )
  const isProven = Boolean(
    verification?.commit && areAllGreen(verification.checks) && areAllGreen(checks) && !drift,
  )
  if (verification?.state === 'passed' && !(isProven && wanted.length > 0)) {
    return "It says passed without the project's checks."
  }
  if (work?.hasCommits && verification && verification.state !== 'failed' && !isProven) {
    return 'It left out checks.'
  }
  if (ending.outcome === 'succeeded' && !(work?.hasCommits && isProven)) {
    return 'It claims a success that it has not shown.'
  }
  return null
}

async function checkOut(run: Run, contact: Contact, sent: WorkState, work: WorkState): Promise<void> {
  const { repoPath, path, branch } = workspaceOf(run)
  const keepAside = (): Promise<string> => setAside(repoPath, run.job.attemptId, work)
  try {
    // What was confined there must not get to run here, through a hook.
    if (run.job.sandbox) markSandboxed(path)
    if (!(await isSameWork(repoPath, sent, work))) await moveWorktree(run, sent, work)
  } catch (error) {
    if (asStorageError(error)) throw error
    const reason = `The work from ${contact.worker.name} could not be put into ${path}. ${messageOf(error)}`
    throw new HelmError('dirty_checkout', `${reason}\nNothing is lost: ${await keepAside()}`)
  }
  if (work.tip !== work.head) tell(run, 'warning', `The agent did not end on ${branch}. ${await keepAside()}`)
}

/** Safe to repeat. A person may have worked there meanwhile, and nothing of theirs is ever replaced. */
async function moveWorktree(run: Run, sent: WorkState, work: WorkState): Promise<void> {
  const { job, journal } = run
  const workspace = workspaceOf(run)
  const { path, branch } = workspace
  if (!journal.progress.isReplacing) {
    const changed = new Error('It was changed while the worker ran.')
    if ((await currentBranch(path)) !== branch) throw changed
    const isPlainMove = [sent, work].every(({ loose, merge }) => !loose && !merge)
    if (isPlainMove && [sent.head, work.tip].includes(await headCommit(path))) {
      // This keeps a person's uncommitted edits, and fails where they are in the way.
      await git(path, ['reset', '--quiet', '--keep', work.tip])
      return
    }
    const found = await captureWork(workspace, `workers/${job.attemptId}/found`)
    if (!(await isSameWork(path, sent, found))) throw changed
    journal.record({ isReplacing: true })
  }
  await replaceWork(workspace, work)
}

/** The snapshots that were taken for the journey. The Attempt's checkpoint has the same files. */
export async function dropTravelRefs(repoPath: string, attemptId: string): Promise<void> {
  const input = ['sent', 'found'].map((name) => `delete refs/helm/workers/${attemptId}/${name}\n`).join('')
  await tryGit(repoPath, ['update-ref', '--stdin'], { input }).catch(() => {})
}
