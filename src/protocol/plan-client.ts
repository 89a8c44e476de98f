import { type Call, itemPath, query } from './call.ts'
import type { Graph } from './graph.ts'
import type { ItemReply } from './items.ts'
import type { SpawnerView, TicketView } from './plans.ts'
import type { SplitRequest } from './requests.ts'

/** Tickets, dependencies and questions. An Item is named by its id or number. */
export class PlanClient {
  readonly #call: Call

  constructor(call: Call) {
    this.#call = call
  }

  spawners(): Promise<SpawnerView[]> {
    return this.#call('GET', '/spawners')
  }

  /** A project's open Items, and those that they are linked with. */
  graph(project: string): Promise<Graph> {
    return this.#call('GET', `/graph${query({ project })}`)
  }

  /** Makes `item` wait for `blocker`. */
  link(item: string, blocker: string): Promise<ItemReply> {
    return this.#call('POST', `${itemPath(item)}/link`, { blocker })
  }

  unlink(item: string, blocker: string): Promise<ItemReply> {
    return this.#call('POST', `${itemPath(item)}/unlink`, { blocker })
  }

  tickets(item: string): Promise<TicketView[]> {
    return this.#call('GET', `${itemPath(item)}/tickets`)
  }

  /** Turns a plan's open tickets into Items, and gives the new ones. */
  split(item: string, request: SplitRequest): Promise<ItemReply[]> {
    return this.#call('POST', `${itemPath(item)}/split`, request)
  }

  answer(item: string, answer: string): Promise<ItemReply> {
    return this.#call('POST', `${itemPath(item)}/answer`, { answer })
  }
}
