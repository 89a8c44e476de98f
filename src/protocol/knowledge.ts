import { type Call, itemPath } from './call.ts'
import type { Tone } from './values.ts'

export const DEFAULT_CHARACTER_BUDGET = 20_000

export const CANDIDATE_TYPES = ['convention', 'decision', 'entity', 'event', 'lesson'] as const

/** What an agent proposes that the provider should remember. The provider decides. */
export interface Candidate {
  type: (typeof CANDIDATE_TYPES)[number]
  title: string
  content: string
}

/** A solve that runs as a loop is a `solve` too. */
export type BriefPurpose = 'planning' | 'solve'

/** Where a part of a brief comes from. `start` and `end` count UTF-16 code units, `characterCount` code points. */
export interface BriefSource {
  sourceId: string
  role: string
  relativePath: string
  heading?: string | undefined
  contentHash: string
  sourceHash: string
  characterCount: number
  start: number
  end: number
}

export interface KnowledgeDestination {
  providerId: string
  providerProjectId: string
}

/** A brief as the provider gave it. It never changes. */
export interface KnowledgeSnapshot extends KnowledgeDestination {
  id: string
  itemId: string
  projectSlug: string
  purpose: BriefPurpose
  query: string
  characterBudget: number
  context: string
  contextHash: string
  manifest: BriefSource[]
  /** The provider's own names for this brief, and for the state of its knowledge. */
  briefRef: string
  revision: string
  providerCreatedAt: string
  createdAt: string
}

export interface SnapshotSummary
  extends Pick<KnowledgeSnapshot, 'id' | 'purpose' | 'createdAt'>,
    KnowledgeDestination {
  /** The numbers of the Attempts that it was frozen with. */
  attempts: number[]
}

export type KnowledgeFailureCode =
  | 'unavailable'
  | 'timeout'
  | 'cancelled'
  | 'invalid-request'
  | 'authorization'
  | 'scope'
  | 'conflict'
  | 'version'
  | 'invalid-response'
  | 'configuration'

export interface KnowledgeReceipt {
  receiptId: string
  candidateIds: string[]
  /** The provider had this batch already. */
  isReplay: boolean
  createdAt: string
}

/** One batch of candidates on its way to a provider. */
export interface KnowledgeDelivery {
  id: string
  itemId: string
  itemNumber: string
  state: 'pending' | 'delivering' | 'delivered' | 'blocked'
  /** Both are null for a batch that earlier Helm queued with no destination. */
  providerId: string | null
  providerProjectId: string | null
  candidates: Candidate[]
  candidateCount: number
  attemptCount: number
  nextAttemptAt: string | null
  lastErrorCode: string | null
  lastErrorMessage: string | null
  receipt: KnowledgeReceipt | null
  createdAt: string
  updatedAt: string
  deliveredAt: string | null
  /** When a person gave up on a blocked one. */
  dismissedAt: string | null
}

/** What an Item's detail adds for the control token and the app. */
export interface KnowledgeEvidence {
  /** The latest. */
  knowledgeSnapshot: KnowledgeSnapshot | null
  /** Candidates that are still only in the workspace. */
  knowledgeRecovery: { candidateCount: number } | null
  knowledgeDeliveries: KnowledgeDelivery[]
}

export interface BindingTrial extends KnowledgeDestination {
  projectSlug: string
  /** Why a run would get no brief. */
  problem: string | null
  warnings: string[]
}

export function describeDestination(destination: Record<keyof KnowledgeDestination, string | null>): string {
  const { providerId, providerProjectId } = destination
  return providerId ? `${providerProjectId} at ${providerId}` : 'no destination'
}

export function describeUse({ purpose, attempts }: SnapshotSummary): string {
  if (purpose === 'planning') return 'Planning'
  if (attempts.length === 0) return 'An earlier run'
  return `${attempts.length > 1 ? 'Attempts' : 'Attempt'} ${attempts.join(', ')}`
}

export function deliveryNote(delivery: KnowledgeDelivery): { text: string; tone: Tone } {
  const { state, dismissedAt, lastErrorCode } = delivery
  if (state === 'delivered') return { text: 'Delivered', tone: 'green' }
  if (state === 'delivering') return { text: 'Delivering', tone: 'blue' }
  if (dismissedAt) return { text: 'Dismissed', tone: 'gray' }
  if (state === 'blocked') return { text: 'Blocked', tone: 'red' }
  return lastErrorCode ? { text: 'Will be retried', tone: 'amber' } : { text: 'Waiting', tone: 'gray' }
}

/** An Item is named by its id or number. Bindings are saved with their Profile, and providers with the config. */
export class KnowledgeClient {
  readonly #call: Call

  constructor(call: Call) {
    this.#call = call
  }

  test(request: {
    profileId?: string | undefined
    projectSlug?: string | undefined
  }): Promise<BindingTrial[]> {
    return this.#call('POST', '/knowledge/test', request)
  }

  undelivered(): Promise<KnowledgeDelivery[]> {
    return this.#call('GET', '/knowledge/deliveries')
  }

  snapshots(item: string): Promise<SnapshotSummary[]> {
    return this.#call('GET', `${itemPath(item)}/knowledge-snapshots`)
  }

  snapshot(item: string, id: string): Promise<KnowledgeSnapshot> {
    return this.#call('GET', `${itemPath(item)}/knowledge-snapshots/${encodeURIComponent(id)}`)
  }

  retry(item: string, id: string): Promise<{ retried: true }> {
    return this.#call('POST', `${itemPath(item)}/knowledge-deliveries/${encodeURIComponent(id)}/retry`)
  }

  dismiss(item: string, id: string): Promise<{ dismissed: true }> {
    return this.#call('POST', `${itemPath(item)}/knowledge-deliveries/${encodeURIComponent(id)}/dismiss`)
  }

  recover(item: string): Promise<{ recovered: boolean; deliveryId: string | null }> {
    return this.#call('POST', `${itemPath(item)}/knowledge-deliveries/recover`)
  }
}
