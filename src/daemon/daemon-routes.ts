import { viewAgents } from '../agents/views.ts'
import { BUILD_ID } from '../platform/build-info.ts'
import { createRoutes, type Routes, readBody, reply } from '../platform/http.ts'
import type { DaemonStatus } from '../protocol/daemon.ts'
import { HelmError } from '../protocol/errors.ts'
import { backupRequest } from '../protocol/requests.ts'
import { plural } from '../protocol/text.ts'
import { PROTOCOL_VERSION } from '../protocol/values.ts'
import { backupPath, writeBackup } from './backup.ts'
import { diagnose } from './doctor.ts'
import type { Services } from './services.ts'

export function daemonRoutes(services: Services): Routes {
  const { config, profiles, queue, runner, database, dataFolder, governance } = services
  const routes = createRoutes()

  /** Read the state of the daemon, the queue, the trackers and the ledger. */
  routes.get('/status', (context) => {
    const profileId = context.get('profileId')
    const status: DaemonStatus = {
      protocolVersion: PROTOCOL_VERSION,
      buildId: BUILD_ID,
      uptime: process.uptime(),
      queue: queue.status(profileId),
      projects: config.current.projects.map(({ slug }) => slug),
      pollInterval: config.current.polling.intervalSeconds,
      sources: services.poller.status(profileId),
      watches: services.watcher.status(profileId),
      ledger: {
        ...governance.queries.summarise({ profileId }),
        pending_approvals: governance.approvals.countPending(profileId),
        unreviewed_operations: governance.memory.count({ profileId, review: true }),
      },
      scheduledRuns: { running: queue.scheduledRunning },
      profile: { ...profiles.require(profileId), knowledgeBindings: [] },
      profileGeneration: profiles.state.generation,
      daemon: services.info(),
      warnings: services.warnings(),
    }
    services.statusRead.emit()
    return reply(context, status)
  })

  /** Check git, the agents, gh, the projects and the disk. */
  routes.get('/doctor', async (context) => reply(context, await diagnose(services, context.get('profileId'))))

  /** List the agents, each checked now. */
  routes.get('/agents', async (context) =>
    reply(context, await viewAgents(config.current.solver, services.availability)),
  )

  /** Write a backup. */
  routes.post('/backup', async (context) => {
    const { path = backupPath(dataFolder, 'backup') } = await readBody(context, backupRequest)
    const bytes = await writeBackup({ database, dataFolder, configPath: config.path }, path, true)
    return reply(context, { path, bytes }, 201)
  })

  /** Stop the daemon. Runs go on. */
  routes.post('/daemon/stop', (context) => {
    context.env.outgoing.on('close', () => services.exit('stop'))
    return reply(context, { message: 'Stopping. Runs go on, and the next daemon picks them up.' })
  })

  /** Have the service manager restart the daemon. */
  routes.post('/daemon/restart', (context) => {
    const { service } = services.info()
    if (service !== 'launchd' && service !== 'systemd') {
      throw new HelmError(
        'wrong_state',
        'No service manager would start Helm again. Run `helm stop`, then `helm start`.',
      )
    }
    const pendingRuns = runner.jobs.length
    if (pendingRuns > 0) {
      const message = `${plural(pendingRuns, 'run')} under way. Wait, or use \`helm stop\` and \`helm start\`, which leave runs going.`
      throw new HelmError('runs_active', message, { pendingRuns })
    }
    context.env.outgoing.on('close', () => services.exit('restart'))
    return reply(context, { message: 'Restarting.', applied: true })
  })

  return routes
}
