import type { Attempts, StoredAttempt } from '../../evidence/attempts.ts'
import type { Timeline } from '../../evidence/timeline.ts'
import type { Card } from '../../execution/remote/wire.ts'
import { HOUR } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import type { Profiles } from '../../profiles/profiles.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { Runner } from '../runner.ts'
import type { WorkerPool } from './pool.ts'

interface Dependencies {
  pool: WorkerPool
  runner: Runner
  attempts: Attempts
  timeline: Timeline
  profiles: Profiles
  log: Log
}

/** A worker keeps an Attempt's files until SQLite has its ending, and the repository its work. */
export function collectLeftovers(dependencies: Dependencies): void {
  const { pool, runner, attempts, profiles, log } = dependencies
  const busy = new Set<string>()

  pool.heard.on((card) => {
    const open = new Set(runner.jobs.map(({ attemptId }) => attemptId))
    for (const id of card.holds.filter((held) => !open.has(held) && !busy.has(held))) {
      const found = profiles.state.profiles.map((profile) => attempts.ledgerOf(profile.id).find(id))
      const attempt = found.find((candidate) => candidate?.state.ending)
      if (attempt?.spec.job.selection.worker?.id !== card.id) continue
      busy.add(id)
      collect(dependencies, card, attempt).then(
        () => busy.delete(id),
        (error) => {
          log.warn(`${attempt.spec.job.item.number}: its files stay on ${card.name}. ${messageOf(error)}`)
          // What was refused once would be refused at every heartbeat.
          setTimeout(() => busy.delete(id), error instanceof HelmError ? HOUR : 0).unref()
        },
      )
    }
  })
}

async function collect(
  { pool, timeline }: Dependencies,
  worker: Card,
  attempt: StoredAttempt,
): Promise<void> {
  const { Contact } = await import('../../execution/remote/contact.ts')
  const { id: attemptId, profileId, spec, state } = attempt
  // As after a cancel, it gives up soon on a worker that is silent.
  const contact = new Contact({ reach: pool, worker, attemptId, signal: AbortSignal.abort() })
  if (state.shipment && state.workspace && !state.isReceived) {
    const { collectLateWork } = await import('../../execution/remote/late.ts')
    const notes = await collectLateWork(contact, {
      attemptId,
      repoPath: state.workspace.repoPath,
      sent: state.shipment.work,
    })
    const warnings = notes.map((text) => [`warning:${text}`, { type: 'warning', text }] as const)
    timeline.append({ id: spec.job.item.id, profileId }, attemptId, warnings)
  }
  await contact.ask('release', {})
}
