/** Where an agent finds Helm's MCP server. The token is never on a command line, which other users can read. */
export const MCP_URL_VARIABLE = 'HELM_MCP_URL'
export const MCP_TOKEN_VARIABLE = 'HELM_MCP_TOKEN'

export const MCP_SERVER = 'helm'
/** For when the user has a server of that name which can't be overridden, such as one for Kubernetes. */
export const SPARE_MCP_SERVER = 'helm_cockpit'

/** They run commands in other terminals, so where a person is there to ask, the agent's CLI still asks. */
export const TOOLS_THAT_TYPE = ['session_create', 'session_send_text']

/** Empty on a worker, which has no way to the daemon. */
export function mcpUrlOf(daemonUrl: string | undefined): string {
  return daemonUrl ? `${daemonUrl}/mcp` : ''
}
