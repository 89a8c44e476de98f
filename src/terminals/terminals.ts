import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { mcpUrlOf } from '../agents/mcp.ts'
import type { Items } from '../items/store.ts'
import { fromNow, SECOND } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Database } from '../platform/database.ts'
import type { Log } from '../platform/log.ts'
import { Signal } from '../platform/signal.ts'
import type { Timers } from '../platform/timers.ts'
import type { Profiles } from '../profiles/profiles.ts'
import type { DaemonInfo } from '../protocol/daemon.ts'
import { HelmError } from '../protocol/errors.ts'
import { freeName } from '../protocol/names.ts'
import type {
  OpenTerminalRequest,
  SendRequest,
  UpdateTerminalRequest,
} from '../protocol/terminal-requests.ts'
import type { CliType, EnvEntry } from '../protocol/terminal-types.ts'
import {
  TERMINAL_LIMITS,
  type TerminalEvent,
  type TerminalListing,
  type TerminalView,
} from '../protocol/terminals.ts'
import { AgentStates } from './agent-states.ts'
import { Claims } from './claims.ts'
import { CliTypes } from './cli-types/cli-types.ts'
import { commandFor, lineFor, requireCommand, type Start, submitKeyOf } from './cli-types/commands.ts'
import { type Foreground, foregroundOf, isAgent } from './foreground.ts'
import { plainLabelOf, planLaunch, startFolderOf } from './launch.ts'
import { type OwnedRecord, TerminalStore } from './store.ts'
import { Supervisor } from './supervisor.ts'
import { Typist } from './typist.ts'
import type { Inspection } from './wire.ts'

const CLOSE_TIMER = 'terminal-close'
/** Ctrl+E and Ctrl+U, which clear whatever is half typed at a prompt. */
const CLEAR_LINE = '\x05\x15'

interface Dependencies {
  dataFolder: string
  database: Database
  config: ConfigFile
  log: Log
  info(): DaemonInfo
  profiles: Profiles
  items: Items
  timers: Timers
  credentials: { terminalToken(terminalId: string): string }
}

/** What only Helm's own features can ask of a new terminal. */
export interface OpenExtras {
  id?: string
  /** The `{cliSessionName}`, to go on with an earlier conversation. */
  sessionName?: string
  start?: Start
  /** For its first process only, as are the `parameters`. */
  variables?: EnvEntry[]
  /** Shell text that follows its type's command. */
  parameters?: string
}

/** What can be done with terminals. Their records are the daemon's; their processes and screens are the host's. */
export class Terminals {
  readonly changed = new Signal<TerminalEvent>()
  /** It has a new process, or the agent of its CLI type is started again. The command is typed just after. */
  readonly started = new Signal<{ record: OwnedRecord; start: Start }>()
  /** In the transaction that drops its record. */
  readonly removed = new Signal<OwnedRecord>()
  readonly typist = new Typist((record, request) => this.send(this.#reload(record.id), request))
  /** By terminal, while its initial prompts are still to be typed. Aborting one gives them up. */
  readonly openings = new Map<string, AbortController>()
  readonly store: TerminalStore
  readonly supervisor: Supervisor
  readonly cliTypes: CliTypes
  readonly agentStates: AgentStates
  readonly hostFolder: string
  readonly #claims: Claims
  /** Of the terminals that are being opened. */
  readonly #extras = new Map<string, OpenExtras>()
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    const { dataFolder, database, config, log, info, profiles, items, credentials } = dependencies
    const hostFolder = join(dataFolder, 'terminals')
    this.#dependencies = dependencies
    this.hostFolder = hostFolder
    this.store = new TerminalStore(database)
    this.cliTypes = new CliTypes(dependencies)
    this.#claims = new Claims(items)
    this.supervisor = new Supervisor({
      hostFolder,
      logFolder: info().logFolder,
      store: this.store,
      log,
      planLaunch: (record) => {
        const item = record.itemId ? items.of(record.profileId).find(record.itemId) : undefined
        return planLaunch(record, {
          settings: config.current.terminals,
          daemon: info(),
          hostFolder,
          item,
          mcpToken: credentials.terminalToken(record.id),
          variables: [
            ...(this.cliTypes.of(record)?.env ?? []),
            ...(this.#extras.get(record.id)?.variables ?? []),
          ],
        })
      },
      isWatched: (record) => this.hasRules(record),
      launched: (record, start) => this.#begin(record, start),
      adopt: ({ id, folder }) => this.store.add(profiles.active.id, { id, folder }),
    })
    this.agentStates = new AgentStates(this.store, this.supervisor)
  }

  start(): void {
    const announce = (profileId: string): void =>
      this.changed.emit({ type: 'terminals', profileId, ...this.list(profileId) })
    for (const { changed } of [this.store, this.cliTypes, this.#claims]) changed.on(announce)
    this.supervisor.changed.on((id) => {
      if (id === null) this.agentStates.resume()
      else if (this.supervisor.liveOf(id)?.exit) this.agentStates.clear(id)
      const records = this.store.all().filter((record) => (id ?? record.id) === record.id)
      if (id === null) new Set(records.map(({ profileId }) => profileId)).forEach(announce)
      for (const record of records) {
        const terminal = this.view(record)
        if (id) this.changed.emit({ type: 'terminal', profileId: record.profileId, terminal })
        // Any other exit leaves its text to be read. It may also be a shutdown, which must not cost the tab.
        if (terminal.live?.exit?.code === 0 && !record.command) this.#closeLater(record)
      }
    })
    this.#dependencies.timers.handle(CLOSE_TIMER, (id) => this.#endIfClosed(id))
    this.cliTypes.loadAll()
    this.supervisor.recover()
  }

  list(profileId: string): TerminalListing {
    const { terminals, groups } = this.store.of(profileId)
    return {
      terminals: terminals.map((record) => this.view({ ...record, profileId })),
      groups,
      problem: terminals.length > 0 ? this.supervisor.problem : null,
    }
  }

  warnings(): string[] {
    return this.cliTypes.loadAll()
  }

  hasRules(record: OwnedRecord): boolean {
    return Boolean(this.cliTypes.of(record)?.patterns.length)
  }

  hasOneFor(itemId: string): boolean {
    return this.store.all().some((record) => record.itemId === itemId)
  }

  foregroundOf({ id, closesAt }: OwnedRecord): Foreground | null {
    const live = this.supervisor.liveOf(id)
    return live && !live.exit && !closesAt ? foregroundOf(live.pid) : null
  }

  /** Whether what is typed there now reaches an agent, and no shell. */
  holdsAgent(record: OwnedRecord): boolean {
    const foreground = this.foregroundOf(record)
    return foreground !== null && isAgent(foreground, record.command, this.cliTypes.of(record))
  }

  /** Whether the terminal's own shell has the keyboard, with no job in front of it. */
  isAtPrompt(record: OwnedRecord): boolean {
    const foreground = this.foregroundOf(record)
    return Boolean(foreground?.isLeader && foreground.mayBeShell)
  }

  require(profileId: string, reference: string): OwnedRecord {
    return { ...this.store.of(profileId).require(reference), profileId }
  }

  view(record: OwnedRecord): TerminalView {
    const live = this.supervisor.liveOf(record.id)
    const label = record.name ?? live?.title ?? plainLabelOf(record)
    return { ...record, label, live, claimed: this.#claims.of(record) }
  }

  async open(
    profileId: string,
    request: OpenTerminalRequest,
    extras: OpenExtras = {},
  ): Promise<TerminalView> {
    const { items, config } = this.#dependencies
    const { name = null, command = null, placement = 'strip', cols, rows } = request
    const item = request.item ? items.of(profileId).require(request.item) : undefined
    const folder = startFolderOf(item, request.folder, config.current)
    const type = request.type === undefined ? undefined : this.cliTypes.require(profileId, request.type)
    const start = extras.start ?? (request.continue ? 'continue' : 'spawn')
    if (type && start !== 'spawn') requireCommand(type, start)

    return this.supervisor.inTurn(async () => {
      this.#assertRoom()
      // The host comes first, or it would take the new record for one that it has to restore.
      await this.supervisor.connect()
      const groupId = request.group ? this.store.of(profileId).requireGroup(request.group).id : null
      const fields = {
        id: extras.id ?? randomUUID(),
        name,
        folder,
        command,
        itemId: item?.id ?? null,
        groupId,
        placement,
      }
      const record = this.store.add(profileId, {
        ...fields,
        ...(type && this.#fieldsOfType(profileId, type, name, extras.sessionName)),
      })
      this.#extras.set(record.id, extras)
      try {
        await this.supervisor.run(record, start, { cols, rows })
      } catch (error) {
        this.store.remove(this.#reload(record.id))
        throw error
      } finally {
        this.#extras.delete(record.id)
      }
      return this.view(record)
    })
  }

  async assertCanOpen(): Promise<void> {
    this.#assertRoom()
    await this.supervisor.inTurn(() => this.supervisor.connect())
  }

  update({ id, profileId }: OwnedRecord, request: UpdateTerminalRequest): TerminalView {
    this.store.edit(profileId, (layout) => layout.update(layout.require(id), request))
    return this.view(this.#reload(id))
  }

  /** The last lines, or with no count those of the screen. */
  async read(record: OwnedRecord, lines?: number): Promise<{ lines: string[] }> {
    return (await this.supervisor.linkTo(record)).call('read', { id: record.id, lines })
  }

  async inspect(record: OwnedRecord, lines?: number): Promise<Inspection> {
    return (await this.supervisor.linkTo(record)).call('inspect', { id: record.id, lines })
  }

  async send(record: OwnedRecord, request: SendRequest): Promise<{ isRepeat: boolean }> {
    assertOpen(record)
    const link = await this.supervisor.linkTo(record)
    const type = this.cliTypes.of(record)
    const submitKey = type?.submitSuffix && !this.isAtPrompt(record) ? submitKeyOf(type) : undefined
    return link.call('send', { id: record.id, ...request, submitKey })
  }

  async close({ id }: OwnedRecord, atOnce: boolean): Promise<TerminalView> {
    // Marked first in either case, so that a crash can't bring it back.
    const closed = this.#closeLater(this.#reload(id))
    if (atOnce) await this.#endIfClosed(id)
    return this.view(closed)
  }

  closeAll(profileId: string, atOnce: boolean): Promise<TerminalView[]> {
    return Promise.all(this.list(profileId).terminals.map((record) => this.close(record, atOnce)))
  }

  undoClose({ id }: OwnedRecord): Promise<TerminalView> {
    return this.supervisor.inTurn(async () => {
      const { number, closesAt, command } = this.#reload(id)
      if (!closesAt) throw new HelmError('wrong_state', `Terminal ${number} is not closed.`)
      await this.supervisor.connect()
      const live = this.supervisor.liveOf(id)
      if (!live || (live.exit && !command)) {
        await this.supervisor.run(this.store.update(this.#reload(id), { command: null }), 'resume')
      }
      // The timer finds nothing to do.
      return this.view(this.store.update(this.#reload(id), { closesAt: null }))
    })
  }

  /** Runs its shell or command again, below the old text. The agent of a CLI type is resumed, or else starts afresh. */
  restart({ id }: OwnedRecord): Promise<TerminalView> {
    return this.supervisor.inTurn(async () => {
      const record = this.#reload(id)
      assertOpen(record)
      if (this.supervisor.liveOf(id)?.exit === null) {
        throw new HelmError('wrong_state', `Terminal ${record.number} still runs. Exit its program first.`)
      }
      const type = this.cliTypes.of(record)
      await this.supervisor.run(record, type && !commandFor(type, 'resume') ? 'spawn' : 'resume')
      return this.view(this.#reload(id))
    })
  }

  /** Starts the agent of its CLI type again, in its shell or in a new one. */
  resume({ id }: OwnedRecord, start: Start): Promise<TerminalView> {
    return this.supervisor.inTurn(async () => {
      const link = await this.supervisor.connect()
      const record = this.#reload(id)
      assertOpen(record)
      const type = this.#requireTypeOf(record)
      requireCommand(type, start)
      const current = start === 'spawn' ? { ...record, cliType: newSessionOf(type) } : record
      const isRunning = this.supervisor.liveOf(id)?.exit === null
      if (isRunning && !this.isAtPrompt(record)) {
        throw new HelmError('wrong_state', `A program runs in terminal ${record.number}. Exit it first.`)
      }
      this.store.update(record, { cliType: current.cliType })
      if (isRunning) {
        const data = `${CLEAR_LINE}${this.#begin(current, start)}\r`
        await link.call('send', { id, data, replays: start !== 'spawn' })
      } else await this.supervisor.run(current, start)
      return this.view(this.#reload(id))
    })
  }

  move(record: OwnedRecord, profileReference: string): TerminalView {
    assertOpen(record)
    const { id } = this.#dependencies.profiles.requireUnarchived(profileReference)
    return this.view(id === record.profileId ? record : this.store.move(record, id))
  }

  /** A name of its own lets people and other agents address it, whatever title the agent sets. */
  #fieldsOfType(
    profileId: string,
    type: CliType,
    name: string | null,
    sessionName?: string,
  ): Partial<OwnedRecord> {
    const taken = this.store
      .of(profileId)
      .terminals.flatMap((other) => (other.closesAt ? [] : (other.name ?? [])))
    return { name: name ?? freeName(type.displayName, taken), cliType: newSessionOf(type, sessionName) }
  }

  #requireTypeOf(record: OwnedRecord): CliType {
    if (record.cliType)
      return this.cliTypes.of(record) ?? this.cliTypes.require(record.profileId, record.cliType.name)
    throw new HelmError(
      'wrong_state',
      `Terminal ${record.number} has no CLI type. \`helm term new --type\` opens one that has.`,
    )
  }

  /** Forgets the earlier agent's state, and gives the line that starts the next. */
  #begin(record: OwnedRecord, start: Start): string | null {
    this.agentStates.clear(record.id)
    this.started.emit({ record, start })
    const type = this.cliTypes.of(record)
    if (!type || !record.cliType) return null
    const mcpUrl = mcpUrlOf(this.#dependencies.info().url)
    const line = lineFor(type, start, { sessionName: record.cliType.sessionName, mcpUrl })
    return line && [line, this.#extras.get(record.id)?.parameters].filter(Boolean).join(' ')
  }

  #closeLater(record: OwnedRecord): OwnedRecord {
    if (record.closesAt) return record
    const { database, config, timers } = this.#dependencies
    const closesAt = fromNow(config.current.terminals.closeGraceSeconds * SECOND)
    return database.transaction(() => {
      timers.set(CLOSE_TIMER, record.id, closesAt)
      return this.store.update(record, { closesAt, pendingSend: undefined })
    })
  }

  #endIfClosed(id: string): Promise<void> {
    return this.supervisor.inTurn(async () => {
      if (!this.store.find(id)?.closesAt) return
      await this.supervisor.end(id)
      this.agentStates.clear(id)
      const record = this.#reload(id)
      this.#dependencies.database.transaction(() => {
        this.store.remove(record)
        this.removed.emit(record)
      })
    })
  }

  #reload(id: string): OwnedRecord {
    const record = this.store.find(id)
    if (record) return record
    throw new HelmError('not_found', 'The terminal has ended. `helm term new` opens another.')
  }

  #assertRoom(): void {
    if (this.store.all().length < TERMINAL_LIMITS.terminals) return
    throw new HelmError(
      'invalid_input',
      `There are ${TERMINAL_LIMITS.terminals} terminals in all Profiles, which is the limit. Close one.`,
    )
  }
}

function newSessionOf(
  { id, displayName }: CliType,
  sessionName: string = randomUUID(),
): OwnedRecord['cliType'] {
  return { id, name: displayName, sessionName }
}

export function assertOpen({ number, closesAt }: OwnedRecord): void {
  if (!closesAt) return
  throw new HelmError(
    'wrong_state',
    `Terminal ${number} is closed. \`helm term undo ${number}\` brings it back.`,
  )
}
