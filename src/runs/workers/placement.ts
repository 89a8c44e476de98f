import type { Job } from '../../execution/job.ts'
import type { Card } from '../../execution/remote/wire.ts'
import { type Item, labelOf } from '../../items/item.ts'
import { BUILD_ID, VERSION } from '../../platform/build-info.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import type { Signal } from '../../platform/signal.ts'
import type { Selection } from '../../protocol/attempts.ts'
import { findProject } from '../../protocol/config.ts'
import { HelmError } from '../../protocol/errors.ts'
import { AGENT_LABELS } from '../../protocol/labels.ts'
import type { WorkersStatus } from '../../protocol/workers.ts'
import { type Posting, resolveSelection } from '../freeze.ts'
import type { AgentHolds } from '../holds.ts'
import type { WorkerPool } from './pool.ts'

interface Dependencies {
  pool: WorkerPool
  config: ConfigFile
  holds: AgentHolds
  /** Those under way. */
  jobs(): Job[]
}

/** Decides which worker gets an Item. An Item leaves the queue only when one has a slot for it. */
export class Placement {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  /** Fires when what it would answer may have changed. */
  get changed(): Signal {
    return this.#dependencies.pool.changed
  }

  isForWorker(item: Pick<Item, 'selection'>): boolean {
    return resolveSelection(item.selection, this.#dependencies.config.current).solver === 'worker'
  }

  countRunning(): number {
    return this.#dependencies.jobs().filter(({ selection }) => selection.worker).length
  }

  hasRoom(): boolean {
    return this.#dependencies.pool.cards.some(
      (card) => !findProblem(card) && this.#loadOf(card) < card.concurrency,
    )
  }

  /** What no worker could ever run. */
  assertRunnable(item: Item): void {
    const { config, pool } = this.#dependencies
    if (!this.isForWorker(item)) return
    const refuse = (reason: string): HelmError =>
      new HelmError('unsupported', `${reason}, or run it on this machine with \`--solver local\`.`)
    if (!pool.redis) throw refuse('Helm has no Redis to reach workers through. Set workers.redis')
    if (item.executionMode === 'loop') throw refuse("A worker can't run a loop. Split its plan into Items")
    if (resolveSelection(item.selection, config.current).workspace === 'main') {
      throw refuse("A worker can't work in your Main checkout. Use `--workspace worktree`")
    }
  }

  findObstacle(item: Item): HelmError | null {
    const found = this.#findFree(item)
    return found instanceof HelmError ? found : null
  }

  /** The worker that has the agent's session if it is free, and otherwise the least busy. */
  choose(item: Item, last: Selection | undefined): Posting {
    const free = this.#findFree(item)
    if (free instanceof HelmError) throw free
    const share = (card: Card): number =>
      card.id === last?.worker?.id ? -1 : this.#loadOf(card) / card.concurrency
    const { id, name } = free.reduce((best, card) => (share(card) < share(best) ? card : best))
    return { worker: { id, name }, workerLabels: this.#labelsOf(item) }
  }

  /** `running` are the Items that the caller may be told of. */
  status(running: Item[]): WorkersStatus | undefined {
    const { pool, jobs } = this.#dependencies
    if (!pool.redis) return undefined
    const workerOf = new Map(jobs().map(({ item, selection }) => [item.id, selection.worker?.id]))
    const list = pool.cards.map((card) => {
      const { id, name, labels, version, concurrency, agents } = card
      const items = running.filter((item) => workerOf.get(item.id) === id).map(labelOf)
      return {
        id,
        name,
        labels,
        version,
        concurrency,
        agents,
        items,
        active: this.#loadOf(card),
        problem: findProblem(card),
      }
    })
    list.sort((first, second) => first.name.localeCompare(second.name) || first.id.localeCompare(second.id))
    return { redis: pool.redis.address, problem: pool.redis.problem, list }
  }

  /** At least one, or what the Item waits for. */
  #findFree(item: Item): Card[] | HelmError {
    const { pool, config, holds } = this.#dependencies
    const selection = resolveSelection(item.selection, config.current)
    const labels = this.#labelsOf(item)
    const wait = (message: string): HelmError => new HelmError('unavailable', message)
    if (pool.redis?.problem) return wait(pool.redis.problem)
    if (pool.cards.length === 0) return wait('No worker is connected. Start one with `helm worker`.')

    const labelled = pool.cards.filter((card) => labels.every((label) => card.labels.includes(label)))
    if (labelled.length === 0) return wait(`No worker has the labels it asks for: ${labels.join(', ')}.`)
    const problemOf = (card: Card): string | null => {
      const lacksAgent = !card.agents.includes(selection.agent)
      const hold = holds.on({ ...selection, worker: card }).find(({ until }) => until === null)
      if (hold)
        return `It is held after a run that it could not begin. Put that right, then run \`helm queue resume\`.`
      return (
        findProblem(card) ??
        (lacksAgent ? `${AGENT_LABELS[selection.agent]} is not installed and logged in there.` : null)
      )
    }
    const able = labelled.filter((card) => !problemOf(card))
    if (able.length === 0) {
      const reasons = labelled.slice(0, 3).map((card) => `${card.name}: ${problemOf(card)}`)
      return wait(`No worker can take it. ${reasons.join(' ')}`)
    }
    const free = able.filter((card) => this.#loadOf(card) < card.concurrency)
    return free.length > 0 ? free : new HelmError('lane_full', 'The workers that can take it are all busy.')
  }

  #labelsOf({ selection, projectSlug }: Item): string[] {
    const project = findProject(this.#dependencies.config.current, projectSlug)
    return [...new Set([...(project?.workerLabels ?? []), ...(selection.workerLabels ?? [])])]
  }

  #loadOf({ id }: Card): number {
    return this.#dependencies.jobs().filter(({ selection }) => selection.worker?.id === id).length
  }
}

function findProblem({ buildId, version, state }: Card): string | null {
  if (buildId !== BUILD_ID) {
    return `It runs Helm ${version} (${buildId}), and the daemon ${VERSION} (${BUILD_ID}). Install the same on both.`
  }
  return state === 'working' ? null : 'It is stopping.'
}
