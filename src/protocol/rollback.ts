import type { Attempt } from './attempts.ts'
import { type Call, itemPath } from './call.ts'
import type { ItemReply } from './items.ts'
import { listSome } from './text.ts'

export interface RollbackReply extends ItemReply {
  rollback: {
    attempt: number
    /** Where the branch stands now. */
    commit: string
    /** The checkpoint of the files as they were before the rollback. */
    replaced: string
    /** Uncommitted paths that no checkpoint could hold, and that are as they were before the rollback. */
    remains: string[]
  }
}

export function describeRemains(remains: string[]): string {
  return `${listSome(remains)}. No checkpoint holds that, so it is still there, uncommitted, and the next run may commit it.`
}

/** By default to before the latest Attempt. */
export function rollBack(call: Call, reference: string, attempt?: Attempt['number']): Promise<RollbackReply> {
  return call('POST', `${itemPath(reference)}/rollback`, { attempt })
}
