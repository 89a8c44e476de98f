import { appendFileSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { SECOND } from '../../platform/clock.ts'
import { ifExists, makePrivateFolder } from '../../platform/files.ts'
import { StepFiles } from '../../platform/steps/step-files.ts'
import type { Journal, Progress, Run } from '../job.ts'
import { tell } from '../run-scope.ts'
import { type Contact, WorkerLost } from './contact.ts'
import type { Result } from './reports.ts'
import type { LogChunk, Order } from './wire.ts'

const MAX_STEPS = 500
const MAX_ACTIVITIES = 20_000

/** Queues the Order, again whenever Redis has lost it, and copies the Attempt's news to the journal until it is over. */
export async function followWork(run: Run, contact: Contact, order: Order): Promise<Result> {
  const { journal, signal } = run
  const { worker, reach } = contact
  const seen = { revision: -1, activities: 0, logs: readLogSizes(journal.folder) }
  let reported: Progress = {}
  let cancelledAt: number | undefined
  for (;;) {
    const news = await contact.ask('poll', { seen, cancel: signal.aborted })
    if (news.state === 'absent') throw new WorkerLost(`The worker ${worker.name} no longer has this Attempt.`)

    seen.revision = news.revision
    seen.activities += news.activities.length
    if (seen.activities > MAX_ACTIVITIES) throw contact.disbelieve('Its timeline has no end.')
    journal.emit(news.activities)
    reported = news.progress ?? reported
    recordChanges(journal, reported)
    for (const chunk of news.logs) appendLog(journal.folder, chunk, seen.logs)
    if (Object.keys(seen.logs).length > MAX_STEPS * 2) throw contact.disbelieve('It has too many logs.')

    if (news.result) return news.result
    if (news.hindrance) tell(run, 'warning', `The worker ${worker.name} waits. ${news.hindrance}`)
    if (signal.aborted) {
      cancelledAt ??= performance.now()
      if (performance.now() - cancelledAt > reach.lostAfterSeconds * SECOND) {
        throw new WorkerLost(`The worker ${worker.name} has not finished stopping it.`)
      }
    } else if (news.state !== 'over' && !news.hasJob) {
      const refusal = await reach.link?.enqueue(worker.id, order)
      if (refusal) tell(run, 'warning', `Redis refuses the job, and Helm keeps trying: ${refusal}`)
    }
  }
}

function recordChanges(journal: Journal, reported: Progress): void {
  const changed = Object.entries(reported).filter(
    ([field, value]) => !isDeepStrictEqual(journal.progress[field as keyof Progress], value),
  )
  if (changed.length > 0) journal.record(Object.fromEntries(changed))
}

/** By `<step>/<stream>`. */
function readLogSizes(attemptFolder: string): Record<string, number> {
  const sizes: Record<string, number> = {}
  for (const step of ifExists(() => readdirSync(attemptFolder)) ?? []) {
    for (const log of [`${step}/stdout`, `${step}/stderr`]) {
      sizes[log] = ifExists(() => statSync(join(attemptFolder, log)).size) ?? 0
    }
  }
  return sizes
}

function appendLog(
  attemptFolder: string,
  { step, stream, offset, data }: LogChunk,
  sizes: Record<string, number>,
): void {
  const files = new StepFiles(join(attemptFolder, step))
  const log = `${step}/${stream}`
  if (files.isClaimed() || offset !== (sizes[log] ?? 0)) return
  makePrivateFolder(files.folder)
  const bytes = Buffer.from(data, 'base64')
  for (const name of ['stdout', 'stderr'] as const) {
    appendFileSync(files.path(name), name === stream ? bytes : '')
  }
  sizes[log] = offset + bytes.length
}
