import { randomUUID } from 'node:crypto'
import { baseBranchOf } from '../items/create.ts'
import { type Item, labelOf, NO_TEXTS, newTrackerLink, sourceContext } from '../items/item.ts'
import type { ItemStore, Items } from '../items/store.ts'
import { now } from '../platform/clock.ts'
import { asRefusal, PermanentFailure, RateLimited } from '../platform/failures.ts'
import { KeyedMutex } from '../platform/mutex.ts'
import type { Profiles } from '../profiles/profiles.ts'
import type { ProjectConfig } from '../protocol/config.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import type { ItemSource } from '../protocol/items.ts'
import { isWebAddress } from '../protocol/values.ts'
import type { Task, TaskDraft } from './providers/provider.ts'
import { type TaskReader, titleOf } from './task-reader.ts'
import type { Tracker, Trackers } from './trackers.ts'

export interface Arrival {
  item: Item
  isNew: boolean
}

interface Dependencies {
  items: Items
  profiles: Profiles
  trackers: Trackers
  reader: TaskReader
}

/** Gives each task at a tracker one Item in a Profile. A new one waits in Inbox for a person. */
export class Inbox {
  readonly #dependencies: Dependencies
  /** A poll must not find a task that Helm has just created before its Item points at it. */
  readonly #turns = new KeyedMutex()

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  async receive(tracker: Tracker, profileId: string, project: ProjectConfig, tasks: Task[]): Promise<void> {
    const store = this.#dependencies.items.of(profileId)
    const baseRef = tasks.some((task) => !findKnown(store, task)) ? await baseBranchOf(project) : null
    await this.#turns.run(profileId, async () =>
      store.transaction(() => {
        for (const task of tasks) {
          const known = findKnown(store, task)
          if (known) this.#noteChange(known, tracker, task)
          else this.#add(store, tracker, task, { projectSlug: project.slug, baseRef })
        }
      }),
    )
  }

  /** One task that a person names, whether or not it is watched. */
  async import(reference: string, store: ItemStore): Promise<Arrival> {
    const known = store.findBySource(reference)
    if (known) return { item: known, isNew: false }
    const { tracker, task, project } = await this.#find(reference, store.profileId)
    const before = findKnown(store, task)
    if (!before && !project) {
      throw new HelmError(
        'unknown_project',
        `That task is in ${task.place}, which is none of this Profile's projects. Add it to the provider's projects.`,
      )
    }
    if (project) await this.receive(tracker, store.profileId, project, [task])
    return { item: before ?? store.require(findKnown(store, task)?.id ?? ''), isNew: !before }
  }

  /** Creates a task from an Item that was handed in, and points the Item at it. */
  promote(requested: Item, providerId: string | undefined, store: ItemStore): Promise<void> {
    return this.#turns.run(store.profileId, async () => {
      const item = store.require(requested.id)
      if (!item.captured || item.tracker) {
        const reason = item.tracker ? `already has a task at ${item.source?.provider}` : 'was not ingested'
        throw new HelmError('wrong_state', `${labelOf(item)} ${reason}, so no task is created from it.`)
      }
      const { tracker, place } = await this.#findHome(item, providerId)
      const draft = {
        title: item.title,
        description: sourceContext(item, store.texts(item)).description ?? '',
      }
      const task = await createTask(tracker, place, draft)
      const changes = {
        source: sourceOf(tracker, task),
        tracker: newTrackerLink(tracker.id, task.key, { readAt: now() }),
      }
      store.update(item.id, changes, {
        type: 'source_task_created',
        payload: { externalId: task.externalId },
      })
    })
  }

  #add(
    store: ItemStore,
    tracker: Tracker,
    task: Task,
    placement: Pick<Item, 'projectSlug' | 'baseRef'>,
  ): void {
    const draft = {
      id: randomUUID(),
      kind: 'solve',
      status: 'inbox',
      title: titleOf(task),
      ...placement,
      source: sourceOf(tracker, task),
      tracker: newTrackerLink(tracker.id, task.key, { changedAt: task.changedAt }),
      createdAt: now(),
    } as const
    const item = store.insert(draft, NO_TEXTS)
    store.appendEvent(
      item,
      { type: 'item_received', payload: { from: tracker.provider.label } },
      item.createdAt,
    )
    this.#dependencies.reader.readLater(item)
  }

  #noteChange(item: Item, tracker: Tracker, task: Task): void {
    const { items, reader } = this.#dependencies
    const link = item.tracker
    if (link?.key !== task.key || link.changedAt === task.changedAt) return

    const changes = { tracker: { ...link, changedAt: task.changedAt } }
    if (item.source?.externalId === task.externalId) items.of(item.profileId).updateQuietly(item.id, changes)
    else items.update(item, { ...changes, source: sourceOf(tracker, task) })
    if (item.status === 'inbox') reader.readLater(item)
  }

  async #find(
    reference: string,
    profileId: string,
  ): Promise<{ tracker: Tracker; task: Task; project: ProjectConfig | undefined }> {
    const trackers = this.#dependencies.trackers.all()
    let failure: unknown
    for (const tracker of trackers) {
      try {
        const projects = await this.#projectsByPlace(tracker, profileId)
        const task = await tracker.gate.pass(() => tracker.provider.find(reference, [...projects.keys()]))
        if (task) return { tracker, task, project: projects.get(task.place) }
      } catch (error) {
        failure ??= error
      }
    }
    if (failure) throw asRefusal(failure, 'provider_failed')
    const advice =
      trackers.length > 0 ? 'shows which are watched' : 'has none; add one with `helm provider add`'
    throw new HelmError(
      'not_found',
      `No provider knows the task "${reference}". \`helm provider list\` ${advice}.`,
    )
  }

  async #projectsByPlace({ provider }: Tracker, profileId: string): Promise<Map<string, ProjectConfig>> {
    const byPlace = new Map<string, ProjectConfig>()
    for (const project of this.#dependencies.profiles.projectsOf(profileId)) {
      const place = await provider.placeOf(project).catch(() => null)
      if (place && !byPlace.has(place)) byPlace.set(place, project)
    }
    return byPlace
  }

  async #findHome(item: Item, providerId: string | undefined): Promise<{ tracker: Tracker; place: string }> {
    const { trackers, profiles } = this.#dependencies
    const project = profiles.requireProject(item.profileId, item.projectSlug ?? '')
    for (const tracker of trackers.all().filter(({ id }) => id === (providerId ?? id))) {
      const place = await tracker.provider.placeOf(project)
      if (place) return { tracker, place }
    }
    const which = providerId ? `There is no provider "${providerId}" that` : 'No provider'
    throw new HelmError('unsupported', `${which} serves ${project.slug}. \`helm provider list\` shows them.`)
  }
}

async function createTask({ gate, provider }: Tracker, place: string, draft: TaskDraft): Promise<Task> {
  try {
    return await gate.pass(() => provider.create(place, draft))
  } catch (error) {
    if (error instanceof PermanentFailure || error instanceof RateLimited) {
      throw asRefusal(error, 'provider_failed')
    }
    const caution = `The task may have been created all the same, so look in ${place} before you try again.`
    throw new HelmError('provider_failed', `${messageOf(error)} ${caution}`)
  }
}

/** An external id can pass to another task, as when a repository is made anew. A key can't. */
function findKnown(store: ItemStore, task: Task): Item | undefined {
  const namesake = store.findBySource(task.externalId)
  return store.findBySource(task.key) ?? (namesake?.tracker ? undefined : namesake)
}

function sourceOf({ provider }: Tracker, { externalId, url }: Task): ItemSource {
  return { provider: provider.label, externalId, ...(url && isWebAddress(url) ? { url } : {}) }
}
