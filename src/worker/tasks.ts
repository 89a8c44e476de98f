import { readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Order } from '../execution/remote/wire.ts'
import { DAY } from '../platform/clock.ts'
import { makePrivateFolder } from '../platform/files.ts'
import { messageOf } from '../protocol/errors.ts'
import { isUuid } from '../protocol/values.ts'
import { Task, type TaskDependencies } from './task.ts'

const KEEP_UNASKED_FOR = 30 * DAY

/** The Attempts of which a worker has files, from the first upload until the daemon releases them. */
export class Tasks {
  readonly #dependencies: TaskDependencies
  readonly #tasks = new Map<string, Task>()

  constructor(dependencies: TaskDependencies) {
    this.#dependencies = dependencies
    for (const name of readdirSync(dependencies.folder.attempts).filter(isUuid)) {
      try {
        this.open(name)
      } catch (error) {
        dependencies.log.warn(
          `The files of the Attempt ${name} can't be read, and are left alone: ${messageOf(error)}`,
        )
      }
    }
  }

  get all(): Task[] {
    return [...this.#tasks.values()]
  }

  find(attemptId: string): Task | undefined {
    return this.#tasks.get(attemptId)
  }

  open(attemptId: string): Task {
    const known = this.find(attemptId)
    if (known) return known
    if (!isUuid(attemptId)) throw new Error(`"${attemptId}" names no Attempt.`)
    makePrivateFolder(join(this.#dependencies.folder.attempts, attemptId))
    const task = new Task(attemptId, this.#dependencies)
    this.#tasks.set(attemptId, task)
    return task
  }

  /** A job may come again after a stall or an outage, even for an Attempt that is long over. It never runs twice. */
  async accept(order: Order): Promise<void> {
    const task = this.find(order.job.attemptId)
    if (!task?.state.shipment || task.state.isOver || !isUuid(order.job.item.id)) return
    if (!task.state.order) task.save({ order })
    const shippedAt = ({ state }: Task): number => state.shippedAt ?? 0
    if (this.#siblingsOf(task).some((other) => shippedAt(other) > shippedAt(task))) task.cancel()
    await this.run(task)
  }

  /** An Item has one Attempt at a time, so an earlier one that is still here has ended at the daemon. */
  run(task: Task): Promise<void> {
    return task.run(async () => {
      if (task.journal.revision > 0) return
      const hasSite = (other: Task): boolean => other.isUnderWay && other.journal.revision > 0
      for (const earlier of this.#siblingsOf(task).filter(hasSite)) {
        earlier.cancel()
        await this.run(earlier)
      }
    })
  }

  async release(task: Task): Promise<void> {
    task.cancel()
    await this.run(task)
    this.#tasks.delete(task.attemptId)
    if (task.state.shipment) await this.#dependencies.cache.release(task.attemptId, task.state.shipment)
    rmSync(task.folder, { recursive: true, force: true })
  }

  /** Stops what no daemon has come for, and clears it away unless it holds work. A daemon may yet fetch that. */
  async sweep(): Promise<void> {
    const cutoff = Date.now() - KEEP_UNASKED_FOR
    const { cache, log } = this.#dependencies
    for (const task of this.all.filter(({ folder }) => statSync(folder).mtimeMs < cutoff)) {
      try {
        task.cancel()
        await this.run(task)
        if (!task.state.result?.returned?.packBytes) await this.release(task)
      } catch (error) {
        log.warn(`${task.folder} stays: ${messageOf(error)}`)
      }
    }
    const borrowed = this.all.flatMap(({ state }) => (state.isOver ? [] : (state.shipment?.repository ?? [])))
    await cache.sweep(cutoff, borrowed)
  }

  /** The other Attempts of its Item. */
  #siblingsOf(task: Task): Task[] {
    const itemOf = ({ state }: Task): string | undefined => state.order?.job.item.id
    return this.all.filter((other) => other !== task && itemOf(other) === itemOf(task))
  }
}
