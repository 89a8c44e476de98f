import type { Item } from '../items/item.ts'
import { HOUR } from '../platform/clock.ts'
import type { FullTicket } from '../workspaces/tickets.ts'
import { findForge } from './forges.ts'

/** The tickets of an Item's plan that are issues at its forge. None where the repository has no forge. */
export async function readForgeTickets({
  workspace,
  planDirName,
  kind,
  createdAt,
}: Item): Promise<FullTicket[]> {
  const forge = workspace && (await findForge(workspace.repoPath))
  // A planned Item's folder is named after it, so no issue can have named that earlier. The hour allows for clocks.
  const since = kind === 'loop' ? null : new Date(Date.parse(createdAt) - HOUR).toISOString()
  return forge && planDirName ? forge.planTickets(planDirName, since) : []
}
