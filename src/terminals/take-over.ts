import { mcpUrlOf } from '../agents/mcp.ts'
import { AGENTS } from '../agents/registry.ts'
import { type Attempts, sinceFreshStart } from '../evidence/attempts.ts'
import { type Item, labelOf } from '../items/item.ts'
import { wrongState } from '../items/lifecycle.ts'
import type { ItemLocks } from '../items/locks.ts'
import type { ItemStore, Items } from '../items/store.ts'
import { requireFolder } from '../items/workspace-folder.ts'
import type { DaemonInfo } from '../protocol/daemon.ts'
import { HelmError } from '../protocol/errors.ts'
import type { TakeOverRequest } from '../protocol/terminal-requests.ts'
import type { TerminalView } from '../protocol/terminals.ts'
import type { Terminals } from './terminals.ts'

export interface TakeOverDependencies {
  terminals: Terminals
  items: Items
  attempts: Attempts
  locks: ItemLocks
  info(): DaemonInfo
  /** Resolves once the run has stopped. */
  commands: { cancel(item: Item, store: ItemStore): Promise<void> }
}

/** Stops the Item's run, if it has one, and opens the same agent session for a person. */
export async function takeOver(
  { terminals, items, attempts, commands, locks, info }: TakeOverDependencies,
  profileId: string,
  request: TakeOverRequest,
): Promise<TerminalView> {
  const store = items.of(profileId)
  const item = store.require(request.item)
  // The queue would start an agent beside the person's.
  if (item.status === 'ready') throw wrongState(item, 'taken over', [])
  const { command, sessionId } = lastSession(item, attempts, mcpUrlOf(info().url))
  // Nothing is changed for a terminal that then can't be had.
  await terminals.assertCanOpen()

  const wasRunning = items.reload(item).status === 'running'
  if (wasRunning) await commands.cancel(items.reload(item), store)
  const stopped = items.reload(item)
  locks.assertFree(stopped)
  if (stopped.status === 'ready' || (wasRunning && stopped.status === 'cancelled')) {
    store.transition(item.id, 'setStatus', { to: 'active' })
  } else {
    requireFolder(stopped)
    // Else an automatic repair could start beside the person, or the clean-up take the worktree from under them.
    items.update(stopped, { workMode: 'manual', cleanupFrom: null })
  }

  // Two agents in one session would write over each other.
  const earlier = terminals
    .list(profileId)
    .terminals.find(
      (other) =>
        other.itemId === item.id &&
        other.command?.includes(sessionId) &&
        !other.closesAt &&
        other.live?.exit === null,
    )
  if (earlier && !wasRunning) return earlier
  return terminals.open(profileId, { ...request, name: labelOf(item), command })
}

/** With the command that opens it. */
function lastSession(
  item: Item,
  attempts: Attempts,
  mcpUrl: string,
): { sessionId: string; command: string[] } {
  const last = sinceFreshStart(attempts.of(item)).findLast(({ state }) => state.sessionId)
  if (last?.state.sessionId) {
    const { sessionId } = last.state
    const { agent, model, worker } = last.spec.job.selection
    if (worker) {
      throw new HelmError(
        'wrong_state',
        `The agent session of ${labelOf(item)} is on the worker ${worker.name}. \`helm term new --item ${labelOf(item)}\` opens a shell in its workspace here.`,
      )
    }
    const command = AGENTS[agent].resume?.(model, sessionId, mcpUrl)
    if (command) return { sessionId, command }
  }
  throw new HelmError(
    'wrong_state',
    `${labelOf(item)} has no agent session to take over. \`helm term new --item ${labelOf(item)}\` opens a shell in its workspace.`,
  )
}
