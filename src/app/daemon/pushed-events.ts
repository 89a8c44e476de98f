import { toCard } from '../../protocol/cards.ts'
import { type DaemonStatus, FEATURE_EVENTS, type PushedEvent } from '../../protocol/daemon.ts'
import type { ItemDetail, ItemRow } from '../../protocol/items.ts'
import { takeNotice } from '../frame/notifications.ts'
import { navigate } from '../state/route.ts'
import { updateBoard, useBoard } from './board.ts'
import { queryClient, readAgain } from './query-client.ts'
import { relayEvents } from './relay.ts'
import { applyTerminalEvent } from './terminals.ts'
import { appendToTimelines } from './timeline.ts'

/** The queries that an event outdates, by how their keys begin. A feature's own begin with its event's name. */
const OUTDATED_BY: Partial<Record<PushedEvent['type'], string[][]>> = {
  ...Object.fromEntries(FEATURE_EVENTS.map((type) => [type, [[type]]])),
  approvals: [['approvals']],
  config: [['setup'], ['schedules']],
  knowledge: [['knowledge'], ['item']],
  ledger: [['ledger'], ['setup', 'status']],
  outside: [['setup', 'status']],
  profile: [['setup'], ['schedules']],
}

/** Brings everything on screen up to date with a batch of events. */
export function applyEvents(events: PushedEvent[]): void {
  const { profileId } = useBoard.getState()
  const rows = events.flatMap((event) =>
    event.type === 'item' && event.item.profileId === profileId ? [event.item] : [],
  )
  const entries = events.flatMap((event) => (event.type === 'timeline' ? [event.entry] : []))
  updateBoard(rows.map(toCard), entries)
  appendToTimelines(entries)
  if (rows.length > 0) applyRows(rows)
  for (const type of new Set(events.map((event) => event.type))) {
    for (const queryKey of OUTDATED_BY[type] ?? []) refetch(queryKey)
  }
  for (const event of events) applyEvent(event, profileId)
  relayEvents(events, profileId)
}

function applyEvent(event: PushedEvent, profileId: string | null): void {
  switch (event.type) {
    case 'terminal':
    case 'terminals':
      if (event.profileId === profileId) applyTerminalEvent(event)
      break
    case 'review':
      refetch(['item', event.itemId])
      break
    case 'queue':
      applyQueue(event.queue)
      break
    case 'notice':
      void takeNotice(event.notice, event.isListed)
      break
    case 'navigate':
      navigate(event.route)
      focus()
  }
}

function applyRows(rows: ItemRow[]): void {
  const latestOfEach = new Map(rows.map((row) => [row.id, row]))
  for (const row of latestOfEach.values()) applyRow(row)
  refetch(['search'])
  refetchNeighbours(rows)
  // A run changes its Item many times, and no figure until it ends.
  if (rows.some(({ status }) => status !== 'running')) refetch(['insights'])
  for (const project of new Set(rows.map(({ projectSlug }) => projectSlug))) refetch(['graph', project])
}

function refetch(queryKey: unknown[]): void {
  readAgain({ queryKey })
}

/** The row is shown at once, and the rest of the Item follows. */
function applyRow({ runObservation: _, solveInputSnapshot: __, ...row }: ItemRow): void {
  queryClient.setQueryData<ItemDetail>(['item', row.id, 'detail'], (known) =>
    known && known.updatedAt <= row.updatedAt ? { ...known, ...row } : undefined,
  )
  refetch(['item', row.id])
  for (const siblingId of row.group?.siblingIds ?? []) refetch(['item', siblingId, 'siblings'])
}

/** An Item's page names those that it is linked with, or was until now. */
function refetchNeighbours(rows: ItemRow[]): void {
  const changed = new Set(rows.map(({ id }) => id))
  const theirBlockers = new Set(rows.flatMap(({ dependsOn }) => dependsOn))
  readAgain({
    predicate({ queryKey: [, id, part], state }) {
      if (part !== 'detail') return false
      const { blockers = [], dependants = [] } = (state.data ?? {}) as Partial<ItemDetail>
      return (
        theirBlockers.has(String(id)) || [...blockers, ...dependants].some((other) => changed.has(other.id))
      )
    },
  })
}

function applyQueue(queue: DaemonStatus['queue']): void {
  queryClient.setQueryData<DaemonStatus>(['setup', 'status'], (status) => status && { ...status, queue })
  readAgain({ queryKey: ['setup', 'status'], fetchStatus: 'fetching' })
  refetch(['setup', 'profiles'])
  // What an Item in Queue waits for may have changed with it.
  readAgain({
    predicate: ({ queryKey, state }) =>
      queryKey[2] === 'detail' && (state.data as ItemDetail | undefined)?.status === 'ready',
  })
}
