import * as z from 'zod'
import { newDelivery } from '../../knowledge/deliveries.ts'
import { KnowledgeStore } from '../../knowledge/store.ts'
import type { Database } from '../../platform/database.ts'
import { sha256 } from '../../platform/hash.ts'
import {
  type BriefPurpose,
  type BriefSource,
  CANDIDATE_TYPES,
  type KnowledgeSnapshot,
} from '../../protocol/knowledge.ts'
import { countCodePoints } from '../../protocol/text.ts'
import { parseColumn, toIsoTime } from './earlier-rows.ts'

/** The optional columns came with providers. Rows from before then have none. */
interface EarlierSnapshot {
  id: string
  item_id: string
  project_slug: string
  purpose: BriefPurpose
  query: string
  context: string
  manifest: string
  created_at: string
  character_budget?: number | null
  provider_id?: string | null
  provider_project_id?: string | null
  provider_brief_ref?: string | null
  provider_revision?: string | null
  provider_created_at?: string | null
  context_hash?: string | null
}

interface EarlierDelivery {
  id: string
  profile_id: string
  item_id: string
  snapshot_id: string | null
  provider_id: string | null
  provider_project_id: string | null
  idempotency_key: string
  candidates: string
  state: 'pending' | 'delivering' | 'delivered' | 'blocked'
  attempt_count: number
  last_error_code: string | null
  last_error: string | null
  created_at: string
  updated_at: string
  delivered_at: string | null
}

const earlierCandidates = z
  .array(
    z.object({ type: z.enum(CANDIDATE_TYPES).default('lesson'), title: z.string(), content: z.string() }),
  )
  .min(1)

/**
 * Ids and keys stay, since they are part of what Hold may have been sent already. The daemon's start sends what is
 * open. A row that can't be read, or whose Item is gone, stays in its earlier table.
 */
export function importEarlierKnowledge(database: Database): void {
  const ofKnownItems = 'WHERE item_id IN (SELECT id FROM items) ORDER BY created_at, rowid'
  const readAll = <Row>(table: string): Row[] =>
    database.hasTable(table) ? database.all<Row>(`SELECT * FROM ${table} ${ofKnownItems}`) : []
  const store = new KnowledgeStore(database)

  for (const row of readAll<EarlierSnapshot>('earlier_item_knowledge_snapshots'))
    store.addSnapshot(toSnapshot(row))

  for (const row of readAll<EarlierDelivery>('earlier_knowledge_candidate_outbox')) {
    const candidates = earlierCandidates.safeParse(parseColumn(row.candidates)).data
    if (!candidates) continue
    const delivery = newDelivery({
      id: row.id,
      profileId: row.profile_id,
      itemId: row.item_id,
      snapshotId: row.snapshot_id,
      providerId: row.provider_id,
      providerProjectId: row.provider_project_id,
      idempotencyKey: row.idempotency_key,
      candidates,
      createdAt: toIsoTime(row.created_at),
    })
    store.saveDelivery({
      ...delivery,
      state: row.state,
      attemptCount: row.attempt_count,
      lastErrorCode: row.last_error_code,
      lastErrorMessage: row.last_error,
      updatedAt: toIsoTime(row.updated_at),
      deliveredAt: row.delivered_at && toIsoTime(row.delivered_at),
    })
  }
}

function toSnapshot(row: EarlierSnapshot): KnowledgeSnapshot {
  const manifest = parseColumn<BriefSource[]>(row.manifest)
  return {
    id: row.id,
    itemId: row.item_id,
    projectSlug: row.project_slug,
    purpose: row.purpose,
    providerId: row.provider_id ?? '',
    providerProjectId: row.provider_project_id ?? '',
    query: row.query,
    characterBudget: row.character_budget ?? countCodePoints(row.context),
    context: row.context,
    contextHash: row.context_hash ?? sha256(row.context),
    manifest: Array.isArray(manifest) ? manifest : [],
    briefRef: row.provider_brief_ref ?? '',
    revision: row.provider_revision ?? '',
    providerCreatedAt: toIsoTime(row.provider_created_at ?? row.created_at),
    createdAt: toIsoTime(row.created_at),
  }
}
