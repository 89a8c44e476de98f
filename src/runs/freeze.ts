import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import {
  type AttemptSpec,
  roundCost,
  type StoredAttempt,
  sinceFreshStart,
  summaryOf,
} from '../evidence/attempts.ts'
import { type Job, SPENT_BUDGET_USD } from '../execution/job.ts'
import {
  allWorkspaces,
  type Item,
  type ItemSelection,
  type ItemTexts,
  labelOf,
  type NextRun,
  taskContext,
} from '../items/item.ts'
import type { Selection, Usage } from '../protocol/attempts.ts'
import { type Config, type ProjectConfig, sandboxOf } from '../protocol/config.ts'
import { newLoop } from '../workspaces/loop.ts'
import { defaultBranchName, planDirNameFor, worktreeFolderOf } from '../workspaces/names.ts'
import { readPlanArtifacts } from '../workspaces/plan-files.ts'
import type { Workspace } from '../workspaces/workspace.ts'
import { loopAfter } from './continuation.ts'
import { inExecutionMode, planDirNameOfLoop, resolveLoop } from './loops.ts'

const HISTORY_LENGTH = 10
const NEW_SESSION: Job['kind'][] = ['solve', 'retry', 'loop']

/** Empty unless it runs on a worker. */
export type Posting = Pick<Selection, 'worker' | 'workerLabels'>

export interface Ingredients {
  item: Item
  texts: ItemTexts
  run: NextRun
  project: ProjectConfig
  config: Config
  earlier: StoredAttempt[]
  attachmentFolder: string
  posting?: Posting
}

/** The default model and effort belong to the default agent, and would mean nothing to another. */
export function resolveSelection(chosen: ItemSelection, { solver }: Config): Selection {
  const agent = chosen.agent ?? solver.agent
  const defaults = agent === solver.agent ? solver : undefined
  const type = chosen.solver ?? solver.type
  return {
    agent,
    model: chosen.model ?? defaults?.model ?? null,
    effort: chosen.effort ?? defaults?.effort ?? null,
    workspace: chosen.workspace ?? solver.workspace,
    ...(type !== 'default' && { solver: type }),
  }
}

/** Freezes the Item and the config as they are now into an Attempt. */
export function freezeAttempt(ingredients: Ingredients): AttemptSpec {
  const { item, texts, project, config, earlier } = ingredients
  const run = { ...inExecutionMode(ingredients.run, item) }
  const { solver } = config
  const selection = { ...resolveSelection(item.selection, config), ...ingredients.posting }
  // A repair stays where the work is, whatever the default has become while it waited.
  if (run.mending && item.workspace) selection.workspace = item.workspace.mode
  const keepsWorkspace = !run.fresh && item.workspace?.mode === selection.workspace
  const workspace = keepsWorkspace ? item.workspace : null
  const inWorkspace = workspace ? sinceFreshStart(earlier) : []
  // A repair may run unasked, so it keeps to the tracker's text that a person last set an agent to.
  const keepsTask = run.kind === 'pr_repair' && item.tracker !== null && !texts.runContext
  const task = (keepsTask && earlier.at(-1)?.spec.job.task) || taskContext(item, texts)
  const session = sessionOf(inWorkspace, selection, task)
  // An agent that remembers work which has been rolled back would take it for done.
  const isMisled = earlier.some(({ state }) => state.rolledBackAt && state.sessionId === session?.id)

  const job: Job = {
    attemptId: randomUUID(),
    kind: run.kind,
    item: {
      id: item.id,
      number: labelOf(item),
      title: item.title,
      planDirName: planDirNameOfLoop(item) ?? item.planDirName ?? planDirNameFor(item),
    },
    task,
    untrusted: item.source !== null,
    attachmentFolder: texts.sourceTask?.attachments?.length ? ingredients.attachmentFolder : null,
    instruction: run.instruction,
    history: historyOf(inWorkspace),
    session: NEW_SESSION.includes(run.kind) || isMisled ? null : session,
    selection,
    settings: {
      command: solver.command ?? null,
      permissions: solver.permissions,
      guidance:
        Object.entries(solver.modelGuidance).find(([model]) => model === selection.model)?.[1] ?? null,
      timeoutMinutes: solver.timeoutMinutes,
      commandTimeoutMinutes: solver.commandTimeoutMinutes,
      budgetUsd: remainingBudget(solver.maxBudgetUsd ?? null, run.spentUsd),
      keepAwake: solver.keepAwake,
    },
    project: {
      repoPath: project.repoPath,
      worktreeFolder: worktreeFolderOf(project),
      setup: project.setup ?? null,
      verify: project.verify ?? null,
      copyFiles: project.copyFiles ?? [],
      teardown: project.teardown ?? [],
    },
    baseRef: item.baseRef ?? 'HEAD',
    isFork: item.baseItemId !== null,
    branch: item.wantedBranch ?? defaultBranchName(item),
    workspace,
  }
  const sandbox = sandboxOf(config)
  if (sandbox) job.sandbox = sandbox
  const formerLoop = inWorkspace.map(loopAfter).findLast(Boolean)
  if (run.kind === 'loop') run.loop ??= newLoop(resolveLoop(item, selection, config), formerLoop)
  if (run.loop) job.loop = run.loop
  else if (formerLoop && item.executionMode === 'loop' && !item.prUrl) job.formerLoop = formerLoop
  const planFrom = findPlanLeftBehind(item, job)
  if (planFrom) job.planFrom = planFrom
  if (Object.keys(item.landed).length > 0) job.landed = Object.values(item.landed)
  if (run.kind === 'pr_repair' && run.mending) {
    const { baseBranch, headCommit, isRequested } = run.mending
    job.catchUp = { baseBranch, pushedCommit: item.pushedCommit }
    if (!isRequested) job.onlyOver = { headCommit, pushedCommit: item.pushedCommit }
  }
  if (run.baseUpdate) job.baseUpdate = { commit: run.baseUpdate.commit, notice: run.baseUpdate.notice }
  if (run.kind === 'update_base' && item.prUrl) {
    job.catchUp = { baseBranch: item.pullRequest?.baseBranch ?? job.baseRef, pushedCommit: item.pushedCommit }
  }
  return { number: earlier.length + 1, job, run }
}

/** A fresh start, or one in another kind of workspace, still follows the plan. */
function findPlanLeftBehind(item: Item, job: Job): string | undefined {
  if (!item.plannedAt) return undefined
  const hasPlan = ({ path }: Workspace): boolean => readPlanArtifacts(path, job.item.planDirName).length > 0
  return job.workspace && hasPlan(job.workspace) ? undefined : allWorkspaces(item).findLast(hasPlan)?.path
}

export function remainingBudget(budgetUsd: number | null, spentUsd: number): number | null {
  return budgetUsd === null ? null : roundCost(Math.max(budgetUsd - spentUsd, SPENT_BUDGET_USD))
}

export function historyOf(attempts: StoredAttempt[]): Job['history'] {
  return attempts
    .filter(({ state }) => state.agent)
    .slice(-HISTORY_LENGTH)
    .map((attempt) => ({
      instruction: attempt.spec.job.kind === 'follow_up' ? attempt.spec.job.instruction : null,
      summary: summaryOf(attempt),
    }))
}

export function sessionOf(
  attempts: StoredAttempt[],
  selection: Selection,
  task: Job['task'],
): Job['session'] {
  const last = attempts.findLast(({ state }) => state.sessionId)
  const id = last?.state.sessionId
  if (!id || last.spec.job.selection.agent !== selection.agent) return null
  // A session is kept on the machine where it ran.
  if (last.spec.job.selection.worker?.id !== selection.worker?.id) return null
  const usages = attempts.flatMap(({ state }) => (state.sessionId === id && state.usage ? [state.usage] : []))
  const usage = usages.length > 0 ? usages.reduce(addUsage) : null
  return { id, usage, knowsTask: isDeepStrictEqual(last.spec.job.task, task) }
}

function addUsage(sum: Usage, usage: Usage): Usage {
  return {
    inputTokens: sum.inputTokens + usage.inputTokens,
    cachedInputTokens: sum.cachedInputTokens + usage.cachedInputTokens,
    outputTokens: sum.outputTokens + usage.outputTokens,
    costUsd: usage.costUsd === null ? sum.costUsd : (sum.costUsd ?? 0) + usage.costUsd,
  }
}
