import type { Coherence, CoherenceFinding, Incoherence } from '../../protocol/ledger/memory.ts'
import type { TaskFilter, TaskQueries } from '../tasks/queries.ts'
import type { MemoryFilter, MemoryLog } from './log.ts'

const MAX_OF_A_KIND = 200

interface Found {
  count: number
  newest: Omit<CoherenceFinding, 'kind'>[]
}

/** Where the record of the memory and the ledger's tasks don't agree, or leave something open. */
export function auditCoherence(
  { log, queries }: { log: MemoryLog; queries: TaskQueries },
  scope: { profileId: string; workspace?: string },
): Coherence {
  function findOperations(conditions: Partial<MemoryFilter>): Found {
    const filter = { ...conditions, ...scope }
    const newest = log.newest(filter, MAX_OF_A_KIND).map(({ subject, operation_id, task_id, episode }) => ({
      name: subject,
      operation_id,
      task_id: task_id ?? episode?.task_id ?? null,
    }))
    return { count: log.count(filter), newest }
  }

  function findTasks(conditions: Partial<TaskFilter>): Found {
    const filter = { ...conditions, ...scope }
    const newest = queries
      .newest(filter, MAX_OF_A_KIND)
      .map(({ task_name, task_id }) => ({ name: task_name, operation_id: null, task_id }))
    return { count: queries.summarise(filter).tasks, newest }
  }

  const byKind: Record<Incoherence, Found> = {
    unknown_task: findOperations({ current: true, unknownTask: true }),
    lost_grounds: findOperations({ current: true, lostGrounds: true }),
    unreviewed_operation: findOperations({ review: true }),
    pending_capture: findTasks({ pending: true }),
    flagged_task: findTasks({ review: true }),
  }
  const kinds = Object.keys(byKind) as Incoherence[]
  const findings = kinds.flatMap((kind) => byKind[kind].newest.map((finding) => ({ kind, ...finding })))
  return {
    ok: findings.length === 0,
    workspace: scope.workspace ?? null,
    findings,
    counts: Object.fromEntries(kinds.map((kind) => [kind, byKind[kind].count])) as Coherence['counts'],
  }
}
