import { randomUUID } from 'node:crypto'
import { type Item, labelOf } from '../items/item.ts'
import type { EventDraft, Items } from '../items/store.ts'
import { fromNow, HOUR, MINUTE, now, SECOND } from '../platform/clock.ts'
import type { Database } from '../platform/database.ts'
import { sha256 } from '../platform/hash.ts'
import type { Outbox, Post } from '../platform/outbox.ts'
import type { FeatureEvent } from '../protocol/daemon.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import type { Candidate, KnowledgeDelivery, KnowledgeSnapshot } from '../protocol/knowledge.ts'
import { plural } from '../protocol/text.ts'
import type { Briefs } from './briefs.ts'
import { KnowledgeFailure } from './provider.ts'
import type { KnowledgeProviders } from './providers.ts'
import type { KnowledgeStore, StoredDelivery } from './store.ts'

/** Longer than the longest handshake and submission that the config allows. */
const LEASE = 3 * MINUTE
const FIRST_PAUSES = [5 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE]
const JITTER = 0.25
const NO_DESTINATION = 'Earlier Helm queued it with no destination. Bind its project, then retry it.'
const UNTRIED = {
  state: 'pending',
  attemptCount: 0,
  nextAttemptAt: null,
  lastErrorCode: null,
  lastErrorMessage: null,
  receipt: null,
  deliveredAt: null,
  dismissedAt: null,
} as const

interface Dependencies {
  database: Database
  items: Items
  outbox: Outbox
  briefs: Briefs
  providers: KnowledgeProviders
  store: KnowledgeStore
  announce(event: FeatureEvent): void
}

/** Takes candidates to their provider through the outbox. Of an Item it changes only the list of events. */
export class Deliveries {
  readonly #dependencies: Dependencies
  readonly #post: Post<string>
  #blockedIn: string[] | null = null

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    this.#post = dependencies.outbox.register<string>('knowledge-candidates', {
      settleMs: LEASE,
      nextTry,
      deliver: (id) => this.#deliver(id),
      failed: (id, error, retryAt) => this.#noteFailure(id, error, retryAt),
    })
  }

  /** No other daemon can hold a lease, and a key makes a repeat harmless, so all that is open is tried at once. */
  start(): void {
    for (const delivery of this.#dependencies.store.undelivered()) {
      if (delivery.state !== 'blocked') this.#send(delivery)
    }
  }

  /** They go where the brief came from, whatever becomes of the binding. The same batch again adds nothing. */
  enqueue(item: Item, snapshot: KnowledgeSnapshot, candidates: Candidate[]): string {
    const { id: snapshotId, projectSlug, providerId, providerProjectId } = snapshot
    const origin = { profileId: item.profileId, itemId: item.id, snapshotId }
    const batch = { ...origin, providerId, providerProjectId, candidates }
    const idempotencyKey = sha256(JSON.stringify({ ...batch, projectSlug }))
    const known = this.#dependencies.store.deliveryWithKey(item.profileId, idempotencyKey)
    if (known) return known.id
    const delivery = newDelivery({ ...batch, id: randomUUID(), idempotencyKey, createdAt: now() })
    this.#send(delivery)
    return delivery.id
  }

  retry(item: Item, id: string): void {
    const delivery = this.#require(item, id, ['pending', 'blocked'], 'retried')
    // One that earlier Helm queued with no destination gets it from the person who retries it.
    const { providerId, providerProjectId } = delivery.providerId
      ? delivery
      : (this.#dependencies.briefs.bindingOf(item) ?? delivery)
    this.#send({ ...delivery, providerId, providerProjectId, dismissedAt: null })
  }

  dismiss(item: Item, id: string): void {
    this.#save({ ...this.#require(item, id, ['blocked'], 'dismissed'), dismissedAt: now() })
  }

  of(item: Item): KnowledgeDelivery[] {
    return this.#dependencies.store.deliveriesOf(item.id).map((delivery) => present(delivery, item))
  }

  undelivered(profileId: string): KnowledgeDelivery[] {
    const { store, items } = this.#dependencies
    return store
      .undelivered()
      .filter((delivery) => delivery.profileId === profileId)
      .map((delivery) => present(delivery, items.of(profileId).require(delivery.itemId)))
  }

  /** The Profile of each blocked delivery. It is asked for often, so it is remembered. */
  blockedIn(): string[] {
    this.#blockedIn ??= this.#dependencies.store
      .undelivered()
      .flatMap(({ state, profileId }) => (state === 'blocked' ? [profileId] : []))
    return this.#blockedIn
  }

  #require(item: Item, id: string, states: StoredDelivery['state'][], verb: string): StoredDelivery {
    const delivery = this.#dependencies.store.delivery(id)
    if (delivery?.itemId !== item.id) {
      throw new HelmError('not_found', `${labelOf(item)} has no knowledge delivery "${id}".`)
    }
    if (states.includes(delivery.state)) return delivery
    throw new HelmError('wrong_state', `That delivery is ${delivery.state}, so it can't be ${verb}.`)
  }

  #send(delivery: StoredDelivery): void {
    this.#dependencies.database.transaction(() => {
      this.#save({ ...delivery, state: 'pending', nextAttemptAt: now() })
      this.#post(delivery.id, delivery.id)
    })
  }

  async #deliver(id: string): Promise<void> {
    const { store, providers } = this.#dependencies
    const found = store.delivery(id)
    if (!found || found.state === 'delivered') return
    const { providerId, providerProjectId, itemId, snapshotId, idempotencyKey, candidates } = found
    if (!providerId || !providerProjectId) throw new KnowledgeFailure('configuration', NO_DESTINATION)
    const delivery = { ...found, attemptCount: found.attemptCount + 1, nextAttemptAt: null }
    this.#save({ ...delivery, state: 'delivering' })

    const provider = await providers.require(providerId)
    const receipt = await provider.submitCandidates({
      projectId: providerProjectId,
      deliveryId: id,
      idempotencyKey,
      sourceRefs: snapshotId ? [itemId, snapshotId] : [itemId],
      candidates,
    })
    const noError = { lastErrorCode: null, lastErrorMessage: null }
    this.#save(
      { ...delivery, ...noError, state: 'delivered', receipt, deliveredAt: now() },
      { type: 'knowledge_delivered', payload: { count: plural(candidates.length, 'candidate') } },
    )
  }

  #noteFailure(id: string, error: unknown, retryAt: string | null): void {
    const delivery = this.#dependencies.store.delivery(id)
    if (!delivery) return
    const lastErrorCode = error instanceof KnowledgeFailure ? error.code : 'unavailable'
    const lastErrorMessage = messageOf(error)
    const type = retryAt ? 'knowledge_delivery_delayed' : 'knowledge_delivery_blocked'
    const isNews = !retryAt || delivery.lastErrorCode === null
    const state = retryAt ? 'pending' : 'blocked'
    this.#save(
      { ...delivery, state, nextAttemptAt: retryAt, lastErrorCode, lastErrorMessage },
      isNews ? { type, payload: { error: lastErrorMessage } } : undefined,
    )
  }

  #save(delivery: StoredDelivery, event?: EventDraft): void {
    const { database, store, items, announce } = this.#dependencies
    const { itemId, profileId } = delivery
    database.transaction(() => {
      store.saveDelivery({ ...delivery, updatedAt: now() })
      if (event) items.update({ id: itemId, profileId }, {}, event)
      announce({ type: 'knowledge', profileId })
    })
    this.#blockedIn = null
  }
}

export function newDelivery(
  fields: Omit<StoredDelivery, keyof typeof UNTRIED | 'updatedAt'> & Partial<StoredDelivery>,
): StoredDelivery {
  return { ...UNTRIED, updatedAt: fields.createdAt, ...fields }
}

/** What may pass is tried for ever, hourly in the end. Null blocks the delivery. */
export function nextTry(error: unknown, failures: number): string | null {
  const failure = error instanceof KnowledgeFailure ? error : null
  if (failure && !failure.isRetryable) return null
  const pause = FIRST_PAUSES[failures - 1] ?? HOUR
  const time = fromNow(pause * (1 + JITTER * (2 * Math.random() - 1)))
  return failure?.notBefore && failure.notBefore > time ? failure.notBefore : time
}

function present(stored: StoredDelivery, item: Item): KnowledgeDelivery {
  const { profileId: _profileId, snapshotId: _snapshotId, idempotencyKey: _key, ...delivery } = stored
  return { ...delivery, itemNumber: labelOf(item), candidateCount: delivery.candidates.length }
}
