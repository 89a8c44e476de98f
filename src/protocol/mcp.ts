import type { Call } from './call.ts'
import { shellLine } from './text.ts'

/** How a client of the user's own reaches the MCP server. */
export interface McpSetup {
  /** On the server's own port while that is open, and else on the daemon's. */
  url: string
  /** The root token, which reaches nothing but /mcp. Null until there is one. */
  token: string | null
  /** The variables that take the place of a setting. */
  overrides: string[]
}

/** A shorter one could be guessed by another user of the machine. */
export const SAFE_TOKEN_CHARACTERS = 16

export const MCP_CLIENTS = ['claude', 'codex', 'copilot'] as const
export type McpClientName = (typeof MCP_CLIENTS)[number]

export interface ClientSetup {
  label: string
  /** What to do with the text. */
  place: string
  text: string
}

export class McpSetupClient {
  readonly #call: Call

  constructor(call: Call) {
    this.#call = call
  }

  read(): Promise<McpSetup> {
    return this.#call('GET', '/mcp')
  }

  /** The token that there was stops working. */
  generateToken(): Promise<McpSetup> {
    return this.#call('POST', '/mcp/token')
  }
}

/** The `mcpServers` document that most clients read. */
export function mcpServers(url: string, token: string, more: object = {}): object {
  return {
    mcpServers: { helm: { type: 'http', url, headers: { Authorization: `Bearer ${token}` }, ...more } },
  }
}

export function clientSetups(url: string, token: string): Record<McpClientName, ClientSetup> {
  const add = ['claude', 'mcp', 'add', '--scope', 'user', '--transport', 'http', 'helm', url]
  return {
    claude: {
      label: 'Claude Code',
      place: 'Run this.',
      // In a Helm terminal this server displaces the plugin's, and must then send that terminal's token.
      text: shellLine([...add, '--header', `Authorization: Bearer \${HELM_MCP_TOKEN:-${token}}`]),
    },
    codex: {
      label: 'Codex',
      place: 'Add this to ~/.codex/config.toml.',
      text: [
        '[mcp_servers.helm]',
        `url = ${JSON.stringify(url)}`,
        `http_headers = { Authorization = ${JSON.stringify(`Bearer ${token}`)} }`,
      ].join('\n'),
    },
    copilot: {
      label: 'Copilot and VS Code',
      place: 'Add this to .mcp.json, and keep that file out of git.',
      text: JSON.stringify(mcpServers(url, token, { tools: ['*'] }), null, 2),
    },
  }
}
