import type { Timeline } from '../evidence/timeline.ts'
import type { ItemHandlers } from '../items/item-route.ts'
import { createRoutes, type Routes, readBody, readQuery, reply } from '../platform/http.ts'
import { rollbackRequest } from '../protocol/ledger/checkpoint-requests.ts'
import {
  boardQuery,
  createItemRequest,
  emptyRequest,
  followUpRequest,
  forceRequest,
  retryRequest,
  selectionRequest,
  startRequest,
} from '../protocol/requests.ts'
import type { RollbackReply } from '../protocol/rollback.ts'
import { LIMITS } from '../protocol/values.ts'
import { readBoard } from './board.ts'
import type { RunCommands } from './commands.ts'
import type { OpenDependencies } from './okena/open.ts'
import type { ItemPresenter } from './presenter.ts'
import type { Queue } from './queue.ts'
import { type RollbackDependencies, rollBack } from './rollback.ts'

interface Dependencies extends RollbackDependencies, OpenDependencies {
  handlers: ItemHandlers
  presenter: ItemPresenter
  commands: RunCommands
  queue: Queue
  timeline: Timeline
}

export function runRoutes(dependencies: Dependencies): Routes {
  const { handlers, presenter, commands, cleanup, queue, timeline } = dependencies
  const routes = createRoutes()

  /** Read a short card for each open Item, or a page of a search or the archive. */
  routes.get('/board', async (context) =>
    reply(context, await readBoard(handlers.storeOf(context), timeline, readQuery(context, boardQuery))),
  )

  /** Create an Item. Siblings come as an array. */
  routes.post('/items', async (context) => {
    const request = await readBody(context, createItemRequest, LIMITS.ingestBytes)
    const created = await commands.create(request, handlers.storeOf(context))
    const replies = created.map((item) => presenter.reply(item, context))
    return reply(context, replies.length > 1 ? replies : replies[0], 201)
  })

  /** Read an Item with its prompt, events and the end of its log. */
  routes.get(
    '/items/:id',
    handlers.query((item, _, context) => presenter.detail(item, context)),
  )

  /** Run the Item now. */
  routes.post(
    '/items/:id/start',
    handlers.command(startRequest, (item, request, store) => commands.start(item, request, store)),
  )

  /** Hand the Item to the agent, to start when the queue has room. */
  routes.post(
    '/items/:id/enqueue',
    handlers.command(startRequest, (item, request, store) => commands.enqueue(item, request, store)),
  )

  /** Queue another Attempt. */
  routes.post(
    '/items/:id/retry',
    handlers.command(retryRequest, (item, request, store) => commands.retry(item, request, store)),
  )

  /** Give the agent a further prompt. */
  routes.post(
    '/items/:id/follow-up',
    handlers.command(followUpRequest, (item, request, store) => commands.followUp(item, request, store)),
  )

  /** Go on with a run that was interrupted, timed out, failed or cancelled. */
  routes.post(
    '/items/:id/resume',
    handlers.command(selectionRequest, (item, request, store) => commands.resume(item, request, store)),
  )

  /** Cancel the Item, and stop its run. */
  routes.post(
    '/items/:id/cancel',
    handlers.command(emptyRequest, (item, _, store) => commands.cancel(item, store)),
  )

  /** Remove the Item's worktree, keeping a snapshot. */
  routes.post(
    '/items/:id/clean',
    handlers.command(forceRequest, (item, { force = false }) => cleanup.clean(item, force)),
  )

  /** Bring back a cleaned worktree. */
  routes.post(
    '/items/:id/restore',
    handlers.command(emptyRequest, (item) => cleanup.restore(item)),
  )

  /** Put the workspace back as it was before an Attempt. */
  routes.post('/items/:id/rollback', async (context) => {
    const { attempt } = await readBody(context, rollbackRequest)
    const rollback = await rollBack(
      handlers.itemOf(context),
      attempt,
      handlers.storeOf(context),
      dependencies,
    )
    const rolledBack: RollbackReply = { ...presenter.reply(handlers.itemOf(context), context), rollback }
    return reply(context, rolledBack)
  })

  /** Open the workspace in Okena. */
  routes.post('/items/:id/open-okena', async (context) => {
    const { openInOkena } = await import('./okena/open.ts')
    return reply(context, await openInOkena(handlers.itemOf(context), dependencies))
  })

  /** Pause the queue. */
  routes.post('/queue/pause', (context) => {
    queue.pause()
    return reply(context, { paused: true })
  })

  /** Resume the queue. */
  routes.post('/queue/resume', (context) => {
    queue.resume()
    return reply(context, { paused: false })
  })

  return routes
}
