import type { Item } from '../../items/item.ts'
import type { Database } from '../../platform/database.ts'
import { groupBy } from '../../platform/group-by.ts'
import { inSlices } from '../../platform/slices.ts'
import type { Worker } from '../../protocol/insights.ts'
import { sum } from '../../protocol/numbers.ts'
import { isUnderWay, MERGE_EVENTS, type Standing, type Verdict, verdictOf } from '../verdict.ts'
import type { Digest, Digests, TryResult } from './digests.ts'

const BATCH = 250
const SEVERAL: Worker = { agent: null, model: null }

/** What became of one Item that an agent has worked on. */
export interface History {
  project: string
  startedAt: string
  worker: Worker
  firstTry: { worker: Worker; result: TryResult } | null
  status: Item['status']
  verdict: Verdict
  merges: number
  costUsd: number | null
  workMs: number | null
  timeToMergeMs: number | null
}

interface ItemFacts {
  id: string
  status: Item['status']
  project: string | null
  pullState: Standing['pullState']
  mergedAt: string | null
  group: Item['group']
}

interface Merge {
  itemId: string
  commit: string | null
  at: string
}

/** Of the Items that an agent began at `since` or later. */
export async function readHistories(
  database: Database,
  digests: Digests,
  profileId: string,
  since: string,
): Promise<History[]> {
  const ids = await digests.itemsSince(profileId, since)
  const histories: History[] = []
  await inSlices(ids, BATCH, (batch) => {
    const items = readItems(database, batch)
    const siblingIds = items.flatMap(({ group }) => group?.siblingIds ?? [])
    const mergesByItem = groupBy(readMerges(database, [...batch, ...siblingIds]), ({ itemId }) => itemId)
    const digestsByItem = groupBy(digests.of(batch), ({ itemId }) => itemId)
    histories.push(
      ...items.flatMap((item) => historyOf(item, digestsByItem.get(item.id) ?? [], mergesByItem) ?? []),
    )
  })
  return histories.filter(({ startedAt }) => startedAt >= since)
}

function readItems(database: Database, ids: string[]): ItemFacts[] {
  // One call of json_extract makes one pass over the document.
  const sql = `SELECT id, status, project_slug AS project,
      json_extract(data, '$.pullRequest.state', '$.deployState.mergedAt', '$.group') AS fields
    FROM items WHERE id IN (SELECT value FROM json_each(?))`
  type Row = Pick<ItemFacts, 'id' | 'status' | 'project'> & { fields: string }
  return database.all<Row>(sql, JSON.stringify(ids)).map(({ id, status, project, fields }) => {
    const [pullState, mergedAt, group] = JSON.parse(fields)
    return { id, status, project, pullState, mergedAt, group }
  })
}

function readMerges(database: Database, itemIds: string[]): Merge[] {
  const sql = `SELECT item_id AS itemId, payload ->> 'mergeSha' AS "commit", created_at AS at FROM item_events
    WHERE item_id IN (SELECT value FROM json_each(?)) AND type IN (?, ?) ORDER BY id`
  return database.all<Merge>(sql, JSON.stringify(itemIds), ...MERGE_EVENTS)
}

function historyOf(item: ItemFacts, attempts: Digest[], mergesByItem: Map<string, Merge[]>): History | null {
  const worked = attempts.filter(({ hasWorked }) => hasWorked)
  const [first] = worked
  if (!first) return null
  const { status, pullState, mergedAt, group } = item
  const merges = mergesByItem.get(item.id) ?? []
  const mergeCount = new Set(merges.map(({ commit }) => commit)).size
  const hasResult = worked.some(({ result }) => result !== null)
  const siblings = group?.siblingIds.filter((id) => id !== item.id) ?? []
  const hasSiblingWon = siblings.some((id) => id === group?.keptId || mergesByItem.has(id))
  // The forge's time is exact, while the event is from when Helm next looked.
  const firstMergedAt = (mergeCount === 1 && mergedAt) || merges[0]?.at
  return {
    project: item.project ?? '',
    startedAt: first.startedAt,
    worker: workerOf(worked),
    firstTry: firstTryOf(attempts),
    status,
    verdict: verdictOf({ status, pullState, isMerged: mergeCount > 0, hasSiblingWon, hasResult }),
    merges: mergeCount,
    costUsd: attempts.every(({ costUsd }) => costUsd !== null)
      ? sum(attempts.map(({ costUsd }) => costUsd ?? 0))
      : null,
    workMs: hasResult && !isUnderWay(status) ? sum(attempts.map(({ durationMs }) => durationMs)) : null,
    timeToMergeMs: firstMergedAt
      ? Math.max(0, Date.parse(firstMergedAt) - Date.parse(first.startedAt))
      : null,
  }
}

function workerOf([first, ...others]: Digest[]): Worker {
  if (!first || others.some(({ agent, model }) => agent !== first.agent || model !== first.model))
    return SEVERAL
  return { agent: first.agent, model: first.model }
}

/** It ends with the first result that is no pass, or with which no loop goes on. */
function firstTryOf(attempts: Digest[]): History['firstTry'] {
  const end = attempts.findIndex(
    ({ result, continues }) => result !== null && (result !== 'passed' || !continues),
  )
  const result = attempts[end]?.result
  const worked = attempts.slice(0, end + 1).filter(({ hasWorked }) => hasWorked)
  return result && worked.length > 0 ? { worker: workerOf(worked), result } : null
}
