import * as z from 'zod'
import type { Attempts } from '../../evidence/attempts.ts'
import type { Timeline } from '../../evidence/timeline.ts'
import { DAY, fromNow } from '../../platform/clock.ts'
import type { Database } from '../../platform/database.ts'
import type { Feature } from '../../platform/feature.ts'
import { groupBy } from '../../platform/group-by.ts'
import { createRoutes, readQuery, reply } from '../../platform/http.ts'
import type { Profiles } from '../../profiles/profiles.ts'
import { DEFAULT_PERIOD, type Insights, PERIOD_PATTERN } from '../../protocol/insights.ts'
import { Digests } from './digests.ts'
import { breakDown } from './figures.ts'
import { readHistories } from './histories.ts'

const insightsQuery = z.object({
  period: z
    .string()
    .regex(PERIOD_PATTERN, 'must be a number of days from 1d to 9999d, or all')
    .default(DEFAULT_PERIOD),
  project: z.string().optional(),
})

interface Dependencies {
  database: Database
  attempts: Attempts
  timeline: Timeline
  profiles: Profiles
}

export function createInsights({ database, attempts, timeline, profiles }: Dependencies): Feature {
  const digests = new Digests(database, attempts, timeline)
  const routes = createRoutes()

  /** Compare agents and models by first passes, merges, cost and time. */
  routes.get('/insights', async (context) => {
    const { period, project } = readQuery(context, insightsQuery)
    const profileId = context.get('profileId')
    const since = period === 'all' ? null : fromNow(-Number.parseInt(period, 10) * DAY)
    const all = await readHistories(database, digests, profileId, since ?? '')
    const histories = project === undefined ? all : all.filter((history) => history.project === project)
    // A project that has been removed still has its history.
    if (project !== undefined && histories.length === 0) profiles.requireProject(profileId, project)

    const projects = [...groupBy(histories, (history) => history.project)]
      .map(([slug, own]) => ({ project: slug, ...breakDown(own) }))
      .sort((one, other) => one.project.localeCompare(other.project))
    return reply(context, { period, since, ...breakDown(histories), projects } satisfies Insights)
  })

  return { routes, start() {} }
}
