import type { AgentEnding } from '../agents/agent.ts'
import type {
  Activity,
  AgentReport,
  AttemptKind,
  AttemptOutcome,
  AttemptPhase,
  CheckRun,
  Selection,
  Usage,
  Verification,
} from '../protocol/attempts.ts'
import type { TaskContext } from '../protocol/items.ts'
import type { Candidate } from '../protocol/knowledge.ts'
import type { LoopProgress } from '../protocol/plans.ts'
import type { SandboxSettings } from '../protocol/sandbox-config.ts'
import { CANCELLED_BY_USER, type PermissionLevel } from '../protocol/values.ts'
import type { Loop, TicketStatuses } from '../workspaces/loop.ts'
import type { Pushed } from '../workspaces/persons-work.ts'
import type { Base } from '../workspaces/repository.ts'
import type { FullTicket } from '../workspaces/tickets.ts'
import type { WorkState } from '../workspaces/transfer.ts'
import type { Workspace } from '../workspaces/workspace.ts'

/** Stands for a budget that is used up. An agent CLI would reject zero, or read it as no limit. */
export const SPENT_BUDGET_USD = 0.0001

/** Everything that decides an Attempt, frozen when it begins. Later edits to the Item or config don't reach it. */
export interface Job {
  attemptId: string
  kind: AttemptKind
  item: { id: string; number: string; title: string; planDirName: string }
  task: TaskContext
  /** The task came from a tracker or an email, not from the user. */
  untrusted: boolean
  attachmentFolder: string | null
  instruction: string | null
  /** What a new session needs to know of the Attempts before it in this workspace. */
  history: { instruction: string | null; summary: string | null }[]
  session: { id: string; usage: Usage | null; knowsTask: boolean } | null
  selection: Selection
  settings: {
    command: string | null
    permissions: PermissionLevel
    guidance: string | null
    timeoutMinutes: number
    commandTimeoutMinutes: number
    /** What is left of the run's budget. */
    budgetUsd: number | null
    keepAwake: boolean
  }
  project: {
    repoPath: string
    worktreeFolder: string
    /** Null is inferred from the base commit. */
    setup: string[] | null
    verify: string[] | null
    copyFiles: string[]
    teardown: string[]
  }
  /** Absent when it runs unconfined. Its paths are resolved on the machine that runs it. */
  sandbox?: SandboxSettings
  baseRef: string
  isFork: boolean
  branch: string
  workspace: Workspace | null
  /** For work on a pull request, to which others may have pushed. */
  catchUp?: { baseBranch: string; pushedCommit: string | null }
  /** The base that the run is to bring into the branch. Only an `update_base` Attempt does the merge. */
  baseUpdate?: Base
  /** For a repair that nobody asked for: all that its workspace may hold. */
  onlyOver?: Pushed
  /** The commits with which the Item's blockers landed. */
  landed?: string[]
  /** How the loop stood when this Attempt of it was frozen. Only a `loop` Attempt begins an iteration. */
  loop?: Loop
  /** For a run that is no loop: the one on whose work it builds, until that has a pull request. */
  formerLoop?: Loop
  /** An earlier workspace that holds the Item's plan. */
  planFrom?: string
  /** For a repair: the run's first commit to fail its checks. */
  failedCommit?: string
  onBase?: OnBase
  /** The text of its knowledge brief. A solver is handed it with the Job, but it is never stored with it. */
  brief?: string
  skills?: JobSkills
}

/** From the project's `.helix/`. */
export interface JobSkills {
  /** The text names no arm of a tournament. */
  session: { id: string; text: string } | null
  /** What is wrong with `.helix/`. It never stops a run. */
  problem: string | null
}

/** How check commands have fared on a base commit. */
export interface OnBase {
  commit: string
  tried: string[]
  broken: string[]
}

export interface ProjectCommands {
  setup: string[]
  verify: string[]
}

/** How the workspace stood when the agent got it. */
export interface Start {
  commit: string
  /** Main only: every branch, with its commit. */
  refs?: Record<string, string>
}

export type AgentOutcome = AgentEnding | { kind: 'cancelled' | 'timed_out'; message: string }

export const AGENT_CANCELLED: AgentOutcome = { kind: 'cancelled', message: CANCELLED_BY_USER }

/** What git shows of the agent's work. */
export interface Work {
  commit: string
  hasCommits: boolean
  /** Changes that are in no commit: Main is never committed to, and a hook may refuse. */
  hasUncommitted: boolean
  commitError: string | null
  /** The first 200 of the paths that this Attempt changed. */
  paths?: string[]
  flags: string[]
}

/** The repository as a worker is to find it. */
export interface Shipment {
  /** Names the worker's cache of the repository. */
  repository: string
  work: WorkState
  /** By full name: the base, and the remote's branches that an instruction may name. */
  refs: Record<string, string>
  /** All that is sent, with the history of each. */
  commits: string[]
}

/** What an Attempt has done so far. A field that is set marks work that is not done again after a restart. */
export interface Progress {
  phase?: AttemptPhase
  /** The Job's sandbox was there to be had, and confines all that follows. */
  isSandboxed?: true
  workspace?: Workspace | null
  commands?: ProjectCommands
  /** What differed from HEAD, and which files were still plain copies. */
  beforeSetup?: { loose: string[]; copies: string[] }
  /**
   * The workspace before the Attempt changed it. `id` is null when no checkpoint could be taken, and `during` is the
   * merge or the like that was unfinished then.
   */
  checkpoint?: { id: string | null; commit: string; during: string | null }
  /** The commit into which the base is being merged. */
  beforeMerge?: string
  start?: Start
  /** Takes the place of the Job's, which was frozen before the merge's conflicts were known. */
  instruction?: string
  prompt?: string
  /** Sent to a new session, after the agent refused to resume the old one. */
  replacementPrompt?: string
  /** Recorded before anything is typed there. */
  okenaPane?: { profile: string; projectId: string; terminalId: string }
  /** What the agent has asked a person. */
  question?: string
  sessionId?: string
  usage?: Usage
  agent?: AgentOutcome
  report?: AgentReport | null
  work?: Work
  checkPlace?: { path: string; port: number | null; looseBefore: string[] }
  checks?: CheckRun[]
  /** Why the checks could not run on the commit's own tree. */
  drift?: string
  areChecksOver?: true
  basePlace?: { path: string; port: number }
  onBase?: OnBase
  verification?: Verification
  /** Those of its flags that a later look at the branch could not find again. */
  passingFlags?: string[]
  /** Takes the place of the Job's. */
  loop?: Loop
  loopProgress?: LoopProgress
  /** What the loop's open ticket files said when the agent got them. */
  openTickets?: TicketStatuses
  /** What the Job's former loop has yet to do, once the agent has ended. Null if nothing. */
  leftOfLoop?: string | null
  /** What its worker has been sent. */
  shipment?: Shipment
  /** The worktree was found as it was sent, and may be anywhere between that and the worker's since. */
  isReplacing?: true
  /** The worker's result is in the worktree and in this record. */
  isReceived?: true
}

export interface Ending {
  outcome: AttemptOutcome
  error: string | null
  /** What to tell the agent, when a repair could put this right. */
  repair?: string
  /** Fewer repairs than the config allows. */
  maxRepairs?: number
  resetsAt?: string | null
  /** For `knowledge_failed`: the cause may pass by itself. */
  isRetryable?: boolean
  /** The loop goes on from here, in a new Attempt. */
  next?: Loop
}

export const CANCELLED: Ending = { outcome: 'cancelled', error: CANCELLED_BY_USER }

export function couldNotBegin({ outcome }: Ending): boolean {
  return ['solver_unavailable', 'sandbox_failed', 'knowledge_failed', 'workspace_failed'].includes(outcome)
}

/** An activity with a key that is the same each time the Attempt passes that point. */
export type KeyedActivity = readonly [key: string, activity: Activity]

/** An Attempt's memory. Both writes are durable when they return. */
export interface Journal {
  readonly progress: Readonly<Progress>
  /** Where the Attempt's steps keep their files. */
  readonly folder: string
  record(patch: Progress): void
  /** Drops an activity whose key it has seen, so a replay adds nothing twice. */
  emit(activities: readonly KeyedActivity[]): void
}

export interface Run {
  job: Job
  journal: Journal
  /** Aborted when a person cancels. */
  signal: AbortSignal
  /** Takes the Attempt's checkpoint of a folder, or finds the one that it has. */
  takeCheckpoint(path: string): Promise<{ id: string; commit: string | null }>
  /** The plan's tickets at the forge. */
  readForgeTickets(): Promise<FullTicket[]>
  /** Durable when it returns. The same candidates again are not saved twice. */
  saveCandidates(candidates: Candidate[]): Promise<void>
}

/**
 * Carries an Attempt from wherever its journal stands to its end, and returns once its processes are gone.
 * Expected failures are endings. After a throw it may be called again with the same journal.
 */
export type Solver = (run: Run) => Promise<Ending>
