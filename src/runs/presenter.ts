import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { findForge } from '../delivery/forges.ts'
import { mayGetLatePull } from '../delivery/watch/late-pulls.ts'
import { type Attempts, promptOf, type StoredAttempt } from '../evidence/attempts.ts'
import { agentStepOf } from '../evidence/logs.ts'
import { observeEvents } from '../evidence/observed-events.ts'
import type { Timeline } from '../evidence/timeline.ts'
import { type Item, labelOf } from '../items/item.ts'
import { loopSettingsOf } from '../items/loop-settings.ts'
import { toRow } from '../items/row.ts'
import type { Items } from '../items/store.ts'
import type { Knowledge } from '../knowledge/knowledge.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { type ApiContext, mayReadKnowledge } from '../platform/http.ts'
import { readTail } from '../platform/text-pages.ts'
import type { ItemDetail, ItemReply, Neighbour, RunObservation } from '../protocol/items.ts'
import { allProviders, mayServe } from '../protocol/provider-config.ts'
import { readPlanArtifacts } from '../workspaces/plan-files.ts'
import { wasCutShort } from './continuation.ts'
import { viewOkenaWorkspace } from './okena/workspace-view.ts'
import type { Queue } from './queue.ts'

const OBSERVED_EVENTS = 200
const OBSERVED_LOG_BYTES = 20_000

interface Dependencies {
  items: Items
  attempts: Attempts
  timeline: Timeline
  queue: Queue
  config: ConfigFile
  knowledge: Knowledge
}

/** Builds the replies about one Item, which add its run and its place in the queue to the list row. */
export class ItemPresenter {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  reply(item: Item, context: ApiContext): ItemReply {
    const { items, attempts, timeline, queue, config, knowledge } = this.#dependencies
    const row = toRow(item)
    const attempt = attempts.current(item)
    const isWithheld = !mayReadKnowledge(context) && knowledge.store.hasSnapshot(item.id)
    const events = observeEvents(
      items.of(item.profileId).events(item, OBSERVED_EVENTS),
      timeline.latest(item, OBSERVED_EVENTS),
    )
    return {
      ...row,
      solveInputSnapshot: attempt && !isWithheld ? promptOf(attempt) : null,
      runObservation: {
        ...row.runObservation,
        events,
        log: attempt && !isWithheld ? this.#logOf(attempt) : row.runObservation.log,
      },
      canCreateSourceTask:
        item.captured &&
        item.tracker === null &&
        allProviders(config.current).some((provider) => mayServe(provider, item.projectSlug ?? '')),
      waitingFor: queue.explainWait(item),
      canResume:
        ['review', 'failed', 'cancelled'].includes(item.status) &&
        (wasCutShort(attempt) || item.unsentFollowUp !== null),
      unsentFollowUp: item.unsentFollowUp,
    }
  }

  async detail(requested: Item, context: ApiContext): Promise<ItemDetail> {
    const [mergesLocally, okenaWorkspace] = await Promise.all([
      hasNoForge(requested),
      viewOkenaWorkspace(requested, this.#dependencies.config.current),
    ])
    const item = this.#dependencies.items.reload(requested)
    const store = this.#dependencies.items.of(item.profileId)
    const { prompt, sourceTask } = store.texts(item)
    return {
      ...this.reply(item, context),
      ...(mayReadKnowledge(context) && this.#dependencies.knowledge.evidenceOf(item)),
      mergesLocally,
      blockers: item.dependsOn.map((id) => asNeighbour(store.require(id))),
      dependants: store.dependants(item).map(asNeighbour),
      loop: item.kind === 'loop' ? loopOf(item) : null,
      prompt,
      sourceTask,
      planArtifacts: this.#planOf(item, context),
      okenaWorkspace,
    }
  }

  /** A planning agent may have quoted its brief. */
  #planOf(item: Item, context: ApiContext): ItemDetail['planArtifacts'] {
    const { workspace, planDirName } = item
    const plan = workspace && planDirName ? readPlanArtifacts(workspace.path, planDirName) : []
    if (plan.length === 0 || mayReadKnowledge(context)) return plan
    const removeQuotes = this.#dependencies.knowledge.discretion.removerFor(item)
    return plan.map(({ name, content }) => ({ name, content: removeQuotes(content) }))
  }

  #logOf(attempt: StoredAttempt): RunObservation['log'] {
    const path = join(this.#dependencies.attempts.folderOf(attempt), agentStepOf(attempt), 'stdout')
    const { content, offset } = readTail(path, OBSERVED_LOG_BYTES)
    const available = existsSync(path)
    return { path: available ? path : null, available, content, truncated: offset > 0 }
  }
}

function loopOf(item: Item): ItemDetail['loop'] {
  const { prdPath, mode = 'once', iterations = null, engine = null } = loopSettingsOf(item)
  return { prdPath, mode, iterations, engine }
}

function asNeighbour(item: Item): Neighbour {
  return { id: item.id, number: labelOf(item), title: item.displayName ?? item.title, status: item.status }
}

/** Work that was held back never got as far as looking for a forge. */
async function hasNoForge(item: Item): Promise<boolean> {
  if (!item.workspace || !mayGetLatePull(item)) return item.delivery?.state === 'local'
  return (await findForge(item.workspace.repoPath).catch(() => null)) === null
}
