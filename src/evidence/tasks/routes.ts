import { isFolder } from '../../platform/files.ts'
import { createRoutes, type Routes, readBody, readQuery, reply } from '../../platform/http.ts'
import {
  captureRequest,
  evidenceRequest,
  exportQuery,
  recommendQuery,
  taskQuery,
} from '../../protocol/ledger/requests.ts'
import type { ExportPage, TaskListing } from '../../protocol/ledger/tasks.ts'
import type { Finalizer } from '../capture/finalizer.ts'
import type { Checkpoints } from '../checkpoints/checkpoints.ts'
import { findWorkspace } from '../workspace.ts'
import type { Prover } from './prover.ts'
import type { TaskQueries } from './queries.ts'
import { recommendCheckpoint } from './recommend.ts'
import type { TaskRecords } from './records.ts'
import { scopeOf, taskOf } from './scope.ts'

const DEFAULT_LIMIT = 20
const EXPORT_PAGE = 100

interface Dependencies {
  records: TaskRecords
  queries: TaskQueries
  prover: Prover
  finalizer: Finalizer
  checkpoints: Checkpoints
}

export function taskRoutes({ records, queries, prover, finalizer, checkpoints }: Dependencies): Routes {
  const routes = createRoutes()

  /** List the ledger's newest tasks, with a summary. */
  routes.get('/tasks', (context) => {
    const { folder, limit = DEFAULT_LIMIT, ...conditions } = readQuery(context, taskQuery)
    const filter = { ...conditions, ...scopeOf(context, folder) }
    const listing: TaskListing = {
      workspace: filter.workspace ?? null,
      tasks: queries.newest(filter, limit),
      summary: queries.summarise(filter),
    }
    return reply(context, listing)
  })

  /** List the workspaces that the ledger knows, and that still exist. */
  routes.get('/workspaces', (context) =>
    reply(context, queries.workspaces(context.get('profileId')).filter(isFolder)),
  )

  /** Read a page of the ledger's export. */
  routes.get('/export', (context) => {
    const { folder, history, after } = readQuery(context, exportQuery)
    const found = queries.after(scopeOf(context, folder), after, EXPORT_PAGE)
    const page: ExportPage = {
      rows: found.flatMap(({ task }) => (history ? records.historyOf(task.task_id) : [task])),
      next: found[EXPORT_PAGE - 1]?.cursor ?? null,
    }
    return reply(context, page)
  })

  /** Find the checkpoint to go back to after a risky edit. */
  routes.get('/recommendation', (context) => {
    const profileId = context.get('profileId')
    const { folder, task: reference } = readQuery(context, recommendQuery)
    const workspace = findWorkspace(folder)
    const [task = null] = reference
      ? [records.require(profileId, reference)]
      : queries.newest({ profileId, workspace, policy: 'risky_edit' }, 1)
    return reply(context, recommendCheckpoint(checkpoints, profileId, workspace, task))
  })

  /** Read a task. */
  routes.get('/tasks/:id', (context) => reply(context, taskOf(context, records)))

  /** Add evidence to a task. */
  routes.post('/tasks/:id/evidence', async (context) => {
    const request = await readBody(context, evidenceRequest)
    return reply(context, await prover.report(taskOf(context, records), request))
  })

  /** Settle a finished command as completed, or as in need of verification. */
  routes.post('/tasks/:id/postflight', async (context) =>
    reply(context, await prover.postflight(context.get('profileId'), taskOf(context, records))),
  )

  /** Mark a task's capture as written. */
  routes.post('/tasks/:id/capture', async (context) => {
    const request = await readBody(context, captureRequest)
    return reply(context, finalizer.markWritten(taskOf(context, records), request))
  })

  return routes
}
