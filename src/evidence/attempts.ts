import { join } from 'node:path'
import type { Ending, Job, Progress } from '../execution/job.ts'
import type { Item, NextRun } from '../items/item.ts'
import type { Database } from '../platform/database.ts'
import { profileFolder } from '../platform/paths.ts'
import { Signal } from '../platform/signal.ts'
import { type Attempt, noVerification } from '../protocol/attempts.ts'
import { Ledger, type LedgerTask } from './ledger.ts'

export interface AttemptSpec {
  number: number
  job: Job
  run: NextRun
}

export interface AttemptState extends Progress {
  /** Its knowledge brief, whose text is not in the ledger. */
  snapshotId?: string
  cancelRequested?: true
  /** Why, when it was Helm and not a person that cancelled it. */
  cancelReason?: string
  ending?: Ending
  finishedAt?: string
  rolledBackAt?: string
}

export type StoredAttempt = LedgerTask<AttemptSpec, AttemptState>

type Owner = Pick<Item, 'id' | 'profileId'>

/** Attempts are tasks in the ledger. Their logs are files, a folder for each step. */
export class Attempts {
  /** Fires inside the transaction that opens or ends an Attempt. */
  readonly openedOrEnded = new Signal<{ id: string; profileId: string }>()
  /** Fires inside the transaction that records the id of an agent's conversation. */
  readonly conversationBegan = new Signal<{ id: string; profileId: string }>()
  readonly #database: Database
  readonly #dataFolder: string

  constructor(database: Database, dataFolder: string) {
    this.#database = database
    this.#dataFolder = dataFolder
  }

  ledgerOf(profileId: string): Ledger<AttemptSpec, AttemptState> {
    return new Ledger(this.#database, profileId, 'attempt', (id, entry) => {
      if (!entry || entry.ending) this.openedOrEnded.emit({ id, profileId })
      if (entry?.sessionId) this.conversationBegan.emit({ id, profileId })
    })
  }

  /** Oldest first. */
  of(item: Owner): StoredAttempt[] {
    return this.ledgerOf(item.profileId).ofItem(item.id)
  }

  /** The Attempt whose result the Item shows. */
  current(item: Item): StoredAttempt | undefined {
    return item.attemptId ? this.ledgerOf(item.profileId).find(item.attemptId) : undefined
  }

  folderOf(attempt: Pick<StoredAttempt, 'id' | 'profileId'>): string {
    return join(profileFolder(this.#dataFolder, attempt.profileId), 'attempts', attempt.id)
  }
}

/** The Attempts whose work the latest one's workspace holds. */
export function sinceFreshStart(attempts: StoredAttempt[]): StoredAttempt[] {
  const start = attempts.findLastIndex(({ spec }) => spec.job.workspace === null)
  return attempts.slice(Math.max(start, 0)).filter(({ state }) => !state.rolledBackAt)
}

export function promptOf({ state }: StoredAttempt): string | null {
  return state.replacementPrompt ?? state.prompt ?? null
}

/** The agent's own account: its report, or failing that its last words. */
export function summaryOf({ state }: StoredAttempt): string | null {
  return state.report?.summary || (state.agent?.kind === 'completed' && state.agent.message) || null
}

export function presentAttempt(attempt: StoredAttempt): Attempt {
  const { spec, state } = attempt
  return {
    id: attempt.id,
    itemId: spec.job.item.id,
    number: spec.number,
    kind: spec.job.kind,
    selection: spec.job.selection,
    sandboxed: state.isSandboxed ?? false,
    instruction: state.instruction ?? spec.job.instruction,
    prompt: promptOf(attempt),
    knowledgeSnapshotId: state.snapshotId ?? null,
    phase: state.phase ?? null,
    sessionId: state.sessionId ?? null,
    branchName: state.workspace?.branch ?? null,
    baseCommit: state.workspace?.baseCommit ?? null,
    headCommit: state.work?.commit ?? state.workspace?.headCommit ?? null,
    checkpointId: state.checkpoint?.id ?? null,
    usage: state.usage ?? null,
    costUsd: roundCost(state.usage?.costUsd ?? null),
    checks: state.checks ?? [],
    verification: state.verification ?? noVerification(),
    result: state.report ?? null,
    summary: summaryOf(attempt),
    outcome: state.ending?.outcome ?? null,
    error: state.ending?.error ?? null,
    startedAt: attempt.createdAt,
    finishedAt: state.finishedAt ?? null,
    rolledBackAt: state.rolledBackAt ?? null,
  }
}

/** Sums of prices gather binary noise, which a hundredth of a microdollar is well above. */
export function roundCost(costUsd: number | null): number | null {
  return costUsd === null ? null : Math.round(costUsd * 1e8) / 1e8
}
