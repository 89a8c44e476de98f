import { join } from 'node:path'
import * as z from 'zod'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import { createRoutes, type Routes, readBody, reply } from '../../platform/http.ts'
import type { Log } from '../../platform/log.ts'
import type { ImportRequest } from '../../protocol/plan-import.ts'
import { LIMITS } from '../../protocol/values.ts'
import { type ImportDependencies, importFiles } from './importer.ts'
import { PlanInbox } from './inbox.ts'

interface Dependencies extends ImportDependencies {
  dataFolder: string
  config: ConfigFile
  log: Log
}

export interface PlanImports {
  routes: Routes
  start(): void
  /** What is wrong with the files that are left in the inbox folder. */
  warnings(): string[]
}

export const importOptions = z.strictObject({
  folders: z.record(z.string().min(1), z.string().min(1)).optional(),
  projectSlug: z.string().min(1).optional(),
  dryRun: z.boolean().optional(),
  skipInvalid: z.boolean().optional(),
})

const importRequest: z.ZodType<ImportRequest> = importOptions.extend({
  files: z.array(z.object({ name: z.string().min(1).max(4_096), dataBase64: z.base64() })).min(1),
})

export function createPlanImports(dependencies: Dependencies): PlanImports {
  const inbox = new PlanInbox(join(dependencies.dataFolder, 'plans', 'incoming'), dependencies)
  const routes = createRoutes()

  /** Turn plan files into Items. */
  routes.post('/plans/import', async (context) => {
    const request = await readBody(context, importRequest, LIMITS.ingestBytes)
    return reply(context, await importFiles(request, context.get('profileId'), dependencies))
  })

  /** Read the inbox folder's path, and the files that are stuck in it. */
  routes.get('/plans/inbox', (context) => reply(context, inbox.view()))

  return { routes, start: () => inbox.start(), warnings: () => inbox.warnings() }
}
