import type { WriteValidation } from './evidence.ts'

export type CaptureEvent = 'project_state' | 'operational_state' | 'knowledge_state'

export const LAYERS = ['daily_memory', 'long_term_memory', 'notes', 'ontology'] as const
export type Layer = (typeof LAYERS)[number]

export const FINALIZATION_STATUSES = [
  'capture_planned',
  'capture_partial',
  'capture_written',
  'no_capture_needed',
  'unknown',
] as const
export type FinalizationStatus = (typeof FINALIZATION_STATUSES)[number]

export const PENDING_CAPTURE: readonly FinalizationStatus[] = ['capture_planned', 'capture_partial']

export interface Supersession {
  state: 'none' | 'refreshes_prior_state' | 'retries_or_replaces_prior_work' | 'not_applicable'
  supersedes_task_ids: string[]
  superseded_by: string | null
  replacement_reason: string | null
}

export interface ReviewFlag {
  type: 'supersession_review' | 'low_confidence_review' | 'contradiction_review' | 'unexpected_writes_review'
  severity: 'low' | 'medium'
}

export interface WrittenLayer {
  layer: Layer
  written_at: string
  /** Where it was written, in the words of whoever said so. */
  note: string | null
}

/** What should remain of a finished task, and where. Helm plans it; whoever keeps the memory writes it. */
export interface MemoryCapture {
  relevant: boolean
  priority: 'required' | 'none'
  event_types: CaptureEvent[]
  recommended_layers: Layer[]
  reasons: string[]
  suggested_entries: Partial<Record<Layer, string>>
  summary: string
  touched_paths: string[]
  task_exit_code: number | null
  finalization_status: Exclude<FinalizationStatus, 'unknown'>
  written: WrittenLayer[]
  claim_state: {
    last_confirmed_at: string | null
    source_count: number
    confidence_hint: 'high' | 'medium' | 'low'
    recency_hint: 'fresh' | 'unscoped'
  }
  retention: {
    tier: 'durable_knowledge' | 'durable_operational' | 'ephemeral'
    decay_hint: 'keep_until_superseded' | 'keep_until_workflow_changes' | 'drop_if_unreferenced'
  }
  supersession: Supersession
  crystallization: {
    question: string
    action: string
    result: string
    lesson: string | null
    affected_entities: string[]
  }
  review_flags: ReviewFlag[]
  write_validation: WriteValidation | null
}

export function unwrittenLayers(capture: Pick<MemoryCapture, 'recommended_layers' | 'written'>): Layer[] {
  return capture.recommended_layers.filter((layer) => !capture.written.some((entry) => entry.layer === layer))
}

/** Low confidence matters only where something is to be written. */
export function describeReviewFlags({ relevant, review_flags }: MemoryCapture): string {
  return review_flags
    .filter(({ severity }) => relevant || severity !== 'low')
    .map(({ type }) => type.replace('_review', '').replaceAll('_', ' '))
    .join(', ')
}
