import { isUuid } from '../values.ts'
import type { Approval } from './approvals.ts'
import type { FinalizationStatus, MemoryCapture } from './capture.ts'
import type { Checkpoint } from './checkpoints.ts'
import type { EvidenceKind, WriteValidation } from './evidence.ts'
import type { GuardDecision } from './guard.ts'
import type { Contract, EnforcementLevel, Policy, ReportField } from './policies.ts'

export const TASK_STATUSES = [
  'queued',
  'running',
  'completed',
  'needs_verification',
  'failed',
  'timeout',
  'blocked',
  'handoff_required',
  'guard_audit',
] as const
export type TaskStatus = (typeof TASK_STATUSES)[number]

/** How a governed action ended. `missing` is a result that never came, and never counts as success. */
export type Observation =
  | 'success'
  | 'denial'
  | 'approval_required'
  | 'timeout'
  | 'error'
  | 'abort'
  | 'handoff_required'
  | 'validation_failure'
  | 'missing'

export const DELIVERY_MODES = ['inline', 'background', 'announce', 'none'] as const
export const GUARD_MODES = ['enforce', 'audit', 'off'] as const
export const DEFAULT_TIMEOUT_SECONDS = 1800

/** Who says so, and of which commit. Outside git there is none. */
export interface Provenance {
  /** `helm` ran it itself; anything else was reported to Helm. */
  source: 'helm' | 'reported'
  commit: string | null
  recorded_at: string
}

export interface Evidence extends Provenance {
  kind: EvidenceKind
  value: string
}

export interface Validation extends Provenance {
  result: WriteValidation
}

export interface Harness extends Partial<Record<ReportField, Record<string, unknown>>> {
  enforcement_level: EnforcementLevel
  /** As they stood when the task began, so that the task can't loosen them. */
  policy: Policy | null
  contract: Contract | null
  evidence: Evidence[]
  validations: Validation[]
}

export interface ProofCheck {
  name: string
  ok: boolean
  detail: string
}

export interface Postflight {
  task_id: string
  checks: ProofCheck[]
  ok: boolean
}

export interface Rollback {
  state: 'done' | 'skipped' | 'failed'
  at: string
  /** Holds what the rollback replaced. */
  undo_checkpoint_id: string | null
  /** Why it was not done. */
  reason: string | null
}

/** A task in the ledger, as it stands after one of its changes. */
export interface TaskRecord {
  task_id: string
  kind: 'attempt' | 'command'
  task_name: string
  workspace: string
  /** Where it runs: the workspace or a folder in it, or an Attempt's worktree. */
  folder: string
  /** The Item of an Attempt, or of the agent that ran a command. */
  item: { id: string; number: string } | null
  /** The outermost governed command, for one that was given from inside another. */
  root_task_id: string | null
  skill: string | null
  policy: string | null
  /** The policy again, under the name that policy files use. */
  profile: string | null
  meta: { harness: Harness; [key: string]: unknown }

  backend: 'local' | 'handoff'
  runtime_backend: string
  runtime_target_kind: 'workspace' | 'remote_host'
  runtime_target: string | null
  runtime_note: string | null
  isolation: 'none' | 'minimal_environment' | 'worktree'
  handoff_required: boolean
  delivery_mode: (typeof DELIVERY_MODES)[number]

  command: string[]
  command_preview: string
  status: TaskStatus
  /** Null until it ends. */
  observation: Observation | null
  /** What was asked for and never answered, such as a tool call. */
  missing_observations: string[]
  started_at: string
  started_execution_at: string | null
  finished_at: string | null
  exit_code: number | null
  failure_stage: 'checkpoint' | 'guard' | 'handoff' | 'execution' | null
  failure_reason: string | null
  guard_mode: (typeof GUARD_MODES)[number] | null
  guard: GuardDecision | null
  approval_id: string | null
  approval_status: Approval['status'] | null

  checkpoint_id: string | null
  checkpoint_label: string | null
  checkpoint_paths: string[]
  /** `meta.harness.evidence`, each as `kind:value`. */
  completion_evidence: string[]
  postflight: (Postflight & { at: string }) | null
  rollback_on_failure: boolean
  rollback: Rollback | null
  /** How to undo what a checkpoint can't: messages, calendars, remote hosts. */
  compensating_action: string | null
  memory_capture: MemoryCapture | null
}

export interface LedgerSummary {
  tasks: number
  status_counts: Record<TaskStatus, number>
  finalization_counts: Record<FinalizationStatus, number>
  pending_captures: number
  /** Tasks whose own result, or that of a tool call, never came. */
  missing_observations: number
}

/** Newest first. The summary counts every match, also those past the limit. */
export interface TaskListing {
  /** Null for the whole Profile. */
  workspace: string | null
  tasks: TaskRecord[]
  summary: LedgerSummary
}

export interface ExportPage {
  rows: TaskRecord[]
  /** The `after` of the next page. */
  next: number | null
}

export interface Recommendation {
  task: TaskRecord | null
  checkpoint: Checkpoint | null
  reason: string
  restore_command: string | null
}

export function finalizationOf(task: TaskRecord): FinalizationStatus {
  return task.memory_capture?.finalization_status ?? 'unknown'
}

export function isOpen({ status }: TaskRecord): boolean {
  return status === 'queued' || status === 'running'
}

/** Enough of a generated id to name it by. An id that a person chose stays whole. */
export function shortId(id: string): string {
  return isUuid(id) ? id.slice(0, 8) : id
}
