import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query'
import type { BinEntryView, OverviewPreferences } from '../../protocol/terminal-desk.ts'
import { DeskClient } from '../../protocol/terminal-desk-client.ts'
import { client } from '../daemon/client.ts'
import { queryClient } from '../daemon/query-client.ts'
import { isOpen, useTerminals } from '../daemon/terminals.ts'
import { reportFailure } from '../ui/report-failure.ts'

export const deskClient = new DeskClient(client.call)

const overviewKey = ['terminal-overview']

export function useOverviewPreferences(): UseQueryResult<OverviewPreferences> {
  return useQuery({ queryKey: overviewKey, queryFn: () => deskClient.overview() })
}

/** Shows the reply at once, so that a quick second press builds on the first. */
export function applyOverview(change: Promise<OverviewPreferences>): Promise<unknown> {
  return change.then((preferences) => queryClient.setQueryData(overviewKey, preferences), reportFailure)
}

export function useBin(): UseQueryResult<BinEntryView[]> {
  // It also lists the terminals in their grace period, of which only the terminals' own events tell.
  const closingIds = useTerminals().terminals.flatMap((terminal) => (isOpen(terminal) ? [] : terminal.id))
  return useQuery({
    queryKey: ['recycle-bin', closingIds],
    queryFn: () => deskClient.bin(),
    placeholderData: keepPreviousData,
    // Nothing tells of a folder that has gone.
    staleTime: 0,
    gcTime: 0,
  })
}
