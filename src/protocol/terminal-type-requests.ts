import * as z from 'zod'
import { absolutePath, reference } from './fields.ts'
import { SEQUENCE_LIMITS } from './sequence.ts'
import { BUTTON_NAMES } from './terminal-automation.ts'
import { terminalName as name, word } from './terminal-requests.ts'
import { CLI_TYPE_LIMITS, ENV_MODES } from './terminal-types.ts'

/** A line editor would take a tab or an escape for a key. */
export const commandLine = z
  .string()
  .trim()
  .max(CLI_TYPE_LIMITS.commandCharacters)
  .regex(/^[\P{Cc}\n]*$/u, 'must not hold tabs or other control characters')

export const envEntry = z.strictObject({
  name: z.string().regex(/^[A-Za-z_]\w*$/, 'must be a name such as ANTHROPIC_MODEL'),
  value: word,
  mode: z.enum(ENV_MODES).default('replace'),
})

const MAX_WAIT_MS = 30 * 24 * 60 * 60 * 1_000

const sequence = z.string().min(1).max(SEQUENCE_LIMITS.characters)
const milliseconds = z.int().min(0).max(MAX_WAIT_MS)
const repeatRate = z.int().min(10).max(5_000)

export const promptDelay = z.int().min(0).max(600_000)
export const initialPrompt = z.strictObject({ sequence, label: z.string().max(200).optional() })
export const chipAction = z.strictObject({ label: name, sequence })

const regex = z.string().min(1).max(CLI_TYPE_LIMITS.regexCharacters)
const cooldownMs = milliseconds.optional()

export const patternRule = z.discriminatedUnion('action', [
  z.strictObject({ regex, action: z.literal('send-text'), sequence, cooldownMs }),
  z.strictObject({
    regex,
    action: z.literal('wait-until'),
    onResume: sequence,
    timeGroup: z.int().min(0).max(99).optional(),
    waitMs: milliseconds.optional(),
    cooldownMs,
  }),
])

export const binding = z.discriminatedUnion('action', [
  z.strictObject({ action: z.literal('keyboard'), sequence }),
  z.strictObject({
    action: z.literal('voice'),
    key: z.string().trim().min(1).max(50),
    mode: z.enum(['tap', 'hold']).default('tap'),
    target: z.literal('terminal').optional(),
  }),
  z.strictObject({
    action: z.literal('scroll'),
    direction: z.enum(['up', 'down']),
    lines: z.int().min(1).max(1_000).optional(),
  }),
  z.strictObject({ action: z.enum(['context-menu', 'prompt-tree', 'new-draft']) }),
])

const stick = z.strictObject({
  mode: z.enum(['cursor', 'scroll', 'disabled']).exactOptional(),
  deadzone: z.number().min(0).max(0.95).exactOptional(),
  repeatRate: repeatRate.exactOptional(),
})

/** Absent keeps, at any depth. The chips are replaced as a whole. */
export const updateSetupRequest = z.strictObject({
  chipActions: z.array(chipAction).max(CLI_TYPE_LIMITS.chipActions).optional(),
  sticks: z.strictObject({ left: stick.optional(), right: stick.optional() }).optional(),
  dpad: z
    .strictObject({
      initialDelay: z.int().min(0).max(5_000).exactOptional(),
      repeatRate: repeatRate.exactOptional(),
    })
    .optional(),
})

/** Absent keeps, and null clears. A list, and the bindings, are replaced as a whole. */
export const updateCliTypeRequest = z.strictObject({
  displayName: name.optional(),
  spawnCommand: commandLine.nullish(),
  resumeCommand: commandLine.nullish(),
  continueCommand: commandLine.nullish(),
  env: z.array(envEntry).max(CLI_TYPE_LIMITS.variables).optional(),
  submitSuffix: z.string().max(20).nullish(),
  helmPreambleForInterSession: z.boolean().optional(),
  initialPrompt: z.array(initialPrompt).max(CLI_TYPE_LIMITS.initialPrompt).optional(),
  initialPromptDelay: promptDelay.nullish(),
  renameCommand: commandLine.nullish(),
  patterns: z.array(patternRule).max(CLI_TYPE_LIMITS.patterns).optional(),
  bindings: z.partialRecord(z.enum(BUTTON_NAMES), binding).optional(),
})

export const addCliTypeRequest = updateCliTypeRequest.extend({
  displayName: name,
  cloneOf: reference.optional(),
})
export const saveSetupFileRequest = z.strictObject({ text: z.string(), revision: reference })
/** Without `text`, the files as they are. */
export const checkSetupRequest = z.strictObject({ name: reference.optional(), text: z.string().optional() })
export const importCliTypesRequest = z.strictObject({ folder: absolutePath, from: reference.optional() })
export const addDirectoryRequest = z.strictObject({ path: absolutePath, name: name.optional() })
export const removeDirectoryRequest = z.strictObject({ path: absolutePath })

export type UpdateCliTypeRequest = z.output<typeof updateCliTypeRequest>
export type AddCliTypeRequest = z.output<typeof addCliTypeRequest>
export type AddDirectoryRequest = z.output<typeof addDirectoryRequest>
export type UpdateSetupRequest = z.output<typeof updateSetupRequest>
export type SaveSetupFileRequest = z.output<typeof saveSetupFileRequest>
export type CheckSetupRequest = z.output<typeof checkSetupRequest>
