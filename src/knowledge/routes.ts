import * as z from 'zod'
import type { ItemHandlers } from '../items/item-route.ts'
import { assertMayReadKnowledge, createRoutes, type Routes, readBody, reply } from '../platform/http.ts'
import { HelmError } from '../protocol/errors.ts'
import type { Knowledge } from './knowledge.ts'

const testRequest = z.strictObject({
  profileId: z.string().min(1).optional(),
  projectSlug: z.string().min(1).optional(),
})

export function knowledgeRoutes(knowledge: Knowledge, handlers: ItemHandlers): Routes {
  const { store, deliveries, recovery } = knowledge
  const routes = createRoutes()

  /** Test the knowledge bindings of a Profile. */
  routes.post('/knowledge/test', async (context) => {
    const { profileId = context.get('profileId'), projectSlug } = await readBody(context, testRequest)
    return reply(context, await knowledge.test(profileId, projectSlug))
  })

  /** List the candidates that have not been delivered. */
  routes.get('/knowledge/deliveries', (context) =>
    reply(context, deliveries.undelivered(context.get('profileId'))),
  )

  // Other Item routes are open to more callers than these.
  for (const path of ['/items/:id/knowledge-snapshots/*', '/items/:id/knowledge-deliveries/*']) {
    routes.use(path, (context, next) => {
      assertMayReadKnowledge(context)
      return next()
    })
  }

  /** List the briefs that the Item was given. */
  routes.get('/items/:id/knowledge-snapshots', (context) =>
    reply(context, knowledge.snapshotsOf(handlers.itemOf(context))),
  )

  /** Read a brief. */
  routes.get('/items/:id/knowledge-snapshots/:snapshotId', (context) => {
    const id = context.req.param('snapshotId')
    const snapshot = store.snapshot(handlers.itemOf(context).id, id)
    if (!snapshot) throw new HelmError('not_found', `The Item has no knowledge brief "${id}".`)
    return reply(context, snapshot)
  })

  /** Recover candidates that were never queued for delivery. */
  routes.post('/items/:id/knowledge-deliveries/recover', (context) => {
    const deliveryId = recovery.recover(handlers.itemOf(context))
    return reply(context, { recovered: deliveryId !== null, deliveryId })
  })

  /** Try a delivery again. */
  routes.post('/items/:id/knowledge-deliveries/:deliveryId/retry', (context) => {
    deliveries.retry(handlers.itemOf(context), context.req.param('deliveryId'))
    return reply(context, { retried: true })
  })

  /** Give up on a delivery. */
  routes.post('/items/:id/knowledge-deliveries/:deliveryId/dismiss', (context) => {
    deliveries.dismiss(handlers.itemOf(context), context.req.param('deliveryId'))
    return reply(context, { dismissed: true })
  })

  return routes
}
