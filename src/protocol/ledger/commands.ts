import type { Approval } from './approvals.ts'
import type { GuardDecision } from './guard.ts'
import type { EnforcementLevel, Policy } from './policies.ts'
import type { ProofCheck, TaskRecord } from './tasks.ts'

export const EXIT_CODES = { preflight: 2, postflight: 3, approvalRequired: 24, denied: 25 } as const

/** What would happen to a command. Nothing is run or recorded. */
export interface Preflight {
  ok: boolean
  checks: ProofCheck[]
  /** None of them keeps the command from running. */
  warnings: string[]
  policy: Policy
  enforcement_level: EnforcementLevel
  guard: GuardDecision
}

/** The answer to a request to run a command. It may run only when the task is `running`. */
export interface Clearance {
  task: TaskRecord
  approval: Approval | null
  /** Where to leave the result if the daemon is away when the command ends. */
  result_file: string
}
