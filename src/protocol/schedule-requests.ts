import * as z from 'zod'
import { absolutePath, printable, reference, textWithoutNull } from './fields.ts'
import { gitRef, modelName } from './requests.ts'
import {
  CADENCE_KINDS,
  REPORT_STATUSES,
  RISK_ACKNOWLEDGEMENT,
  SCHEDULE_LIMITS,
  SCHEDULED_AGENTS,
} from './schedules.ts'
import { commandLine } from './terminal-type-requests.ts'
import { formatCount } from './text.ts'
import { EFFORTS, LIMITS } from './values.ts'

const { history, runtimeMinutes } = SCHEDULE_LIMITS

function withinBytes(text: z.ZodString, limit: number): z.ZodString {
  const fits = (value: string): boolean => new TextEncoder().encode(value).length <= limit
  return text.refine(fits, `must be at most ${formatCount(limit)} bytes`)
}

/** Absent and null are the same. */
function optional<Schema extends z.ZodType>(schema: Schema) {
  return schema
    .nullish()
    .transform((value) => value ?? undefined)
    .optional()
}

const revision = z.int().min(0)
const name = printable(withinBytes(z.string().trim().min(1), SCHEDULE_LIMITS.nameBytes))
const prompt = withinBytes(textWithoutNull, SCHEDULE_LIMITS.promptBytes).regex(/\S/, 'must not be empty')
const maximumRuntimeMinutes = z
  .int()
  .min(runtimeMinutes.least)
  .max(runtimeMinutes.most)
  .default(runtimeMinutes.usual)
const planIds = z.array(reference).max(SCHEDULE_LIMITS.planReferences).default([])
const selection = { model: optional(modelName), effort: optional(z.enum(EFFORTS)) }

const target = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('project'), projectSlug: reference, baseRef: optional(gitRef) }),
  z.strictObject({ kind: z.literal('system'), riskAcknowledgement: z.literal(RISK_ACKNOWLEDGEMENT) }),
])

const agentDefinition = z
  .strictObject({
    kind: z.literal('agent').default('agent'),
    prompt,
    agent: z.enum(SCHEDULED_AGENTS),
    ...selection,
    target,
    maximumRuntimeMinutes,
  })
  .refine(
    (fields) =>
      fields.target.kind !== 'system' || fields.maximumRuntimeMinutes <= runtimeMinutes.mostOnSystem,
    {
      path: ['maximumRuntimeMinutes'],
      message: `must be at most ${runtimeMinutes.mostOnSystem} on the system target`,
    },
  )

const definition = z.discriminatedUnion('kind', [
  agentDefinition,
  z.strictObject({
    kind: z.literal('terminal'),
    prompt,
    cliType: reference,
    cliParams: optional(commandLine.regex(/^.*$/, 'must be one line')),
    dirPath: absolutePath,
    planIds,
    /** By default, whether the type starts a program that takes messages from agents. */
    expectsReport: z.boolean().optional(),
    maximumRuntimeMinutes,
  }),
  z.strictObject({
    kind: z.literal('send'),
    prompt,
    terminalId: reference,
    planIds,
    /** By default, whether one runs there when the schedule is saved. */
    expectsAgent: z.boolean().optional(),
  }),
  z.strictObject({
    kind: z.literal('item'),
    prompt,
    projectSlug: reference,
    baseRef: optional(gitRef),
    title: optional(z.string().trim().min(1).max(LIMITS.titleCharacters)),
    handToAgent: z.boolean().default(false),
    agent: optional(z.enum(SCHEDULED_AGENTS)),
    ...selection,
  }),
])

/** ISO 8601. A time with no offset is read in `timezone`, and a date alone as an end takes in that whole day. */
const time = optional(z.string().trim().max(40))

const cadenceFields = {
  cadenceKind: z.enum(CADENCE_KINDS),
  cron: optional(z.string().trim().max(500)),
  /** A cron line needs one. The others take the daemon's. */
  timezone: optional(reference),
  intervalMs: optional(
    z.int().min(SCHEDULE_LIMITS.shortestIntervalMs).max(SCHEDULE_LIMITS.longestIntervalMs),
  ),
  startAt: time,
  endAt: time,
}

/** Every route but the report takes it, in the query or the body. */
export const profileReference = z.object({ profileId: reference })

export const createScheduleRequest = z.strictObject({
  profileId: reference.optional(),
  name,
  description: optional(z.string().trim().max(SCHEDULE_LIMITS.descriptionCharacters)),
  enabled: z.boolean().optional(),
  ...cadenceFields,
  definition,
})

/** Replaces the schedule. Only `enabled` is kept when it is absent. */
export const updateScheduleRequest = createScheduleRequest.extend({ revision })

export const previewRequest = z.object({
  ...cadenceFields,
  count: z.int().min(1).max(SCHEDULE_LIMITS.previewTimes).default(5),
})

export const revisionRequest = z.object({ revision })
export const revisionQuery = z.object({ revision: z.string().transform(Number).pipe(revision) })
export const optionalRevisionRequest = revisionRequest.partial()

export const historyQuery = z.object({
  limit: z.coerce.number().int().min(1).max(history.largestPage).default(history.page),
  /** The id of the last run on the page before. */
  before: reference.optional(),
})

const HIDDEN_CHARACTERS = /[\p{Cc}\p{Bidi_Control}]/gu

export const reportRequest = z.object({
  status: z.enum(REPORT_STATUSES),
  summary: withinBytes(
    z
      .string()
      // A line break becomes a space, or two words would join.
      .overwrite((text) => text.replace(/[\t\n\r]+/g, ' ').replace(HIDDEN_CHARACTERS, ''))
      .trim()
      .min(1),
    SCHEDULE_LIMITS.summaryBytes,
  ),
})

export type ScheduleInput = Omit<z.input<typeof createScheduleRequest>, 'profileId'>
export type DefinitionInput = z.input<typeof definition>
export type PreviewInput = z.input<typeof previewRequest>
export type ScheduleRequest = z.output<typeof createScheduleRequest>
export type DefinitionRequest = z.output<typeof definition>
export type CadenceRequest = Omit<z.output<typeof previewRequest>, 'count'>
export type HistoryQuery = z.output<typeof historyQuery>
export type ReportRequest = z.output<typeof reportRequest>
