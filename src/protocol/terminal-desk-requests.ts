import * as z from 'zod'
import { absolutePath, reference } from './fields.ts'
import { DESK_LIMITS, SORT_DIRECTIONS, SORT_FIELDS } from './terminal-desk.ts'
import { TERMINAL_LIMITS } from './terminals.ts'

/** Absent keeps. The directories of `order` come first, and the others keep their order behind them. */
export const updateOverviewRequest = z.strictObject({
  sort: z
    .strictObject({ field: z.enum(SORT_FIELDS).optional(), direction: z.enum(SORT_DIRECTIONS).optional() })
    .optional(),
  isGrouped: z.boolean().optional(),
  order: z
    .array(absolutePath)
    .max(DESK_LIMITS.directories + TERMINAL_LIMITS.terminals)
    .optional(),
})

export const updateDirectoryGroupRequest = z.strictObject({
  path: absolutePath,
  isCollapsed: z.boolean().optional(),
  isBookmarked: z.boolean().optional(),
})

export const previewsQuery = z.object({
  ids: z
    .string()
    .transform((ids) => ids.split(','))
    .optional(),
})

export const pasteRequest = z.strictObject({ text: z.string().min(1).max(DESK_LIMITS.pasteCharacters) })

export const binQuery = z.object({ search: z.string().optional() })

export const restoreRequest = z.strictObject({
  /** In place of a folder or a type that has gone. */
  folder: absolutePath.optional(),
  type: reference.optional(),
  cols: z.int().min(2).max(TERMINAL_LIMITS.cols).optional(),
  rows: z.int().min(1).max(TERMINAL_LIMITS.rows).optional(),
})

export type UpdateOverviewRequest = z.output<typeof updateOverviewRequest>
export type UpdateDirectoryGroupRequest = z.output<typeof updateDirectoryGroupRequest>
export type RestoreRequest = z.output<typeof restoreRequest>
