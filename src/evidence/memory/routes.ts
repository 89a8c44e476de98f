import type { Items } from '../../items/store.ts'
import { createRoutes, type Routes, readBody, readQuery, reply } from '../../platform/http.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { MemoryListing } from '../../protocol/ledger/memory.ts'
import { crystallizeRequest, memoryQuery, memoryRequest, scopeQuery } from '../../protocol/ledger/requests.ts'
import { shortId, type TaskRecord } from '../../protocol/ledger/tasks.ts'
import { ownName } from '../own-name.ts'
import type { TaskQueries } from '../tasks/queries.ts'
import type { TaskRecords } from '../tasks/records.ts'
import { type Requester, requesterIn, scopeOf, taskOf } from '../tasks/scope.ts'
import { auditCoherence } from './coherence.ts'
import type { MemoryLog } from './log.ts'
import { MemoryOperations } from './operations.ts'
import { findMemoryWorkspace, placeInRepository } from './workspace.ts'

const DEFAULT_LIMIT = 20

interface Dependencies {
  items: Items
  log: MemoryLog
  records: TaskRecords
  queries: TaskQueries
}

export function memoryRoutes(dependencies: Dependencies): Routes {
  const { items, log, records } = dependencies
  const routes = createRoutes()

  function operationsIn(
    workspace: string,
    requester: Requester,
    owner: TaskRecord['item'],
  ): MemoryOperations {
    const item = owner ? items.of(requester.profileId).find(owner.id) : undefined
    return new MemoryOperations(dependencies, requester, placeInRepository(workspace, item))
  }

  /** List the newest memory operations. */
  routes.get('/memory', (context) => {
    const { folder, task, limit = DEFAULT_LIMIT, ...conditions } = readQuery(context, memoryQuery)
    const profileId = context.get('profileId')
    const workspace = folder === undefined ? undefined : findMemoryWorkspace(log, profileId, folder)
    const taskId = task && (records.find(profileId, task)?.task_id ?? task)
    const filter = { ...conditions, profileId, workspace, taskId }
    const listing: MemoryListing = {
      workspace: workspace ?? null,
      operations: log.newest(filter, limit),
      total: log.count(filter),
    }
    return reply(context, listing)
  })

  /** Record what was done to a memory. */
  routes.post('/memory', async (context) => {
    const request = await readBody(context, memoryRequest)
    const requester = requesterIn(context, request.folder, items)
    if (requester.item && request.approve) {
      throw new HelmError('forbidden', "A run's token can't approve a memory operation. Ask a person.")
    }
    const workspace = findMemoryWorkspace(log, requester.profileId, request.folder)
    const operations = operationsIn(workspace, requester, requester.item)
    return reply(context, operations.record(request, request.approve ? ownName() : undefined), 201)
  })

  /** Read a memory operation. */
  routes.get('/memory/:id', (context) =>
    reply(context, log.require(context.get('profileId'), context.req.param('id'))),
  )

  /** Approve a memory operation. */
  routes.post('/memory/:id/approve', (context) => {
    const profileId = context.get('profileId')
    const { operation_id, rolled_back_by } = log.require(profileId, context.req.param('id'))
    if (rolled_back_by) {
      throw new HelmError('wrong_state', `${shortId(operation_id)} was rolled back, so it can't be approved.`)
    }
    return reply(context, log.approve(profileId, operation_id, ownName()))
  })

  /** Save a finished task as an episode. */
  routes.post('/tasks/:id/crystallize', async (context) => {
    const request = await readBody(context, crystallizeRequest)
    const task = taskOf(context, records)
    const operations = operationsIn(task.workspace, requesterIn(context, task.folder, items), task.item)
    return reply(context, operations.crystallize(task, request))
  })

  /** Audit the memory's record against the ledger. */
  routes.get('/coherence', (context) =>
    reply(context, auditCoherence(dependencies, scopeOf(context, readQuery(context, scopeQuery).folder))),
  )
  return routes
}
