import { isDeepStrictEqual } from 'node:util'
import { AGENTS } from '../agents/registry.ts'
import { type Item, labelOf } from '../items/item.ts'
import { MINUTE } from '../platform/clock.ts'
import type { Selection } from '../protocol/attempts.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import type { Terminals } from '../terminals/terminals.ts'
import { planFolder } from '../workspaces/names.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import { PROMPT_FILE } from './plan-folder.ts'
import type { OpenedSession, PlanningSession, Spawner } from './spawners/spawner.ts'
import { withinLimit } from './spawners/time-limit.ts'

export interface PreparedPlan {
  item: Item
  workspace: Workspace
  planDirName: string
  selection: Selection
}

export function describeSession(
  { item, workspace, planDirName, selection }: PreparedPlan,
  terminals: Terminals,
  mcpUrl: string,
): PlanningSession {
  const { agent, model } = selection
  const message = `Read ${planFolder(planDirName)}/${PROMPT_FILE} and follow it.`
  // Only a Helm terminal has a token with which to connect.
  const argvWith = (url: string | undefined): string[] =>
    AGENTS[agent].interactive?.(model, message, url) ?? []
  return {
    item: { id: item.id, number: labelOf(item), title: item.title },
    folder: workspace.path,
    repoPath: workspace.repoPath,
    branch: workspace.branch,
    planDirName,
    agent,
    model,
    argv: argvWith(undefined),
    async openTerminal(command = argvWith(mcpUrl)) {
      await terminals.supervisor.settled()
      const earlier = item.claimedBy ? terminals.store.find(item.claimedBy) : undefined
      const isThatSession =
        earlier?.itemId === item.id &&
        terminals.holdsAgent(earlier) &&
        isDeepStrictEqual(earlier.command, command)
      return isThatSession
        ? earlier
        : terminals.open(item.profileId, { item: item.id, name: `Plan ${labelOf(item)}`, command })
    },
  }
}

/** An adapter is somebody else's code, so its answer is checked. */
export async function openSession(
  name: string,
  spawner: Spawner,
  session: PlanningSession,
): Promise<OpenedSession> {
  try {
    const opened: Partial<OpenedSession> | undefined = await withinLimit(MINUTE, spawner.open(session))
    return {
      hint: typeof opened?.hint === 'string' ? opened.hint : `The session is open in ${name}.`,
      terminalId: typeof opened?.terminalId === 'string' ? opened.terminalId : undefined,
    }
  } catch (error) {
    const isHelms = error instanceof HelmError
    const message = `${session.item.number} is ready to be planned, but the spawner "${name}" failed. ${messageOf(error)}`
    const sessionMayExist = !isHelms || error.extra.sessionMayExist === true
    throw new HelmError(isHelms ? error.code : 'unavailable', message, { sessionMayExist })
  }
}
