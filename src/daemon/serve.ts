import { existsSync } from 'node:fs'
import type { RequestListener } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import { packagePath, VERSION } from '../platform/build-info.ts'
import { ConfigFile } from '../platform/config/config-file.ts'
import { channelSecretsIn, secretsIn } from '../platform/config/secrets.ts'
import { hideFromChildren } from '../platform/environment.ts'
import { realPath } from '../platform/files.ts'
import { lockDataFolder } from '../platform/lock.ts'
import { createLog, type Log } from '../platform/log.ts'
import { writeOwner } from '../platform/owner.ts'
import { findConfig, findDataFolder, logFolder } from '../platform/paths.ts'
import { hideFromSandboxes } from '../platform/sandbox/secrets.ts'
import { onListenerFailure } from '../platform/signal.ts'
import type { DaemonInfo, ServiceKind } from '../protocol/daemon.ts'
import { messageOf } from '../protocol/errors.ts'
import { redisSecretsOf } from '../protocol/workers.ts'
import { ensureControlToken } from './access/control-token.ts'
import { createApi } from './api.ts'
import { MovableListener } from './listener.ts'
import { McpPort } from './mcp/own-port.ts'
import { createServices, startServices } from './services.ts'
import { openStorage } from './storage.ts'

/** Service files restart the daemon after any exit but a clean one. */
const EXIT_CODES = { stop: 0, restart: 75 }

export interface ServeOptions {
  config?: string | undefined
  port?: number | undefined
}

/** Runs the daemon in this process: lock the data folder, bind the port, and only then migrate and recover. */
export async function serve(options: ServeOptions): Promise<void> {
  const dataFolder = realPath(findDataFolder())
  const unlock = lockDataFolder(dataFolder)
  const config = new ConfigFile(findConfig(dataFolder, options.config))
  const address = () => ({
    host: config.current.server.host,
    port: options.port ?? config.current.server.port,
  })

  // A request that comes early waits for the API.
  let provideApi = (_: RequestListener): void => {}
  const api = new Promise<RequestListener>((resolve) => {
    provideApi = resolve
  })
  const handle: RequestListener = async (request, response) => (await api)(request, response)
  const listener = new MovableListener(handle, 'server.port or --port')
  await listener.moveTo(address())

  const service = serviceKind()
  const logs = logFolder(dataFolder, service === 'launchd')
  const log = createLog(logs, service === null)
  survive(log)
  const info = (): DaemonInfo => ({
    pid: process.pid,
    url: listener.url,
    version: VERSION,
    dataFolder,
    configPath: config.path,
    logFolder: logs,
    extensionFolder: packagePath('dist/extension'),
    service,
  })
  // The token comes first, so that whoever finds the owner file can call at once.
  const controlToken = ensureControlToken()
  writeOwner(info())

  const storage = await openStorage(dataFolder, config, log)
  const { database } = storage
  const mcpPort = new McpPort(config, log, handle)
  await mcpPort.start()
  const warnings = (): string[] =>
    [
      ...config.warnings,
      ...storage.warnings,
      listener.problem,
      mcpPort.problem,
      database.damage?.message,
    ].filter((text) => typeof text === 'string')

  function exit(how: keyof typeof EXIT_CODES): void {
    log.info(how === 'stop' ? 'Stopped. Runs go on, and the next start picks them up.' : 'Restarting.')
    database.close()
    unlock()
    process.exit(EXIT_CODES[how])
  }

  const hideSecrets = (): void => {
    const capabilityFiles = config.current.knowledge?.providers.map(({ capabilityFile }) => capabilityFile)
    hideFromSandboxes([dataFolder, logs, config.path, `${config.path}.bak`, ...(capabilityFiles ?? [])])
    hideFromChildren(
      [
        controlToken,
        config.mcp.token ?? [],
        secretsIn(config.current),
        channelSecretsIn(config.channels),
        redisSecretsOf(config.workers.redis ?? ''),
      ].flat(),
    )
  }
  hideSecrets()
  config.changed.on(() => {
    hideSecrets()
    listener.moveTo(address()).then(
      () => writeOwner(info()),
      (error) => log.warn(messageOf(error)),
    )
  })

  const services = createServices({ dataFolder, database, config, log, controlToken, info, warnings, exit })
  startServices(services)
  config.watch(log)
  provideApi(getRequestListener(createApi(services, mcpPort).fetch))
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => exit('stop'))

  log.info(`Helm ${VERSION} is listening on ${listener.url} (pid ${process.pid})`)
  log.info(`Data folder: ${dataFolder}`)
  log.info(`Config: ${config.path}${existsSync(config.path) ? '' : ' (no file yet, so the defaults apply)'}`)
  if (services.queue.status(services.profiles.active.id).paused) log.info('The queue is paused.')
  for (const warning of warnings()) log.warn(warning)
}

function serviceKind(): ServiceKind | null {
  if (process.env.HELM_LAUNCHD === '1') return 'launchd'
  return (['systemd', 'detached'] as const).find((kind) => kind === process.env.HELM_SERVICE) ?? null
}

/** One failed piece of background work must not take the other runs' daemon with it. */
function survive(log: Log): void {
  onListenerFailure((error) => log.error('A listener failed.', error))
  process.on('unhandledRejection', (error) => log.error('Background work failed.', error))
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
}
