import type { Note } from '../cards.ts'
import type { MemoryCapture } from './capture.ts'

/** Lowest first. */
export const RUNGS = ['working', 'episodic', 'semantic', 'procedural'] as const
export type Rung = (typeof RUNGS)[number]
export const PROMOTED_RUNGS = ['semantic', 'procedural'] as const

/** Narrowest first. */
export const MEMORY_SCOPES = ['private', 'shared', 'team', 'public'] as const
export type MemoryScope = (typeof MEMORY_SCOPES)[number]

export const MEMORY_OPERATIONS = ['write', 'promote', 'supersede', 'archive', 'rollback'] as const

export const REVIEW_REASONS = {
  lasting_rule: 'It makes or changes a lasting rule.',
  wider_scope: 'It shows the memory to more people.',
  contradiction: 'Its task may contradict what was known.',
  not_crystallized: 'No episode was crystallized for it.',
  low_confidence: "Its task's result is of low confidence.",
  unexpected_writes: 'Its task wrote files under a policy that allows none.',
  superseded_task: 'A later task has taken the place of its task.',
  old_task: 'Its task was last confirmed more than 30 days ago.',
}
export type ReviewReason = keyof typeof REVIEW_REASONS

/** One change to a memory that lives outside Helm. The last four fields tell what has become of it since. */
export interface MemoryOperation {
  operation_id: string
  operation: (typeof MEMORY_OPERATIONS)[number] | 'crystallize'
  workspace: string
  /** What the memory is called, such as a file or a heading. It ties a memory's operations together. */
  subject: string
  reason: string
  evidence: string[]
  /** Where the memory stands afterwards. */
  rung: Rung
  scope: MemoryScope
  task_id: string | null
  /** Null where the ledger had no such task. */
  task_name: string | null
  /** The Item whose agent recorded it. */
  item: { id: string; number: string } | null
  /** The episode that it saves, or rests on. */
  episode: (MemoryCapture['crystallization'] & { task_id: string }) | null
  /** The subject's record before it, which a rollback undoes. */
  prior_id: string | null
  /** The record that it takes the place of, which may be another subject's. */
  supersedes_id: string | null
  review_reasons: ReviewReason[]
  created_at: string
  /** `suggested` while there are review reasons and nobody has approved it. */
  mode: 'automatic' | 'suggested' | 'approved'
  approval: { by: string; at: string } | null
  rolled_back_by: string | null
  superseded_by: string | null
}

export interface MemoryListing {
  workspace: string | null
  /** The newest of `total`. */
  operations: MemoryOperation[]
  total: number
}

export const INCOHERENCES = {
  unknown_task: 'Memories that name a task which the ledger lacks',
  lost_grounds: 'Facts and rules whose task has since been superseded or rolled back',
  unreviewed_operation: 'Operations that wait for review',
  pending_capture: 'Tasks whose capture is not written',
  flagged_task: 'Tasks that are flagged, or of low confidence',
}
export type Incoherence = keyof typeof INCOHERENCES

export interface CoherenceFinding {
  kind: Incoherence
  /** An operation's subject, or a task's name. */
  name: string
  operation_id: string | null
  task_id: string | null
}

/** `findings` holds the newest of each kind, and `counts` are of all. */
export interface Coherence {
  ok: boolean
  workspace: string | null
  findings: CoherenceFinding[]
  counts: Record<Incoherence, number>
}

export function awaitsReview({ mode, rolled_back_by }: MemoryOperation): boolean {
  return mode === 'suggested' && rolled_back_by === null
}

export function noteOfOperation({ mode, rolled_back_by, superseded_by }: MemoryOperation): Note {
  if (rolled_back_by) return { text: 'Rolled back', tone: 'gray' }
  if (mode === 'suggested') return { text: 'Needs review', tone: 'amber' }
  if (superseded_by) return { text: 'Superseded', tone: 'gray' }
  return mode === 'approved' ? { text: 'Approved', tone: 'green' } : { text: 'Automatic', tone: 'gray' }
}

export function whyReview({ review_reasons }: MemoryOperation): string {
  return review_reasons.map((reason) => REVIEW_REASONS[reason]).join(' ')
}
