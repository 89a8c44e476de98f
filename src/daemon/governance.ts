import { Approvals } from '../evidence/approvals/approvals.ts'
import { approvalRoutes } from '../evidence/approvals/routes.ts'
import type { Attempts } from '../evidence/attempts.ts'
import { Finalizer } from '../evidence/capture/finalizer.ts'
import type { Checkpoints } from '../evidence/checkpoints/checkpoints.ts'
import { Clearing } from '../evidence/commands/clearing.ts'
import { Endings } from '../evidence/commands/endings.ts'
import { Rollbacks } from '../evidence/commands/rollbacks.ts'
import { commandRoutes } from '../evidence/commands/routes.ts'
import { MemoryLog } from '../evidence/memory/log.ts'
import { memoryRoutes } from '../evidence/memory/routes.ts'
import { resumableRunRoutes, specialistRoutes } from '../evidence/resumable/routes.ts'
import { ResumableRuns } from '../evidence/resumable/runs.ts'
import { AttemptRecords } from '../evidence/tasks/attempt-records.ts'
import { Prover } from '../evidence/tasks/prover.ts'
import { TaskQueries } from '../evidence/tasks/queries.ts'
import { TaskRecords } from '../evidence/tasks/records.ts'
import { taskRoutes } from '../evidence/tasks/routes.ts'
import type { Timeline } from '../evidence/timeline.ts'
import type { Items } from '../items/store.ts'
import type { Database } from '../platform/database.ts'
import { createRoutes, type Routes } from '../platform/http.ts'
import type { Log } from '../platform/log.ts'
import { Signal } from '../platform/signal.ts'
import type { Timers } from '../platform/timers.ts'

interface Dependencies {
  dataFolder: string
  database: Database
  log: Log
  timers: Timers
  items: Items
  attempts: Attempts
  timeline: Timeline
  checkpoints: Checkpoints
}

/** The ledger's tasks and all that governs them: commands, approvals, proof and capture plans. */
export interface Governance {
  records: TaskRecords
  queries: TaskQueries
  approvals: Approvals
  prover: Prover
  memory: MemoryLog
  /** Fires after the commit of what is no task: a memory operation, a resumable run or a specialist. */
  changed: Signal<{ profileId: string }>
  routes: Routes
  start(): void
}

export function createGovernance(dependencies: Dependencies): Governance {
  const { database, timers, checkpoints } = dependencies
  const records = new TaskRecords(database)
  const queries = new TaskQueries(database)
  const approvals = new Approvals(database, timers)
  const changed = new Signal<{ profileId: string }>()
  const memory = new MemoryLog(database, changed)
  const finalizer = new Finalizer({ database, records, queries })
  const rollbacks = new Rollbacks({ records, queries, checkpoints, finalizer })
  const parts = { ...dependencies, records, queries, approvals, finalizer, rollbacks }

  const attemptRecords = new AttemptRecords(parts)
  const prover = new Prover(parts)
  const endings = new Endings(parts)
  const clearing = new Clearing({ ...parts, endings })
  const runsOf = (profileId: string): ResumableRuns =>
    new ResumableRuns({ database, approvals, changed }, profileId)
  approvals.onSettled('run', (approval, profileId) => runsOf(profileId).noteAnswer(approval))

  const routes = createRoutes()
    .route('/ledger', taskRoutes({ ...parts, prover }))
    .route('/ledger', commandRoutes({ ...parts, clearing, endings }))
    .route('/ledger', approvalRoutes(parts))
    .route('/ledger', resumableRunRoutes(runsOf))
    .route('/ledger', specialistRoutes(database, changed))
    .route('/ledger', memoryRoutes({ ...parts, log: memory }))

  function start(): void {
    endings.start()
    void attemptRecords.catchUp()
  }
  return { records, queries, approvals, prover, memory, changed, routes, start }
}
