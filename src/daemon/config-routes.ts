import type { Agent } from '../agents/agent.ts'
import { AGENTS } from '../agents/registry.ts'
import { withChanges } from '../platform/config/changes.ts'
import { configJsonSchema } from '../platform/config/parse.ts'
import { REDACTED, redact, restoreSecrets } from '../platform/config/secrets.ts'
import { createRoutes, type Routes, readBody, readJson, reply } from '../platform/http.ts'
import type { Config } from '../protocol/config.ts'
import type { ConfigSaved } from '../protocol/daemon.ts'
import { HelmError } from '../protocol/errors.ts'
import type { ProviderConfig } from '../protocol/provider-config.ts'
import { changeConfigRequest } from '../protocol/requests.ts'
import type { Services } from './services.ts'

export function configRoutes({ config, profiles, spawners }: Services): Routes {
  const routes = createRoutes()

  function save(change: (stored: Config) => unknown): ConfigSaved {
    const warnings = config.update(change)
    return { message: `Saved to ${config.path}, and applied.`, applied: true, warnings }
  }

  /** Read the config without secrets, with the Profile's projects and the models. */
  routes.get('/config', (context) =>
    reply(
      context,
      dashboardConfig(
        { ...config.current, projects: profiles.projectsOf(context.get('profileId')) },
        spawners.names(),
      ),
    ),
  )

  /** Read the whole config, redacted, with its JSON Schema. */
  routes.get('/config/full', (context) =>
    reply(context, {
      config: redact(config.current),
      dashboard: dashboardConfig(config.current, spawners.names()),
      edit: { schema: configJsonSchema() },
      secretRedaction: REDACTED,
      path: config.path,
    }),
  )

  /**
   * Replace the config.
   * @body configSchema
   */
  routes.put('/config', async (context) => {
    const submitted = await readJson(context)
    // An absent body reads as {}, which is a valid config and would erase this one.
    if (JSON.stringify(submitted) === '{}') {
      throw new HelmError(
        'invalid_input',
        'Send the whole config: GET /api/config/full gives the present one.',
      )
    }
    const saved = save((stored) => restoreSecrets(submitted, stored))
    return reply(context, saved)
  })

  /** Change single keys of the config. */
  routes.patch('/config', async (context) => {
    const { changes } = await readBody(context, changeConfigRequest)
    const saved = save((stored) => restoreSecrets(withChanges(stored, changes), stored))
    return reply(context, saved)
  })

  return routes
}

type WithoutToken<Settings> = Settings extends unknown ? Omit<Settings, 'apiToken'> : never
type ShownProvider = WithoutToken<ProviderConfig>

interface DashboardConfig extends Omit<Config, 'provider' | 'providers' | 'knowledge'> {
  provider: ShownProvider | undefined
  providers: ShownProvider[]
  taskBaseUrl: string | undefined
  spawnerAdapters: string[]
  modelCatalog: Record<string, Agent['models']>
}

function dashboardConfig(
  { provider, providers, knowledge: _, ...rest }: Config,
  spawnerAdapters: string[],
): DashboardConfig {
  const withoutToken = (settings: ProviderConfig): ShownProvider & { apiToken: undefined } => ({
    ...settings,
    apiToken: undefined,
  })
  const catalog = Object.entries(AGENTS).map(([name, agent]) => [name, agent.models] as const)
  return {
    ...rest,
    provider: provider && withoutToken(provider),
    providers: providers.map(withoutToken),
    taskBaseUrl: [provider, ...providers].find((settings) => settings?.type === 'contember')?.taskBaseUrl,
    spawnerAdapters,
    modelCatalog: Object.fromEntries(catalog),
  }
}
