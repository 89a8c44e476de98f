import { draftItems, storeItems } from '../../items/create.ts'
import { type Item, labelOf } from '../../items/item.ts'
import { now } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import type { CreateItemRequest } from '../../protocol/requests.ts'
import type { ItemAction } from '../../protocol/schedules.ts'
import type { StoredSchedule } from '../schedule-store.ts'
import type { Launch } from './action.ts'

/** The Item and the end of the run are one transaction, so a restart files it once. */
export async function fileItem(launch: Launch, action: ItemAction): Promise<void> {
  const { run, prompt, items, profiles, config, dataFolder, endings, signal } = launch
  const store = items.of(run.profileId)
  const request: CreateItemRequest = {
    kind: 'solve',
    title: action.title ?? run.scheduleName,
    prompt,
    projectSlug: action.projectSlug,
    baseRef: action.baseRef,
    solverAgent: action.agent,
    solverModel: action.model,
    solverEffort: action.effort,
  }
  const drafts = await draftItems(request, store, profiles, config.current.solver.agent)
  signal.throwIfAborted()
  store.transaction(() => {
    const [item] = storeItems(drafts, request, store, dataFolder) as [Item]
    const payload = { by: `the schedule ${run.scheduleName}`, scheduleId: run.scheduleId }
    store.appendEvent(item, { type: 'item_filed', payload }, now())
    if (action.handToAgent) store.transition(item.id, 'enqueue')
    endings.end(run, { state: 'completed', detail: null }, { item: { id: item.id, number: labelOf(item) } })
  })
}

/** Those that it filed and that are still in Queue. */
export function countWaitingItems(database: Database, { id, profileId }: StoredSchedule): number {
  const waiting = `FROM items JOIN item_events ON item_id = items.id
    WHERE profile_id = ? AND status = 'ready' AND type = 'item_filed' AND payload ->> 'scheduleId' = ?`
  return database.count(waiting, profileId, id)
}
