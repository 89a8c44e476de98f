import * as z from 'zod'
import { pathText as path } from '../fields.ts'
import { LIMITS } from '../values.ts'

export const createCheckpointRequest = z.strictObject({
  path,
  label: z.string().trim().min(1).max(200).default('manual'),
  include: z.array(path).max(1_000).optional(),
})

export const checkpointsQuery = z.object({
  path: path.optional(),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(20),
})

export const previewQuery = z.object({ exact: z.stringbool().default(false) })

export const restoreRequest = z.strictObject({ exact: z.boolean().default(false) })

export const rollbackRequest = z.strictObject({ attempt: z.int().min(1).optional() })
