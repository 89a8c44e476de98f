import { type Call, query } from '../call.ts'
import type { Coherence, MemoryListing, MemoryOperation } from './memory.ts'
import type { CrystallizeRequest, MemoryQuery, MemoryRequest } from './requests.ts'

export class MemoryClient {
  readonly #call: Call

  constructor({ call }: { call: Call }) {
    this.#call = call
  }

  history(filter: MemoryQuery): Promise<MemoryListing> {
    return this.#call('GET', `/ledger/memory${query(filter)}`)
  }

  operation(reference: string): Promise<MemoryOperation> {
    return this.#call('GET', `/ledger/memory/${encodeURIComponent(reference)}`)
  }

  record(request: MemoryRequest): Promise<MemoryOperation> {
    return this.#call('POST', '/ledger/memory', request)
  }

  approve(reference: string): Promise<MemoryOperation> {
    return this.#call('POST', `/ledger/memory/${encodeURIComponent(reference)}/approve`)
  }

  crystallize(task: string, request: CrystallizeRequest): Promise<MemoryOperation> {
    return this.#call('POST', `/ledger/tasks/${encodeURIComponent(task)}/crystallize`, request)
  }

  audit(folder: string | undefined): Promise<Coherence> {
    return this.#call('GET', `/ledger/coherence${query({ folder })}`)
  }
}
