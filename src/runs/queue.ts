import type { AgentAvailability } from '../agents/availability.ts'
import { AGENTS } from '../agents/registry.ts'
import { findUnconfinable } from '../execution/sandbox.ts'
import { findBlockage } from '../items/blockers.ts'
import { type Item, labelOf, type NextRun, newRun } from '../items/item.ts'
import type { ItemLocks } from '../items/locks.ts'
import type { Items } from '../items/store.ts'
import type { Knowledge } from '../knowledge/knowledge.ts'
import { now, SECOND } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Database } from '../platform/database.ts'
import type { Log } from '../platform/log.ts'
import { Setting } from '../platform/setting.ts'
import { Signal } from '../platform/signal.ts'
import type { Profiles } from '../profiles/profiles.ts'
import type { LaneStatus, QueueStatus } from '../protocol/daemon.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import type { AgentName, Lane } from '../protocol/values.ts'
import { countWorkerSlots } from '../protocol/workers.ts'
import { resolveSelection } from './freeze.ts'
import type { AgentHolds } from './holds.ts'
import type { Runner } from './runner.ts'
import type { Placement } from './workers/placement.ts'

const LANES: Lane[] = ['solve', 'loop']
const LOOP_SLOTS = 1
const BEFORE_ANY_REQUEST = new Date(0).toISOString()
const PAUSE_AFTER_ERROR = 5 * SECOND

/** Names a branch just before an Item first runs. `name` ends soon and settles on some name, whatever fails. */
export interface BranchNamer {
  isDue(item: Item): boolean
  name(item: Item): Promise<void>
}

/** Scheduled runs start by themselves, and their agents take slots of the solve lane. */
export interface ScheduledLoad {
  changed: Signal<string>
  countSlots(): number
  countRunning(): number
}

interface Dependencies {
  database: Database
  items: Items
  profiles: Profiles
  config: ConfigFile
  runner: Runner
  holds: AgentHolds
  placement: Placement
  locks: ItemLocks
  availability: AgentAvailability
  namer: BranchNamer
  knowledge: Knowledge
  log: Log
}

/** Starts the active Profile's agent-owned Items, oldest first, whenever there is room. */
export class Queue {
  /** Fires when anything in `status` may have changed. */
  readonly changed = new Signal()
  readonly #dependencies: Dependencies
  /** When the queue was paused, or null while it admits. A fresh install is paused. */
  readonly #pausedAt: Setting<string | null>
  #scheduled: ScheduledLoad | null = null
  #isAdmitting = false
  #looksAgain = false

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    this.#pausedAt = new Setting<string | null>(dependencies.database, 'queue-paused-at', BEFORE_ANY_REQUEST)
  }

  start(): void {
    const { items, profiles, config, holds, locks, placement } = this.#dependencies
    holds.changed.on((agent) => this.#endWaitOf(agent))
    for (const signal of [items.changed, profiles.changed, config.changed, holds.changed, locks.released]) {
      signal.on(() => this.#wake())
    }
    placement.changed.on(() => this.#wake())
    this.#scheduled?.changed.on(() => this.#wake())
    this.#wake()
  }

  shareWith(scheduled: ScheduledLoad): void {
    this.#scheduled = scheduled
  }

  /** In all Profiles. */
  get scheduledRunning(): number {
    return this.#scheduled?.countRunning() ?? 0
  }

  /** On this machine. */
  hasRoom(lane: Lane): boolean {
    return this.#countActive(lane) < this.#slots(lane)
  }

  pause(): void {
    this.#pausedAt.set(now())
    this.#wake()
  }

  resume(): void {
    this.#pausedAt.set(null)
    this.#dependencies.holds.releaseUnavailable()
    this.#wake()
  }

  status(profileId: string): QueueStatus {
    const { items, holds, placement } = this.#dependencies
    // Runs in other Profiles take slots, but are not named.
    const running = items.running().filter((item) => item.profileId === profileId)
    const workers = placement.status(running)
    const laneStatus = (lane: Lane): LaneStatus => ({
      pending: items.of(profileId).countQueued(lane),
      active: this.#countActive(lane),
      maxConcurrency: this.#slots(lane),
    })
    const [solve, loop] = [laneStatus('solve'), laneStatus('loop')]
    return {
      paused: this.#pausedAt.get() !== null,
      pending: solve.pending + loop.pending,
      active: solve.active + loop.active + placement.countRunning(),
      maxConcurrency: solve.maxConcurrency + loop.maxConcurrency + countWorkerSlots(workers?.list ?? []),
      activeTasks: running.map((item) => ({
        taskId: item.id,
        number: labelOf(item),
        title: item.title,
        startedAt: item.startedAt,
      })),
      lanes: { solve, loop },
      holds: holds.list(),
      ...(workers && { workers }),
    }
  }

  /** What no queue could ever run, as it stands. */
  assertRunnable(item: Item, name: string): void {
    const { profiles, config, knowledge } = this.#dependencies
    if (item.projectSlug === null) {
      throw new HelmError(
        'wrong_state',
        `${name} is a draft. Give it a project with \`helm item assign\` first.`,
      )
    }
    profiles.requireProject(item.profileId, item.projectSlug)
    knowledge.recovery.assertSaved(item)
    const refusal =
      config.current.solver.sandbox && findUnconfinable(resolveSelection(item.selection, config.current))
    if (refusal) throw new HelmError('unsupported', refusal)
    this.#dependencies.placement.assertRunnable(item)
  }

  /** What keeps even an explicit start from happening right now. */
  findObstacle(item: Item): HelmError | null {
    const { runner, config, profiles, locks, placement } = this.#dependencies
    try {
      this.assertRunnable(item, labelOf(item))
      locks.assertFree(item)
    } catch (error) {
      if (error instanceof HelmError) return error
      throw error
    }
    const blockage = findBlockage(item)
    if (blockage) return blockage
    if (item.tracker?.readAt === null && !item.runContextEdited) {
      const cause = item.tracker.problem ? ` ${item.tracker.problem}` : ''
      return new HelmError(
        'provider_failed',
        `Its task has not been read from ${item.source?.provider} yet.${cause}`,
      )
    }
    if (placement.isForWorker(item)) return placement.findObstacle(item)
    if (resolveSelection(item.selection, config.current).workspace === 'main') {
      const { repoPath } = profiles.requireProject(item.profileId, item.projectSlug ?? '')
      if (
        runner.jobs.some((job) => job.selection.workspace === 'main' && job.project.repoPath === repoPath)
      ) {
        return new HelmError('busy', `Another agent is working in the Main checkout of ${item.projectSlug}.`)
      }
    }
    if (this.hasRoom(item.executionMode)) return null
    if (item.executionMode === 'loop')
      return new HelmError('lane_full', 'Another loop is running, and they take turns.')
    return new HelmError('lane_full', `All ${this.#slots('solve')} slots are in use (solver.concurrency).`)
  }

  /** Why an Item in Queue is not running; null when it is about to. */
  explainWait(item: Item): string | null {
    const { holds, config, profiles } = this.#dependencies
    if (item.status !== 'ready') return null
    const paused = 'The queue is paused; `helm queue resume` lets it run.'
    const pausedAt = this.#pausedAt.get()
    if (item.workMode !== 'agent') {
      const undecided = explainUndecided(item)
      return pausedAt === null ? undecided : `${undecided} The queue is paused.`
    }

    const blockage = findBlockage(item)
    const reasons = blockage ? [blockage.message] : []
    if (item.profileId !== profiles.active.id) reasons.push('Its Profile is not the active one.')
    const agentHolds = needsAgent(item) ? holds.on(resolveSelection(item.selection, config.current)) : []
    for (const { agent, until, message } of agentHolds) {
      reasons.push(
        until
          ? `${AGENTS[agent].label} is at its usage limit.`
          : `${message} Then run \`helm queue resume\`.`,
      )
    }
    if (pausedAt !== null && (item.nextRun?.askedAt ?? '') < pausedAt) reasons.push(paused)
    return reasons.join(' ') || (this.findObstacle(item)?.message ?? null)
  }

  #slots(lane: Lane): number {
    return lane === 'loop' ? LOOP_SLOTS : this.#dependencies.config.current.solver.concurrency
  }

  #countActive(lane: Lane): number {
    const { items, placement } = this.#dependencies
    if (lane === 'loop') return items.countRunning(lane)
    return items.countRunning(lane) - placement.countRunning() + (this.#scheduled?.countSlots() ?? 0)
  }

  /** Many changes in one tick cause one look, and a change during a look causes another. */
  #wake(): void {
    this.#looksAgain = true
    if (this.#isAdmitting) return
    this.#isAdmitting = true
    setImmediate(async () => {
      try {
        while (this.#looksAgain) {
          this.#looksAgain = false
          this.changed.emit()
          for (const lane of LANES) await this.#admit(lane)
        }
      } catch (error) {
        this.#dependencies.log.warn(
          `The queue could not start an Item and will try again: ${messageOf(error)}`,
        )
        setTimeout(() => this.#wake(), PAUSE_AFTER_ERROR).unref()
      } finally {
        this.#isAdmitting = false
      }
    })
  }

  async #admit(lane: Lane): Promise<void> {
    const { items, profiles, config, availability, holds, runner, namer, placement } = this.#dependencies
    const findRoom = () => ({ here: this.hasRoom(lane), onWorker: lane === 'solve' && placement.hasRoom() })
    let room = findRoom()
    if (!room.here && !room.onWorker) return
    const store = items.of(profiles.active.id)
    const mayStart = (item: Item): boolean => item.status === 'ready' && this.explainWait(item) === null

    for (const candidate of store.queued(lane, this.#pausedAt.get())) {
      const isForWorker = placement.isForWorker(candidate)
      if (!(isForWorker ? room.onWorker : room.here) || !mayStart(candidate)) continue
      const { agent, model } = resolveSelection(candidate.selection, config.current)
      const problem =
        !isForWorker &&
        needsAgent(candidate) &&
        (await availability.findProblem(agent, model, config.current.solver.command))
      if (!problem && namer.isDue(candidate)) return namer.name(candidate)
      // Anything may have happened while the agent was being asked.
      const item = store.require(candidate.id)
      if (problem) holds.holdUntilAvailable({ agent, model }, problem, true)
      else if (item.updatedAt === candidate.updatedAt && mayStart(item)) runner.begin(item, nextRunOf(item))
      room = findRoom()
    }
  }

  /** An Item's `waitingUntil` tells of its agent's hold, and ends with it. */
  #endWaitOf(agent: AgentName): void {
    const { items, holds, config, profiles } = this.#dependencies
    const waitingUntil = holds.limitedUntil(agent)
    for (const store of profiles.state.profiles.map(({ id }) => items.of(id))) {
      for (const item of store.deferred()) {
        const isConcerned = resolveSelection(item.selection, config.current).agent === agent
        if (isConcerned && item.waitingUntil !== waitingUntil) store.update(item.id, { waitingUntil })
      }
    }
  }
}

function explainUndecided(item: Item): string {
  if (!item.projectSlug) return 'It is a draft with no project.'
  const blockage = findBlockage(item)
  const how = blockage
    ? `enqueue ${labelOf(item)}\` lets it start in its turn.`
    : `start ${labelOf(item)}\` runs it.`
  return [blockage?.message, `It has not been handed to an agent; \`helm item ${how}`]
    .filter(Boolean)
    .join(' ')
}

/** An update from the base finds out whether it needs one, and waits for it only then. */
function needsAgent({ nextRun }: Item): boolean {
  return nextRun?.kind !== 'update_base'
}

export function nextRunOf(item: Item): NextRun {
  return (
    item.nextRun ??
    newRun(item.workspace?.headCommit ? 'retry' : 'solve', { instruction: item.unsentFollowUp })
  )
}
