import { labelOf } from '../../items/item.ts'
import type { Items } from '../../items/store.ts'
import { isInside, realPath } from '../../platform/files.ts'
import type { ApiContext } from '../../platform/http.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { TaskRecord } from '../../protocol/ledger/tasks.ts'
import { findWorkspace } from '../workspace.ts'
import type { TaskRecords } from './records.ts'

/** Who asks: a Profile, and for an agent in a run, its Item. */
export interface Requester {
  profileId: string
  item: TaskRecord['item']
}

/** Who asks about a folder. An agent is refused any that is outside its own workspace. */
export function requesterIn(context: ApiContext, folder: string, items: Items): Requester {
  const caller = context.get('caller')
  const profileId = context.get('profileId')
  if (caller.kind !== 'run') return { profileId, item: null }
  const item = items.of(profileId).require(caller.itemId)
  if (!item.workspace || !isInside(realPath(folder), realPath(item.workspace.path))) {
    throw new HelmError('forbidden', "A run's token only reaches its own workspace.")
  }
  return { profileId, item: { id: item.id, number: labelOf(item) } }
}

/** What a listing covers: one workspace, or without a folder the whole Profile. */
export function scopeOf(
  context: ApiContext,
  folder: string | undefined,
): { profileId: string; workspace?: string } {
  const profileId = context.get('profileId')
  return folder === undefined ? { profileId } : { profileId, workspace: findWorkspace(folder) }
}

/** The task that the route's `:id` names. */
export function taskOf(context: ApiContext, records: TaskRecords): TaskRecord {
  const task = records.require(context.get('profileId'), context.req.param('id') ?? '')
  assertMayReach(context, task)
  return task
}

/** An agent reaches only the commands that were run for its own Item. */
export function assertMayReach(context: ApiContext, task: TaskRecord): void {
  const caller = context.get('caller')
  if (caller.kind !== 'run' || (task.kind === 'command' && task.item?.id === caller.itemId)) return
  throw new HelmError('forbidden', "A run's token only reaches the commands that were run for its own Item.")
}
