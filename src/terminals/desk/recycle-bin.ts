import { type Item, labelOf } from '../../items/item.ts'
import type { Items } from '../../items/store.ts'
import { now, SECOND } from '../../platform/clock.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import type { Database } from '../../platform/database.ts'
import { isFolder, realPath } from '../../platform/files.ts'
import { KeyedMutex } from '../../platform/mutex.ts'
import { Signal } from '../../platform/signal.ts'
import { HelmError } from '../../protocol/errors.ts'
import { type BinEntry, type BinEntryView, DESK_LIMITS } from '../../protocol/terminal-desk.ts'
import type { RestoreRequest } from '../../protocol/terminal-desk-requests.ts'
import type { CliType } from '../../protocol/terminal-types.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { isOnDisk } from '../../workspaces/workspace.ts'
import { commandFor } from '../cli-types/commands.ts'
import { formerType } from '../cli-types/resolve.ts'
import { startFolderOf } from '../launch.ts'
import type { OwnedRecord } from '../store.ts'
import type { Terminals } from '../terminals.ts'
import { AgentFolders } from './agent-folders.ts'
import { BinStore, expiryOf } from './bin-store.ts'
import { resolveEntry } from './resolve-entry.ts'

export interface BinDependencies {
  database: Database
  config: ConfigFile
  items: Items
  terminals: Terminals
}

/** Closed terminals whose agents can be resumed. One in its grace period is listed already, but has no row yet. */
export class RecycleBin {
  /** With the Profile's id. */
  readonly changed = new Signal<string>()
  /** In the transaction that stores the entry. */
  readonly added = new Signal<{ profileId: string; entry: BinEntry }>()
  /**
   * With the id of a terminal that can never come back: it was removed and not kept, or its entry was forgotten or has
   * expired. In the transaction that does so.
   */
  readonly discarded = new Signal<string>()
  readonly #dependencies: BinDependencies
  readonly #store: BinStore
  readonly #agentFolders: AgentFolders
  /** By Profile, so that an entry is not restored twice, or forgotten meanwhile. */
  readonly #turns = new KeyedMutex()

  constructor(dependencies: BinDependencies) {
    const { database, terminals } = dependencies
    this.#dependencies = dependencies
    this.#store = new BinStore(database)
    this.#agentFolders = new AgentFolders(database, terminals)
    terminals.started.on(({ record }) => this.#agentFolders.note(record))
    terminals.removed.on((record) => this.#receive(record))
  }

  /** Newest first. */
  list(profileId: string): BinEntryView[] {
    const { terminals } = this.#dependencies
    this.sweep(profileId)
    const records = terminals.store.all()
    const closing = records
      .filter((record) => record.profileId === profileId && record.closesAt)
      .flatMap((record) => this.#entryOf(record) ?? [])
    const kept = this.#store.of(profileId).filter(({ id }) => !records.some((record) => record.id === id))
    const { types } = terminals.cliTypes.list(profileId)
    return [...closing, ...kept]
      .toSorted((first, second) => second.closedAt.localeCompare(first.closedAt))
      .map((entry) => viewOf(entry, formerType(types, entry.cliType), closing.includes(entry)))
  }

  restore(profileId: string, reference: string, request: RestoreRequest): Promise<TerminalView> {
    return this.#turns.run(profileId, async () => {
      const { terminals } = this.#dependencies
      // A terminal whose program is being ended has its row after that.
      await terminals.supervisor.inTurn(async () => {})
      const entry = resolveEntry(this.list(profileId), reference)
      const closing = terminals.store.find(entry.id)
      if (closing && !request.folder && !request.type) return terminals.undoClose(closing)

      // First, so that a mistyped folder or type ends no agent that still runs.
      const reopen = this.#planReopening(profileId, entry, request)
      if (closing) await terminals.close(closing, true)
      const terminal = await reopen()
      this.#store.delete(entry.id)
      this.changed.emit(profileId)
      return terminal
    })
  }

  forget(profileId: string, reference: string): Promise<BinEntry> {
    return this.#turns.run(profileId, async () => {
      const entry = resolveEntry(this.list(profileId), reference)
      await this.#forget(profileId, [entry])
      return entry
    })
  }

  /** Gives how many there were. */
  empty(profileId: string): Promise<number> {
    return this.#turns.run(profileId, async () => {
      const entries = this.list(profileId)
      await this.#forget(profileId, entries)
      return entries.length
    })
  }

  /** Drops what is too old, or too much. */
  sweep(profileId: string): void {
    const hasExpired = (entry: BinEntry): boolean => expiryOf(entry) <= Date.now()
    const entries = this.#store.of(profileId)
    const surplus = surplusOf(entries.filter((entry) => !hasExpired(entry)))
    this.#drop(profileId, [...entries.filter(hasExpired), ...surplus])
  }

  #receive(record: OwnedRecord): void {
    const { id, profileId } = record
    const entry = this.#entryOf(record)
    this.#agentFolders.forget(record)
    if (!entry) {
      this.#store.delete(id)
      this.discarded.emit(id)
      return
    }
    this.#store.put(profileId, entry)
    this.added.emit({ profileId, entry })
    this.sweep(profileId)
    this.changed.emit(profileId)
  }

  /** Null for a plain shell or a command, which has no conversation to go on with. */
  #entryOf(record: OwnedRecord): BinEntry | null {
    const { terminals, config } = this.#dependencies
    const { id, name, cliType, itemId, closesAt } = record
    const type = terminals.cliTypes.of(record)
    if (!cliType || (type && !type.spawnCommand && !commandFor(type, 'resume'))) return null
    const closedAt = Date.parse(closesAt ?? now()) - config.current.terminals.closeGraceSeconds * SECOND
    return {
      id,
      name: name ?? cliType.name,
      cliType,
      folder: this.#agentFolders.of(record),
      itemId,
      closedAt: new Date(closedAt).toISOString(),
    }
  }

  #planReopening(profileId: string, entry: BinEntry, request: RestoreRequest): () => Promise<TerminalView> {
    const { terminals, items, config } = this.#dependencies
    const { cols, rows } = request
    const { types, problem } = terminals.cliTypes.list(profileId)
    const type = request.type
      ? terminals.cliTypes.require(profileId, request.type)
      : formerType(types, entry.cliType)
    if (!type) throw new HelmError('wrong_state', problem ?? describeLostType(entry))
    const item = entry.itemId ? items.of(profileId).find(entry.itemId) : undefined
    const folder = request.folder ? startFolderOf(undefined, request.folder, config.current) : entry.folder
    if (!isFolder(folder)) {
      throw new HelmError('wrong_state', describeLostFolder(entry, item))
    }

    const isItems = item?.workspace && isOnDisk(item.workspace) && realPath(item.workspace.path) === folder
    const place = isItems ? { item: item.id } : { folder }
    const start = commandFor(type, 'resume') ? 'resume' : 'spawn'
    return () =>
      terminals.open(
        profileId,
        { name: entry.name, type: type.id, ...place, cols, rows },
        { id: entry.id, sessionName: entry.cliType.sessionName, start },
      )
  }

  /** One in its grace period is ended first, and would otherwise turn up again. */
  async #forget(profileId: string, entries: BinEntry[]): Promise<void> {
    const { terminals } = this.#dependencies
    for (const { id } of entries) {
      const record = terminals.store.find(id)
      if (record?.closesAt) await terminals.close(record, true)
    }
    this.#drop(profileId, entries)
  }

  #drop(profileId: string, entries: BinEntry[]): void {
    if (entries.length === 0) return
    const { database, terminals } = this.#dependencies
    const inUse = new Set(terminals.store.all().map(({ id }) => id))
    database.transaction(() => {
      for (const { id } of entries) {
        this.#store.delete(id)
        // The daemon may have ended between restoring a terminal and deleting its row.
        if (!inUse.has(id)) this.discarded.emit(id)
      }
    })
    this.changed.emit(profileId)
  }
}

/** The oldest of the commonest name make room, so that a schedule's runs don't push out a person's own terminals. */
function surplusOf(newestFirst: BinEntry[]): BinEntry[] {
  const namesakes = new Map<string, number>()
  const ranked = newestFirst.map((entry) => {
    const newer = namesakes.get(entry.name) ?? 0
    namesakes.set(entry.name, newer + 1)
    return { entry, newer }
  })
  return ranked
    .sort((first, second) => first.newer - second.newer)
    .slice(DESK_LIMITS.binEntries)
    .map(({ entry }) => entry)
}

function viewOf(entry: BinEntry, type: CliType | undefined, isClosing: boolean): BinEntryView {
  return {
    ...entry,
    cliType: { ...entry.cliType, name: type?.displayName ?? entry.cliType.name },
    expiresAt: new Date(expiryOf(entry)).toISOString(),
    isClosing,
    missing: isClosing ? [] : findMissing(entry, type),
  }
}

function findMissing({ folder }: BinEntry, type: CliType | undefined): BinEntryView['missing'] {
  const missing: BinEntryView['missing'] = []
  if (!type) missing.push('type')
  if (!isFolder(folder)) missing.push('folder')
  return missing
}

function describeLostType({ name, cliType }: BinEntry): string {
  return `${name} can't be restored, since its CLI type ${cliType.name} is gone. Add a type of that name, or choose another (--type).`
}

function describeLostFolder({ name, folder }: BinEntry, item: Item | undefined): string {
  const advice =
    item?.workspace?.state === 'removed'
      ? `Restore the worktree of ${labelOf(item)} first (\`helm item restore ${labelOf(item)}\`)`
      : 'Bring the folder back'
  return `${name} can't be restored, since its folder ${folder} is gone. ${advice}, or choose another (--folder).`
}
