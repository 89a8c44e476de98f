import { type Call, query, terminalPath } from './call.ts'
import type { TryRulesRequest } from './rule-requests.ts'
import type {
  CreateGroupRequest,
  OpenTerminalRequest,
  ResumeTerminalRequest,
  SendRequest,
  SequenceRequest,
  TakeOverRequest,
  UpdateGroupRequest,
  UpdateTerminalRequest,
} from './terminal-requests.ts'
import {
  type FromViewer,
  type PiIntegration,
  type RuleTrial,
  TERMINAL_LIMITS,
  type TerminalGroup,
  type TerminalListing,
  type TerminalSize,
  type TerminalView,
} from './terminals.ts'

const groupPathOf = (group: string): string => `/terminal-groups/${encodeURIComponent(group)}`

/** The WebSocket's path under `/api`. With a size, the terminal takes it before the snapshot is made. */
export function attachPath(terminal: string, size?: TerminalSize): string {
  return `${terminalPath(terminal)}/attach${query({ ...size })}`
}

/** Gives the function to call with each length that has been drawn. Small ones add up, so that a key costs no ack. */
export function acknowledger(send: (message: FromViewer) => void): (length: number) => void {
  let drawn = 0
  return (length) => {
    drawn += length
    if (drawn < TERMINAL_LIMITS.ackLength) return
    send({ type: 'ack', length: drawn })
    drawn = 0
  }
}

/** A terminal is named by its id, number or name, and a group by its id or name. */
export class TerminalClient {
  readonly #call: Call

  constructor(call: Call) {
    this.#call = call
  }

  list(): Promise<TerminalListing> {
    return this.#call('GET', '/terminals')
  }

  get(terminal: string): Promise<TerminalView> {
    return this.#call('GET', terminalPath(terminal))
  }

  open(request: OpenTerminalRequest): Promise<TerminalView> {
    return this.#call('POST', '/terminals', request)
  }

  takeOver(request: TakeOverRequest): Promise<TerminalView> {
    return this.#call('POST', '/terminals/take-over', request)
  }

  integrations(): Promise<{ pi: PiIntegration }> {
    return this.#call('GET', '/terminal-integrations')
  }

  update(terminal: string, request: UpdateTerminalRequest): Promise<TerminalView> {
    return this.#call('PATCH', terminalPath(terminal), request)
  }

  read(terminal: string, lines?: number): Promise<{ lines: string[] }> {
    return this.#call('GET', `${terminalPath(terminal)}/text${query({ lines })}`)
  }

  send(terminal: string, request: SendRequest): Promise<{ isRepeat: boolean }> {
    return this.#call('POST', `${terminalPath(terminal)}/send`, request)
  }

  /** Resolves once all of it is typed. The mode is `keys` unless it is given. */
  type(terminal: string, request: SequenceRequest): Promise<{ isRepeat: boolean }> {
    return this.#call('POST', `${terminalPath(terminal)}/sequence`, request)
  }

  /** Asks its agent to work on the Item, which the terminal then holds. */
  apply(terminal: string, item: string): Promise<TerminalView> {
    return this.#call('POST', `${terminalPath(terminal)}/apply`, { item })
  }

  cancelPendingSend(terminal: string): Promise<TerminalView> {
    return this.#call('DELETE', `${terminalPath(terminal)}/pending-send`)
  }

  /** What each rule would do if a terminal printed the text now. Nothing is typed. */
  tryRules(request: TryRulesRequest): Promise<RuleTrial[]> {
    return this.#call('POST', '/terminal-rules/try', request)
  }

  close(terminal: string, now?: boolean): Promise<TerminalView> {
    return this.#call('POST', `${terminalPath(terminal)}/close`, { now })
  }

  closeAll(now?: boolean): Promise<TerminalView[]> {
    return this.#call('POST', '/terminals/close', { now })
  }

  undoClose(terminal: string): Promise<TerminalView> {
    return this.#call('POST', `${terminalPath(terminal)}/undo`)
  }

  restart(terminal: string): Promise<TerminalView> {
    return this.#call('POST', `${terminalPath(terminal)}/restart`)
  }

  resume(terminal: string, request: ResumeTerminalRequest = {}): Promise<TerminalView> {
    return this.#call('POST', `${terminalPath(terminal)}/resume`, request)
  }

  move(terminal: string, profile: string): Promise<TerminalView> {
    return this.#call('POST', `${terminalPath(terminal)}/move`, { profile })
  }

  createGroup(request: CreateGroupRequest): Promise<TerminalGroup> {
    return this.#call('POST', '/terminal-groups', request)
  }

  updateGroup(group: string, request: UpdateGroupRequest): Promise<TerminalGroup> {
    return this.#call('PATCH', groupPathOf(group), request)
  }

  /** Its terminals stay. */
  removeGroup(group: string): Promise<TerminalGroup> {
    return this.#call('DELETE', groupPathOf(group))
  }
}
