import { Argument, type Command } from 'commander'
import {
  clientSetups,
  MCP_CLIENTS,
  type McpClientName,
  McpSetupClient,
  mcpServers,
} from '../../protocol/mcp.ts'
import { type ClientOptions, clientCommand, connect } from '../connection.ts'
import { color, present, printAside } from '../output.ts'

export function defineMcp(mcp: Command): void {
  clientCommand(mcp, 'config', 'Print the set-up for an MCP client of your own')
    .addArgument(new Argument('[client]', 'print only its text').choices(MCP_CLIENTS))
    .action(printSetup)

  clientCommand(mcp, 'token', 'Make a new token, in place of the one that clients have').action(
    async (options: ClientOptions) => {
      const { token } = await new McpSetupClient(connect(options).call).generateToken()
      present(options, { token }, () => [token ?? ''])
      if (options.json) return
      printAside('Clients need this one from now on. `helm mcp config` prints their set-up.')
    },
  )
}

async function printSetup(name: McpClientName | undefined, options: ClientOptions): Promise<void> {
  const client = new McpSetupClient(connect(options).call)
  let { url, token } = await client.read()
  if (token === null) {
    token = (await client.generateToken()).token ?? ''
    printAside('Made a token for MCP, and saved it in the config as mcp.authToken.')
  }
  const setups = clientSetups(url, token)
  const document = mcpServers(url, token, name === 'copilot' ? { tools: ['*'] } : {})
  present(options, document, () => {
    if (name) return [setups[name].text]
    return [
      ...Object.values(setups).flatMap(({ label, place, text }) => [
        `${color.bold(label)}: ${place}`,
        '',
        text,
        '',
      ]),
      "For any other client, --json prints `mcpServers`. Helm's own runs and terminals need none of this.",
    ]
  })
}
