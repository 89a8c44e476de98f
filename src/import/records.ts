// Sessions, the recycle bin, drafts and templates: read first, and stored within the import's transaction.

import { isObject, type JsonObject } from '../platform/json.ts'
import type { RecordCounts } from '../protocol/config-import.ts'
import { sum } from '../protocol/numbers.ts'
import { BinStore } from '../terminals/desk/bin-store.ts'
import {
  importBinEntries,
  importOverviewSettings,
  importSessions,
  terminalIdOf,
} from '../terminals/desk/import.ts'
import { importDrafts, importTemplates } from '../terminals/prompts/import.ts'
import type { PromptStorage } from '../terminals/prompts/storage.ts'
import { TerminalStore } from '../terminals/store.ts'
import type { ConfigFolder } from './config-folder.ts'
import type { Findings } from './findings.ts'
import type { FolderMap } from './folder-map.ts'
import { RowReader, rowsWith } from './rows.ts'
import { importSequenceBlocks } from './sequences.ts'
import type { Settings } from './settings.ts'
import { rowsOf, type StagedProfiles } from './setups.ts'

const SESSIONS = rowsWith('id sessionId name cliType workingDir cliSessionName closedAt')
const DRAFTS = { drafts: { entry: rowsWith('id label text createdAt') } }
const TEMPLATES = {
  folders: rowsWith('id name parentId order'),
  templates: rowsWith('id name body parentId order'),
}

export interface ImportContext {
  folder: ConfigFolder
  folderMap: FolderMap
  findings: Findings
}

export class TerminalRecords {
  readonly #context: ImportContext
  readonly #reader = new RowReader()
  readonly #sessions: unknown[]
  readonly #bin: unknown[]
  readonly #drafts: JsonObject | undefined
  readonly #templates: JsonObject | undefined

  constructor(context: ImportContext) {
    const { folder, findings } = context
    const reader = this.#reader
    this.#context = context
    this.#sessions =
      findings.attempt(() => reader.readList(folder, 'sessions.yaml', 'sessions', SESSIONS)) ?? []
    this.#bin = findings.attempt(() => reader.readList(folder, 'recycle-bin.yaml', 'entries', SESSIONS)) ?? []
    this.#drafts = findings.attempt(() => reader.readFile(folder, 'drafts.yaml', DRAFTS))
    this.#templates = findings.attempt(() => reader.readFile(folder, 'prompt-templates.yaml', TEMPLATES))
  }

  store(storage: PromptStorage, profiles: StagedProfiles): Omit<RecordCounts, 'schedules' | 'scheduledRuns'> {
    const { database } = storage
    const { placeOf } = this.#reader
    // Sessions come first, since one that was resumed may still be in the bin too.
    const closedTerminals =
      this.#storeInBins(storage, profiles, this.#sessions, importSessions) +
      this.#storeInBins(storage, profiles, this.#bin, importBinEntries)

    function terminalOf(sessionId: string): string | undefined {
      const id = terminalIdOf(sessionId)
      return new BinStore(database).has(id) || new TerminalStore(database).find(id) ? id : undefined
    }
    const drafts = this.#count([importDrafts(storage, this.#drafts, terminalOf, placeOf)])
    const templates = this.#count([
      importTemplates(storage, this.#templates, placeOf),
      ...profiles.map(({ source }) => importSequenceBlocks(storage, source)),
    ])
    return { closedTerminals, drafts, templates }
  }

  #storeInBins(
    { database, announce }: PromptStorage,
    profiles: StagedProfiles,
    rows: unknown[],
    store: typeof importSessions,
  ): number {
    const { placeOf } = this.#reader
    const outcomes = profiles.map((owner) => {
      const owned = rowsOf(owner, profiles, rows)
      for (const row of owned.filter(isObject)) {
        row.cliType = owner.typeFor(String(row.cliType))?.id ?? row.cliType
        row.workingDir = this.#context.folderMap.apply(row.workingDir)
      }
      const profileId = owner.summary.id
      announce({ type: 'recycle-bin', profileId })
      return store({ database, profileId, types: owner.types, placeOf }, owned)
    })
    return this.#count(outcomes)
  }

  #count(outcomes: { added: number; notes: string[] }[]): number {
    for (const { notes } of outcomes) for (const note of notes) this.#context.findings.note(note)
    return sum(outcomes.map(({ added }) => added))
  }
}

/** Gives the keys of settings.yaml that changed how the terminals are listed. */
export function storeOverview(
  { database, announce }: PromptStorage,
  profileId: string,
  { sorting, sessionGroups }: Settings,
  folderMap: FolderMap,
): string[] {
  const lists = Object.entries(sessionGroups ?? {}).map(([key, paths]) => [
    key,
    paths.flatMap((path) => folderMap.find(path) ?? []),
  ])
  announce({ type: 'terminal-overview', profileId })
  return Object.entries({ sorting, sessionGroups: sessionGroups && Object.fromEntries(lists) })
    .filter(([key, value]) => value && importOverviewSettings(database, profileId, { [key]: value }))
    .map(([key]) => key)
}
