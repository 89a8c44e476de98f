import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js'
import {
  type CallToolRequest,
  CallToolRequestSchema,
  type CallToolResult,
  CancelledNotificationSchema,
  ErrorCode,
  type Tool as ListedTool,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'
import * as z from 'zod'
import { VERSION } from '../../platform/build-info.ts'
import { didYouMean } from '../../platform/suggest.ts'
import { validate } from '../../platform/validation.ts'
import { ERROR_STATUS, HelmError } from '../../protocol/errors.ts'
import { listChoices } from '../../protocol/text.ts'
import { refusalFor } from '../refusal.ts'
import type { Services } from '../services.ts'
import { withoutQuotes } from './discretion.ts'
import { infoTool } from './info-tool.ts'
import { itemTools } from './item-tools.ts'
import { planTools } from './plan-tools.ts'
import { scheduleTool } from './schedule-tool.ts'
import { sessionTools } from './session-tools.ts'
import { isListed, isOffered, type Sender, type Tool } from './tool.ts'

const SENDER_NAMES: Record<Sender['kind'], string> = {
  root: 'a client with the root token',
  run: "an Item's run",
  terminal: 'an agent in a Helm terminal',
}

/** Keeps no sessions: the token says all about a caller, so a client goes on across a restart of the daemon. */
export class McpServer {
  readonly #tools: Tool[]
  readonly #services: Services
  /** The calls under way. The notice that cancels one comes in a request of its own. */
  readonly #calls = new Map<string, AbortController>()
  /** Shared, or the SDK would build one for each request. */
  readonly #jsonSchemaValidator = new AjvJsonSchemaValidator()

  constructor(services: Services) {
    const info = infoTool(services, () => this.#tools)
    this.#tools = [
      ...planTools(services),
      ...itemTools(services),
      ...sessionTools(services),
      scheduleTool(services),
      info,
    ]
    this.#services = services
  }

  async answer(request: Request, message: unknown, sender: Sender): Promise<Response> {
    const server = new Server(
      { name: 'helm', version: VERSION },
      { capabilities: { tools: {} }, jsonSchemaValidator: this.#jsonSchemaValidator },
    )
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: this.#tools.filter((tool) => isListed(tool, sender)).map(describe),
    }))
    const keyOf = (requestId: unknown): string => JSON.stringify([sender, requestId])
    server.setRequestHandler(CallToolRequestSchema, ({ params }, { requestId }) => {
      const cancellation = new AbortController()
      request.signal.addEventListener('abort', () => cancellation.abort())
      this.#calls.set(keyOf(requestId), cancellation)
      return this.#call(params, sender, cancellation.signal).finally(() =>
        this.#calls.delete(keyOf(requestId)),
      )
    })
    server.setNotificationHandler(CancelledNotificationSchema, ({ params }) =>
      this.#calls.get(keyOf(params.requestId))?.abort(),
    )

    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true })
    await server.connect(transport)
    try {
      return await transport.handleRequest(withMcpHeaders(request), { parsedBody: message })
    } finally {
      await server.close()
    }
  }

  async #call(call: CallToolRequest['params'], sender: Sender, signal: AbortSignal): Promise<CallToolResult> {
    try {
      const tool = this.#require(call.name, sender)
      const input = validate(tool.input, call.arguments ?? {}, `The input of ${call.name}`)
      const result = await tool.call(withoutQuotes(this.#services, sender, input), sender, signal)
      return { content: [{ type: 'text', text: JSON.stringify(result ?? null) }] }
    } catch (error) {
      throw new RpcError(refusalFor(error, `The MCP tool ${call.name}`, this.#services.log))
    }
  }

  #require(name: string, sender: Sender): Tool {
    const tool = this.#tools.find((known) => known.name === name || known.aliases?.includes(name))
    if (!tool) {
      const names = this.#tools.map((known) => known.name)
      throw new HelmError('not_found', `There is no tool "${name}".${didYouMean(name, names)}`)
    }
    if (isOffered(tool, sender)) return tool
    const allowed = listChoices((tool.senders ?? []).map((kind) => SENDER_NAMES[kind]))
    throw new HelmError('forbidden', `${name} is for ${allowed}, and you are ${SENDER_NAMES[sender.kind]}.`)
  }
}

/** The SDK sends these fields as they are. Its own McpError repeats the code in the message. */
class RpcError extends Error {
  readonly code: ErrorCode
  readonly data: { code: string }

  constructor({ code, message }: HelmError) {
    super(message)
    this.code = ERROR_STATUS[code] < 500 ? ErrorCode.InvalidParams : ErrorCode.InternalError
    this.data = { code }
  }
}

function describe({ name, description, input }: Tool): ListedTool {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' })
  return { name, description, inputSchema: schema as ListedTool['inputSchema'] }
}

/** Every reply is JSON, so a script need not say that it would also take a stream, as the SDK demands. */
function withMcpHeaders({ url, method, headers: given }: Request): Request {
  const headers = new Headers(given)
  headers.set('accept', 'application/json, text/event-stream')
  headers.set('content-type', 'application/json')
  return new Request(url, { method, headers })
}
