import type { EvidenceKind } from './evidence.ts'

export const ENFORCEMENT_LEVELS = ['light', 'balanced', 'strict'] as const
export type EnforcementLevel = (typeof ENFORCEMENT_LEVELS)[number]

export const CHECKPOINT_RULES = ['never', 'optional', 'required', 'manual'] as const

/** What can prove a task: recorded evidence, or one of the facts that the task itself holds. */
export type Proof = EvidenceKind | 'write_validation' | 'process_exit' | 'handoff_target'

/** What a governed command may do and must prove. */
export interface Policy {
  name: string
  description: string
  writes_allowed: boolean
  network_allowed: boolean
  checkpoint: (typeof CHECKPOINT_RULES)[number]
  /** Any one of these will do. Empty asks for none. */
  completion_evidence: Proof[]
  handoff_required: boolean
  high_risk: boolean
  rollback_on_failure: boolean
  /** Whether the workspace has changed or added it. */
  source: 'built_in' | 'workspace'
}

export interface EvidenceRule {
  required: boolean
  required_fields: string[]
  /** Also needed when one of these words is in the task. */
  when_any: string[]
}

/** The contract's keys that ask for a report, each with the field of the task that holds it. */
export const REPORT_FIELDS = {
  browser_work: 'browser_evidence',
  retrieval_policy: 'retrieval_evidence',
  file_intake: 'file_intake_evidence',
} as const
export type ReportRule = keyof typeof REPORT_FIELDS
export type ReportField = (typeof REPORT_FIELDS)[ReportRule]

/** A skill's `contract.json`. */
export interface Contract extends Record<ReportRule | 'artifact_validation', EvidenceRule> {
  /** Empty allows all. */
  allowed_profiles: string[]
  default_profile: string | null
  require_finalization_written: boolean
  /** The keys in its file that read like rules, but that Helm does not apply. */
  ignored_keys: string[]
}

export function warningsAbout(skill: string | null, contract: Contract | null): string[] {
  return (contract?.ignored_keys ?? []).map((key) => {
    const advice = key === 'approval_keywords' ? ' Only the policy and the guard ask for approval.' : ''
    return `skills/${skill}/contract.json has ${key}, which Helm accepts and ignores.${advice}`
  })
}
