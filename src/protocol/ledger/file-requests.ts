import * as z from 'zod'
import { pathText as path } from '../fields.ts'

const MAX_NAMED_PATHS = 1_000

const name = z.string().min(1).max(200)

/** `workspace` is the absolute path of any folder in it. Other paths may be relative to that folder. */
export const workspaceRequest = z.strictObject({ workspace: path })

export const filesRequest = workspaceRequest.extend({
  paths: z.array(path).min(1).max(MAX_NAMED_PATHS),
  task_id: name.optional(),
})

export const editRequest = workspaceRequest.extend({ path, session_id: name.optional() })

export const editCheckRequest = editRequest.extend({
  operation: z.enum(['patch', 'rewrite']).default('patch'),
  reason: name.optional(),
  target_kind: name.optional(),
})

export type FilesRequest = z.input<typeof filesRequest>
export type EditRequest = z.input<typeof editRequest>
export type EditCheckRequest = z.input<typeof editCheckRequest>
