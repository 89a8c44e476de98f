import {
  type AttemptKind,
  type AttemptPhase,
  noVerification,
  type Verification,
} from '../protocol/attempts.ts'
import type {
  Assessment,
  Delivery,
  DeployState,
  ErrorPhase,
  ItemSource,
  RunContextDocument,
  RunOutcome,
  TaskContext,
  WorkMode,
} from '../protocol/items.ts'
import type { Blocker, LoopProgress, PlanStatus, PlanType, Question } from '../protocol/plans.ts'
import type { PullRequestStatus, RepairCause } from '../protocol/pull-requests.ts'
import type { SelectionRequest } from '../protocol/requests.ts'
import {
  type AgentName,
  type Effort,
  formatItemNumber,
  type Lane,
  type SolverType,
  type Status,
  type WorkspaceMode,
} from '../protocol/values.ts'
import type { Loop } from '../workspaces/loop.ts'
import type { Base } from '../workspaces/repository.ts'
import type { Workspace } from '../workspaces/workspace.ts'

/** Null stands for the daemon's default. */
export interface ItemSelection {
  agent: AgentName | null
  model: string | null
  effort: Effort | null
  workspace: WorkspaceMode | null
  solver: SolverType | null
  /** Asked for beside the project's. */
  workerLabels: string[] | null
}

/** Ties an Item to a task at one of the configured providers. */
export interface TrackerLink {
  providerId: string
  /** The tracker's own id for the task. */
  key: string
  /** The last change that a poll has told of, by the tracker's clock. */
  changedAt: string | null
  /** Null until Helm has the task's text. */
  readAt: string | null
  /** A digest of the text that Helm last showed a person. */
  shown: string | null
  /** Why the last read failed. */
  problem: string | null
  /** The pull request that the task has been, or is being, told of. */
  announced: string | null
  commentProblem: string | null
}

/** What a run is to put right on the Item's pull request. */
export interface Mending {
  causes: RepairCause[]
  baseBranch: string
  /** The pull request's head when the fault was seen. */
  headCommit: string
  /** A person asked for it. */
  isRequested: boolean
  /** How many review comments it answers. */
  comments?: number
}

/** The base that a run is to merge into the Item's branch. */
export interface BaseUpdate extends Base {
  /** How the work itself had ended, which a merge does not change. */
  runOutcome: RunOutcome | null
}

/** Helm's repairs of one pull request. */
export interface RepairRecord {
  prUrl: string
  used: number
  /** Names each failure and comment that has had its repair. */
  handled: string[]
  /** How the reviews stood when they last held nothing new to act on. */
  reviewStamp: string | null
  failingSince: { commit: string; time: string } | null
  /** Why `about`, the names of what is wrong, is left to a person. */
  blocked: { reason: string; about: string } | null
  /** The last repair, if it ended with nothing to push. */
  unmended: { mending: Mending; reason: string } | null
}

/** What the Item's next Attempt is to be, and what the run that it belongs to has used up. */
export interface NextRun {
  kind: AttemptKind
  instruction: string | null
  /** Starts over in a new worktree from today's base. */
  fresh: boolean
  /** When a person asked for it to run now. A pause from before then doesn't hold it. */
  askedAt: string | null
  repairsUsed: number
  spentUsd: number
  workspaceFailures: number
  limitsHit: number
  mending: Mending | null
  /** On every Attempt of a run that began as an update from the base. */
  baseUpdate?: BaseUpdate
  /** On every Attempt of a loop. */
  loop?: Loop
}

/** The stored form of an Item. A new field needs a migration that gives it to the existing rows. */
export interface Item {
  id: string
  number: number
  profileId: string
  kind: Lane
  executionMode: Lane
  status: Status
  workMode: WorkMode | null
  projectSlug: string | null
  title: string
  displayName: string | null
  assessment: Assessment | null
  source: ItemSource | null
  /** Its text was handed to Helm, not read from a tracker. */
  captured: boolean
  tracker: TrackerLink | null
  runContextEdited: boolean
  baseRef: string | null
  /** The Item that this one is a fork of. */
  baseItemId: string | null
  spawner: string | null
  /** `keptId` is the sibling that a person chose. */
  group: { id: string; siblingIds: string[]; keptId: string | null } | null
  selection: ItemSelection
  /** The settings of a loop, as they were given. */
  loop: Record<string, unknown> | null
  /** What the naming pass chose for its worktree. */
  wantedBranch: string | null
  planDirName: string | null
  planStatus: PlanStatus | null
  planType: PlanType | null
  /** By ticket: the Items that its plan was split into. */
  ticketItems: Record<string, string>
  loopProgress: LoopProgress | null
  dependsOn: string[]
  /** Kept by the store as blockers change their status. One that has commits is taken away only after a look at git. */
  blockedBy: Blocker[]
  /** By blocker: the commit with which its work landed, and which this Item's workspace must hold. */
  landed: Record<string, string>
  blockedReason: string | null
  question: Question | null
  /** A terminal's id. */
  claimedBy: string | null
  workspace: Workspace | null
  /** Left behind by a fresh retry, and cleaned along with the current one. */
  formerWorkspaces: Workspace[]
  nextRun: NextRun | null
  /** A follow-up that no agent has been sent yet. It outlasts a cancel and a failed set-up. */
  unsentFollowUp: string | null
  /** The Attempt whose result the Item shows. */
  attemptId: string | null
  phase: AttemptPhase | null
  resultSummary: string | null
  errorMessage: string | null
  errorPhase: ErrorPhase | null
  runOutcome: RunOutcome | null
  verification: Verification
  costUsd: number | null
  delivery: Delivery | null
  /** Names the one delivery in the outbox that is still wanted. */
  deliveryId: string | null
  pushedCommit: string | null
  prUrl: string | null
  pullRequest: PullRequestStatus | null
  repairs: RepairRecord | null
  /** Set while the run under way is a repair of the pull request. */
  mending: Mending | null
  deployState: DeployState | null
  /** When its pull request or deployments last changed; null once there is nothing more to watch for. */
  watchedFrom: string | null
  waitingUntil: string | null
  /** From when the wait before an automatic clean-up counts; null when none is due. */
  cleanupFrom: string | null
  createdAt: string
  queuedAt: string | null
  startedAt: string | null
  completedAt: string | null
  plannedAt: string | null
  updatedAt: string
}

/** An Item's long texts, kept apart so that lists never read them. */
export interface ItemTexts {
  prompt: string
  /** What was handed in, or Helm's copy of the tracker's task. */
  sourceTask: TaskContext | null
  runContext: RunContextDocument | null
  runContextRevision: number
}

/** The status is not among them: only the lifecycle changes it. */
export type ItemChanges = Partial<
  Omit<Item, 'id' | 'number' | 'profileId' | 'status' | 'createdAt' | 'updatedAt'>
>

export type NewItem = Pick<Item, 'id' | 'kind' | 'status' | 'title' | 'createdAt'> &
  ItemChanges & { updatedAt?: string }

export function completeItem(item: NewItem & Pick<Item, 'number' | 'profileId'>): Item {
  return {
    executionMode: item.kind,
    workMode: null,
    projectSlug: null,
    displayName: null,
    assessment: null,
    source: null,
    captured: false,
    tracker: null,
    runContextEdited: false,
    baseRef: null,
    baseItemId: null,
    spawner: null,
    group: null,
    selection: NO_SELECTION,
    loop: null,
    wantedBranch: null,
    planDirName: null,
    planStatus: null,
    planType: null,
    ticketItems: {},
    loopProgress: null,
    dependsOn: [],
    blockedBy: [],
    landed: {},
    blockedReason: null,
    question: null,
    claimedBy: null,
    workspace: null,
    formerWorkspaces: [],
    nextRun: null,
    unsentFollowUp: null,
    attemptId: null,
    phase: null,
    resultSummary: null,
    errorMessage: null,
    errorPhase: null,
    runOutcome: null,
    verification: noVerification(),
    costUsd: null,
    delivery: null,
    deliveryId: null,
    pushedCommit: null,
    prUrl: null,
    pullRequest: null,
    repairs: null,
    mending: null,
    deployState: null,
    watchedFrom: null,
    waitingUntil: null,
    cleanupFrom: null,
    queuedAt: null,
    startedAt: null,
    completedAt: null,
    plannedAt: null,
    updatedAt: item.createdAt,
    ...item,
  }
}

export const NO_TEXTS: ItemTexts = { prompt: '', sourceTask: null, runContext: null, runContextRevision: 0 }

export const NO_PULL_REQUEST = { prUrl: null, pullRequest: null, deployState: null, watchedFrom: null }

export const NO_SELECTION: ItemSelection = {
  agent: null,
  model: null,
  effort: null,
  workspace: null,
  solver: null,
  workerLabels: null,
}

export function applySelection(stored: ItemSelection, request: SelectionRequest): ItemSelection {
  const pick = <Value>(asked: Value | undefined, kept: Value): Value => (asked === undefined ? kept : asked)
  return {
    agent: request.solverAgent ?? stored.agent,
    model: pick(request.solverModel, stored.model),
    effort: pick(request.solverEffort, stored.effort),
    workspace: pick(request.solverWorkspace, stored.workspace),
    solver: pick(request.solverType, stored.solver),
    workerLabels: pick(request.workerLabels, stored.workerLabels),
  }
}

export function newRun(kind: AttemptKind, details: Partial<NextRun> = {}): NextRun {
  const unused = { repairsUsed: 0, spentUsd: 0, workspaceFailures: 0, limitsHit: 0 }
  return { kind, instruction: null, fresh: false, askedAt: null, mending: null, ...unused, ...details }
}

export function newTrackerLink(
  providerId: string,
  key: string,
  details: Partial<TrackerLink> = {},
): TrackerLink {
  const unread = { changedAt: null, readAt: null, shown: null, problem: null }
  return { providerId, key, ...unread, announced: null, commentProblem: null, ...details }
}

/** Names an Item in a timer or a message, which outlive any store. */
export function addressOf(item: Pick<Item, 'id' | 'profileId'>): string {
  return `${item.profileId} ${item.id}`
}

export function labelOf(item: Pick<Item, 'number'>): string {
  return formatItemNumber(item.number)
}

export function isKept({ id, group }: Item): boolean {
  return group?.keptId === id
}

/** Whether the agent saw its work through. */
export function isFinished(runOutcome: RunOutcome | null): boolean {
  return runOutcome === 'ok' || runOutcome === 'no_result'
}

/** Oldest first. */
export function allWorkspaces({ formerWorkspaces, workspace }: Item): Workspace[] {
  return workspace ? [...formerWorkspaces, workspace] : formerWorkspaces
}

/** What the source says, or for an Item that a person wrote, its own prompt. */
export function sourceContext(item: Item, texts: ItemTexts): TaskContext {
  return texts.sourceTask ?? { title: item.title, ...(texts.prompt ? { description: texts.prompt } : {}) }
}

/** What the agent is given: Run Context, where there is one, stands in for the description and comments. */
export function taskContext(item: Item, texts: ItemTexts): TaskContext {
  const source = sourceContext(item, texts)
  if (!texts.runContext) return source
  const { title, attachments } = source
  return { title, description: texts.runContext.markdown, ...(attachments ? { attachments } : {}) }
}
