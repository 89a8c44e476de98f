import type { ItemHandlers } from '../items/item-route.ts'
import { createRoutes, type Routes, readQuery } from '../platform/http.ts'
import { logQuery, timelineQuery } from '../protocol/requests.ts'
import { type Attempts, presentAttempt } from './attempts.ts'
import { readLogPage } from './logs.ts'
import type { Timeline } from './timeline.ts'

export function evidenceRoutes(handlers: ItemHandlers, attempts: Attempts, timeline: Timeline): Routes {
  const routes = createRoutes()

  routes.get(
    '/items/:id/attempts',
    handlers.query((item) => attempts.of(item).map(presentAttempt)),
  )

  routes.get(
    '/items/:id/timeline',
    handlers.query((item, _, context) => {
      const { after, limit } = readQuery(context, timelineQuery)
      return timeline.after(item, after, limit)
    }),
  )

  routes.get(
    '/items/:id/log',
    handlers.query((item, _, context) => readLogPage(item, readQuery(context, logQuery), attempts)),
  )

  return routes
}
