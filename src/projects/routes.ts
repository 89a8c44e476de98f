import { createRoutes, type Routes, readBody, readQuery, reply } from '../platform/http.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { addProjectRequest, folderQuery, typedPathQuery, updateProjectRequest } from '../protocol/requests.ts'
import { completePath, findRepositories } from './folders.ts'
import { viewProjects } from './inspect.ts'
import type { Projects } from './projects.ts'

export function projectRoutes(projects: Projects, profiles: Profiles): Routes {
  const routes = createRoutes()

  /** List the Profile's projects. */
  routes.get('/projects', async (context) =>
    reply(context, await viewProjects(profiles.projectsOf(context.get('profileId')))),
  )

  /** Find the project of a folder. */
  routes.get('/projects/at', async (context) => {
    const project = await projects.at(context.get('profileId'), readQuery(context, folderQuery).folder)
    return reply(context, project && { slug: project.slug })
  })

  /** Add a project. */
  routes.post('/projects', async (context) => {
    const request = await readBody(context, addProjectRequest)
    return reply(context, await projects.add(context.get('profileId'), request), 201)
  })

  /** Change a project. */
  routes.put('/projects/:slug', async (context) => {
    const request = await readBody(context, updateProjectRequest)
    return reply(context, await projects.update(context.get('profileId'), context.req.param('slug'), request))
  })

  /** Remove a project. */
  routes.delete('/projects/:slug', (context) => {
    const slug = context.req.param('slug')
    projects.remove(context.get('profileId'), slug)
    return reply(context, { slug })
  })

  /** Complete a folder's path, or with none suggest repositories. */
  routes.get('/folders', async (context) => {
    const { path } = readQuery(context, typedPathQuery)
    return reply(context, await (path ? completePath(path) : findRepositories()))
  })

  return routes
}
