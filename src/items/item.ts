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
import type { SelectionRequest } from '../protocol/requests.ts'
import {
  type AgentName,
  type Effort,
  formatItemNumber,
  type Lane,
  type Status,
  type WorkspaceMode,
} from '../protocol/values.ts'
import type { Workspace } from '../workspaces/workspace.ts'

/** Null stands for the daemon's default. */
export interface ItemSelection {
  agent: AgentName | null
  model: string | null
  effort: Effort | null
  workspace: WorkspaceMode | null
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
  captured: boolean
  runContextEdited: boolean
  baseRef: string | null
  /** The Item that this one is a fork of. */
  baseItemId: string | null
  spawner: string | null
  group: { id: string; siblingIds: string[] } | null
  selection: ItemSelection
  /** The settings of a loop, as they were given. */
  loop: Record<string, unknown> | null
  planDirName: string | null
  planStatus: Record<string, unknown> | null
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
  deployState: DeployState | null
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
  captured: TaskContext | null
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
    runContextEdited: false,
    baseRef: null,
    baseItemId: null,
    spawner: null,
    group: null,
    selection: NO_SELECTION,
    loop: null,
    planDirName: null,
    planStatus: null,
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
    deployState: null,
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

export const NO_SELECTION: ItemSelection = { agent: null, model: null, effort: null, workspace: null }

export function applySelection(stored: ItemSelection, request: SelectionRequest): ItemSelection {
  const pick = <Value>(asked: Value | undefined, kept: Value): Value => (asked === undefined ? kept : asked)
  return {
    agent: request.solverAgent ?? stored.agent,
    model: pick(request.solverModel, stored.model),
    effort: pick(request.solverEffort, stored.effort),
    workspace: pick(request.solverWorkspace, stored.workspace),
  }
}

export function newRun(kind: AttemptKind, details: Partial<NextRun> = {}): NextRun {
  const unused = { repairsUsed: 0, spentUsd: 0, workspaceFailures: 0, limitsHit: 0 }
  return { kind, instruction: null, fresh: false, askedAt: null, ...unused, ...details }
}

export function labelOf(item: Pick<Item, 'number'>): string {
  return formatItemNumber(item.number)
}

/** Oldest first. */
export function allWorkspaces({ formerWorkspaces, workspace }: Item): Workspace[] {
  return workspace ? [...formerWorkspaces, workspace] : formerWorkspaces
}

/** What the source says, or for an Item that a person wrote, its own prompt. */
export function sourceContext(item: Item, texts: ItemTexts): TaskContext {
  return texts.captured ?? { title: item.title, ...(texts.prompt ? { description: texts.prompt } : {}) }
}

/** What the agent is given: Run Context, where there is one, stands in for the description and comments. */
export function taskContext(item: Item, texts: ItemTexts): TaskContext {
  const source = sourceContext(item, texts)
  if (!texts.runContext) return source
  const { title, attachments } = source
  return { title, description: texts.runContext.markdown, ...(attachments ? { attachments } : {}) }
}
