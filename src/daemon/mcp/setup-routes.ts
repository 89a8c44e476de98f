import { mcpUrlOf } from '../../agents/mcp.ts'
import { createRoutes, type Routes, reply } from '../../platform/http.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { McpSetup } from '../../protocol/mcp.ts'
import { newToken } from '../access/control-token.ts'
import type { Services } from '../services.ts'
import type { McpPort } from './own-port.ts'

/** The one place that gives out the root token, and only to the CLI and the app. */
export function mcpSetupRoutes({ config, info, controlToken }: Services, port: McpPort): Routes {
  const routes = createRoutes()

  async function readSetup(): Promise<McpSetup> {
    const url = (await port.url()) ?? mcpUrlOf(info().url)
    const { token, overrides } = config.mcp
    // The control token may have been typed there, and is not for a client's config file.
    return { url, token: token === controlToken ? null : token, overrides }
  }

  /** Read what a client needs to connect to the MCP server. */
  routes.get('/mcp', async (context) => reply(context, await readSetup()))

  /** Make a new root token for MCP. */
  routes.post('/mcp/token', async (context) => {
    if (config.mcp.overrides.includes('HELM_MCP_TOKEN')) {
      throw new HelmError(
        'wrong_state',
        'HELM_MCP_TOKEN sets the token. Start Helm without it, or with another.',
      )
    }
    config.update((stored) => ({ ...stored, mcp: { ...stored.mcp, authToken: newToken() } }))
    return reply(context, await readSetup(), 201)
  })

  return routes
}
