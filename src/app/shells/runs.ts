import { type UseQueryResult, useQuery } from '@tanstack/react-query'
import type { ExecRunDetail } from '../../protocol/exec.ts'
import { ExecClient } from '../../protocol/exec-client.ts'
import { client } from '../daemon/client.ts'

export const execClient = new ExecClient(client)

export function useRun(id: number): UseQueryResult<ExecRunDetail> {
  return useQuery({ queryKey: ['exec-runs', 'one', id], queryFn: () => execClient.get(id) })
}

export function runPath(id: number): string {
  return `/shells/runs/${id}`
}
