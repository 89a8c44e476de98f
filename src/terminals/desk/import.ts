import { isDeepStrictEqual } from 'node:util'
import * as z from 'zod'
import { now } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import { sha256 } from '../../platform/hash.ts'
import { expandPath } from '../../platform/paths.ts'
import { describeIssue, plainMessages } from '../../platform/validation.ts'
import {
  type BinEntry,
  DESK_LIMITS,
  SORT_DIRECTIONS,
  SORT_FIELDS,
  USUAL_OVERVIEW,
} from '../../protocol/terminal-desk.ts'
import type { CliType } from '../../protocol/terminal-types.ts'
import { TERMINAL_LIMITS } from '../../protocol/terminals.ts'
import { truncate } from '../../protocol/text.ts'
import { isUuid } from '../../protocol/values.ts'
import { formerType } from '../cli-types/resolve.ts'
import { TerminalStore } from '../store.ts'
import { BinStore, expiryOf } from './bin-store.ts'
import { OverviewStore } from './overview-store.ts'

export interface BinImportTarget {
  database: Database
  profileId: string
  /** The Profile's, as they will be after the import. A row names one by its id, legacy key or name. */
  types: CliType[]
  /** A row's file and line, where they are known. */
  placeOf?(row: unknown): string | undefined
}

export interface BinImport {
  added: number
  /** What was left out, and why. */
  notes: string[]
}

const ABSOLUTE = /^(\/|~(\/|$))/

const word = z.union([z.string(), z.number().transform(String)], { error: 'is missing' }).pipe(
  z
    .string()
    .trim()
    .min(1)
    .max(4_096)
    .regex(/^\P{Cc}*$/u, 'must not hold control characters'),
)
const epochMilliseconds = z.coerce.number().positive()

const sessionRow = z.object({
  id: word,
  name: word.nullish().catch(null),
  cliType: word,
  workingDir: word,
  cliSessionName: word,
})
const binRow = sessionRow
  .extend({ id: z.unknown().optional(), sessionId: word, closedAt: epochMilliseconds })
  .transform((row) => ({ ...row, id: row.sessionId }))

type Row = z.output<typeof sessionRow> & { closedAt?: number }

/**
 * The id that an imported session has in Helm, also for its drafts. An id is part of a file's name and of a token, so
 * anything but a UUID is turned into one, and always into the same.
 */
export function terminalIdOf(sessionId: string): string {
  if (isUuid(sessionId)) return sessionId
  const hex = sha256(sessionId)
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5')
}

/** The `entries` of recycle-bin.yaml. */
export function importBinEntries(target: BinImportTarget, rows: unknown[]): BinImport {
  return importRows(target, rows, binRow, 'recycle-bin.yaml')
}

/** The `sessions` of sessions.yaml. They go into the bin as closed just now, so that no agent starts unasked. */
export function importSessions(target: BinImportTarget, rows: unknown[]): BinImport {
  return importRows(target, rows, sessionRow, 'sessions.yaml')
}

function importRows(
  target: BinImportTarget,
  rows: unknown[],
  schema: z.ZodType<Row>,
  file: string,
): BinImport {
  const { database, profileId, types } = target
  const store = new BinStore(database)
  const inUse = new Set(new TerminalStore(database).all().map(({ id }) => id))
  const room = DESK_LIMITS.binEntries - store.of(profileId).length
  const notes: string[] = []
  const entries: BinEntry[] = []
  for (const [index, row] of rows.entries()) {
    const { data, error } = schema.safeParse(row, { error: plainMessages })
    const [issue] = error?.issues ?? []
    if (data) entries.push(entryOf(data, types))
    const place = target.placeOf?.(row) ?? `${file}, row ${index + 1}`
    if (issue) notes.push(`Left out ${place}: ${describeIssue(issue, 'it')}.`)
  }

  const counts = { added: 0, expired: 0, overLimit: 0 }
  for (const entry of entries.toSorted((first, second) => second.closedAt.localeCompare(first.closedAt))) {
    if (inUse.has(entry.id) || store.has(entry.id)) continue
    if (expiryOf(entry) <= Date.now()) counts.expired++
    else if (counts.added >= room) counts.overLimit++
    else {
      store.put(profileId, entry)
      counts.added++
    }
  }
  if (counts.expired > 0) {
    notes.push(`${file}: left out ${counts.expired} closed more than ${DESK_LIMITS.binDays} days ago.`)
  }
  if (counts.overLimit > 0) {
    notes.push(
      `${file}: left out ${counts.overLimit}, since the recycle bin holds ${DESK_LIMITS.binEntries}.`,
    )
  }
  return { added: counts.added, notes }
}

function entryOf(row: Row, types: CliType[]): BinEntry {
  const type = formerType(types, { id: row.cliType, name: row.cliType })
  const typeName = type?.displayName ?? (isUuid(row.cliType) ? 'Unknown type' : row.cliType)
  return {
    id: terminalIdOf(row.id),
    name: truncate(row.name ?? typeName, TERMINAL_LIMITS.nameCharacters),
    cliType: { id: type?.id ?? row.cliType, name: typeName, sessionName: row.cliSessionName },
    // One from another system, such as C:\code, stays as it is, and is restored into a folder of the user's choice.
    folder: ABSOLUTE.test(row.workingDir) ? expandPath(row.workingDir) : row.workingDir,
    itemId: null,
    closedAt: row.closedAt && row.closedAt < Date.now() ? new Date(row.closedAt).toISOString() : now(),
  }
}

const inAnyCase = <Value extends string>(values: readonly Value[]): z.ZodType<Value | undefined> =>
  z
    .string()
    .transform((text) => values.find((value) => value.toLowerCase() === text.trim().toLowerCase()))
    .catch(undefined)

const directories = z
  .array(z.unknown())
  .catch([])
  .transform((paths) =>
    paths.flatMap((path) => (typeof path === 'string' && ABSOLUTE.test(path) ? expandPath(path) : [])),
  )
const sorting = z.object({ field: inAnyCase(SORT_FIELDS), direction: inAnyCase(SORT_DIRECTIONS) })
const overviewSettings = z.object({
  sorting: z.object({ sessions: sorting }).nullable().catch(null),
  sessionGroups: z
    .object({ order: directories, collapsed: directories, bookmarked: directories })
    .nullable()
    .catch(null),
})

/**
 * `sorting.sessions` and `sessionGroups`, from the whole of settings.yaml. A sorting that the user has chosen in Helm
 * stays, and directories of another system are left out. Gives whether anything changed.
 */
export function importOverviewSettings(database: Database, profileId: string, settings: unknown): boolean {
  const { data } = overviewSettings.safeParse(settings)
  const store = new OverviewStore(database, profileId)
  const before = store.get()
  if (data?.sorting && isDeepStrictEqual(before.sort, USUAL_OVERVIEW.sort))
    store.update({ sort: data.sorting.sessions })
  if (data?.sessionGroups) store.append(data.sessionGroups)
  return !isDeepStrictEqual(before, store.get())
}
