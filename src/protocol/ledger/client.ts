import { type Call, query } from '../call.ts'
import type { Approval, ApprovalOption } from './approvals.ts'
import type { Clearance, Preflight } from './commands.ts'
import type { Policy } from './policies.ts'
import type { CaptureRequest, CommandRequest, CommandResult, EvidenceRequest, TaskQuery } from './requests.ts'
import type { ExportPage, Postflight, Recommendation, TaskListing, TaskRecord } from './tasks.ts'

/** Tasks, governed commands and approvals. */
export class LedgerClient {
  readonly #call: Call

  constructor({ call }: { call: Call }) {
    this.#call = call
  }

  tasks(filter: TaskQuery): Promise<TaskListing> {
    return this.#call('GET', `/ledger/tasks${query(filter)}`)
  }

  task(reference: string): Promise<TaskRecord> {
    return this.#call('GET', taskPath(reference))
  }

  workspaces(): Promise<string[]> {
    return this.#call('GET', '/ledger/workspaces')
  }

  exportPage(page: { folder?: string | undefined; history: boolean; after: number }): Promise<ExportPage> {
    return this.#call('GET', `/ledger/export${query(page)}`)
  }

  recordEvidence(reference: string, evidence: EvidenceRequest): Promise<TaskRecord> {
    return this.#call('POST', `${taskPath(reference)}/evidence`, evidence)
  }

  postflight(reference: string): Promise<Postflight> {
    return this.#call('POST', `${taskPath(reference)}/postflight`)
  }

  markWritten(reference: string, request: CaptureRequest): Promise<TaskRecord> {
    return this.#call('POST', `${taskPath(reference)}/capture`, request)
  }

  recommendCheckpoint(folder: string, task?: string): Promise<Recommendation> {
    return this.#call('GET', `/ledger/recommendation${query({ folder, task })}`)
  }

  policies(folder: string): Promise<Policy[]> {
    return this.#call('GET', `/ledger/policies${query({ folder })}`)
  }

  preflight(request: CommandRequest): Promise<Preflight> {
    return this.#call('POST', '/ledger/preflight', request)
  }

  begin(request: CommandRequest): Promise<Clearance> {
    return this.#call('POST', '/ledger/tasks', request)
  }

  /** Tells the daemon that the command's runner lives, for as long as the call lasts. It ends with the task. */
  attend(id: string): Promise<null> {
    return this.#call('POST', `${taskPath(id)}/presence`)
  }

  finish(id: string, result: CommandResult): Promise<TaskRecord> {
    return this.#call('POST', `${taskPath(id)}/result`, result)
  }

  /** The open ones, oldest first; or with `all`, the latest. */
  approvals(all?: boolean): Promise<Approval[]> {
    return this.#call('GET', `/ledger/approvals${query({ all })}`)
  }

  approval(reference: string): Promise<Approval> {
    return this.#call('GET', approvalPath(reference))
  }

  /** Resolves once it is answered or has expired. */
  awaitAnswer(reference: string): Promise<Approval> {
    return this.#call('GET', `${approvalPath(reference)}/answer`)
  }

  answer(reference: string, response: ApprovalOption, responder?: string): Promise<Approval> {
    return this.#call('POST', `${approvalPath(reference)}/answer`, { response, responder })
  }
}

function taskPath(reference: string): string {
  return `/ledger/tasks/${encodeURIComponent(reference)}`
}

function approvalPath(reference: string): string {
  return `/ledger/approvals/${encodeURIComponent(reference)}`
}
