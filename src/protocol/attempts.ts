import type { AgentName, Effort, SolverType, WorkspaceMode } from './values.ts'

export type AttemptKind =
  'solve' | 'retry' | 'follow_up' | 'repair' | 'pr_repair' | 'resume' | 'update_base' | 'answer' | 'loop'
/** `worker` is the wait for one: before it has taken the job, and whenever it can't be heard. */
export type AttemptPhase = 'knowledge' | 'workspace' | 'worker' | 'setup' | 'agent' | 'commit' | 'verify'

export type AttemptOutcome =
  | 'succeeded'
  | 'checks_failed'
  | 'no_changes'
  | 'agent_failed'
  | 'timed_out'
  | 'budget_exceeded'
  | 'usage_limit'
  | 'login_required'
  | 'interrupted'
  | 'asked'
  | 'unfinished'
  | 'cancelled'
  | 'knowledge_failed'
  | 'workspace_failed'
  | 'solver_unavailable'
  | 'sandbox_failed'
  | 'error'

export interface Selection {
  agent: AgentName
  model: string | null
  effort: Effort | null
  workspace: WorkspaceMode
  /** Absent for this machine. */
  solver?: Exclude<SolverType, 'default'>
  /** The labels that its worker must have. */
  workerLabels?: string[]
  /** The one that was chosen when the Attempt began. */
  worker?: WorkerName
}

export interface WorkerName {
  id: string
  name: string
}

export interface Usage {
  /** Includes the cached tokens. */
  inputTokens: number
  cachedInputTokens: number
  outputTokens: number
  /** Null when the agent reports no cost. */
  costUsd: number | null
}

/** It failed and then passed with no change; or it fails on the base commit too. */
export type CheckFinding = 'flaky' | 'already_broken'

export const CHECK_FINDINGS: Record<CheckFinding, string> = {
  flaky: 'flaky',
  already_broken: 'already broken on the base commit',
}

export interface Verification {
  state: 'passed' | 'failed' | 'none'
  commit: string | null
  /** `exitCode` is null when the check was ended before it could exit. */
  checks: { command: string; exitCode: number | null; finding?: CheckFinding }[]
  /** Reasons for a person to look. Any flag holds back the automatic pull request. */
  flags: string[]
  /** On an Item whose branch has moved on: what the checks said of the commit before. `state` is then `none`. */
  stale?: Verification
}

export interface CheckRun {
  command: string
  exitCode: number | null
  timedOut: boolean
  durationMs: number
  /** The end of the output. The whole is in the log of `step`. */
  output: string
  step: string
  finding?: CheckFinding
}

/** What the agent says of its own work, in `solver-result.json`. */
export interface AgentReport {
  summary: string
  filesChanged: string[]
  prTitle?: string | undefined
  prBody?: string | undefined
  prUrl?: string | undefined
}

export interface Attempt {
  id: string
  itemId: string
  number: number
  kind: AttemptKind
  selection: Selection
  /** Its agent, set-up and checks were confined. */
  sandboxed: boolean
  /** The follow-up text, or the failure that a repair was given. */
  instruction: string | null
  /** Exactly what the agent was sent; null until the agent phase. */
  prompt: string | null
  /** The knowledge brief that it was frozen with. */
  knowledgeSnapshotId: string | null
  phase: AttemptPhase | null
  sessionId: string | null
  branchName: string | null
  baseCommit: string | null
  headCommit: string | null
  /** The checkpoint of the workspace as the Attempt found it. */
  checkpointId: string | null
  usage: Usage | null
  costUsd: number | null
  checks: CheckRun[]
  verification: Verification
  result: AgentReport | null
  summary: string | null
  /** Null while the Attempt runs. */
  outcome: AttemptOutcome | null
  error: string | null
  startedAt: string
  finishedAt: string | null
  /** When its work was undone. */
  rolledBackAt: string | null
}

export type ToolKind = 'read' | 'edit' | 'command' | 'other'

/** One thing that happened in an Attempt, in the same form for every agent. */
export type Activity =
  | { type: 'attempt'; number: number; kind: AttemptKind; selection: Selection }
  | { type: 'phase'; phase: AttemptPhase; text: string }
  | { type: 'message' | 'thinking' | 'output'; text: string }
  | { type: 'tool_call'; callId: string; tool: string; kind: ToolKind; text: string }
  | { type: 'tool_result'; callId: string; ok: boolean; text: string }
  | { type: 'command_started'; command: string }
  | ({ type: 'command_finished' } & CheckRun)
  | { type: 'usage'; usage: Usage }
  | { type: 'notice' | 'warning'; text: string }

export type TimelineEntry = Activity & { id: number; itemId: string; attemptId: string; at: string }

export interface LogPage {
  attempt: number
  step: string
  /** Every step of the Attempt that has a log. */
  steps: string[]
  content: string
  offset: number
  nextOffset: number
  size: number
}

export function noVerification(): Verification {
  return { state: 'none', commit: null, checks: [], flags: [] }
}
