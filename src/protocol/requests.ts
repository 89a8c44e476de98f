import * as z from 'zod'
import { nameOfLength, pathText, printable, reference, slug } from './fields.ts'
import { isAppRoute } from './links.ts'
import { LOOP_ENGINES, PLAN_TYPES } from './plans.ts'
import { MERGE_METHODS, REPAIR_CAUSES } from './pull-requests.ts'
import {
  AGENT_NAMES,
  EFFORTS,
  LIMITS,
  SOLVER_TYPES,
  STATUSES,
  WORKER_LABEL,
  WORKER_LABEL_RULE,
  WORKSPACE_MODES,
} from './values.ts'

/** Text that is passed to a program as an argument. */
const argument = (maxLength: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .max(maxLength)
    .regex(/^(?!-)\P{Cc}*$/u, 'must not start with "-" or hold control characters')

const title = z.string().trim().max(LIMITS.titleCharacters)
const prompt = z.string().max(LIMITS.promptCharacters)
const iterations = z.int().min(1).max(1_000)
const revision = z.int().min(0)
const count = z.coerce.number().int().min(0)

/** Whole lines may be wrapped, as `base64` does it. Anything else would be dropped without a word in decoding. */
const base64 = z
  .string()
  .overwrite((text) => text.replace(/\s/g, ''))
  .refine((text) => !/[^\w+/-]/.test(text.replace(/={1,2}$/, '')) && text.length % 4 !== 1, 'must be base64')

const attachments = z
  .array(
    z.strictObject({
      name: z.string().min(1).max(255),
      contentType: z.string().max(255).optional(),
      dataBase64: base64,
    }),
  )
  .max(LIMITS.attachments)

export const modelName = argument(100)
export const gitRef = argument(250)
export const workerLabels = z
  .array(z.string().regex(WORKER_LABEL, WORKER_LABEL_RULE))
  .max(LIMITS.workerLabels)

/** Absent keeps the stored value and null clears it. A null agent counts as absent. */
const selectionFields = {
  solverAgent: z.enum(AGENT_NAMES).nullish(),
  solverModel: modelName.nullish(),
  solverEffort: z.enum(EFFORTS).nullish(),
  solverWorkspace: z.enum(WORKSPACE_MODES).nullish(),
  solverType: z.enum(SOLVER_TYPES).nullish(),
  workerLabels: workerLabels.nullish(),
}

const createFields = {
  ...selectionFields,
  title: title.optional(),
  projectSlug: z.string().min(1).nullish(),
  baseRef: gitRef.optional(),
  baseItemId: z.string().min(1).optional(),
  spawner: slug.optional(),
  planType: z.enum(PLAN_TYPES).optional(),
  /** The Items that must be done first, by id or number. */
  dependsOn: z.array(reference).max(LIMITS.blockers).optional(),
  parallelism: z.int().min(1).max(LIMITS.parallelism).optional(),
  intent: z.enum(['queue', 'plan']).optional(),
  /** Hands the new Items to the agent: `now` even while the queue is paused. */
  run: z.enum(['now', 'queue']).optional(),
}

export const createItemRequest = z.discriminatedUnion('kind', [
  z.strictObject({
    ...createFields,
    kind: z.literal('solve'),
    prompt: prompt.optional(),
    attachments: attachments.optional(),
    /** One sibling for each, with this selection over the Item's own. In place of `parallelism`. */
    variants: z.array(z.strictObject(selectionFields)).min(1).max(LIMITS.parallelism).optional(),
  }),
  z.strictObject({
    ...createFields,
    kind: z.literal('loop'),
    title: title.min(1),
    projectSlug: z.string().min(1),
    prdPath: argument(1_000),
    mode: z.enum(['once', 'afk']).default('once'),
    provider: z.enum(['claude', 'codex']).optional(),
    model: modelName.optional(),
    effort: argument(100).optional(),
    iterations: iterations.default(10),
    engine: z.enum(LOOP_ENGINES).optional(),
    noOversee: z.boolean().optional(),
  }),
])

export const emptyRequest = z.object({})
export const selectionRequest = z.object(selectionFields)
/** Absent keeps the stored value. The other two are for a loop. */
export const startRequest = selectionRequest.extend({
  executionMode: z.enum(['agent', 'loop']).optional(),
  iterations: iterations.optional(),
  engine: z.enum(LOOP_ENGINES).optional(),
})
export const retryRequest = startRequest.extend({ fresh: z.boolean().optional() })
export const planRequest = selectionRequest.extend({ spawner: slug.optional() })
export const linkRequest = z.object({ blocker: reference })
/** With `enqueue`, the tickets that are ready for an agent are handed to one. */
export const splitRequest = z.object({ enqueue: z.boolean().optional() })
export const answerRequest = z.object({ answer: z.string().max(20_000).regex(/\S/, 'must not be empty') })
export const graphQuery = z.object({ project: z.string().min(1) })
export const followUpRequest = selectionRequest.extend({ prompt: prompt.regex(/\S/, 'must not be empty') })
export const setStatusRequest = z.object({ status: z.enum(STATUSES) })
export const assignRequest = z.object({ projectSlug: z.string().min(1), title: title.min(1).optional() })
export const forceRequest = z.object({ force: z.boolean().optional() })

export const mergeRequest = forceRequest.extend({
  method: z.enum(MERGE_METHODS).optional(),
  /** The pull request's head as the caller saw it. */
  commit: gitRef.optional(),
})
export const promoteRequest = z.object({ providerId: z.string().min(1).optional() })
export const pollRequest = z.object({ wait: z.boolean().optional() })
export const importTaskRequest = z.strictObject({ externalId: z.string().trim().min(1).max(2_000) })

export const ingestRequest = z.strictObject({
  projectSlug: z.string().min(1),
  /** Required, unless `emlBase64` gives one. */
  title: title.min(1).optional(),
  body: prompt.optional(),
  metadata: z
    .record(z.string().min(1).max(200), z.string().max(10_000))
    .refine((values) => Object.keys(values).length <= 50, 'must have at most 50 values')
    .optional(),
  source: z
    .strictObject({
      label: z.string().trim().min(1).max(200).optional(),
      externalId: z.string().trim().min(1).max(1_000).optional(),
      url: z.string().max(2_000).optional(),
    })
    .optional(),
  attachments: attachments.optional(),
  /** A saved email. The other fields add to it or override it. */
  emlBase64: base64.optional(),
})

export const listItemsQuery = z.object({
  status: z.enum(STATUSES).optional(),
  project: z.string().optional(),
  /** Words that must all be found in the Item. */
  q: z.string().trim().min(1).max(200).optional(),
  limit: count.min(1).max(LIMITS.pageSize).optional(),
  offset: count.optional(),
})

/** Without `q` or `archived`, every open Item. */
export const boardQuery = listItemsQuery
  .omit({ status: true })
  .extend({ archived: z.stringbool().optional() })

export const eventsQuery = z.object({ item: z.string().optional() })
export const diffQuery = z.object({ since: z.literal('review').optional() })

const commit = z.string().regex(/^[0-9a-f]{40,64}$/, 'must be a whole commit id')
const lineNumber = z.int().min(1)
const commentBody = z.string().max(20_000).regex(/\S/, 'must not be empty')

export const fileQuery = z.object({ path: pathText, commit })
/** A null fingerprint takes the mark away. */
export const markViewedRequest = z.strictObject({
  path: pathText,
  fingerprint: z.string().max(200).nullable(),
})
export const addCommentRequest = z.strictObject({
  path: pathText,
  side: z.enum(['old', 'new']).default('new'),
  line: lineNumber,
  startLine: lineNumber.nullish(),
  /** The diff's `head`, or for the old side its `base`. Default: that of the diff as it is now. */
  commit: commit.optional(),
  body: commentBody,
})
export const editCommentRequest = z.strictObject({ body: commentBody })
/** `commit` is the head that was read. Default: the branch as it is now. */
export const finishReviewRequest = z.object({ commit: commit.optional() })
export const sendReviewRequest = selectionRequest.extend({
  commit: commit.optional(),
  message: prompt.optional(),
})
export const openEditorRequest = z.object({ path: pathText.optional(), line: lineNumber.optional() })

export const timelineQuery = z.object({
  after: count.default(0),
  limit: count.min(1).max(LIMITS.pageSize).default(LIMITS.pageSize),
})

export const logQuery = z.object({
  attempt: count.min(1).optional(),
  step: z.string().optional(),
  stream: z.enum(['stdout', 'stderr']).default('stdout'),
  offset: count.default(0),
  limit: count.min(4).max(LIMITS.logPageBytes).default(65_536),
})

export const saveRunContextRequest = z.strictObject({
  revision,
  document: z.strictObject({
    version: z.literal(1),
    blocks: z
      .array(z.record(z.string(), z.unknown()))
      .max(2_000)
      .refine(
        (blocks) => JSON.stringify(blocks).length <= 750_000,
        'must be at most 750,000 characters as JSON',
      ),
    markdown: z.string().max(200_000),
    // Accepted so that a client may send back the document that it was given.
    updatedAt: z.string().optional(),
  }),
})
export const resetRunContextRequest = z.strictObject({ revision })

const commands = z.array(z.string().min(1)).max(50)

export const addProjectRequest = z.strictObject({
  repoPath: z.string().min(1),
  slug: z
    .string()
    .regex(/^\w[\w.-]{0,63}$/, 'must be letters, digits, ".", "_" or "-"')
    .optional(),
  baseBranch: gitRef.optional(),
  setup: commands.optional(),
  verify: commands.optional(),
  copyFiles: commands.optional(),
  teardown: commands.optional(),
  color: z.string().min(1).max(50).optional(),
  autoRepair: z.array(z.enum(REPAIR_CAUSES)).max(50).optional(),
  maxAutoRepairs: z.int().min(0).max(20).optional(),
  mergeMethod: z.enum(MERGE_METHODS).optional(),
  workerLabels: workerLabels.optional(),
})
const projectSettings = addProjectRequest.omit({ repoPath: true, slug: true })
/** Null has a setting detected, or gives it its default. */
export const updateProjectRequest = projectSettings.extend({
  baseBranch: gitRef.nullish(),
  setup: commands.nullish(),
  verify: commands.nullish(),
  maxAutoRepairs: projectSettings.shape.maxAutoRepairs.nullable(),
  mergeMethod: z.enum(MERGE_METHODS).nullish(),
})

/** In a list, a path names an entry by its slug or id, and `-` adds one. A change with no value unsets. */
const configChange = z.strictObject({
  path: z.array(z.string()).min(1).max(10),
  value: z.unknown().optional(),
})
export const changeConfigRequest = z.strictObject({ changes: z.array(configChange).min(1).max(100) })

export const folderQuery = z.object({ folder: z.string().startsWith('/').max(4_096) })
export const typedPathQuery = z.object({ path: printable(z.string().max(4_096)).optional() })

export const activateProfileRequest = z.object({ closeTerminals: z.boolean().optional() })

const profileFields = z.strictObject({
  name: nameOfLength(48),
  enabledProjects: z.array(z.string().min(1)).max(LIMITS.projects).optional(),
  knowledgeBindings: z
    .array(
      z.strictObject({
        projectSlug: z.string().min(1),
        providerId: z.string().min(1),
        providerProjectId: z.string().min(1).max(200),
        characterBudget: z.int().min(100).max(200_000),
        allowSharedProject: z.boolean().default(false),
      }),
    )
    .max(LIMITS.projects)
    .optional(),
})
const startingSetup = z.union(
  [z.enum(['ready-made', 'empty']), z.strictObject({ copyOf: z.string().min(1) })],
  {
    error: 'must be "ready-made", "empty" or {"copyOf": <profile>}',
  },
)
export const createProfileRequest = profileFields.extend({ terminalSetup: startingSetup.optional() })
export const updateProfileRequest = profileFields.partial()

export const pairingCodeRequest = z.strictObject({ kind: z.enum(['app', 'extension']) })
export const pairRequest = z.strictObject({ code: z.string().max(64), name: z.string().max(100).optional() })
export const navigateRequest = z.strictObject({
  route: z.string().refine(isAppRoute, 'must be /, /item/<id> or /profile/<id>/item/<id>').optional(),
})
export const backupRequest = z.strictObject({ path: z.string().startsWith('/').optional() })

export type CreateItemInput = z.input<typeof createItemRequest>
export type CreateItemRequest = z.output<typeof createItemRequest>
export type SelectionRequest = z.output<typeof selectionRequest>
export type StartRequest = z.output<typeof startRequest>
export type PlanRequest = z.output<typeof planRequest>
export type SplitRequest = z.output<typeof splitRequest>
export type RetryRequest = z.output<typeof retryRequest>
export type FollowUpRequest = z.output<typeof followUpRequest>
export type IngestRequest = z.output<typeof ingestRequest>
export type MergeRequest = z.output<typeof mergeRequest>
export type AssignRequest = z.output<typeof assignRequest>
export type ListItemsQuery = z.output<typeof listItemsQuery>
export type BoardQuery = z.output<typeof boardQuery>
export type MarkViewedRequest = z.output<typeof markViewedRequest>
export type AddCommentInput = z.input<typeof addCommentRequest>
export type AddCommentRequest = z.output<typeof addCommentRequest>
export type OpenEditorRequest = z.output<typeof openEditorRequest>
export type SendReviewRequest = z.output<typeof sendReviewRequest>
export type LogQuery = z.output<typeof logQuery>
export type SaveRunContextRequest = z.output<typeof saveRunContextRequest>
export type AddProjectRequest = z.output<typeof addProjectRequest>
export type UpdateProjectRequest = z.output<typeof updateProjectRequest>
export type StartingSetup = z.output<typeof startingSetup>
export type CreateProfileRequest = z.output<typeof createProfileRequest>
export type UpdateProfileRequest = z.output<typeof updateProfileRequest>
export type ConfigChange = z.output<typeof configChange>
