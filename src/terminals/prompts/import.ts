// Brings in the drafts and templates of a config folder. Each function takes what its file holds, as plain data, joins
// the caller's transaction, and adds nothing the second time.

import * as z from 'zod'
import { groupBy } from '../../platform/group-by.ts'
import { validate } from '../../platform/validation.ts'
import { HelmError } from '../../protocol/errors.ts'
import { freeName, isSameName } from '../../protocol/names.ts'
import { promptText } from '../../protocol/prompt-requests.ts'
import { PROMPT_LIMITS } from '../../protocol/prompts.ts'
import { firstLine, plainLine, plural, truncate } from '../../protocol/text.ts'
import { DraftStore } from './draft-store.ts'
import { fingerprintOf } from './fingerprint.ts'
import type { PromptStorage } from './storage.ts'
import { TemplateStore } from './template-store.ts'
import type { TemplateTree } from './template-tree.ts'

export interface PromptImport {
  /** Drafts or templates. Folders don't count. */
  added: number
  /** What was left out or renamed, and why. */
  notes: string[]
}

/** A row's file and line, where they are known. */
type PlaceOf = (row: unknown) => string | undefined

/** Leaves room for the number that tells it from a namesake. */
const NAME_CHARACTERS = PROMPT_LIMITS.nameCharacters - 5

/** YAML takes an unquoted `42` or `true` for something other than text. */
const scalar = z
  .union([z.string(), z.number(), z.boolean()], {
    error: ({ input }) => (input === undefined ? 'is missing' : 'must be text'),
  })
  .transform(String)
const name = scalar.transform(asName)
const text = scalar.pipe(promptText)
const list = z.array(z.unknown()).nullish()
const groups = z.record(z.string(), z.unknown()).nullish()

const draftsFile = z.object({ drafts: groups }).nullish()
const draftRow = z.object({
  id: scalar.nullish(),
  label: name.nullish(),
  text,
  createdAt: z.unknown().optional(),
})

const templatesFile = z.object({ folders: list, templates: list }).nullish()
const placed = { parentId: scalar.nullish(), order: z.coerce.number().catch(Number.MAX_SAFE_INTEGER) }
const folderRow = z.object({ id: scalar, name: name.pipe(z.string().min(1)), ...placed })
const templateRow = z.object({ id: scalar.nullish(), name: name.nullish(), body: text, ...placed })
const sequenceRow = z.object({ label: name.nullish(), sequence: text })

type FolderRow = z.output<typeof folderRow>
type TemplateRow = z.output<typeof templateRow>

/** `file` is all of drafts.yaml. `terminalIdOf` gives the terminal, open or in the recycle bin, that a session became. */
export function importDrafts(
  storage: PromptStorage,
  file: unknown,
  terminalIdOf: (sessionId: string) => string | undefined,
  placeOf?: PlaceOf,
): PromptImport {
  const drafts = new DraftStore(storage)
  const report: PromptImport = { added: 0, notes: [] }
  for (const [sessionId, rows] of Object.entries(validate(draftsFile, file, 'drafts.yaml')?.drafts ?? {})) {
    const terminalId = terminalIdOf(sessionId)
    const valid = readRows(report, draftRow, rows, `drafts.yaml, ${sessionId}`, placeOf)
    if (!terminalId) {
      const count = plural(valid.length, 'draft')
      if (valid.length > 0) report.notes.push(`Left out ${count} of ${sessionId}: there is no such terminal.`)
      continue
    }
    for (const { id, label, text, createdAt } of valid) {
      const origin = { importKey: fingerprintOf(id, text), createdAt: timeOf(createdAt) }
      if (drafts.hasImported(terminalId, origin.importKey)) continue
      orNote(report, `the draft "${label || asName(firstLine(text))}"`, () => {
        drafts.add(terminalId, { label: label || null, text }, origin)
        report.added++
      })
    }
  }
  return report
}

/** `file` is all of prompt-templates.yaml. A row whose folder is missing comes in at the root. */
export function importTemplates(storage: PromptStorage, file: unknown, placeOf?: PlaceOf): PromptImport {
  const report: PromptImport = { added: 0, notes: [] }
  const lists = validate(templatesFile, file, 'prompt-templates.yaml')
  const folders = readRows(report, folderRow, lists?.folders, 'prompt-templates.yaml, folders', placeOf)
  const templates = readRows(
    report,
    templateRow,
    lists?.templates,
    'prompt-templates.yaml, templates',
    placeOf,
  )
  const rows = [...folders, ...templates].toSorted((first, second) => first.order - second.order)
  const children = groupBy(rows, ({ parentId }) => parentId)
  const folderIds = new Set(folders.map(({ id }) => id))
  const waiting = new Set(rows)

  new TemplateStore(storage).edit((tree) => {
    function bringIn(row: FolderRow | TemplateRow, parentId: string | null): void {
      if (!waiting.delete(row)) return
      if ('body' in row) {
        addTemplate(tree, report, row, parentId)
        return
      }
      const folderId = addFolder(tree, report, row, parentId)
      for (const child of children.get(row.id) ?? []) bringIn(child, folderId)
    }
    for (const row of rows) if (!folderIds.has(row.parentId ?? '')) bringIn(row, null)
    // Folders that hold each other are reached from no root.
    for (const folder of folders) bringIn(folder, null)
  })
  return report
}

/** `block` is what stands under an old `sequences:`. Each group becomes a folder at the root. */
export function importSequences(storage: PromptStorage, block: unknown, placeOf?: PlaceOf): PromptImport {
  const report: PromptImport = { added: 0, notes: [] }
  new TemplateStore(storage).edit((tree) => {
    for (const [group, rows] of Object.entries(validate(groups, block, 'sequences') ?? {})) {
      const valid = readRows(report, sequenceRow, rows, `sequences, ${group}`, placeOf)
      const folder = { id: `sequences:${group}`, name: asName(group) || 'Sequences' }
      const folderId = addFolder(tree, report, folder, null)
      for (const { label, sequence } of valid) {
        addTemplate(tree, report, { id: folder.id, name: label, body: sequence }, folderId)
      }
    }
  })
  return report
}

/** Gives the folder for what it holds: itself, a namesake, or its parent when there is no room for it. */
function addFolder(
  tree: TemplateTree,
  report: PromptImport,
  { id, name }: Pick<FolderRow, 'id' | 'name'>,
  parentId: string | null,
): string | null {
  const key = fingerprintOf(id, name)
  const namesake = tree
    .childrenOf(parentId)
    .find((node) => node.kind === 'folder' && isSameName(node.name, name))
  const folderId =
    tree.importedAs(key) ??
    namesake?.id ??
    orNote(report, `the folder "${name}"`, () => addUnderFreeName(tree, report, { name }, parentId))
  if (folderId) tree.noteImported(key, folderId)
  return folderId ?? parentId
}

function addTemplate(
  tree: TemplateTree,
  report: PromptImport,
  row: Pick<TemplateRow, 'id' | 'name' | 'body'>,
  parentId: string | null,
): void {
  const { body } = row
  const name = row.name || asName(firstLine(body)) || 'Template'
  const key = fingerprintOf(row.id, name, body)
  const hasTwin = tree
    .childrenOf(parentId)
    .some((node) => node.kind === 'template' && node.body === body && isSameName(node.name, name))
  if (hasTwin || tree.importedAs(key)) return
  orNote(report, `the template "${name}"`, () => {
    tree.noteImported(key, addUnderFreeName(tree, report, { name, body }, parentId))
    report.added++
  })
}

function addUnderFreeName(
  tree: TemplateTree,
  report: PromptImport,
  wanted: { name: string; body?: string },
  parentId: string | null,
): string {
  const taken = tree.childrenOf(parentId).map((node) => node.name)
  const added = tree.add({ ...wanted, name: freeName(wanted.name, taken), parent: parentId })
  if (added.name !== wanted.name) report.notes.push(`"${wanted.name}" was taken, so it is ${added.path}.`)
  return added.id
}

/** The rows that are well formed. */
function readRows<Schema extends z.ZodType>(
  report: PromptImport,
  schema: Schema,
  rows: unknown,
  where: string,
  placeOf: PlaceOf | undefined,
): z.output<Schema>[] {
  const all = orNote(report, where, () => validate(list, rows, 'it')) ?? []
  return all.flatMap((row, index) => {
    const place = placeOf?.(row) ?? `${where}, row ${index + 1}`
    return orNote(report, place, () => [validate(schema, row, 'it')]) ?? []
  })
}

/** A row that is refused costs only itself. Any other failure ends the import. */
function orNote<Result>(report: PromptImport, subject: string, work: () => Result): Result | undefined {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof HelmError) || !['invalid_input', 'too_large'].includes(error.code)) throw error
    report.notes.push(`Left out ${subject}: ${error.message}`)
    return undefined
  }
}

function asName(written: string): string {
  return truncate(plainLine(written), NAME_CHARACTERS)
}

/** From epoch milliseconds or ISO 8601. */
function timeOf(written: unknown): string | undefined {
  const time = new Date(/^\d+$/.test(String(written)) ? Number(written) : String(written))
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString()
}
