import { BUILD_ID } from '../../platform/build-info.ts'
import { asStorageError } from '../../platform/storage-errors.ts'
import type { WorkerName } from '../../protocol/attempts.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { CANCELLED, couldNotBegin, type Ending, type Run, type Solver } from '../job.ts'
import { tell } from '../run-scope.ts'
import { Contact, type Reach, WorkerLost } from './contact.ts'
import { followWork } from './follow.ts'
import { dropTravelRefs, receiveWork } from './receive.ts'
import { orderOf, sendWork } from './send.ts'

/** Has the worker that an Attempt was frozen with run the local Solver, on a copy of the daemon's worktree. */
export function createWorkerSolver(reach: Reach): Solver {
  return async (run) => {
    const { job, journal, signal } = run
    const { worker } = job.selection
    if (!worker) throw new Error('The Attempt has no worker.')
    const onSilence = (): void => noteSilence(run, worker)
    const contact = new Contact({ reach, worker, attemptId: job.attemptId, signal, onSilence })
    const ending = await solveOn(run, contact).catch(async (error) => {
      if (asStorageError(error)) throw error
      await reach.link?.dequeue(worker.id, job.attemptId)
      return endingAfter(run, error)
    })
    if (journal.progress.workspace) await dropTravelRefs(journal.progress.workspace.repoPath, job.attemptId)
    return ending
  }
}

async function solveOn(run: Run, contact: Contact): Promise<Ending> {
  const { job, journal, signal } = run
  if (!journal.progress.shipment) {
    assertSameBuild(contact.reach, contact.worker)
    await sendWork(run, contact)
    if (!job.session && job.history.length > 0 && job.kind !== 'retry') {
      tell(
        run,
        'notice',
        `${contact.worker.name} has no earlier session, so a new one starts with its context.`,
      )
    }
    journal.record({ phase: 'worker' })
  }
  const { shipment } = journal.progress
  if (!shipment) throw new Error('Nothing was sent.')
  const result = await followWork(run, contact, orderOf(run, shipment))
  if (!journal.progress.isReceived) await receiveWork(run, contact, shipment.work, result)
  if (signal.aborted) return CANCELLED
  const { ending } = result
  const isOfMachine =
    ending.outcome === 'login_required' || couldNotBegin(ending) || ending.error === result.kept
  return isOfMachine ? { ...ending, error: `On the worker ${contact.worker.name}: ${ending.error}` } : ending
}

/** A repair goes to the worker of the Attempt before it, and either end may have been upgraded since. */
function assertSameBuild({ link }: Reach, worker: WorkerName): void {
  const card = link?.cards.find(({ id }) => id === worker.id)
  if (card && card.buildId !== BUILD_ID) {
    throw new HelmError(
      'unsupported',
      `The worker ${worker.name} runs another build of Helm than the daemon.`,
    )
  }
}

/** What the worker was last doing is no longer known to be true. */
function noteSilence({ journal }: Run, { name }: WorkerName): void {
  if (journal.progress.phase === 'worker') return
  journal.record({ phase: 'worker' })
  journal.emit([[`silent:${Date.now()}`, { type: 'warning', text: `Lost touch with the worker ${name}.` }]])
}

function endingAfter({ journal, signal }: Run, error: unknown): Ending {
  const isLost = error instanceof WorkerLost
  const message = messageOf(error)
  // Until then no job has been queued, so no agent can have begun, and it is safe to try again.
  if (!journal.progress.shipment) {
    return signal.aborted ? CANCELLED : { outcome: 'workspace_failed', error: message }
  }
  if (!isLost) return { outcome: 'error', error: message }
  const later = 'When Helm next can, it stops the agent and sets its work aside for you.'
  if (signal.aborted) return { ...CANCELLED, error: `${CANCELLED.error}. ${message} ${later}` }
  return { outcome: 'interrupted', error: `${message} ${later}` }
}
