import { type UseQueryResult, useQuery } from '@tanstack/react-query'
import type { Approval } from '../../protocol/ledger/approvals.ts'
import { LedgerClient } from '../../protocol/ledger/client.ts'
import { MemoryClient } from '../../protocol/ledger/memory-client.ts'
import { ResumableClient } from '../../protocol/ledger/resumable-client.ts'
import { client } from './client.ts'

// A key that begins with 'ledger' is read again whenever the ledger changes, and one with 'approvals' whenever one does.

export const ledger = new LedgerClient(client)
export const memory = new MemoryClient(client)
export const resumable = new ResumableClient(client)

const NONE: Approval[] = []

export function useLedgerQuery<Data>(parts: unknown[], read: () => Promise<Data>): UseQueryResult<Data> {
  return useQuery({ queryKey: ['ledger', ...parts], queryFn: read, refetchOnMount: 'always' })
}

/** Oldest first. */
export function usePendingApprovals(): Approval[] {
  return useQuery({ queryKey: ['approvals', 'pending'], queryFn: () => ledger.approvals() }).data ?? NONE
}

export function approvalPath({ approval_id }: Pick<Approval, 'approval_id'>): string {
  return `/approval/${approval_id}`
}
