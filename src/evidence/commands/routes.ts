import type { Items } from '../../items/store.ts'
import {
  type ApiContext,
  createRoutes,
  type Routes,
  readBody,
  readQuery,
  reply,
} from '../../platform/http.ts'
import { HelmError } from '../../protocol/errors.ts'
import {
  type CommandRequest,
  commandRequest,
  commandResult,
  workspaceQuery,
} from '../../protocol/ledger/requests.ts'
import { isOpen, type TaskRecord } from '../../protocol/ledger/tasks.ts'
import { readPolicies } from '../policies/policies.ts'
import type { TaskRecords } from '../tasks/records.ts'
import { assertMayReach, type Requester, requesterIn } from '../tasks/scope.ts'
import { waitWhileConnected } from '../waiting.ts'
import { findWorkspace } from '../workspace.ts'
import type { Clearing } from './clearing.ts'
import { preflight } from './draft.ts'
import type { Endings } from './endings.ts'

interface Dependencies {
  items: Items
  records: TaskRecords
  clearing: Clearing
  endings: Endings
}

export function commandRoutes({ items, records, clearing, endings }: Dependencies): Routes {
  const routes = createRoutes()

  /** In whichever Profile it began, since the active one may change while it runs. */
  function commandOf(context: ApiContext): TaskRecord {
    const { task } = endings.requireCommand(context.req.param('id') ?? '')
    assertMayReach(context, task)
    return task
  }

  /** List a workspace's policies. */
  routes.get('/policies', (context) => {
    const { folder } = readQuery(context, workspaceQuery)
    identify(context, { folder }, items)
    return reply(context, readPolicies(findWorkspace(folder)))
  })

  /** Judge a command without running it. */
  routes.post('/preflight', async (context) => {
    const request = await readBody(context, commandRequest)
    identify(context, request, items)
    return reply(context, await preflight(request))
  })

  /** Begin a governed command. */
  routes.post('/tasks', async (context) => {
    const request = await readBody(context, commandRequest)
    return reply(context, await clearing.begin(identify(context, request, items), request), 201)
  })

  /** Show that a command's caller is still there. The reply comes when the task ends. */
  routes.post('/tasks/:id/presence', async (context) => {
    const { task_id } = commandOf(context)
    const leave = endings.attend(task_id)
    try {
      await waitWhileConnected(context, records.changed, () => !isOpen(endings.requireCommand(task_id).task))
    } finally {
      leave()
    }
    return reply(context, null)
  })

  /** Record how a command ended. */
  routes.post('/tasks/:id/result', async (context) => {
    const result = await readBody(context, commandResult)
    return reply(context, await endings.finish(commandOf(context).task_id, result))
  })

  return routes
}

/** An agent may propose a command in its own workspace. Only a person can take it past the guard. Refuses the rest. */
function identify(
  context: ApiContext,
  request: Pick<CommandRequest, 'folder' | 'approve_risk' | 'guard_mode'>,
  items: Items,
): Requester {
  if (context.get('caller').kind === 'run' && (request.approve_risk || request.guard_mode === 'off')) {
    throw new HelmError(
      'forbidden',
      "A run's token can't approve a risk or turn the guard off. Ask a person.",
    )
  }
  return requesterIn(context, request.folder, items)
}
