import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { mcpUrlOf } from '../agents/mcp.ts'
import { AGENTS } from '../agents/registry.ts'
import { removeStaleBrief, writeBrief } from '../execution/knowledge/files.ts'
import { copyAttachments, describeTask, fenceTask } from '../execution/task.ts'
import { attachmentFolder } from '../items/attachments.ts'
import { applySelection, type Item, labelOf, taskContext } from '../items/item.ts'
import { assertCan } from '../items/lifecycle.ts'
import type { ItemLocks } from '../items/locks.ts'
import type { Items } from '../items/store.ts'
import type { Knowledge } from '../knowledge/knowledge.ts'
import { now } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { describeMissingProgram, findProgram } from '../platform/environment.ts'
import type { Profiles } from '../profiles/profiles.ts'
import type { Selection } from '../protocol/attempts.ts'
import type { DaemonInfo } from '../protocol/daemon.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import type { PlanReply } from '../protocol/items.ts'
import type { PlanRequest } from '../protocol/requests.ts'
import { resolveSelection } from '../runs/freeze.ts'
import { openItemWorkspace } from '../runs/item-workspace.ts'
import type { BranchNamer } from '../runs/queue.ts'
import type { Terminals } from '../terminals/terminals.ts'
import { noteCopies } from '../workspaces/copy-files.ts'
import { excludeFiles } from '../workspaces/excludes.ts'
import { planDirNameFor, planFolder } from '../workspaces/names.ts'
import { fetchPlanningBrief } from './brief.ts'
import { writePlanFolder } from './plan-folder.ts'
import { describeSession, openSession, type PreparedPlan } from './session.ts'
import type { Spawners } from './spawners/registry.ts'
import type { Spawner } from './spawners/spawner.ts'

interface Dependencies {
  items: Items
  profiles: Profiles
  locks: ItemLocks
  config: ConfigFile
  namer: BranchNamer
  knowledge: Knowledge
  spawners: Spawners
  terminals: Terminals
  dataFolder: string
  info(): DaemonInfo
}

/** Claims an Item for a person, prepares its workspace, and has a spawner open the agent there. */
export class Planner {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  async plan(item: Item, request: PlanRequest): Promise<PlanReply> {
    const { items, locks, config, spawners } = this.#dependencies
    // Work that has begun stays where it is.
    const chosen = { ...item.selection, workspace: item.workspace?.mode ?? item.selection.workspace }
    const selection = resolveSelection(applySelection(chosen, request), config.current)
    assertPlannable(item, selection)
    const name = request.spawner ?? item.spawner ?? config.current.spawner.name

    return locks.hold(item, 'prepared for planning', async () => {
      const spawner = await spawners.require(name)
      try {
        return await this.#spawn(await this.#prepare(item, selection), name, spawner)
      } catch (error) {
        items.update(item, {}, { type: 'planning_failed', payload: { error: messageOf(error) } })
        throw error
      }
    })
  }

  async #spawn(plan: PreparedPlan, name: string, spawner: Spawner): Promise<PlanReply> {
    const { items, terminals, info } = this.#dependencies
    const { item, planDirName, selection } = plan
    const folder = plan.workspace.path
    const session = describeSession(plan, terminals, mcpUrlOf(info().url))
    const { hint, terminalId = null } = await openSession(name, spawner, session)
    if (terminalId && items.reload(item).status === 'active') items.update(item, { claimedBy: terminalId })
    return {
      worktreePath: folder,
      branchName: item.workspace?.branch ?? null,
      planDirName,
      readmePath: join(folder, planFolder(planDirName), 'README.md'),
      spawner: name,
      solverAgent: selection.agent,
      hint,
      terminalId,
    }
  }

  async #prepare(requested: Item, selection: Selection): Promise<PreparedPlan> {
    const { items, config, namer, knowledge, dataFolder } = this.#dependencies
    items.update(requested, {}, { type: 'planning_started' })
    if (
      namer.isDue({ ...requested, selection: { ...requested.selection, workspace: selection.workspace } })
    ) {
      await namer.name(requested)
    }
    const item = items.reload(requested)
    const store = items.of(item.profileId)
    const task = taskContext(item, store.texts(item))
    const brief = await fetchPlanningBrief(knowledge.briefs, item, task)
    const notices: string[] = []
    const wanted = { mode: selection.workspace, notify: (text: string) => notices.push(text) }
    const workspace = await openItemWorkspace(item, wanted, this.#dependencies)

    const planDirName = item.planDirName ?? planDirNameFor(item)
    const sidecars = { workspacePath: workspace.path, planDirName }
    await (brief ? writeBrief(sidecars, brief, randomUUID()) : removeStaleBrief(sidecars))
    const text = item.source ? fenceTask(describeTask(task), randomUUID()) : describeTask(task)
    const written = writePlanFolder(workspace.path, {
      number: labelOf(item),
      planDirName,
      task: text,
      hasBrief: brief !== null,
    })
    copyAttachments(task, attachmentFolder(dataFolder, item), workspace.path)
    // A task may hold private comments, which must not reach a pull request.
    await excludeFiles(workspace.repoPath, written)

    const runsElsewhere = resolveSelection(item.selection, config.current).workspace !== workspace.mode
    const changes = {
      planDirName,
      plannedAt: now(),
      // Its planning session may be the one that has asked.
      question: item.question?.terminalId ? item.question : null,
      workspace: { ...workspace, copied: noteCopies(workspace, written) },
      selection: runsElsewhere ? { ...item.selection, workspace: workspace.mode } : item.selection,
    }
    const planned = store.transition(item.id, 'plan', { changes, payload: { notice: notices.join(' ') } })
    return { item: planned, workspace, planDirName, selection }
  }
}

function assertPlannable(item: Item, selection: Selection): void {
  assertCan(item, 'plan')
  const refuse = (reason: string): HelmError =>
    new HelmError('wrong_state', `${labelOf(item)} can't be planned: ${reason}`)
  if (item.kind === 'loop') throw refuse('it is a loop, which has its spec.')
  if (item.projectSlug === null) {
    throw refuse('it is a draft. Give it a project with `helm item assign` first.')
  }
  if (!AGENTS[selection.agent].interactive) {
    throw refuse('the "command" agent holds no conversation. Name another.')
  }
  const { program, installHint } = AGENTS[selection.agent]
  if (!findProgram(program)) {
    throw new HelmError('agent_unavailable', `${describeMissingProgram(program)} Install it: ${installHint}`)
  }
  if (item.workspace && item.workspace.mode !== selection.workspace) {
    throw refuse(`its work is in ${item.workspace.path} already.`)
  }
  if (item.tracker?.readAt === null && !item.runContextEdited) {
    throw new HelmError(
      'provider_failed',
      `The task of ${labelOf(item)} could not be read. ${item.tracker.problem ?? ''}`,
    )
  }
}
