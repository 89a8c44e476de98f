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

/** Brings everything on screen up to date with a batch of events. */
export function applyEvents(events: PushedEvent[]): void {
  const { profileId } = useBoard.getState()
  const rows = events.flatMap((event) =>
    event.type === 'item' && event.item.profileId === profileId ? [event.item] : [],
  )
  const entries = events.flatMap((event) => (event.type === 'timeline' ? [event.entry] : []))
  updateBoard(rows.map(toCard), entries)
  appendToTimelines(entries)
  for (const row of new Map(rows.map((row) => [row.id, row])).values()) applyRow(row)
  if (rows.length > 0) {
    refetch(['search'])
    refetchNeighbours(rows)
  }
  // A run changes its Item many times, and no figure until it ends.
  if (rows.some(({ status }) => status !== 'running')) refetch(['insights'])
  for (const project of new Set(rows.map(({ projectSlug }) => projectSlug))) refetch(['graph', project])

  if (events.some(({ type }) => type === 'ledger')) {
    refetch(['ledger'])
    refetch(['setup', 'status'])
  }

  relayEvents(events, profileId)
  for (const type of FEATURE_EVENTS) if (events.some((event) => event.type === type)) refetch([type])

  for (const event of events) {
    if ((event.type === 'terminals' || event.type === 'terminal') && event.profileId === profileId)
      applyTerminalEvent(event)
    if (event.type === 'approvals') refetch(['approvals'])
    if (event.type === 'knowledge') refetch(['item'])
    if (event.type === 'review') refetch(['item', event.itemId])
    if (event.type === 'config' || event.type === 'profile') refetch(['setup'])
    if (event.type === 'config' || event.type === 'profile') refetch(['schedules'])
    if (event.type === 'outside') refetch(['setup', 'status'])
    if (event.type === 'queue') applyQueue(event.queue)
    if (event.type === 'notice') void takeNotice(event.notice, event.isListed)
    if (event.type === 'navigate') {
      navigate(event.route)
      focus()
    }
  }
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
