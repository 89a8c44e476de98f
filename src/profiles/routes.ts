import type { ConfigFile } from '../platform/config/config-file.ts'
import { createRoutes, type Routes, readBody, reply } from '../platform/http.ts'
import type { Profile, ProfileListing, ProfileReply } from '../protocol/daemon.ts'
import {
  activateProfileRequest,
  createProfileRequest,
  type StartingSetup,
  updateProfileRequest,
} from '../protocol/requests.ts'
import type { Profiles } from './profiles.ts'

interface Dependencies {
  profiles: Profiles
  config: ConfigFile
  countRunning(): Record<string, number>
  terminals: {
    closeAll(profileId: string, atOnce: boolean): Promise<unknown>
    cliTypes: { begin(profileId: string, start: StartingSetup): void }
  }
}

export function profileRoutes({ profiles, config, countRunning, terminals }: Dependencies): Routes {
  const routes = createRoutes()
  const withState = (profile: Profile): ProfileReply => ({ profile, state: profiles.state })

  /** List the Profiles. */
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

  /** Create a Profile. */
  routes.post('/profiles', async (context) => {
    const request = await readBody(context, createProfileRequest)
    const prepare = (id: string): void => terminals.cliTypes.begin(id, request.terminalSetup ?? 'ready-made')
    return reply(context, withState(profiles.create(request, { prepare })), 201)
  })

  /** Change a Profile. */
  routes.put('/profiles/:id', async (context) => {
    const request = await readBody(context, updateProfileRequest)
    return reply(context, withState(profiles.update(context.req.param('id'), request)))
  })

  /** Archive a Profile. */
  routes.post('/profiles/:id/archive', (context) =>
    reply(context, withState(profiles.setArchived(context.req.param('id'), true))),
  )

  /** Restore an archived Profile. */
  routes.post('/profiles/:id/restore', (context) =>
    reply(context, withState(profiles.setArchived(context.req.param('id'), false))),
  )

  /** Switch to a Profile. */
  routes.post('/profiles/:id/activate', async (context) => {
    const { closeTerminals } = await readBody(context, activateProfileRequest)
    const left = profiles.active.id
    profiles.activate(context.req.param('id'))
    if (closeTerminals && profiles.active.id !== left) await terminals.closeAll(left, false)
    return reply(context, { state: profiles.state, applied: true })
  })

  return routes
}
