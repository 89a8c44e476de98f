import type { ItemHandlers } from '../items/item-route.ts'
import {
  assertMayReadKnowledge,
  createRoutes,
  mayReadKnowledge,
  type Routes,
  readQuery,
} from '../platform/http.ts'
import { logQuery, timelineQuery } from '../protocol/requests.ts'
import { type Attempts, presentAttempt } from './attempts.ts'
import { readLogPage } from './logs.ts'
import type { Timeline } from './timeline.ts'

interface Dependencies {
  handlers: ItemHandlers
  attempts: Attempts
  timeline: Timeline
  /** A session or a plan carries a knowledge brief into later Attempts, so this goes by the Item. */
  hasHadBrief(itemId: string): boolean
}

export function evidenceRoutes({ handlers, attempts, timeline, hasHadBrief }: Dependencies): Routes {
  const routes = createRoutes()

  /** List the Item's Attempts. */
  routes.get(
    '/items/:id/attempts',
    handlers.query((item, _, context) => {
      const shown = attempts.of(item).map(presentAttempt)
      const isWithheld = !mayReadKnowledge(context) && hasHadBrief(item.id)
      return isWithheld ? shown.map((attempt) => ({ ...attempt, prompt: null, instruction: null })) : shown
    }),
  )

  /** Read a page of the Item's timeline. */
  routes.get(
    '/items/:id/timeline',
    handlers.query((item, _, context) => {
      const { after, limit } = readQuery(context, timelineQuery)
      return timeline.after(item, after, limit)
    }),
  )

  /** Read a page of a step's raw output. */
  routes.get(
    '/items/:id/log',
    handlers.query((item, _, context) => {
      if (hasHadBrief(item.id)) assertMayReadKnowledge(context)
      return readLogPage(item, readQuery(context, logQuery), attempts)
    }),
  )

  return routes
}
