import * as z from 'zod'
import { nameOfLength } from './fields.ts'
import { PROMPT_LIMITS } from './prompts.ts'

const reference = z.string().min(1).max(2_000)

const promptName = nameOfLength(PROMPT_LIMITS.nameCharacters)

/** Its line ends become line feeds, since a carriage return would submit it. */
export const promptText = z
  .string()
  .max(PROMPT_LIMITS.characters)
  .regex(/\S/, 'must not be empty')
  .transform((text) => text.replace(/\r\n?/g, '\n'))

export const addDraftRequest = z.strictObject({ label: promptName.nullish(), text: promptText })

/** Absent keeps, and null clears. */
export const updateDraftRequest = addDraftRequest.partial()

/** Sends it even while the agent waits for an answer, or has left its shell. */
const force = z.boolean().optional()

export const applyDraftRequest = z.strictObject({ force })

export const sendPromptRequest = z.strictObject({
  text: promptText,
  /** Braces are text, and name no keys. */
  literal: z.boolean().optional(),
  /** A request that repeats one is not typed again. */
  writeId: z.string().min(1).max(100).optional(),
  force,
})

/** Without a body it is a folder. */
export const addTemplateRequest = z.strictObject({
  name: promptName,
  body: promptText.optional(),
  parent: reference.nullish(),
})

/** A null `parent` is the root. `before` is what it is to precede, in that one's folder; null puts it last. */
export const updateTemplateRequest = addTemplateRequest.partial().extend({ before: reference.nullish() })

export type AddDraftRequest = z.output<typeof addDraftRequest>
export type UpdateDraftRequest = z.output<typeof updateDraftRequest>
export type ApplyDraftRequest = z.output<typeof applyDraftRequest>
export type SendPromptRequest = z.output<typeof sendPromptRequest>
export type AddTemplateRequest = z.output<typeof addTemplateRequest>
export type UpdateTemplateRequest = z.output<typeof updateTemplateRequest>
