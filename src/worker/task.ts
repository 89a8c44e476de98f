import { readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { CANCELLED, type Ending, type Run, type Shipment } from '../execution/job.ts'
import { createLocalSolver } from '../execution/local-solver.ts'
import { type Result, resultSchema } from '../execution/remote/reports.ts'
import { MAX_PACK_BYTES, type Order, type Parcel, RETURNED_PACK } from '../execution/remote/wire.ts'
import { readIfExists, writePrivateFile } from '../platform/files.ts'
import type { Log } from '../platform/log.ts'
import { Signal } from '../platform/signal.ts'
import { stopUnfinishedSteps } from '../platform/steps/step.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import { messageOf } from '../protocol/errors.ts'
import type { Candidate } from '../protocol/knowledge.ts'
import { formatBytes, listSome } from '../protocol/text.ts'
import { captureWork, commitsOf, writePack } from '../workspaces/transfer.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import type { RepositoryCache } from './cache.ts'
import type { WorkerFolder } from './folder.ts'
import { FileJournal } from './journal.ts'
import { Site } from './site.ts'
import { findStrandedWork } from './stranded.ts'

/** An agent here has no way to the daemon, and so no token and no MCP tools. */
const solve = createLocalSolver(() => ({}))

export interface TaskDependencies {
  folder: WorkerFolder
  cache: RepositoryCache
  log: Log
}

interface TaskState {
  shipment?: Shipment
  /** In epoch milliseconds. */
  shippedAt?: number
  /** From its BullMQ job. */
  order?: Order
  isCancelled?: true
  candidates?: Candidate[]
  ending?: Ending
  result?: Result
  /** Where its work stays, since not all of it could be returned. */
  keptAt?: string
  /** Its site is gone, so the Item's next Attempt may have the place. */
  isOver?: true
}

/** One Attempt on a worker. Like the daemon, a worker that is started again picks it up from its files. */
export class Task {
  readonly attemptId: string
  readonly folder: string
  readonly journal: FileJournal
  readonly changed = new Signal()
  /** Why the last try at it broke off. */
  failure: unknown
  readonly #dependencies: TaskDependencies
  readonly #cancellation = new AbortController()
  #state: TaskState
  #flight: Promise<void> | undefined

  constructor(attemptId: string, dependencies: TaskDependencies) {
    this.attemptId = attemptId
    this.folder = join(dependencies.folder.attempts, attemptId)
    this.journal = new FileJournal(this.folder, () => this.changed.emit())
    this.#dependencies = dependencies
    this.#state = JSON.parse(readIfExists(join(this.folder, 'state.json')) ?? '{}')
    if (this.#state.isCancelled) this.#cancellation.abort()
  }

  get state(): Readonly<TaskState> {
    return this.#state
  }

  get isUnderWay(): boolean {
    return this.#state.order !== undefined && !this.#state.isOver
  }

  get isRunning(): boolean {
    return this.#flight !== undefined
  }

  save(changes: TaskState): void {
    this.#state = { ...this.#state, ...changes }
    writePrivateFile(join(this.folder, 'state.json'), JSON.stringify(this.#state))
    this.changed.emit()
  }

  cancel(): void {
    if (this.#state.isOver || this.#state.isCancelled) return
    this.#cancellation.abort()
    const result = resultSchema.parse({ ending: CANCELLED, progress: {}, candidates: [], returned: null })
    const hasBegun = this.isRunning || this.journal.revision > 0
    this.save(hasBegun ? { isCancelled: true } : { result, isOver: true })
  }

  /** Resolves once it is over. However often it is called, there is one run. `before` has to end first. */
  run(before: () => Promise<unknown>): Promise<void> {
    const { order, isOver } = this.#state
    if (!order || isOver) return Promise.resolve()
    this.#flight ??= before()
      .then(() => this.#carryOut(order))
      .catch((error) => {
        this.failure = error
        throw error
      })
      .finally(() => {
        this.#flight = undefined
      })
    return this.#flight
  }

  async #carryOut(order: Order): Promise<void> {
    const { folder, log } = this.#dependencies
    this.failure = undefined
    const parcel: Parcel = JSON.parse(readFileSync(join(this.folder, 'parcel.json'), 'utf8'))
    const site = new Site(folder.work, order)
    const run: Run = {
      job: site.jobFor(parcel),
      journal: this.journal,
      signal: this.#cancellation.signal,
      takeCheckpoint: () => Promise.reject(new Error('Checkpoints are taken by the daemon.')),
      readForgeTickets: () => Promise.reject(new Error('A worker has no way to the forge.')),
      saveCandidates: async (candidates) => this.save({ candidates }),
    }
    const { number } = order.job.item
    log.info(`${number}: ${this.journal.revision > 0 ? 'picking up' : 'beginning'} an Attempt`)
    const ending = this.#state.ending ?? (await this.#solve(run, order, site, parcel))
    if (!this.#state.result) {
      this.save({ ending })
      this.save(await this.#pack(order, ending))
    }

    const warn = (error: unknown): void => log.warn(`${number}: ${messageOf(error)}`)
    await site.tearDown(run).catch(warn)
    await (this.#state.keptAt ? site.keepAt(this.#state.keptAt) : site.remove().catch(warn))
    this.save({ isOver: true })
    log.info(`${number}: ended: ${this.#state.result?.ending.outcome}`)
  }

  async #solve(run: Run, { shipment, commands }: Order, site: Site, parcel: Parcel): Promise<Ending> {
    const { journal } = this
    try {
      if (!journal.progress.workspace) {
        journal.record({ phase: 'workspace' })
        const workspace = await site.build(this.#dependencies.cache.pathOf(shipment.repository), parcel)
        journal.record({
          workspace,
          commands,
          checkpoint: { id: null, commit: shipment.work.head, during: null },
        })
      }
      return await solve(run)
    } catch (error) {
      if (asStorageError(error)) throw error
      stopUnfinishedSteps(journal.folder)
      return { outcome: journal.progress.start ? 'error' : 'workspace_failed', error: messageOf(error) }
    }
  }

  async #pack(order: Order, ending: Ending): Promise<TaskState> {
    const { candidates = [] } = this.#state
    const { progress } = this.journal
    const { workspace, start } = progress
    const keptAt = join(this.#dependencies.folder.kept, `${order.job.item.number}-${this.attemptId}`)
    try {
      const returned = workspace && start ? await this.#packWork(workspace, order.shipment) : null
      const result = resultSchema.parse({ ending, progress, candidates, returned })
      const stranded =
        workspace && returned ? await findStrandedWork(workspace, order.shipment, returned.work) : []
      if (stranded.length === 0) return { result }
      const kept = `The agent also left ${listSome(stranded)}. That can't be returned, and stays in ${keptAt}/tree.`
      return { result: { ...result, kept }, keptAt }
    } catch (error) {
      const kept = `The work could not be returned, and stays in ${keptAt}/tree. ${messageOf(error)}`
      const failed = { outcome: 'error', error: kept } as const
      return { result: { ending: failed, progress: {}, candidates, returned: null, kept }, keptAt }
    }
  }

  async #packWork(workspace: Workspace, { commits: sent }: Shipment): Promise<Result['returned']> {
    const work = await captureWork(workspace, 'returned')
    const wanted = commitsOf(work).filter((commit) => !sent.includes(commit))
    if (wanted.length === 0) return { work, packBytes: 0 }
    const pack = join(this.folder, RETURNED_PACK)
    await writePack(workspace.repoPath, wanted, sent, pack)
    const packBytes = statSync(pack).size
    if (packBytes <= MAX_PACK_BYTES.returned) return { work, packBytes }
    rmSync(pack)
    throw new Error(
      `It comes to ${formatBytes(packBytes)}, and the limit is ${formatBytes(MAX_PACK_BYTES.returned)}.`,
    )
  }
}
