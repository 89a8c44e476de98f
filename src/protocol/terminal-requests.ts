import * as z from 'zod'
import { absolutePath, nameOfLength, reference, textWithoutNull } from './fields.ts'
import { SEQUENCE_LIMITS, SEQUENCE_MODES } from './sequence.ts'
import { type FromViewer, GROUP_COLORS, TERMINAL_LIMITS } from './terminals.ts'

const name = nameOfLength(TERMINAL_LIMITS.nameCharacters)
export const word = textWithoutNull.max(100_000)
const placement = z.enum(['strip', 'background'])
const color = z.string().regex(/^#[0-9a-f]{6}$/i, 'must be a colour such as #1e1e2e')
const cols = z.int().min(2).max(TERMINAL_LIMITS.cols)
const rows = z.int().min(1).max(TERMINAL_LIMITS.rows)

export { name as terminalName }

export const openTerminalRequest = z
  .strictObject({
    name: name.optional(),
    folder: absolutePath.optional(),
    item: reference.optional(),
    command: z.array(word).min(1).max(1_000).optional(),
    type: reference.optional(),
    /** Begins with the type's continueCommand. */
    continue: z.boolean().optional(),
    group: reference.optional(),
    placement: placement.optional(),
    cols: cols.optional(),
    rows: rows.optional(),
  })
  .refine(({ folder, item }) => !(folder && item), 'must not have both a folder and an item')
  .refine(({ command, type }) => !(command && type), 'must not have both a command and a type')
  .refine((request) => !request.continue || request.type, 'must have a type to continue')

export const resumeTerminalRequest = z.strictObject({
  how: z.enum(['resume', 'continue', 'spawn']).optional(),
})

export const takeOverRequest = z.strictObject({
  item: reference,
  cols: cols.optional(),
  rows: rows.optional(),
})

export const applyItemRequest = z.strictObject({ item: reference })

/** Absent keeps, and null clears. `before` is the terminal that it is to precede; null puts it last. */
export const updateTerminalRequest = z.strictObject({
  name: name.nullish(),
  placement: placement.optional(),
  group: reference.nullish(),
  before: reference.nullish(),
})

export const closeTerminalRequest = z.strictObject({ now: z.boolean().optional() })
export const moveTerminalRequest = z.strictObject({ profile: reference })

export const sendRequest = z.strictObject({
  data: z.string(),
  paste: z.boolean().optional(),
  enter: z.boolean().optional(),
  /** A request that repeats one is not typed again. */
  writeId: reference.optional(),
})

export const sequenceRequest = z.strictObject({
  sequence: z.string().max(SEQUENCE_LIMITS.characters),
  mode: z.enum(SEQUENCE_MODES).optional(),
  /** A request that repeats one types only what was not yet typed. */
  writeId: reference.optional(),
})

export const readTerminalQuery = z.object({ lines: z.coerce.number().int().min(1).optional() })

export const attachQuery = z.object({
  cols: z.coerce.number().pipe(cols).optional(),
  rows: z.coerce.number().pipe(rows).optional(),
})

export const createGroupRequest = z.strictObject({
  name,
  color: z.enum(GROUP_COLORS).optional(),
  terminals: z.array(reference).min(1).max(TERMINAL_LIMITS.terminals),
})

export const updateGroupRequest = z.strictObject({
  name: name.optional(),
  color: z.enum(GROUP_COLORS).optional(),
  isCollapsed: z.boolean().optional(),
  before: reference.nullish(),
})

export const viewerMessage: z.ZodType<FromViewer> = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('input'), data: z.string(), isBinary: z.boolean().optional() }),
  z.strictObject({ type: z.literal('resize'), cols, rows }),
  z.strictObject({ type: z.literal('ack'), length: z.int().min(0) }),
  z.strictObject({ type: z.literal('focus'), isFocused: z.boolean() }),
  z.strictObject({ type: z.literal('colors'), foreground: color, background: color }),
])

export type OpenTerminalRequest = z.output<typeof openTerminalRequest>
export type ResumeTerminalRequest = z.output<typeof resumeTerminalRequest>
export type TakeOverRequest = z.output<typeof takeOverRequest>
export type UpdateTerminalRequest = z.output<typeof updateTerminalRequest>
export type SendRequest = z.output<typeof sendRequest>
export type CreateGroupRequest = z.output<typeof createGroupRequest>
export type UpdateGroupRequest = z.output<typeof updateGroupRequest>
export type SequenceRequest = z.output<typeof sequenceRequest>
