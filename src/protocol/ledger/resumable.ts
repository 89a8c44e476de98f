import type { RiskClass } from './guard.ts'

export const RUN_ENDINGS = ['completed', 'failed', 'cancelled'] as const
export type RunStatus = 'pending' | 'running' | 'paused' | (typeof RUN_ENDINGS)[number]

/** How far a resumable run had come. It holds the run's own state, and no files. */
export interface PhaseCheckpoint {
  checkpoint_id: string
  phase: string
  input_hash: string
  processed_items: string[]
  pending_items: string[]
  state_blob: Record<string, unknown>
  output_artifacts: string[]
  tool_evidence: string[]
  idempotency_key: string
  created_at: string
}

/** Long work that a script or an agent drives itself, and can take up again after any break. */
export interface ResumableRun {
  task_id: string
  workspace: string
  requester: string | null
  source_surface: string | null
  user_message: string
  normalized_intent: string | null
  risk_class: RiskClass
  status: RunStatus
  pending_approval_id: string | null
  metadata: Record<string, unknown>
  created_at: string
  updated_at: string
}

export interface RunDetail extends ResumableRun {
  /** Oldest first. The lists below gather theirs. */
  checkpoints: PhaseCheckpoint[]
  checkpoint_ids: string[]
  idempotency_keys: string[]
  artifact_paths: string[]
  evidence_refs: string[]
}

export interface Authorization {
  ok: boolean
  reason: string
  approval_id: string | null
}

export interface Specialist {
  agent_id: string
  role: string
  allowed_tools: string[]
  memory_scope: string
  model_policy: Record<string, unknown>
  skill_profile: string | null
  /** In seconds. */
  timeout: number
  owner: string | null
  version: string
  output_contract: Record<string, unknown>
}

/** A failed run can be resumed. */
export function isOver({ status }: ResumableRun): boolean {
  return status === 'completed' || status === 'cancelled'
}
