import { type Item, type NewItem, NO_TEXTS } from '../../items/item.ts'
import type { ItemStore } from '../../items/store.ts'
import type { Database } from '../../platform/database.ts'
import type { TaskContext } from '../../protocol/items.ts'
import { isUuid, type Status } from '../../protocol/values.ts'
import { derivedId, type Origin, sourceOf } from './identity.ts'
import type { Placement } from './placement.ts'
import type { FileStatus, Plan } from './plan.ts'

export interface Arrival {
  database: Database
  store: ItemStore
  origin: Origin
  time: string
}

const ITEM_STATUSES: Record<FileStatus, Status> = {
  planning: 'inbox',
  ready: 'ready',
  coding: 'active',
  blocked: 'active',
  review: 'review',
  done: 'done',
}

type State = Omit<NewItem, 'id' | 'kind' | 'title'>

/** No Item that is made here belongs to an agent, so none starts until a person says so. */
export function addPlanItem(plan: Plan, { projectSlug, baseRef }: Placement, arrival: Arrival): Item {
  const { database, store, origin, time } = arrival
  const ownId = plan.id.toLowerCase()
  // Ids are unique across Profiles, which a store can't see.
  const keepsId = isUuid(ownId) && !database.get('SELECT 1 FROM items WHERE id = ?', ownId)
  const state: State = origin === 'person' ? stateOf(plan, time) : { status: 'inbox', createdAt: time }
  const draft: NewItem = {
    id: keepsId ? ownId : derivedId(store.profileId, plan.id),
    kind: 'solve',
    title: plan.title,
    projectSlug,
    baseRef,
    planType: plan.type ?? null,
    source: sourceOf(plan, origin, store),
    captured: true,
    ...state,
  }
  const item = store.insert(draft, { ...NO_TEXTS, sourceTask: taskOf(plan, state) })
  const from = origin === 'person' ? plan.file : `the inbox folder, ${plan.file}`
  store.appendEvent(item, { type: 'item_imported', payload: { from } }, time)
  return item
}

function stateOf(plan: Plan, time: string): State {
  // A time in the future would hold the Item at the top of every list.
  const past = (date: Date | undefined): string | undefined =>
    date && (date < new Date(time) ? date.toISOString() : time)
  const createdAt = past(plan.createdAt ?? plan.stateUpdatedAt ?? plan.updatedAt) ?? time
  const updatedAt = past(plan.updatedAt ?? plan.stateUpdatedAt) ?? createdAt
  const since = past(plan.stateUpdatedAt) ?? updatedAt
  const status = ITEM_STATUSES[plan.status ?? 'planning']
  const common = { status, createdAt, updatedAt }
  switch (status) {
    case 'inbox':
      return common
    case 'ready':
      return { ...common, queuedAt: since }
    case 'active': {
      const blockedReason = plan.status === 'blocked' ? (plan.stateInfo ?? 'The plan gave no reason.') : null
      return { ...common, workMode: 'manual', startedAt: since, blockedReason }
    }
    default:
      return { ...common, completedAt: since, resultSummary: plan.completionNotes ?? null }
  }
}

/** Whatever has no field on the Item stays with its task. */
function taskOf(plan: Plan, state: State): TaskContext {
  const isStatusKept = ITEM_STATUSES[plan.status ?? 'planning'] === state.status
  const details = Object.entries({
    ...plan.otherFields,
    'Former number': plan.humanId,
    'Status in the file': isStatusKept ? undefined : plan.status,
    'State in the file': state.blockedReason ? undefined : plan.stateInfo,
    'Completion notes in the file': state.resultSummary ? undefined : plan.completionNotes,
  }).filter((detail): detail is [string, string] => Boolean(detail[1]))
  const metadata = details.length > 0 ? { metadata: Object.fromEntries(details) } : {}
  return { title: plan.title, description: plan.description, ...metadata }
}
