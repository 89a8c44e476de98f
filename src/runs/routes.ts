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

  routes.get('/board', async (context) =>
    reply(context, await readBoard(handlers.storeOf(context), timeline, readQuery(context, boardQuery))),
  )

  routes.post('/items', async (context) => {
    const request = await readBody(context, createItemRequest, LIMITS.ingestBytes)
    const created = await commands.create(request, handlers.storeOf(context))
    const replies = created.map((item) => presenter.reply(item, context))
    return reply(context, replies.length > 1 ? replies : replies[0], 201)
  })

  routes.get(
    '/items/:id',
    handlers.query((item, _, context) => presenter.detail(item, context)),
  )

  const itemCommands = {
    start: handlers.command(startRequest, (item, request, store) => commands.start(item, request, store)),
    enqueue: handlers.command(startRequest, (item, request, store) => commands.enqueue(item, request, store)),
    retry: handlers.command(retryRequest, (item, request, store) => commands.retry(item, request, store)),
    'follow-up': handlers.command(followUpRequest, (item, request, store) =>
      commands.followUp(item, request, store),
    ),
    resume: handlers.command(selectionRequest, (item, request, store) =>
      commands.resume(item, request, store),
    ),
    cancel: handlers.command(emptyRequest, (item, _, store) => commands.cancel(item, store)),
    clean: handlers.command(forceRequest, (item, { force = false }) => cleanup.clean(item, force)),
    restore: handlers.command(emptyRequest, (item) => cleanup.restore(item)),
  }
  for (const [name, handler] of Object.entries(itemCommands)) routes.post(`/items/:id/${name}`, handler)

  routes.post('/items/:id/rollback', async (context) => {
    const { attempt } = await readBody(context, rollbackRequest)
    const rollback = await rollBack(
      handlers.itemOf(context),
      attempt,
      handlers.storeOf(context),
      dependencies,
    )
    return reply(context, { ...presenter.reply(handlers.itemOf(context), context), rollback })
  })

  routes.post('/items/:id/open-okena', async (context) => {
    const { openInOkena } = await import('./okena/open.ts')
    return reply(context, await openInOkena(handlers.itemOf(context), dependencies))
  })

  routes.post('/queue/pause', (context) => {
    queue.pause()
    return reply(context, { paused: true })
  })

  routes.post('/queue/resume', (context) => {
    queue.resume()
    return reply(context, { paused: false })
  })

  return routes
}
