import { isDeepStrictEqual } from 'node:util'
import { now } from '../platform/clock.ts'
import type { Database } from '../platform/database.ts'
import { Signal } from '../platform/signal.ts'
import { slicesOf } from '../platform/slices.ts'
import { HelmError } from '../protocol/errors.ts'
import type { ItemEvent, RunContextRevision } from '../protocol/items.ts'
import type { ListItemsQuery } from '../protocol/requests.ts'
import { type Lane, LIMITS, parseItemNumber, type Status } from '../protocol/values.ts'
import { asBlocker, withBlocker } from './blockers.ts'
import { completeItem, type Item, type ItemChanges, type ItemTexts, labelOf, type NewItem } from './item.ts'
import { applyTransition, type TransitionName } from './lifecycle.ts'
import { BY_AGE, type Condition, planSearch } from './search.ts'

const DEFAULT_PAGE_SIZE = 50
const MAX_OPEN_LISTED = 20_000
const NEWEST_FIRST = 'ORDER BY updated_at DESC, number DESC LIMIT ? OFFSET ?'
const READ_AT_ONCE = 100
const KEPT_REVISIONS = 50

export interface EventDraft {
  type: string
  payload?: Record<string, unknown>
}

/** All Items. Whatever acts for a caller goes through the store of one Profile. */
export class Items {
  /** Fires after the commit. */
  readonly changed = new Signal<Item>()
  /** Fires after the commit, and after `changed`. */
  readonly added = new Signal<Item>()
  /** Fires inside the transaction that records an event. */
  readonly recording = new Signal<{ item: Item; event: EventDraft }>()
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  of(profileId: string): ItemStore {
    return new ItemStore(this.#database, profileId, this)
  }

  /** The Item that `addressOf` named. */
  at(address: string): Item {
    const [profileId = '', id = ''] = address.split(' ')
    return this.of(profileId).require(id)
  }

  reload(item: Pick<Item, 'id' | 'profileId'>): Item {
    return this.of(item.profileId).require(item.id)
  }

  update(item: Pick<Item, 'id' | 'profileId'>, changes: ItemChanges, event?: EventDraft): Item {
    return this.of(item.profileId).update(item.id, changes, event)
  }

  /** Across Profiles: those with a pull request or a deployment to watch, or that may yet be given one by hand. */
  watched(): Item[] {
    return this.#database.documents(`
      SELECT data FROM items WHERE watched_from IS NOT NULL AND status != 'cancelled'
      UNION ALL
      SELECT data FROM items WHERE status = 'review' AND watched_from IS NULL AND data ->> 'prUrl' IS NULL`)
  }

  /** Across Profiles, which may share a repository. */
  isBranchWanted(branch: string, exceptBy: Item): boolean {
    const sql = `SELECT 1 FROM items WHERE status NOT IN ('done', 'cancelled')
      AND data ->> 'wantedBranch' = ? AND id != ?`
    return this.#database.get(sql, branch, exceptBy.id) !== undefined
  }

  /** Across Profiles, since runs go on in an inactive one and share the machine. */
  running(): Item[] {
    return this.#database.documents("SELECT data FROM items WHERE status = 'running' ORDER BY number")
  }

  countRunning(lane: Lane): number {
    return this.#database.count("FROM items WHERE status = 'running' AND lane = ?", lane)
  }

  /** Across Profiles: those whose plan may still change. */
  planned(): Item[] {
    return this.#database.documents(`
      SELECT data FROM items WHERE status IN ('ready', 'active', 'running') AND data ->> 'plannedAt' IS NOT NULL`)
  }

  /** Across Profiles: the open Items that depend on another. */
  dependent(): Item[] {
    return this.#database.documents(`
      SELECT data FROM items WHERE id IN (SELECT item_id FROM item_links) AND status NOT IN ('done', 'cancelled')`)
  }

  /** Across Profiles: the finished Item that has waited longest for its clean-up. */
  nextToClean(): Item | undefined {
    const sql = 'SELECT data FROM items WHERE cleanup_from IS NOT NULL ORDER BY cleanup_from LIMIT 1'
    return this.#database.documents<Item>(sql)[0]
  }
}

type Signals = Pick<Items, 'changed' | 'added' | 'recording'>

/** One Profile's Items. No query here can reach another Profile's. */
export class ItemStore {
  readonly profileId: string
  readonly #database: Database
  readonly #signals: Signals

  constructor(database: Database, profileId: string, signals: Signals) {
    this.#database = database
    this.profileId = profileId
    this.#signals = signals
  }

  /** By id or by number. */
  find(reference: string): Item | undefined {
    const number = parseItemNumber(reference)
    const [item] =
      number === null ? this.#select('id = ?', reference.toLowerCase()) : this.#select('number = ?', number)
    return item
  }

  require(reference: string): Item {
    const item = this.find(reference)
    if (item) return item
    throw new HelmError(
      'not_found',
      `There is no Item "${reference}" in this Profile. \`helm list\` shows the Items.`,
    )
  }

  /** By any external id or tracker key that the Item has had. Of two that have had one, the later. */
  findBySource(name: string): Item | undefined {
    const condition = 'id = (SELECT item_id FROM item_sources WHERE profile_id = ? AND name = ?)'
    return this.#select(condition, this.profileId, name)[0]
  }

  /** The Items that depend on this one. */
  dependants({ id }: Item): Item[] {
    // CROSS JOIN sets the order. Left to itself, SQLite goes through all of the Profile's Items.
    const sql = `SELECT data FROM item_links CROSS JOIN items ON id = item_id
      WHERE blocker_id = ? AND profile_id = ? ORDER BY number`
    return this.#database.documents<Item>(sql, id, this.profileId)
  }

  /** A project's open Items and the blockers that they name, newest first. */
  linkedOrOpen(projectSlug: string, limit: number): Item[] {
    const condition = `project_slug = ? AND (status NOT IN ('done', 'cancelled') OR id IN (
      SELECT blocker_id FROM item_links JOIN items AS dependant ON dependant.id = item_id
      WHERE dependant.status NOT IN ('done', 'cancelled'))) ORDER BY number DESC LIMIT ?`
    return this.#select(condition, projectSlug, limit)
  }

  /** A project's open Items whose last read or comment failed. */
  withTrackerProblem(projectSlug: string): Item[] {
    const condition = `project_slug = ? AND status NOT IN ('done', 'cancelled')
      AND coalesce(data ->> '$.tracker.problem', data ->> '$.tracker.commentProblem') IS NOT NULL`
    return this.#select(condition, projectSlug)
  }

  /** Every open Item, then the latest archived ones; or with any filter, a page by age. Siblings stay together. */
  list(query: ListItemsQuery): Iterable<Item> {
    const isPage = Object.values(query).some((value) => value !== undefined)
    return this.#withSiblings(isPage ? this.#page(query) : this.#openAndLatest())
  }

  /** Newest first. */
  open(): Item[] {
    return [...this.eachOpen()]
  }

  /** The same, for a reader that need not hold them all. They are chosen at once, and read as they are asked for. */
  *eachOpen(): Generator<Item> {
    const choose = `SELECT number FROM items WHERE profile_id = ? AND status NOT IN ('done', 'cancelled') ${NEWEST_FIRST}`
    const open = this.#database.all<{ number: number }>(choose, this.profileId, MAX_OPEN_LISTED, 0)
    const read = 'SELECT data FROM json_each(?) CROSS JOIN items ON number = value'
    for (const slice of slicesOf(open, READ_AT_ONCE)) {
      yield* this.#database.documents<Item>(read, JSON.stringify(slice.map(({ number }) => number)))
    }
  }

  changedSince(time: string): Item[] {
    // Apart, since each half has an index of its own.
    return [
      ...this.#select("status NOT IN ('done', 'cancelled') AND updated_at >= ?", time),
      ...this.#select("status IN ('done', 'cancelled') AND updated_at >= ?", time),
    ]
  }

  archived({ project, limit = DEFAULT_PAGE_SIZE, offset = 0 }: ListItemsQuery): Item[] {
    const ofProject = project ? 'AND project_slug = ?' : ''
    const condition = `status IN ('done', 'cancelled') ${ofProject} ${NEWEST_FIRST}`
    return this.#select(condition, ...(project ? [project] : []), limit, offset)
  }

  /** Those that wait for an agent and for no Item, oldest first; with `askedSince`, only if a person asked for the run. */
  queued(lane: Lane, askedSince: string | null): Item[] {
    const condition = `status = 'ready' AND work_mode = 'agent' AND lane = ? AND data ->> '$.blockedBy[0]' IS NULL
      AND coalesce(data ->> '$.nextRun.askedAt', '') >= ? ORDER BY queued_at, number`
    return this.#select(condition, lane, askedSince ?? '')
  }

  /** Those in the queue that have been told how long their agent is held. */
  deferred(): Item[] {
    return this.#select("status = 'ready' AND work_mode = 'agent' AND data ->> 'waitingUntil' IS NOT NULL")
  }

  countQueued(lane: Lane): number {
    const from = `FROM items INDEXED BY items_queued
      WHERE profile_id = ? AND lane = ? AND status = 'ready' AND work_mode = 'agent'`
    return this.#database.count(from, this.profileId, lane)
  }

  texts(item: Item): ItemTexts {
    const [texts] = this.#database.documents<ItemTexts>(
      'SELECT data FROM item_texts WHERE item_id = ?',
      item.id,
    )
    if (!texts) throw new Error(`Item ${item.id} has no texts.`)
    return texts
  }

  /** The latest events, oldest first. */
  events(item: Item, limit: number = LIMITS.pageSize): ItemEvent[] {
    const sql = `SELECT id, type, payload, created_at AS createdAt FROM item_events
      WHERE item_id = ? ORDER BY id DESC LIMIT ?`
    const rows = this.#database.all<Omit<ItemEvent, 'payload'> & { payload: string }>(sql, item.id, limit)
    return rows.reverse().map((row) => ({ ...row, payload: JSON.parse(row.payload) }))
  }

  /** Newest first. */
  revisions(item: Item): RunContextRevision[] {
    const sql = `SELECT revision, markdown, created_at AS createdAt FROM run_context_revisions
      WHERE item_id = ? ORDER BY revision DESC`
    return this.#database.all<RunContextRevision>(sql, item.id)
  }

  keepRevision(item: Item, { revision, markdown, createdAt }: RunContextRevision): void {
    this.#database.run(
      'INSERT INTO run_context_revisions VALUES (?, ?, ?, ?)',
      item.id,
      revision,
      markdown,
      createdAt,
    )
    const prune = 'DELETE FROM run_context_revisions WHERE item_id = ? AND revision <= ?'
    this.#database.run(prune, item.id, revision - KEPT_REVISIONS)
  }

  transaction<Result>(work: () => Result): Result {
    return this.#database.transaction(work)
  }

  insert(draft: NewItem, texts: ItemTexts): Item {
    return this.transaction(() => {
      const last = this.#database.get<{ number: number | null }>('SELECT max(number) AS number FROM items')
      const item = completeItem({ ...draft, number: (last?.number ?? 0) + 1, profileId: this.profileId })
      const insert = 'INSERT INTO items (number, id, profile_id, data) VALUES (?, ?, ?, ?)'
      this.#database.run(insert, item.number, item.id, this.profileId, JSON.stringify(item))
      this.#database.run(
        'INSERT INTO item_texts (item_id, data) VALUES (?, ?)',
        item.id,
        JSON.stringify(texts),
      )
      this.#rememberSource(item)
      this.#database.afterCommit(() => {
        this.#signals.changed.emit(item)
        this.#signals.added.emit(item)
      })
      return item
    })
  }

  update(id: string, changes: ItemChanges, event?: EventDraft): Item {
    return this.transaction(() => {
      const item = this.#write({ ...this.require(id), ...changes }, now(), event)
      if (changes.source) this.#rememberSource(item)
      if (changes.dependsOn) this.#indexLinks(item)
      return item
    })
  }

  /** For bookkeeping that is news to nobody: the Item keeps its place in lists, and no listener hears. */
  updateQuietly(id: string, changes: ItemChanges): void {
    this.#save({ ...this.require(id), ...changes })
  }

  updateTexts(id: string, texts: Partial<ItemTexts>, changes: ItemChanges, event?: EventDraft): Item {
    return this.transaction(() => {
      const data = JSON.stringify({ ...this.texts(this.require(id)), ...texts })
      this.#database.run('UPDATE item_texts SET data = ? WHERE item_id = ?', data, id)
      return this.update(id, changes, event)
    })
  }

  /** The only way to change a status. `to` is for the transition that lets a person choose it. */
  transition(
    id: string,
    name: TransitionName,
    details: { changes?: ItemChanges; payload?: Record<string, unknown>; to?: Status } = {},
  ): Item {
    return this.transaction(() => {
      const before = this.require(id)
      const time = now()
      const { item, event } = applyTransition(before, name, time, details.to)
      const payload = { ...details.payload, from: before.status, to: item.status }
      const after = this.#write({ ...item, ...details.changes }, time, { type: event, payload })
      if (!isDeepStrictEqual(asBlocker(before), asBlocker(after))) this.#tellDependants(after)
      return after
    })
  }

  appendEvent(item: Item, event: EventDraft, time: string): void {
    const insert = 'INSERT INTO item_events (item_id, type, payload, created_at) VALUES (?, ?, ?, ?)'
    this.#database.run(insert, item.id, event.type, JSON.stringify(event.payload ?? {}), time)
    this.#signals.recording.emit({ item, event })
  }

  #write(changed: Item, time: string, event: EventDraft | undefined): Item {
    const item = { ...changed, updatedAt: time }
    this.#save(item)
    if (event) this.appendEvent(item, event, time)
    this.#database.afterCommit(() => this.#signals.changed.emit(item))
    return item
  }

  #save(item: Item): void {
    this.#database.run('UPDATE items SET data = ? WHERE number = ?', JSON.stringify(item), item.number)
  }

  #indexLinks({ id, dependsOn }: Item): void {
    this.#database.run('DELETE FROM item_links WHERE item_id = ?', id)
    for (const blockerId of dependsOn)
      this.#database.run('INSERT INTO item_links VALUES (?, ?)', blockerId, id)
  }

  #tellDependants(blocker: Item): void {
    const released = { type: 'item_released', payload: { blocker: labelOf(blocker) } }
    for (const item of this.dependants(blocker)) {
      this.update(item.id, withBlocker(item, blocker), asBlocker(blocker) ? undefined : released)
    }
  }

  #rememberSource({ id, source, tracker }: Item): void {
    const insert = 'REPLACE INTO item_sources (profile_id, name, item_id) VALUES (?, ?, ?)'
    for (const name of [source?.externalId, tracker?.key]) {
      if (name) this.#database.run(insert, this.profileId, name, id)
    }
  }

  #select(condition: string, ...parameters: (string | number)[]): Item[] {
    const sql = `SELECT data FROM items WHERE profile_id = ? AND ${condition}`
    return this.#database.documents<Item>(sql, this.profileId, ...parameters)
  }

  #page({ status, project, q, limit = DEFAULT_PAGE_SIZE, offset = 0 }: ListItemsQuery): Item[] {
    const search = q ? planSearch(q) : null
    const conditions: Condition[] = [{ sql: 'profile_id = ?', values: [this.profileId] }]
    if (status) conditions.push({ sql: 'status = ?', values: [status] })
    if (project) conditions.push({ sql: 'project_slug = ?', values: [project] })
    if (search) conditions.push(search)
    const { source, order } = search ?? BY_AGE
    const where = conditions.map(({ sql }) => sql).join(' AND ')
    return this.#database.documents<Item>(
      `SELECT data FROM ${source} WHERE ${where} ORDER BY ${order} LIMIT ? OFFSET ?`,
      ...conditions.flatMap(({ values }) => values),
      limit,
      offset,
    )
  }

  *#openAndLatest(): Generator<Item> {
    const latest = this.archived({})
    yield* this.eachOpen()
    yield* latest
  }

  *#withSiblings(items: Iterable<Item>): Generator<Item> {
    const listedGroups = new Set<string>()
    for (const item of items) {
      if (!item.group) yield item
      else if (!listedGroups.has(item.group.id)) {
        listedGroups.add(item.group.id)
        yield* item.group.siblingIds.flatMap((id) => this.find(id) ?? [])
      }
    }
  }
}
