import { deliveryRoutes } from '../delivery/routes.ts'
import { checkpointRoutes } from '../evidence/checkpoints/routes.ts'
import { fileRoutes } from '../evidence/files/routes.ts'
import { evidenceRoutes } from '../evidence/routes.ts'
import { intakeRoutes } from '../intake/routes.ts'
import { taskReadingRoutes } from '../intake/task-reading-routes.ts'
import { ItemHandlers } from '../items/item-route.ts'
import { itemRoutes } from '../items/routes.ts'
import { knowledgeRoutes } from '../knowledge/routes.ts'
import { planningRoutes } from '../planning/routes.ts'
import { createRoutes, type Routes } from '../platform/http.ts'
import { profileRoutes } from '../profiles/routes.ts'
import { projectRoutes } from '../projects/routes.ts'
import { ERROR_STATUS, HelmError } from '../protocol/errors.ts'
import { reviewRoutes } from '../review/routes.ts'
import { runRoutes } from '../runs/routes.ts'
import { terminalRoutes } from '../terminals/routes.ts'
import { accessGuard } from './access/guard.ts'
import { accessRoutes } from './access/routes.ts'
import { appFileRoutes } from './app-files.ts'
import { configRoutes } from './config-routes.ts'
import { daemonRoutes } from './daemon-routes.ts'
import { eventRoutes } from './event-stream.ts'
import type { McpPort } from './mcp/own-port.ts'
import { mcpRoutes } from './mcp/routes.ts'
import { mcpSetupRoutes } from './mcp/setup-routes.ts'
import { pollRoutes } from './poll-routes.ts'
import { refusalFor } from './refusal.ts'
import type { Services } from './services.ts'

export function createApi(services: Services, mcpPort: McpPort): Routes {
  const { items, presenter, profiles, config, log } = services
  const present = presenter.reply.bind(presenter)
  const handlers = new ItemHandlers(items, config, present)
  const features = [
    daemonRoutes(services),
    configRoutes(services),
    eventRoutes(services),
    accessRoutes(services.credentials),
    profileRoutes({ ...services, countRunning: () => countByProfile(items.running()) }),
    projectRoutes(services.projects, profiles),
    pollRoutes(services, handlers),
    taskReadingRoutes({ ...services, handlers }),
    intakeRoutes({ ...services, handlers, present }),
    itemRoutes({ ...services, handlers, present }),
    runRoutes({ ...services, handlers }),
    planningRoutes({ ...services, handlers, present }),
    services.planImports.routes,
    evidenceRoutes({ ...services, handlers, hasHadBrief: (id) => services.knowledge.store.hasSnapshot(id) }),
    checkpointRoutes(services),
    fileRoutes(services),
    services.governance.routes,
    knowledgeRoutes(services.knowledge, handlers),
    reviewRoutes({ ...services, handlers }),
    deliveryRoutes({ ...services, handlers }),
    ...services.automation.map(({ routes }) => routes),
    terminalRoutes(services),
    mcpSetupRoutes(services, mcpPort),
  ]

  const api = createRoutes()
  api.use(accessGuard(services))
  api.get('/', (context) => context.json({ name: 'helm', api: '/api' }))
  api.route('/', appFileRoutes())
  api.route('/', mcpRoutes(services))
  for (const routes of features) api.route('/api', routes)

  api.notFound((context) => {
    throw new HelmError('not_found', `There is no route ${context.req.method} ${context.req.path}.`)
  })
  api.onError((error, context) => {
    const refusal = refusalFor(error, `${context.req.method} ${context.req.path}`, log)
    return context.json(
      { error: refusal.message, code: refusal.code, ...refusal.extra },
      ERROR_STATUS[refusal.code],
    )
  })
  return api
}

function countByProfile(items: { profileId: string }[]): Record<string, number> {
  const counts: Record<string, number> = {}
  for (const { profileId } of items) counts[profileId] = (counts[profileId] ?? 0) + 1
  return counts
}
