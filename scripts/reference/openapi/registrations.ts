import { join } from 'node:path'
import { createApi } from '../../../src/daemon/api.ts'
import { McpPort } from '../../../src/daemon/mcp/own-port.ts'
import { createServices } from '../../../src/daemon/services.ts'
import { openStorage } from '../../../src/daemon/storage.ts'
import { ConfigFile } from '../../../src/platform/config/config-file.ts'
import { createRoutes, type Routes } from '../../../src/platform/http.ts'
import { createLog } from '../../../src/platform/log.ts'
import type { DaemonInfo } from '../../../src/protocol/daemon.ts'

export interface Position {
  file: string
  line: number
  column: number
}

export interface Registration {
  method: string
  path: string
  /** The calls that led to it, the innermost first. */
  stack: Position[]
}

/** Builds the daemon's own API over an empty data folder, starting nothing, and notes where each route was added. */
export async function listRegistrations(dataFolder: string): Promise<Registration[]> {
  const stacks = recordStacks()
  const { routes } = await buildApi(dataFolder)
  // Middleware takes `next` as well.
  return routes
    .filter(({ handler }) => handler.length < 2)
    .map(({ method, path, handler }) => ({ method, path, stack: positionsIn(stacks.get(handler) ?? '') }))
}

/** A handler is added again wherever its routes are mounted, so only the first time counts. */
function recordStacks(): Map<unknown, string | undefined> {
  const stacks = new Map<unknown, string | undefined>()
  const router: Routes['router'] = Object.getPrototypeOf(createRoutes().router)
  const { add } = router
  router.add = function (method, path, entry) {
    if (!stacks.has(entry[0])) stacks.set(entry[0], new Error().stack)
    add.call(this, method, path, entry)
  }
  return stacks
}

function positionsIn(stack: string): Position[] {
  return [...stack.matchAll(/^ +at (?:.*? \()?(\/.+):(\d+):(\d+)\)?$/gm)].map(
    ([, file = '', line, column]) => ({
      file,
      line: Number(line),
      column: Number(column),
    }),
  )
}

async function buildApi(dataFolder: string): Promise<Routes> {
  const config = new ConfigFile({ path: join(dataFolder, 'helm.config.json'), explicit: false })
  const log = createLog(dataFolder, false)
  const { database } = await openStorage(dataFolder, config, log)
  const idle = {
    controlToken: '',
    info: () => ({ logFolder: dataFolder }) as DaemonInfo,
    warnings: () => [],
    exit() {},
  }
  const services = createServices({ dataFolder, database, config, log, ...idle })
  const api = createApi(services, new McpPort(config, log, () => {}))
  database.close()
  return api
}
