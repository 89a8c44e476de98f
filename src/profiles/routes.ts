import type { ConfigFile } from '../platform/config/config-file.ts'
import { createRoutes, type Routes, readBody, reply } from '../platform/http.ts'
import type { Profile, ProfileListing } from '../protocol/daemon.ts'
import { createProfileRequest, updateProfileRequest } from '../protocol/requests.ts'
import type { Profiles } from './profiles.ts'

export function profileRoutes(
  profiles: Profiles,
  config: ConfigFile,
  countRunning: () => Record<string, number>,
): Routes {
  const routes = createRoutes()
  const withState = (profile: Profile): object => ({ profile, state: profiles.state })

  routes.get('/profiles', (context) => {
    const { projects, knowledge } = config.current
    const listing: ProfileListing = {
      ...profiles.state,
      configuredProjects: projects.map(({ slug }) => slug),
      configuredKnowledgeProviders: (knowledge?.providers ?? []).map(({ id, type }) => ({ id, type })),
      running: countRunning(),
    }
    return reply(context, listing)
  })

  routes.post('/profiles', async (context) => {
    const request = await readBody(context, createProfileRequest)
    return reply(context, withState(profiles.create(request)), 201)
  })

  routes.put('/profiles/:id', async (context) => {
    const request = await readBody(context, updateProfileRequest)
    return reply(context, withState(profiles.update(context.req.param('id'), request)))
  })

  routes.post('/profiles/:id/archive', (context) =>
    reply(context, withState(profiles.setArchived(context.req.param('id'), true))),
  )

  routes.post('/profiles/:id/restore', (context) =>
    reply(context, withState(profiles.setArchived(context.req.param('id'), false))),
  )

  routes.post('/profiles/:id/activate', (context) => {
    profiles.activate(context.req.param('id'))
    return reply(context, { state: profiles.state, applied: true })
  })

  return routes
}
