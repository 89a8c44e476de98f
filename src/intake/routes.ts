import type { ItemHandlers, PresentItem } from '../items/item-route.ts'
import { type ApiContext, createRoutes, type Routes, readBody, reply } from '../platform/http.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { emptyRequest, importTaskRequest, ingestRequest, promoteRequest } from '../protocol/requests.ts'
import { AI_PASSES, LIMITS } from '../protocol/values.ts'
import type { Arrival, Inbox } from './inbox.ts'
import { ingest } from './ingest/ingest.ts'
import type { Passes } from './passes/passes.ts'

interface Dependencies {
  handlers: ItemHandlers
  present: PresentItem
  profiles: Profiles
  inbox: Inbox
  passes: Passes
  dataFolder: string
}

export function intakeRoutes(dependencies: Dependencies): Routes {
  const { handlers, present, inbox, passes } = dependencies
  const routes = createRoutes()
  const replyWith = (context: ApiContext, { item, isNew }: Arrival): Response =>
    reply(context, present(item, context), isNew ? 201 : 200)

  /** Put a request or an email in Inbox. A known source id gives 200 and the Item that it has. */
  routes.post('/items/ingest', async (context) => {
    const request = await readBody(context, ingestRequest, LIMITS.ingestBytes)
    return replyWith(context, await ingest(request, handlers.storeOf(context), dependencies))
  })

  /** Bring a tracker's task into Inbox. A known task gives 200 and the Item that it has. */
  routes.post('/items/source', async (context) => {
    const { externalId } = await readBody(context, importTaskRequest)
    return replyWith(context, await inbox.import(externalId, handlers.storeOf(context)))
  })

  /** Create a task for the Item on a tracker. */
  routes.post(
    '/items/:id/source-task',
    handlers.command(promoteRequest, (item, { providerId }, store) => inbox.promote(item, providerId, store)),
  )

  for (const pass of AI_PASSES) {
    /**
     * - assess: Have a model triage the Item.
     * - display-name: Have a model name the Item.
     * - branch-name: Have a model name the Item's branch.
     */
    routes.post(
      `/items/:id/ai/${pass}`,
      handlers.command(emptyRequest, (item) => passes.runOnRequest(item, pass)),
    )
  }
  return routes
}
