import type { AgentAvailability } from '../agents/availability.ts'
import type { Repair, RepairRuns } from '../delivery/watch/repairs.ts'
import type { Attempts } from '../evidence/attempts.ts'
import { draftItems, storeItems } from '../items/create.ts'
import {
  type BaseUpdate,
  completeItem,
  type Item,
  type ItemSelection,
  labelOf,
  type NextRun,
  newRun,
} from '../items/item.ts'
import { assertCan, type TransitionName } from '../items/lifecycle.ts'
import type { ItemStore, Items } from '../items/store.ts'
import { now } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { HelmError } from '../protocol/errors.ts'
import type {
  CreateItemRequest,
  FollowUpRequest,
  RetryRequest,
  SelectionRequest,
  StartRequest,
} from '../protocol/requests.ts'
import { CANCELLED_BY_USER, STATUS_NAMES } from '../protocol/values.ts'
import { answerRun } from './answer.ts'
import { assertCanStartAfresh, choicesOf, withChoices } from './choices.ts'
import { continuationOf, wasCutShort } from './continuation.ts'
import { resolveSelection } from './freeze.ts'
import { assertCanLoop } from './loops.ts'
import { type BranchNamer, nextRunOf, type Queue } from './queue.ts'
import type { Runner } from './runner.ts'

interface Dependencies {
  dataFolder: string
  items: Items
  queue: Queue
  runner: Runner
  attempts: Attempts
  profiles: Profiles
  config: ConfigFile
  availability: AgentAvailability
  namer: BranchNamer
  /** Asks git whether the blockers that are Done have landed. */
  releases: { look(item: Item): Promise<void> }
}

/** The commands that hand an Item to an agent or take it back. A refused one changes nothing. */
export class RunCommands implements RepairRuns {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  async create(request: CreateItemRequest, store: ItemStore): Promise<Item[]> {
    const { profiles, queue, config, dataFolder } = this.#dependencies
    const drafts = await draftItems(request, store, profiles, config.current.solver.agent)
    if (!request.run) return storeItems(drafts, request, store, dataFolder)

    const candidates = drafts.map((draft) =>
      completeItem({ ...draft, dependsOn: request.dependsOn ?? [], number: 0, profileId: store.profileId }),
    )
    for (const candidate of candidates) {
      queue.assertRunnable(candidate, 'The Item')
      await this.#assertAgentReady(candidate)
      if (candidate.executionMode === 'loop') await this.#assertCanLoop(candidate)
    }
    const nextRun = newRun('solve', { askedAt: request.run === 'now' ? now() : null })
    const queued = store.transaction(() =>
      storeItems(drafts, request, store, dataFolder).map((item) =>
        store.transition(item.id, 'enqueue', { changes: { nextRun } }),
      ),
    )
    for (const item of queued) this.#startIfFree(item)
    return queued.map((item) => store.require(item.id))
  }

  /** Starts at once, even while the queue is paused or the agent is held. */
  async start(requested: Item, request: StartRequest, store: ItemStore): Promise<void> {
    const { queue, runner, releases } = this.#dependencies
    if (requested.status === 'active' && requested.question) {
      throw new HelmError(
        'wrong_state',
        `${labelOf(requested)} has a question. \`helm item answer\` lets it go on.`,
      )
    }
    await releases.look(requested)
    const item = await this.#prepare(store.require(requested.id), 'start', request, store)
    const obstacle = queue.findObstacle(item)
    if (obstacle) {
      const advice = `\`helm item enqueue ${labelOf(item)}\` starts it as soon as it can run.`
      throw new HelmError(obstacle.code, `${obstacle.message} ${advice}`)
    }
    runner.begin(item, { ...nextRunOf(item), askedAt: now() })
  }

  async enqueue(requested: Item, request: StartRequest, store: ItemStore): Promise<void> {
    const item = await this.#prepare(requested, 'enqueue', request, store)
    const { nextRun, waitingUntil } = item
    // An Item that is already in line keeps its place, and the run that it waits for.
    const isInLine = item.status === 'ready' && item.workMode === 'agent'
    const place = isInLine
      ? { nextRun, queuedAt: item.queuedAt, waitingUntil: request.solverAgent ? null : waitingUntil }
      : {}
    store.transition(item.id, 'enqueue', { changes: { ...choicesOf(item), ...place } })
  }

  async retry(requested: Item, request: RetryRequest, store: ItemStore): Promise<void> {
    const item = await this.#prepare(requested, 'retry', request, store)
    const fresh = request.fresh ?? false
    if (fresh) assertCanStartAfresh(item)
    const nextRun = newRun(item.workspace ? 'retry' : 'solve', { fresh, instruction: item.unsentFollowUp })
    store.transition(item.id, 'retry', {
      changes: { ...choicesOf(item), nextRun },
      payload: { fresh },
    })
  }

  followUp(item: Item, request: FollowUpRequest, store: ItemStore): Promise<void> {
    return this.followUpWith(item, request, store, () => request.prompt)
  }

  /** `takePrompt` is called in the transaction that accepts the follow-up. */
  async followUpWith(
    requested: Item,
    request: SelectionRequest,
    store: ItemStore,
    takePrompt: (item: Item) => string,
  ): Promise<void> {
    const item = await this.#prepare(requested, 'followUp', request, store)
    if (!item.workspace) {
      throw new HelmError('wrong_state', `${labelOf(item)} has no run to follow up. Use \`retry\` to run it.`)
    }
    if (request.solverWorkspace && request.solverWorkspace !== item.workspace.mode) {
      throw new HelmError(
        'invalid_input',
        'A follow-up stays where the work is. Use `retry` to change the workspace.',
      )
    }
    const queued = store.transaction(() =>
      this.#queueContinuation(item, newRun('follow_up', { instruction: takePrompt(item) }), store),
    )
    this.#startIfFree(queued)
  }

  /** Continues an Attempt that was cut short, in the same agent session. */
  async resume(requested: Item, request: SelectionRequest, store: ItemStore): Promise<void> {
    const item = await this.#prepare(requested, 'followUp', request, store)
    const { unsentFollowUp } = item
    const attempt = this.#dependencies.attempts.current(item)
    if (unsentFollowUp && attempt?.state.ending?.outcome === 'asked') {
      return this.#startIfFree(this.#queueContinuation(item, answerRun(attempt, unsentFollowUp), store))
    }
    if (unsentFollowUp) return this.followUp(item, { ...request, prompt: unsentFollowUp }, store)
    if (!wasCutShort(attempt)) {
      throw new HelmError(
        'wrong_state',
        `${labelOf(item)} has no interrupted run. Use \`follow-up\` or \`retry\`.`,
      )
    }
    // A person's decision to go on comes with a new budget.
    this.#startIfFree(this.#queueContinuation(item, { ...continuationOf(attempt), spentUsd: 0 }, store))
  }

  /** The agent need not be ready, since a clean merge does not start it. */
  updateBase({ id }: Item, baseUpdate: BaseUpdate, store: ItemStore): void {
    const item = store.require(id)
    assertCan(item, 'updateBase')
    this.#dependencies.queue.assertRunnable(item, labelOf(item))
    if (item.delivery?.state === 'pending') {
      throw new HelmError('busy', `${labelOf(item)} is on its way to a pull request. Wait for that to end.`)
    }
    // A follow-up can't be sent while the branch conflicts with a blocker's work, which only an update resolves.
    if (item.unsentFollowUp && Object.keys(item.landed).length === 0) {
      throw new HelmError(
        'wrong_state',
        `${labelOf(item)} has a follow-up that was never sent. \`resume\` it first.`,
      )
    }
    const instruction = `Merge ${item.baseRef} into the branch.`
    const changes = {
      selection: this.#selectionToContinue(item),
      nextRun: newRun('update_base', { instruction, baseUpdate, askedAt: now() }),
    }
    this.#startIfFree(store.transition(id, 'updateBase', { changes, payload: { base: item.baseRef } }))
  }

  async cancel(item: Item, store: ItemStore): Promise<void> {
    if (item.status === 'running') await this.#dependencies.runner.cancel(item)
    else if (item.nextRun?.mending) await this.dropRepair(item, CANCELLED_BY_USER)
    else if (item.nextRun?.baseUpdate) {
      store.transition(item.id, 'dropUpdate', { payload: { reason: CANCELLED_BY_USER } })
    } else if (item.status === 'inbox' || item.status === 'ready') {
      store.transition(item.id, 'cancel')
    } else {
      const advice =
        item.status === 'cancelled' ? '' : ` To drop it, run \`helm item status ${labelOf(item)} cancelled\`.`
      throw new HelmError(
        'wrong_state',
        `${labelOf(item)} is in ${STATUS_NAMES[item.status]}, with no run to cancel.${advice}`,
      )
    }
  }

  /** One that nobody asked for is a part of the run before it: a pause holds it if it would have held that. */
  queueRepair(item: Item, repair: Repair): void {
    const { items, attempts } = this.#dependencies
    const { instruction, mending, summary } = repair
    const askedAt = mending.isRequested ? now() : (attempts.current(item)?.spec.run.askedAt ?? null)
    const changes = {
      selection: this.#selectionToContinue(item),
      nextRun: newRun('pr_repair', { instruction, mending, askedAt }),
    }
    items
      .of(item.profileId)
      .transition(item.id, 'mend', { changes, payload: { summary, causes: mending.causes } })
  }

  async dropRepair(item: Item, reason: string): Promise<void> {
    const { items, runner } = this.#dependencies
    if (item.mending) return runner.cancel(item, reason)
    const { nextRun, repairs } = item
    if (!nextRun?.mending) return
    // One that never began does not count towards the limit.
    const isRefunded = repairs && nextRun.kind === 'pr_repair' && !nextRun.mending.isRequested
    const changes = isRefunded ? { repairs: { ...repairs, used: repairs.used - 1 } } : {}
    items.of(item.profileId).transition(item.id, 'withdraw', { changes, payload: { reason } })
  }

  /** The conversation belongs to its agent and workspace, whatever the defaults have become since. */
  #selectionToContinue(item: Item): ItemSelection {
    const last = this.#dependencies.attempts.current(item)?.spec.job.selection
    const resolved = resolveSelection(item.selection, this.#dependencies.config.current)
    const selection = { ...item.selection }
    if (last && last.agent !== resolved.agent) selection.agent ??= last.agent
    if (item.workspace && item.workspace.mode !== resolved.workspace) {
      selection.workspace = item.workspace.mode
    }
    const needsThisMachine = item.workspace?.mode === 'main' || item.executionMode === 'loop'
    if (needsThisMachine && resolved.solver === 'worker') selection.solver ??= 'default'
    return selection
  }

  #queueContinuation(item: Item, run: NextRun, store: ItemStore): Item {
    const selection = this.#selectionToContinue(item)
    const unsentFollowUp = run.kind === 'follow_up' || run.kind === 'answer' ? run.instruction : null
    const changes = { selection, unsentFollowUp, nextRun: { ...run, askedAt: now() } }
    const payload =
      run.kind === 'follow_up' ? { prompt: run.instruction } : { prompt: 'Resume the interrupted run' }
    return store.transition(item.id, 'followUp', { changes, payload })
  }

  #startIfFree(item: Item): void {
    const { queue, runner, namer } = this.#dependencies
    // One whose branch has yet to be named is left to the queue, which no pause holds for it.
    if (queue.explainWait(item) === null && !namer.isDue(item)) runner.begin(item, nextRunOf(item))
  }

  /** Checks all that can be checked, and gives the Item as it stands afterwards, with the new selection. */
  async #prepare(
    requested: Item,
    command: TransitionName,
    request: StartRequest,
    store: ItemStore,
  ): Promise<Item> {
    const check = (item: Item): Item => {
      assertCan(item, command)
      const chosen = withChoices(item, request)
      // What continues a run stays in that run's workspace.
      const selection = command === 'followUp' ? this.#selectionToContinue(chosen) : chosen.selection
      this.#dependencies.queue.assertRunnable({ ...chosen, selection }, labelOf(item))
      return chosen
    }
    const { namer } = this.#dependencies
    const checked = check(requested)
    await this.#assertAgentReady(checked)
    if (command !== 'followUp' && checked.executionMode === 'loop') await this.#assertCanLoop(checked)
    if (command === 'start' && namer.isDue(checked)) await namer.name(checked)
    return check(store.require(requested.id))
  }

  #assertCanLoop(item: Item): Promise<void> {
    const { profiles, config } = this.#dependencies
    const { repoPath } = profiles.requireProject(item.profileId, item.projectSlug ?? '')
    return assertCanLoop(item, resolveSelection(item.selection, config.current), repoPath, config.current)
  }

  async #assertAgentReady({ selection }: Pick<Item, 'selection'>): Promise<void> {
    const { availability, config } = this.#dependencies
    const { agent, model, solver } = resolveSelection(selection, config.current)
    // The queue asks the workers.
    if (solver === 'worker') return
    const problem = await availability.findProblem(agent, model, config.current.solver.command)
    if (problem) throw new HelmError('agent_unavailable', problem)
  }
}
