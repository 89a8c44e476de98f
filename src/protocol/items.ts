import type { AttemptPhase, Verification } from './attempts.ts'
import type { KnowledgeEvidence } from './knowledge.ts'
import type { OkenaWorkspace } from './okena.ts'
import type {
  AlmanacRun,
  Blocker,
  LoopEngine,
  LoopProgress,
  PlanStatus,
  PlanType,
  Question,
} from './plans.ts'
import type { PullRequestRepairs, PullRequestStatus } from './pull-requests.ts'
import type { AgentName, Effort, Lane, SolverType, Status, Tone, Verdict, WorkspaceMode } from './values.ts'

export type WorkMode = 'agent' | 'manual'
export type RunOutcome = 'ok' | 'errored' | 'no_result' | 'cancelled'
export type ErrorPhase =
  'poll' | 'knowledge' | 'knowledge_retryable' | 'worktree' | 'solve' | 'loop' | 'action'

export interface ItemSource {
  provider: string
  externalId: string
  url?: string
}

export interface TaskAttachment {
  /** As the sender named it, for display. */
  name: string
  /** Helm's own route for a file that it keeps, and otherwise the tracker's address. */
  url: string
  contentType?: string
  /** Where the tracker has a file that Helm keeps a copy of. */
  originalUrl?: string
  /** Why a tracker's file is only a link. */
  problem?: string
}

/** The name under which Helm keeps the attachment; null for one that is only a link. */
export function storedNameOf({ url }: TaskAttachment): string | null {
  return /^\/api\/items\/[^/]+\/attachments\/([\w-][\w.-]*)$/.exec(url)?.[1] ?? null
}

export type DescriptionBlock =
  | { type: 'text'; text: string; heading?: number }
  | { type: 'image'; url: string; name?: string; contentType?: string }

export interface TaskContext {
  title: string
  description?: string
  /** Where the tracker keeps rich text: the description's paragraphs and images, in order. */
  descriptionBlocks?: DescriptionBlock[]
  metadata?: Record<string, string>
  comments?: { author: string; createdAt: string; body: string }[]
  attachments?: TaskAttachment[]
  projectContext?: string
}

export interface Assessment {
  intent: string
  verdict: Verdict
  clarifyingQuestions: string[]
  securityNote: string | null
  assessedAt: string
}

export interface Deployment {
  environment: string
  state: string
  url: string | null
  updatedAt: string
  /** What was deployed: the merge, or a later commit that contains it. */
  commit?: string
}

export interface DeployState {
  merged: boolean
  mergedAt: string | null
  mergeSha: string | null
  checkedAt: string
  deployments: Deployment[]
}

/** Where the finished work stands on its way to a pull request. */
export interface Delivery {
  /** `held` waits for a person; `local` has no forge to go to; `skipped` is `github.createPrs: false`. */
  state: 'pending' | 'opened' | 'held' | 'local' | 'skipped' | 'failed' | 'merged'
  reason: string | null
}

export interface Link {
  label: string
  url: string | null
}

export interface AllowedAction {
  id: 'approve' | 'reject' | 'start' | 'cancel' | 'retry' | 'reopen'
  label: string
  tone: 'primary' | 'muted' | 'danger'
}

export interface ObservedEvent {
  type: string
  label: string
  tone: Tone
  createdAt: string
}

export interface RunObservation {
  source: Lane | 'none'
  state: 'idle' | 'running' | 'review' | 'completed' | 'failed' | 'cancelled' | 'unknown'
  stateLabel: string
  summary: string | null
  events: ObservedEvent[]
  log: { path: string | null; available: boolean; content: string; truncated: boolean }
  pr: { url: string | null; state: string | null; merged: boolean | null }
  almanac: AlmanacRun
}

export interface ItemRow {
  id: string
  number: string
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
  /** Why the task could not be read from its tracker, or commented on. */
  sourceProblem: string | null
  captured: boolean
  runContextEdited: boolean
  canAssignProject: boolean
  baseRef: string | null
  spawner: string | null
  groupId: string | null
  group: {
    id: string
    label: string
    position: number
    size: number
    siblingIds: string[]
    keptId: string | null
  } | null
  branchName: string | null
  /** What the naming pass has chosen for a branch that may not exist yet. */
  wantedBranch: string | null
  forkContext: { itemId: string; branchName: string; baseRef: string } | null
  plan: { worktreePath: string; branchName: string | null; planDirName: string; readmePath: string } | null
  planStatus: PlanStatus | null
  planType: PlanType | null
  loopProgress: LoopProgress | null
  workspace: { mode: WorkspaceMode; path: string; port: number | null; cleaned: boolean } | null
  solverAgent: AgentName | null
  solverModel: string | null
  solverEffort: Effort | null
  solverWorkspace: WorkspaceMode | null
  solverType: SolverType | null
  workerLabels: string[] | null
  /** What the running Attempt is doing. */
  phase: AttemptPhase | null
  resultSummary: string | null
  solveInputSnapshot: string | null
  errorMessage: string | null
  errorPhase: ErrorPhase | null
  runOutcome: RunOutcome | null
  verification: Verification
  delivery: Delivery | null
  pullRequest: (PullRequestStatus & { repairs: PullRequestRepairs }) | null
  deployState: DeployState | null
  costUsd: number | null
  dependsOn: string[]
  /** Those of `dependsOn` that still keep it from starting. */
  blockedBy: Blocker[]
  /** Its plan's tickets have been turned into Items. */
  isSplit: boolean
  /** Why an Active Item is at a standstill, in the words of whoever works on it. */
  blockedReason: string | null
  question: Question | null
  /** The terminal whose agent has claimed it. */
  claimedBy: string | null
  waitingUntil: string | null
  card: { state: Status; statusLabel: string; statusTone: Tone; pulse: boolean }
  allowedActions: AllowedAction[]
  runObservation: RunObservation
  links: { source: Link | null; branch: Link | null; pr: Link | null }
  createdAt: string
  queuedAt: string | null
  startedAt: string | null
  completedAt: string | null
  plannedAt: string | null
  updatedAt: string
}

/** The reply to a command, a create or a lookup. */
export interface ItemReply extends ItemRow {
  canCreateSourceTask: boolean
  /** Why an Item in Queue is not running. */
  waitingFor: string | null
  /** The last Attempt was cut short, and `resume` continues it. */
  canResume: boolean
  /** A follow-up that no agent has been sent yet. The next run gets it. */
  unsentFollowUp: string | null
}

export type Neighbour = Pick<ItemRow, 'id' | 'number' | 'title' | 'status'>

export interface ItemDetail extends ItemReply, Partial<KnowledgeEvidence> {
  /** Its work waits to be delivered, in a repository that has no forge to open a pull request on. */
  mergesLocally: boolean
  /** The Items of `dependsOn`, and those that depend on this one. */
  blockers: Neighbour[]
  dependants: Neighbour[]
  /** For an Item that was filed as a loop. A null engine is chosen when it starts. */
  loop: { prdPath: string; mode: 'once' | 'afk'; iterations: number | null; engine: LoopEngine | null } | null
  prompt: string
  sourceTask: TaskContext | null
  planArtifacts: { name: string; content: string }[]
  okenaWorkspace: OkenaWorkspace
}

export interface PlanReply {
  worktreePath: string
  branchName: string | null
  planDirName: string
  readmePath: string
  spawner: string
  solverAgent: AgentName
  /** Where the planning session is, for a person to read. */
  hint: string
  /** The Helm terminal that holds it, if the spawner opened one. */
  terminalId: string | null
}

export interface ItemEvent {
  id: number
  type: string
  payload: Record<string, unknown>
  createdAt: string
}

export interface RunContextDocument {
  version: 1
  blocks: Record<string, unknown>[]
  markdown: string
  updatedAt: string
}

export interface RunContextRevision {
  revision: number
  markdown: string
  createdAt: string
}

export interface RunContext {
  item: Pick<ItemRow, 'id' | 'title' | 'projectSlug' | 'status'>
  source: TaskContext
  document: RunContextDocument | null
  revision: number
}

export interface DiffFile {
  path: string
  oldPath: string | null
  status: 'added' | 'modified' | 'deleted' | 'renamed'
  additions: number
  deletions: number
  binary: boolean
  /** Differs whenever the Item's version of the file does. */
  fingerprint: string
  /** Too large to show: `patch` is null. */
  collapsed: boolean
  patch: string | null
  /** Of the Item's version. Null unless it is a regular file with a patch and any lines. */
  lineCount: number | null
}

export interface ItemDiff {
  base: string | null
  head: string | null
  files: DiffFile[]
  /** Changed in the workspace, and in no commit. */
  uncommitted: string[]
}

/** What a Run Context begins as: the text that it replaces. */
export function sourceAsMarkdown({ description = '', comments = [] }: TaskContext): string {
  const quoted = comments.map(({ author, body }) => `**${author}:**\n\n${body}`)
  return [description, ...quoted].filter(Boolean).join('\n\n')
}
