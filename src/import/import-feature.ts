import { importOptions } from '../planning/import/plan-imports.ts'
import type { Feature } from '../platform/feature.ts'
import { createRoutes, readBody, reply } from '../platform/http.ts'
import type { Log } from '../platform/log.ts'
import { expandPath } from '../platform/paths.ts'
import { absolutePath } from '../protocol/fields.ts'
import { importCliTypesRequest } from '../protocol/terminal-type-requests.ts'
import type { CliTypes } from '../terminals/cli-types/cli-types.ts'
import { ConfigImport, type ConfigImportDependencies } from './importer.ts'
import { importOneProfile } from './one-profile.ts'
import { importSequenceBlocks } from './sequences.ts'

interface Dependencies extends ConfigImportDependencies {
  terminals: { cliTypes: CliTypes }
  log: Log
}

const importRequest = importOptions.extend({ folder: absolutePath })

export function createImports(dependencies: Dependencies): Feature {
  const { dataFolder, profiles, terminals, log } = dependencies
  const routes = createRoutes()

  // Not left to `start`, since the terminals load the files before that.
  terminals.cliTypes.accepted.on((setup) => {
    for (const note of importSequenceBlocks(dependencies, setup).notes) log.warn(note)
  })

  /** Import a config folder. */
  routes.post('/import', async (context) => {
    const request = await readBody(context, importRequest)
    const report = await new ConfigImport(request, context.get('profileId'), dependencies).run()
    if (!report.dryRun) terminals.cliTypes.loadAll()
    return reply(context, report)
  })

  /** Import the terminal set-up of one profile. */
  routes.post('/cli-types/import', async (context) => {
    const { folder, from } = await readBody(context, importCliTypesRequest)
    const outcome = importOneProfile(
      dataFolder,
      profiles.require(context.get('profileId')),
      expandPath(folder),
      from,
    )
    terminals.cliTypes.loadAll()
    return reply(context, outcome)
  })

  return { routes, start() {} }
}
