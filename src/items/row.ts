import { join } from 'node:path'
import type { AllowedAction, ItemRow, RunObservation } from '../protocol/items.ts'
import { STATUS_NAMES, type Status, type Tone } from '../protocol/values.ts'
import { planFolder } from '../workspaces/names.ts'
import { canAssignProject } from './create.ts'
import { type Item, labelOf } from './item.ts'
import { explainLeftToPerson } from './mending.ts'

const ACTIONS = {
  approve: { id: 'approve', label: 'Approve', tone: 'primary' },
  reject: { id: 'reject', label: 'Reject', tone: 'danger' },
  start: { id: 'start', label: 'Start', tone: 'primary' },
  cancel: { id: 'cancel', label: 'Cancel', tone: 'danger' },
  retry: { id: 'retry', label: 'Retry', tone: 'primary' },
  reopen: { id: 'reopen', label: 'To review', tone: 'primary' },
} as const satisfies Record<string, AllowedAction>

const NO_ALMANAC_RUN = {
  runId: null,
  statusPath: null,
  status: null,
  round: null,
  summary: null,
  failureReason: null,
}

interface Look {
  tone: Tone
  actions: AllowedAction['id'][]
  run: [state: RunObservation['state'], label: string]
}

const LOOKS: Record<Status, Look> = {
  inbox: { tone: 'gray', actions: ['approve', 'reject'], run: ['idle', 'Idle'] },
  ready: { tone: 'gray', actions: ['start', 'cancel'], run: ['idle', 'Idle'] },
  active: { tone: 'blue', actions: ['start'], run: ['idle', 'Idle'] },
  running: { tone: 'blue', actions: ['cancel'], run: ['running', 'Running'] },
  review: { tone: 'amber', actions: ['retry'], run: ['review', 'Review'] },
  done: { tone: 'green', actions: ['retry'], run: ['completed', 'Completed'] },
  failed: { tone: 'red', actions: ['retry', 'reopen'], run: ['failed', 'Failed'] },
  cancelled: { tone: 'amber', actions: ['retry'], run: ['cancelled', 'Cancelled'] },
}

/** An Item as lists and pushed events show it. It reads nothing but the Item. */
export function toRow(item: Item): ItemRow {
  const { workspace, selection, source } = item
  const branchName = workspace?.branch ?? null
  return {
    id: item.id,
    number: labelOf(item),
    profileId: item.profileId,
    kind: item.kind,
    executionMode: item.executionMode,
    status: item.status,
    workMode: item.workMode,
    projectSlug: item.projectSlug,
    title: item.title,
    displayName: item.displayName,
    assessment: item.assessment,
    source,
    sourceProblem: item.tracker?.problem ?? item.tracker?.commentProblem ?? null,
    captured: item.captured,
    runContextEdited: item.runContextEdited,
    canAssignProject: canAssignProject(item),
    baseRef: item.baseRef,
    spawner: item.spawner,
    groupId: item.group?.id ?? null,
    group: groupOf(item),
    branchName,
    wantedBranch: item.wantedBranch,
    forkContext: branchName ? { itemId: item.id, branchName, baseRef: branchName } : null,
    plan: planOf(item),
    planStatus: item.planStatus,
    planType: item.planType,
    loopProgress: item.loopProgress,
    workspace: workspace && {
      mode: workspace.mode,
      path: workspace.path,
      port: workspace.port,
      cleaned: workspace.state === 'removed' || workspace.snapshot !== null,
    },
    solverAgent: selection.agent,
    solverModel: selection.model,
    solverEffort: selection.effort,
    solverWorkspace: selection.workspace,
    solverType: selection.solver,
    workerLabels: selection.workerLabels,
    phase: item.phase,
    resultSummary: item.resultSummary,
    solveInputSnapshot: null,
    errorMessage: item.errorMessage,
    errorPhase: item.errorPhase,
    runOutcome: item.runOutcome,
    verification: item.verification,
    delivery: item.delivery,
    pullRequest: pullRequestOf(item),
    deployState: item.deployState,
    costUsd: item.costUsd,
    dependsOn: item.dependsOn,
    blockedBy: item.blockedBy,
    isSplit: Object.keys(item.ticketItems).length > 0,
    blockedReason: item.blockedReason,
    question: item.question,
    claimedBy: item.claimedBy,
    waitingUntil: item.waitingUntil,
    card: {
      state: item.status,
      statusLabel: item.status === 'ready' ? 'Ready' : STATUS_NAMES[item.status],
      statusTone: LOOKS[item.status].tone,
      pulse: item.status === 'running',
    },
    allowedActions: LOOKS[item.status].actions.filter((id) => isOffered(id, item)).map((id) => ACTIONS[id]),
    runObservation: observationOf(item),
    links: {
      source: source && { label: source.externalId, url: source.url ?? null },
      branch: branchName ? { label: branchName, url: null } : null,
      pr: item.prUrl ? { label: `PR #${item.prUrl.split('/').at(-1)}`, url: item.prUrl } : null,
    },
    createdAt: item.createdAt,
    queuedAt: item.queuedAt,
    startedAt: item.startedAt,
    completedAt: item.completedAt,
    plannedAt: item.plannedAt,
    updatedAt: item.updatedAt,
  }
}

function isOffered(action: AllowedAction['id'], item: Item): boolean {
  if (action === 'reopen') return item.kind === 'solve'
  if (action === 'start' && (item.blockedBy.length > 0 || item.question)) return false
  if (action === 'start' && item.status === 'active' && !item.plannedAt) return false
  return item.projectSlug !== null || (action !== 'start' && action !== 'retry')
}

function pullRequestOf(item: Item): ItemRow['pullRequest'] {
  const { pullRequest, repairs, mending, nextRun } = item
  const underWay = (mending ?? nextRun?.mending)?.causes ?? []
  const blocked = explainLeftToPerson(item)
  return pullRequest && { ...pullRequest, repairs: { used: repairs?.used ?? 0, underWay, blocked } }
}

function groupOf({ id, group }: Item): ItemRow['group'] {
  if (!group) return null
  const position = group.siblingIds.indexOf(id) + 1
  const size = group.siblingIds.length
  return { ...group, label: `Group ${position}/${size}`, position, size }
}

function planOf({ workspace, planDirName }: Item): ItemRow['plan'] {
  if (!workspace || !planDirName) return null
  const readmePath = join(workspace.path, planFolder(planDirName), 'README.md')
  return { worktreePath: workspace.path, branchName: workspace.branch, planDirName, readmePath }
}

function observationOf(item: Item): RunObservation {
  const [state, stateLabel] = LOOKS[item.status].run
  const prState = item.pullRequest?.state.toUpperCase() ?? (item.deployState?.merged ? 'MERGED' : null)
  return {
    source: item.executionMode,
    state,
    stateLabel,
    summary: item.errorMessage ?? item.resultSummary,
    events: [],
    log: { path: null, available: false, content: '', truncated: false },
    pr: {
      url: item.prUrl,
      state: prState,
      merged: prState === null ? null : prState === 'MERGED',
    },
    almanac: item.loopProgress?.almanac ?? NO_ALMANAC_RUN,
  }
}
