import { ALMANAC_AGENTS, findAlmanac } from '../agents/almanac.ts'
import { findProblemInMain } from '../execution/loop/in-main.ts'
import { findUnconfinable } from '../execution/sandbox.ts'
import type { Item, NextRun } from '../items/item.ts'
import { loopSettingsOf, requirePlanDirName } from '../items/loop-settings.ts'
import { describeMissingProgram } from '../platform/environment.ts'
import type { Selection } from '../protocol/attempts.ts'
import type { Config } from '../protocol/config.ts'
import { HelmError } from '../protocol/errors.ts'
import type { LoopEngine } from '../protocol/plans.ts'
import { tryGit } from '../workspaces/git.ts'
import type { LoopSettings } from '../workspaces/loop.ts'
import { planDirNameIn, planFolder } from '../workspaces/names.ts'
import { findSpec, SPEC_NAMES } from '../workspaces/plan-files.ts'
import { resolveBase } from '../workspaces/repository.ts'
import { readLocalTickets } from '../workspaces/ticket-files.ts'
import { summarize } from '../workspaces/tickets.ts'
import { isOnDisk } from '../workspaces/workspace.ts'

/** A run of the whole task is a loop or not as the Item says now, whatever it said when it was queued. */
export function inExecutionMode(run: NextRun, item: Item): NextRun {
  if (run.loop || (run.kind !== 'solve' && run.kind !== 'retry')) return run
  return item.executionMode === 'loop' ? { ...run, kind: 'loop', instruction: null } : run
}

export function planDirNameOfLoop(item: Item): string | null {
  return item.kind === 'loop' ? planDirNameIn(loopSettingsOf(item).prdPath) : null
}

export function resolveLoop(item: Item, selection: Selection, config: Config): LoopSettings {
  const { mode, iterations, effort, noOversee } = loopSettingsOf(item)
  return {
    engine: chooseEngine(item, selection, config),
    mode: mode ?? (item.kind === 'loop' ? 'once' : 'afk'),
    iterations: iterations ?? null,
    effort: effort ?? null,
    oversee: !noOversee,
  }
}

function chooseEngine(item: Item, { agent }: Selection, config: Config): LoopEngine {
  const asked = loopSettingsOf(item).engine ?? config.loops.engine
  const mayBeAlmanac = !config.solver.sandbox && ALMANAC_AGENTS.includes(agent)
  return asked ?? (mayBeAlmanac && findAlmanac() ? 'almanac' : 'builtin')
}

/** Refuses, before anything is changed, a loop that could not begin. */
export async function assertCanLoop(
  item: Item,
  selection: Selection,
  repoPath: string,
  config: Config,
): Promise<void> {
  const engine = chooseEngine(item, selection, config)
  const isInMain = selection.workspace === 'main'
  const problem =
    (config.solver.sandbox && findUnconfinable(selection, engine)) ||
    (engine === 'almanac' && findAlmanacProblem(selection)) ||
    findPlanProblem(item, selection) ||
    (isInMain && (await findProblemInMain(engine, repoPath, item.baseRef ?? 'HEAD')))
  if (problem) throw new HelmError('invalid_input', `It can't run as a loop: ${problem}`)
  // What it depends on may be what brings the spec.
  if (item.kind === 'loop' && !item.workspace && item.dependsOn.length === 0)
    await assertHasSpec(item, selection, repoPath)
}

function findAlmanacProblem(selection: Selection): string | null {
  if (!findAlmanac()) return `${describeMissingProgram('almanac')} Install it, or use the engine "builtin".`
  return ALMANAC_AGENTS.includes(selection.agent)
    ? null
    : 'Almanac runs only Claude Code and Codex. Name one of them, or use the engine "builtin".'
}

function findPlanProblem(item: Item, selection: Selection): string | null {
  const { kind, workspace, planDirName, plannedAt, planStatus, ticketItems } = item
  if (kind === 'loop') return null
  if (!plannedAt || !workspace || !planDirName) return 'it has no plan. Make one with `helm item plan`.'
  if (workspace.mode !== selection.workspace)
    return `its plan is in ${workspace.path}, and the loop has to run there.`
  if (Object.keys(ticketItems).length > 0)
    return 'its tickets have been turned into Items, which do the work.'
  // A worktree that has been cleaned is looked at once it is back.
  if (!isOnDisk(workspace)) return null
  if (!findSpec(workspace.path, planDirName))
    return `${planFolder(planDirName)}/spec.md has not been written yet.`

  const local = summarize(readLocalTickets(workspace.path, planDirName))
  const tickets = local.total > 0 ? local : planStatus?.githubTickets
  // One that has run may have only its last check left.
  const hasNothingToDo = tickets && tickets.total > 0 && tickets.readyForAgent === 0 && !workspace.headCommit
  return hasNothingToDo
    ? 'none of its tickets is ready for an agent. Give one `status: ready-for-agent`.'
    : null
}

async function assertHasSpec(item: Item, selection: Selection, repoPath: string): Promise<void> {
  const planDirName = requirePlanDirName(loopSettingsOf(item).prdPath)
  const folder = planFolder(planDirName)
  if (selection.workspace === 'main') {
    if (findSpec(repoPath, planDirName)) return
    throw new HelmError('invalid_input', `${repoPath} has no ${folder}/spec.md. A loop needs its spec.`)
  }
  const baseRef = item.baseRef ?? 'HEAD'
  for (const fetch of [false, true]) {
    const { commit } = await resolveBase(repoPath, baseRef, { fetch, preferLocal: item.baseItemId !== null })
    const specs = SPEC_NAMES.map((name) => `${folder}/${name}`)
    if ((await tryGit(repoPath, ['ls-tree', commit, '--', ...specs])).stdout) return
  }
  throw new HelmError(
    'invalid_input',
    `${baseRef} has no ${folder}/spec.md. A loop starts from its base: commit the spec there, and push it if there is a remote.`,
  )
}
