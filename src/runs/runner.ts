import { setTimeout as delay } from 'node:timers/promises'
import { readForgeTickets } from '../delivery/forge-tickets.ts'
import type { AttemptSpec, Attempts, StoredAttempt } from '../evidence/attempts.ts'
import type { Checkpoints } from '../evidence/checkpoints/checkpoints.ts'
import type { Timeline } from '../evidence/timeline.ts'
import type { Ending, Job, Run, Solver } from '../execution/job.ts'
import { attachmentFolder } from '../items/attachments.ts'
import {
  allWorkspaces,
  type Item,
  type ItemChanges,
  labelOf,
  type NextRun,
  NO_PULL_REQUEST,
} from '../items/item.ts'
import type { Items } from '../items/store.ts'
import type { Knowledge } from '../knowledge/knowledge.ts'
import { now, SECOND } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Database } from '../platform/database.ts'
import type { Log } from '../platform/log.ts'
import { stopUnfinishedSteps } from '../platform/steps/step.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { messageOf } from '../protocol/errors.ts'
import type { Loop } from '../workspaces/loop.ts'
import { freezeBrief } from './briefing.ts'
import type { Conclusions } from './conclusion.ts'
import { freezeAttempt } from './freeze.ts'
import { AttemptJournal } from './journal.ts'
import { freezeIteration, freezeRepair } from './successors.ts'
import type { Placement } from './workers/placement.ts'

const PAUSE_AFTER_STORAGE_ERROR = 2 * SECOND

interface Dependencies {
  database: Database
  dataFolder: string
  items: Items
  attempts: Attempts
  checkpoints: Checkpoints
  timeline: Timeline
  profiles: Profiles
  config: ConfigFile
  conclusions: Conclusions
  knowledge: Knowledge
  solver: Solver
  placement: Placement
  log: Log
  /** Never throws. */
  skillsFor(job: Job, earlier: StoredAttempt[]): Job['skills']
}

interface Flight {
  job: Job
  cancellation: AbortController
  journal: AttemptJournal
  landed: Promise<void>
}

/** Begins Attempts and sees each one through to its end, in this daemon or the next. */
export class Runner {
  readonly #dependencies: Dependencies
  readonly #flights = new Map<string, Flight>()

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  /** The jobs under way, in every Profile. */
  get jobs(): Job[] {
    return [...this.#flights.values()].map(({ job }) => job)
  }

  /** Moves the Item to Running and opens its Attempt, in one transaction. The caller has found room for it. */
  begin(item: Item, run: NextRun): void {
    const { items, attempts, profiles, config, dataFolder, placement } = this.#dependencies
    const store = items.of(item.profileId)
    const earlier = attempts.of(item)
    const spec = freezeAttempt({
      item,
      run,
      texts: store.texts(item),
      project: profiles.requireProject(item.profileId, item.projectSlug ?? ''),
      config: config.current,
      earlier,
      posting: placement.isForWorker(item) ? placement.choose(item, earlier.at(-1)?.spec.job.selection) : {},
      attachmentFolder: attachmentFolder(dataFolder, item),
    })
    const { job } = spec
    const skills = this.#dependencies.skillsFor(job, earlier)
    if (skills) job.skills = skills
    const changes: ItemChanges = {
      attemptId: job.attemptId,
      planDirName: job.item.planDirName,
      selection: item.selection,
      mending: run.mending,
      executionMode: item.executionMode,
      loop: item.loop,
    }
    if (!run.loop) changes.loopProgress = null
    if (run.mending || run.baseUpdate) {
      // What is known of the work stays true until the repair or the update has a result of its own.
      const { resultSummary, runOutcome, verification, delivery } = item
      Object.assign(changes, { resultSummary, runOutcome, verification, delivery })
    }
    if (item.workspace && !job.workspace) {
      const formerWorkspaces = allWorkspaces(item)
      Object.assign(changes, { ...NO_PULL_REQUEST, workspace: null, formerWorkspaces, pushedCommit: null })
    }
    store.transaction(() => {
      store.transition(item.id, 'start', { changes, payload: { attempt: spec.number } })
      this.#open(item, spec)
    })
  }

  /** Takes up every Attempt that an earlier daemon left open. */
  recover(): void {
    const { items, attempts, log } = this.#dependencies
    for (const item of items.running()) {
      const attempt = attempts.current(item)
      if (!attempt) continue
      log.info(`${labelOf(item)}: picking up Attempt ${attempt.spec.number}`)
      this.#fly(attempt)
      try {
        items
          .of(item.profileId)
          .update(item.id, {}, { type: 'item_recovered', payload: { attempt: attempt.spec.number } })
      } catch (error) {
        log.warn(`${labelOf(item)}: ${messageOf(error)}`)
      }
    }
  }

  /** Closes every open Attempt without looking at its steps. */
  interruptAll(error: string): void {
    const { items, attempts } = this.#dependencies
    for (const attempt of items.running().map((item) => attempts.current(item))) {
      if (attempt) this.#land(attempt, { outcome: 'interrupted', error })
    }
  }

  /** Resolves once the Item has stopped. The request is recorded first, so a restart carries it out. */
  async cancel(item: Item, cancelReason?: string): Promise<void> {
    const flight = this.#flights.get(item.id)
    if (!flight) return
    try {
      const { journal } = flight
      if (!journal.progress.cancelRequested)
        journal.record({ cancelRequested: true, ...(cancelReason && { cancelReason }) })
    } finally {
      // A full disk must not keep an agent from being stopped.
      flight.cancellation.abort()
    }
    await flight.landed
  }

  /** From here on the Attempt ends as soon as its agent does, with nothing committed or checked. */
  noteQuestion(item: Item, question: string): void {
    this.#flights.get(item.id)?.journal.record({ question })
  }

  #open(item: Item, spec: AttemptSpec): void {
    const { attempts, timeline, database, log } = this.#dependencies
    const { attemptId, kind, selection } = spec.job
    const createdAt = now()
    attempts.ledgerOf(item.profileId).open(attemptId, item.id, spec, createdAt)
    timeline.append(item, attemptId, [['attempt', { type: 'attempt', number: spec.number, kind, selection }]])
    database.afterCommit(() => {
      log.info(`${labelOf(item)}: Attempt ${spec.number} (${kind}) begins with ${selection.agent}`)
      this.#fly({ id: attemptId, profileId: item.profileId, createdAt, spec, state: {} })
    })
  }

  #fly(attempt: StoredAttempt): void {
    const { job } = attempt.spec
    const flight = {
      job,
      cancellation: new AbortController(),
      journal: this.#journalOf(attempt),
      landed: Promise.resolve(),
    }
    if (attempt.state.cancelRequested) flight.cancellation.abort()
    this.#flights.set(job.item.id, flight)
    // Deferred, so that the caller's own transaction and reply come first.
    flight.landed = Promise.resolve()
      .then(() => this.#drive(flight))
      .catch((error) => this.#dependencies.log.error(`${job.item.number} could not be concluded.`, error))
  }

  /** While nothing can be stored the Attempt's processes go on, and it is picked up again as after a restart. */
  async #drive(flight: Flight): Promise<void> {
    let hasWarned = false
    for (;;) {
      try {
        const ending = await this.#solve(flight)
        return this.#land(flight.journal.attempt, ending)
      } catch (error) {
        const storageError = asStorageError(error)
        if (!storageError || storageError.code === 'storage_damaged') throw error
        if (!hasWarned) {
          this.#dependencies.log.warn(`${flight.job.item.number} waits. ${storageError.message}`)
        }
        hasWarned = true
        await delay(PAUSE_AFTER_STORAGE_ERROR)
      }
    }
  }

  async #solve({ job, journal, cancellation }: Flight): Promise<Ending> {
    const { solver, items, attempts, knowledge } = this.#dependencies
    const { signal } = cancellation
    try {
      const item = items.reload({ id: job.item.id, profileId: journal.attempt.profileId })
      const ending =
        (await freezeBrief({ item, journal, signal, attempts, knowledge })) ??
        (await knowledge.discretion.solve(item, solver, this.#runOf(item, journal, signal)))
      const { cancelReason } = journal.progress
      return ending.outcome === 'cancelled' && cancelReason ? { ...ending, error: cancelReason } : ending
    } catch (error) {
      if (asStorageError(error)) throw error
      this.#dependencies.log.error(`${job.item.number}: the Attempt failed.`, error)
      stopUnfinishedSteps(journal.folder)
      return { outcome: 'error', error: messageOf(error) }
    }
  }

  #runOf(item: Item, journal: AttemptJournal, signal: AbortSignal): Run {
    const { items, knowledge } = this.#dependencies
    const { job } = journal.attempt.spec
    const snapshot = knowledge.briefs.frozenWith(journal.attempt)
    return {
      job: snapshot ? { ...job, brief: snapshot.context } : job,
      journal,
      signal,
      takeCheckpoint: (path) => this.#takeCheckpoint(journal.attempt, path),
      readForgeTickets: () => readForgeTickets(items.reload(item)),
      async saveCandidates(candidates) {
        if (snapshot) knowledge.deliveries.enqueue(item, snapshot, candidates)
      },
    }
  }

  async #takeCheckpoint(
    { id, profileId, spec }: StoredAttempt,
    workspace: string,
  ): ReturnType<Run['takeCheckpoint']> {
    const { checkpoints } = this.#dependencies
    const label = `before Attempt ${spec.number} of ${spec.job.item.number}`
    const checkpoint =
      checkpoints.ofTask(profileId, id) ??
      (await checkpoints.create({ profileId, workspace, label, taskId: id }))
    return { id: checkpoint.checkpoint_id, commit: checkpoint.head_commit }
  }

  #land(attempt: StoredAttempt, ending: Ending): void {
    const { database, items, attempts, config, conclusions, knowledge, log } = this.#dependencies
    const { job, run, number } = attempt.spec
    const store = items.of(attempt.profileId)
    const isWithinBudget =
      job.settings.budgetUsd === null || (attempt.state.usage?.costUsd ?? 0) < job.settings.budgetUsd
    const maxRepairs = Math.min(config.current.solver.repairAttempts, ending.maxRepairs ?? Infinity)
    const mayRepair = run.repairsUsed < maxRepairs && isWithinBudget

    database.transaction(() => {
      attempts.ledgerOf(attempt.profileId).append(attempt.id, { ending, finishedAt: now() })
      database.afterCommit(() => {
        this.#flights.delete(job.item.id)
        log.info(`${job.item.number}: Attempt ${number} ended: ${ending.outcome}`)
      })
      const item = store.require(job.item.id)
      if (ending.next) return this.#iterate(item, attempt, ending.next)
      if (!ending.repair || !mayRepair || knowledge.recovery.findRefusal(item))
        return conclusions.conclude(item, attempt, ending)

      const repair = freezeRepair(attempts.of(item), attempt, ending.repair)
      const event = { type: 'repair_started', payload: { attempt: repair.number, error: ending.error } }
      this.#open(store.update(item.id, { attemptId: repair.job.attemptId }, event), repair)
    })
  }

  #iterate(item: Item, previous: StoredAttempt, loop: Loop): void {
    const { items, attempts } = this.#dependencies
    const spec = freezeIteration(attempts.of(item), previous, loop)
    const event = loop.unmarked ? { type: 'ticket_completed', payload: { ticket: loop.unmarked } } : undefined
    this.#open(items.update(item, { attemptId: spec.job.attemptId }, event), spec)
  }

  #journalOf(attempt: StoredAttempt): AttemptJournal {
    const { attempts, timeline, items } = this.#dependencies
    return new AttemptJournal(attempt, attempts, timeline, items.of(attempt.profileId))
  }
}
