import type { TaskListing } from '../../protocol/ledger/tasks.ts'
import { color, safe } from '../output.ts'

/** Ends a sentence that says there is nothing. */
export function describeScope({ workspace }: { workspace: string | null }): string {
  return workspace === null ? 'in this Profile.' : `in ${safe(workspace)}. --all covers every workspace.`
}

export function describeRest({ tasks, summary }: TaskListing): string[] {
  return describeMore(summary.tasks - tasks.length)
}

export function describeMore(rest: number): string[] {
  return rest > 0 ? [color.dim(`And ${rest} more. --limit shows them.`)] : []
}
