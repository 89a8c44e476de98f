import { isDeepStrictEqual } from 'node:util'
import { addressOf, type Item } from '../items/item.ts'
import type { Items } from '../items/store.ts'
import { MINUTE, now, SECOND } from '../platform/clock.ts'
import { sha256 } from '../platform/hash.ts'
import type { Log } from '../platform/log.ts'
import { KeyedMutex } from '../platform/mutex.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import type { PlanStatus } from '../protocol/plans.ts'
import { findSpec, type PlanArtifact, readPlanArtifacts } from '../workspaces/plan-files.ts'
import { readLocalTickets } from '../workspaces/ticket-files.ts'
import { type FullTicket, summarize } from '../workspaces/tickets.ts'
import { isOnDisk } from '../workspaces/workspace.ts'
import { ForgeTicketCache } from './forge-ticket-cache.ts'
import { itemOfTicket } from './split.ts'

const LOOK_INTERVAL = 5 * SECOND

interface Plan {
  specName: string | null
  files: PlanArtifact[]
  local: FullTicket[]
  /** Null when the forge could not be read. */
  issues: FullTicket[] | null
  problem: string | null
}

/** Watches how far each plan has come. It changes no status and starts nothing. */
export class Readiness {
  readonly #items: Items
  readonly #log: Log
  readonly #forge = new ForgeTicketCache()
  readonly #looks = new KeyedMutex()
  /** By address: what was last read, and the last failure that was logged. */
  readonly #watched = new Map<string, { digest?: string; failure?: string }>()
  #timer: NodeJS.Timeout | undefined

  constructor(items: Items, log: Log) {
    this.#items = items
    this.#log = log
  }

  start(): void {
    this.#items.changed.on((item) => this.#follow(item))
    for (const item of this.#items.planned()) this.#follow(item)
  }

  /** The plan's tickets as they are now, which also brings its status up to date. */
  async tickets(item: Item, maxAge = MINUTE): Promise<FullTicket[]> {
    const plan = await this.#refresh(item, maxAge)
    if (plan?.issues === null) {
      throw new HelmError('forge_failed', `The plan's tickets could not be read. ${plan.problem}`)
    }
    return plan ? [...plan.local, ...plan.issues] : []
  }

  #follow(item: Item): void {
    const address = addressOf(item)
    const isOpen = item.plannedAt !== null && ['ready', 'active', 'running'].includes(item.status)
    if (isOpen === this.#watched.has(address)) return
    if (isOpen) this.#watched.set(address, {})
    else this.#watched.delete(address)
    this.#tickWhileWatching()
    // One that has just come to rest gets a last look.
    void this.#look(address).then(() => isOpen || this.#forge.forget(item))
  }

  #tickWhileWatching(): void {
    if (this.#watched.size > 0) {
      this.#timer ??= setInterval(() => this.#lookAtAll(), LOOK_INTERVAL).unref()
    } else {
      clearInterval(this.#timer)
      this.#timer = undefined
    }
  }

  #lookAtAll(): void {
    for (const address of this.#watched.keys()) if (!this.#looks.isLocked(address)) void this.#look(address)
  }

  async #look(address: string): Promise<void> {
    try {
      await this.#refresh(this.#items.at(address))
    } catch (error) {
      const watch = this.#watched.get(address) ?? {}
      if (watch.failure !== messageOf(error)) this.#log.warn(`A plan could not be read: ${messageOf(error)}`)
      watch.failure = messageOf(error)
    }
  }

  #refresh(requested: Item, maxAge?: number): Promise<Plan | null> {
    return this.#looks.run(addressOf(requested), async () => {
      const plan = await this.#read(this.#items.reload(requested), maxAge)
      const item = this.#items.reload(requested)
      if (plan && item.plannedAt) this.#record(item, plan)
      return plan
    })
  }

  /** Clients also hear when only the plan's text has changed, since they show that. */
  #record(item: Item, plan: Plan): void {
    const planStatus = statusOf(plan, item.planStatus)
    const { checkedAt = '' } = item.planStatus ?? {}
    const watch = this.#watched.get(addressOf(item))
    const digest = sha256(JSON.stringify([plan.files, plan.local, plan.issues]))
    const isEdited = Boolean(watch?.digest) && watch?.digest !== digest
    if (watch) watch.digest = digest
    if (isEdited || !isDeepStrictEqual({ ...planStatus, checkedAt }, item.planStatus)) {
      this.#items.update(item, { planStatus })
    } else if (Date.now() - Date.parse(checkedAt) > MINUTE) {
      this.#items.of(item.profileId).updateQuietly(item.id, { planStatus })
    }
  }

  async #read(item: Item, maxAge: number | undefined): Promise<Plan | null> {
    const { workspace, planDirName } = item
    if (!workspace || !planDirName || !isOnDisk(workspace)) return null
    const specName = findSpec(workspace.path, planDirName)
    const files = readPlanArtifacts(workspace.path, planDirName)
    const local = this.#withItems(item, readLocalTickets(workspace.path, planDirName))
    if (local.length > 0 || !specName) return { specName, files, local, issues: [], problem: null }
    const { tickets, problem } = await this.#forge.read(item, maxAge)
    return { specName, files, local, issues: tickets && this.#withItems(item, tickets), problem }
  }

  /** A ticket that has become an Item is done when that is. */
  #withItems(item: Item, tickets: FullTicket[]): FullTicket[] {
    const store = this.#items.of(item.profileId)
    const isDone = (name: string): boolean => itemOfTicket(item, name, store)?.status === 'done'
    return tickets.map((ticket) => (isDone(ticket.name) ? { ...ticket, state: 'done' } : ticket))
  }
}

function statusOf({ specName, local, issues }: Plan, before: PlanStatus | null): PlanStatus {
  const localTickets = summarize(local)
  const githubTickets = issues ? summarize(issues) : (before?.githubTickets ?? summarize([]))
  const withoutTickets = specName ? 'plan_ready' : 'planning'
  return {
    stage: localTickets.total + githubTickets.total > 0 ? 'tickets_ready' : withoutTickets,
    specName,
    localTickets,
    githubTickets,
    githubAvailable: issues !== null,
    checkedAt: now(),
  }
}
