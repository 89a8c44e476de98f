import { type Call, query, terminalPath } from './call.ts'
import type { BinEntry, BinEntryView, OverviewPreferences, TerminalPreviews } from './terminal-desk.ts'
import type {
  RestoreRequest,
  UpdateDirectoryGroupRequest,
  UpdateOverviewRequest,
} from './terminal-desk-requests.ts'
import type { TerminalView } from './terminals.ts'

const entryPathOf = (entry: string): string => `/terminal-bin/${encodeURIComponent(entry)}`

/** The overview and the recycle bin. An entry of the bin is named by its id, the start of that, or its name. */
export class DeskClient {
  readonly #call: Call

  constructor(call: Call) {
    this.#call = call
  }

  overview(): Promise<OverviewPreferences> {
    return this.#call('GET', '/terminal-overview')
  }

  updateOverview(request: UpdateOverviewRequest): Promise<OverviewPreferences> {
    return this.#call('PATCH', '/terminal-overview', request)
  }

  updateDirectory(request: UpdateDirectoryGroupRequest): Promise<OverviewPreferences> {
    return this.#call('PATCH', '/terminal-overview/directories', request)
  }

  previews(ids: string[]): Promise<TerminalPreviews> {
    return this.#call('GET', `/terminal-overview/previews${query({ ids: ids.join() })}`)
  }

  /** Waits until the terminal's agent listens. `isShown` says whether its screen then changed. */
  pasteIntoAgent(terminal: string, text: string): Promise<{ isShown: boolean }> {
    return this.#call('POST', `${terminalPath(terminal)}/paste`, { text })
  }

  bin(search?: string): Promise<BinEntryView[]> {
    return this.#call('GET', `/terminal-bin${query({ search })}`)
  }

  restore(entry: string, request: RestoreRequest = {}): Promise<TerminalView> {
    return this.#call('POST', `${entryPathOf(entry)}/restore`, request)
  }

  forget(entry: string): Promise<BinEntry> {
    return this.#call('DELETE', entryPathOf(entry))
  }

  emptyBin(): Promise<{ forgotten: number }> {
    return this.#call('POST', '/terminal-bin/empty')
  }
}
