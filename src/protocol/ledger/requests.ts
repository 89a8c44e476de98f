import * as z from 'zod'
import { APPROVAL_OPTIONS } from './approvals.ts'
import { LAYERS } from './capture.ts'
import { EVIDENCE_KINDS } from './evidence.ts'
import { RISK_CLASSES } from './guard.ts'
import { MEMORY_OPERATIONS, MEMORY_SCOPES, PROMOTED_RUNGS } from './memory.ts'
import { RUN_ENDINGS } from './resumable.ts'
import { DELIVERY_MODES, GUARD_MODES, TASK_STATUSES } from './tasks.ts'

const MAX_COMMAND_CHARACTERS = 200_000
const MAX_OBJECT_CHARACTERS = 256 * 1024
const MAX_APPROVAL_SECONDS = 30 * 24 * 60 * 60

/** It may become a file's name, or part of a path. */
const name = z
  .string()
  .regex(/^\w[\w.:-]{0,99}$/, 'must be up to 100 letters, digits, dots, colons, dashes or underscores')
const line = z.string().trim().min(1).max(500)
const text = z.string().trim().min(1).max(4_000)
const folder = z.string().min(1).max(4_096)
const names = z.array(z.string().min(1).max(1_000)).max(10_000).default([])
const flag = z.stringbool().optional()
const limit = z.coerce.number().int().min(0).max(1_000)

const isSmall = (value: unknown): boolean => JSON.stringify(value).length <= MAX_OBJECT_CHARACTERS
const TOO_LARGE = 'must be at most 256 KiB as JSON'
const object = z.record(z.string(), z.unknown()).refine(isSmall, TOO_LARGE)

export const commandRequest = z.strictObject({
  command: z
    .array(z.string())
    .min(1)
    .refine(([program]) => program?.trim() !== '', 'must begin with a program')
    .refine(
      (words) => words.join(' ').length <= MAX_COMMAND_CHARACTERS,
      'must be at most 200,000 characters',
    ),
  folder,
  policy: line.optional(),
  task_id: name.optional(),
  /** The governed command from inside which this one is given. */
  parent_task_id: z.string().optional(),
  task_name: line.optional(),
  skill: name.optional(),
  model_tier: line.optional(),
  meta: object.refine((meta) => !('harness' in meta), 'must not have "harness", which is Helm\'s').optional(),
  label: line.optional(),
  include: z.array(folder).max(200).optional(),
  runtime_target: line.optional(),
  runtime_note: text.optional(),
  delivery_mode: z.enum(DELIVERY_MODES).optional(),
  guard_mode: z.enum(GUARD_MODES).optional(),
  approve_risk: z.boolean().optional(),
  rollback_on_failure: z.boolean().optional(),
  compensating_action: text.optional(),
  /** What to tell a person to run, once they have approved it. */
  resume_command: z
    .string()
    .max(4 * MAX_COMMAND_CHARACTERS)
    .optional(),
})
export type CommandRequest = z.output<typeof commandRequest>

export const commandResult = z.strictObject({
  ending: z.enum(['exited', 'timeout', 'aborted', 'not_started']),
  exit_code: z.int().nullable(),
  reason: text.nullable(),
  finished_at: z.iso.datetime(),
})
export type CommandResult = z.output<typeof commandResult>

const evidenceLabel = z
  .string()
  .max(1_000)
  .regex(
    new RegExp(`^(${EVIDENCE_KINDS.join('|')}):\\s*\\S`),
    `must be kind:value, with a kind of ${EVIDENCE_KINDS.join(', ')}`,
  )

export const evidenceRequest = z
  .strictObject({
    completion_evidence: z.array(evidenceLabel).max(50).optional(),
    write_validation: z
      .looseObject({ ok: z.boolean(), checked_paths: z.array(z.string()), validator: z.string().optional() })
      .refine(isSmall, TOO_LARGE)
      .optional(),
    browser_evidence: object.optional(),
    retrieval_evidence: object.optional(),
    file_intake_evidence: object.optional(),
    compensating_action: text.optional(),
  })
  .refine((request) => Object.keys(request).length > 0, 'holds no evidence')
export type EvidenceRequest = z.output<typeof evidenceRequest>

export const captureRequest = z.strictObject({
  /** Without any, all that the plan recommends. */
  layers: z.array(z.enum(LAYERS)).optional(),
  note: text.optional(),
})
export type CaptureRequest = z.output<typeof captureRequest>

/** Without a folder, a listing covers the whole Profile. */
export const scopeQuery = z.object({ folder: folder.optional() })
export const workspaceQuery = z.object({ folder })

export const taskQuery = scopeQuery.extend({
  status: z.enum(TASK_STATUSES).optional(),
  policy: z.string().optional(),
  skill: z.string().optional(),
  failed: flag,
  finished: flag,
  pending: flag,
  review: flag,
  missing: flag,
  since: z.iso.datetime().optional(),
  until: z.iso.datetime().optional(),
  limit: limit.optional(),
})
export type TaskQuery = z.output<typeof taskQuery>

export const exportQuery = scopeQuery.extend({ history: flag, after: z.coerce.number().int().default(0) })
export const recommendQuery = workspaceQuery.extend({ task: z.string().optional() })
export const approvalQuery = z.object({ all: flag })

export const answerRequest = z.strictObject({
  response: z.enum(APPROVAL_OPTIONS),
  responder: line.optional(),
})

export const riskyAction = z.strictObject({
  pending_action: text,
  resource: text,
  risk_class: z.enum(RISK_CLASSES),
})
export type RiskyAction = z.output<typeof riskyAction>

export const approvalRequest = riskyAction.extend({
  risk_reason: text,
  resume_command: text.optional(),
  expires_in_seconds: z.int().min(1).max(MAX_APPROVAL_SECONDS).optional(),
})
export type ApprovalRequest = z.output<typeof approvalRequest>

export const runRequest = z.strictObject({
  folder,
  task_id: name.optional(),
  user_message: text,
  requester: line.optional(),
  source_surface: line.optional(),
  normalized_intent: text.optional(),
  risk_class: z.enum(RISK_CLASSES).optional(),
  metadata: object.optional(),
})
export type RunRequest = z.output<typeof runRequest>

export const runEnding = z.strictObject({ status: z.enum(RUN_ENDINGS) })

export const phaseRequest = z
  .strictObject({
    phase: line,
    input_hash: z.string().max(500).default(''),
    processed_items: names,
    pending_items: names,
    state_blob: object.default({}),
    output_artifacts: names,
    tool_evidence: names,
  })
  .refine(isSmall, TOO_LARGE)
export type PhaseRequest = z.input<typeof phaseRequest>

export const specialistRequest = z.strictObject({
  folder,
  agent_id: name,
  role: text,
  allowed_tools: z.array(line).max(200).default([]),
  memory_scope: line.default('private'),
  model_policy: object.default({}),
  skill_profile: line.nullable().default(null),
  timeout: z.number().positive().default(1800),
  owner: line.nullable().default(null),
  version: line.default('1'),
  output_contract: object.default({}),
})
export type SpecialistRequest = z.input<typeof specialistRequest>

/** The fields that only one operation takes. */
const OPERATION_OF = { to: 'promote', supersedes: 'supersede', undoes: 'rollback' } as const

export const memoryRequest = z
  .strictObject({
    folder,
    operation: z.enum(MEMORY_OPERATIONS),
    subject: line,
    reason: text,
    evidence: z.array(text).min(1).max(20),
    scope: z.enum(MEMORY_SCOPES).optional(),
    task_id: name.optional(),
    to: z.enum(PROMOTED_RUNGS).optional(),
    supersedes: line.optional(),
    undoes: line.optional(),
    /** The caller is a person, and has reviewed it. */
    approve: z.boolean().optional(),
  })
  .superRefine((request, context) => {
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message })
    for (const [field, operation] of Object.entries(OPERATION_OF)) {
      if (field in request && request.operation !== operation) refuse(field, `goes only with ${operation}`)
    }
    if (request.scope && request.operation === 'rollback') refuse('scope', 'does not go with rollback')
  })
export type MemoryRequest = z.output<typeof memoryRequest>

/** What is left out comes from the task's capture plan. */
export const crystallizeRequest = z.strictObject({
  subject: line.optional(),
  question: text.optional(),
  action: text.optional(),
  result: text.optional(),
  lesson: text.optional(),
  affected_entities: z.array(line).max(50).optional(),
})
export type CrystallizeRequest = z.output<typeof crystallizeRequest>

export const memoryQuery = scopeQuery.extend({
  subject: z.string().trim().optional(),
  task: z.string().optional(),
  current: flag,
  review: flag,
  limit: limit.optional(),
})
export type MemoryQuery = z.output<typeof memoryQuery>
