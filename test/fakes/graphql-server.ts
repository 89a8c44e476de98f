import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { type ExecutionResult, type GraphQLSchema, graphql } from 'graphql'
import { closeServer, type JsonObject, type JsonReply, listen, readJsonObject, sendJson } from './http.ts'

/** A status is sent in the service's own form. `hang` never answers, and `stall` stops within the body. */
type Fault = number | 'empty' | 'hang' | 'stall' | JsonReply

export interface GraphQLServer {
  url: string
  requests: { path: string; authorization: string | undefined; body: JsonObject | undefined }[]
  /** Each call fails one request, which then has no effect. `resetSeconds` is for a 429. */
  failNext(fault: Fault, resetSeconds?: number): void
  /** Applies the next mutation, and drops the connection in place of its reply. */
  loseNextMutationReply(): void
  /** Calls `action` between working out the reply to the next query that matches, and sending it. */
  afterNext(query: RegExp, action: () => void): void
  /** Serves the content to anyone, and gives its address. Null never answers. */
  addFile(name: string, content: string | null): string
  close(): Promise<void>
}

interface Service {
  path: string
  schema: GraphQLSchema
  root: object
  /** Null for a header that the service accepts. */
  refuse(authorization: string | undefined): JsonReply | null
  failure(status: number, resetSeconds?: number): JsonReply
  reply(result: ExecutionResult): JsonReply
}

/** Runs real GraphQL on loopback, so that an unknown field or a wrong type is refused as it would be. */
export async function startGraphQLServer(service: Service): Promise<GraphQLServer> {
  const requests: GraphQLServer['requests'] = []
  const faults: { fault: Fault; resetSeconds?: number }[] = []
  const files = new Map<string, string | null>()
  let interlude: { query: RegExp; action(): void } | undefined
  let repliesToLose = 0

  async function answer({ path, authorization, body }: GraphQLServer['requests'][0]): Promise<JsonReply> {
    if (path !== service.path) return service.failure(404)
    const refusal = service.refuse(authorization)
    if (refusal) return refusal
    if (typeof body?.query !== 'string') return service.failure(400)
    const { schema, root } = service
    const variableValues = body.variables as JsonObject
    return service.reply(await graphql({ schema, rootValue: root, source: body.query, variableValues }))
  }

  function fail(response: ServerResponse, { fault, resetSeconds }: (typeof faults)[0]): void {
    if (fault === 'empty') response.end()
    else if (fault === 'stall') response.write('{"data":')
    else if (typeof fault === 'number') sendJson(response, service.failure(fault, resetSeconds))
    else if (fault !== 'hang') sendJson(response, fault)
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { authorization, 'content-type': type } = incoming.headers
    const body = type === 'application/json' ? await readJsonObject(incoming) : undefined
    const request = { path: incoming.url ?? '/', authorization, body }
    requests.push(request)
    const file = files.get(request.path)
    if (file === null) return
    if (file !== undefined) return response.end(file)
    const fault = faults.shift()
    if (fault) return fail(response, fault)

    const query = String(body?.query)
    const reply = await answer(request)
    if (interlude?.query.test(query)) {
      interlude.action()
      interlude = undefined
    }
    if (repliesToLose === 0 || !/^\s*mutation/.test(query)) return sendJson(response, reply)
    repliesToLose--
    return response.destroy()
  }

  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error: Error) => response.destroy(error))
  })
  const port = await listen(server)
  const url = `http://127.0.0.1:${port}`

  return {
    url,
    requests,
    failNext(fault, resetSeconds) {
      faults.push({ fault, resetSeconds })
    },
    loseNextMutationReply() {
      repliesToLose++
    },
    afterNext(query, action) {
      interlude = { query, action }
    },
    addFile(name, content) {
      const path = `/files/${encodeURIComponent(name)}`
      files.set(path, content)
      return `${url}${path}`
    },
    close: () => closeServer(server),
  }
}

/** Gives a scalar of the schema its checks. A parser refuses a value by throwing. */
export function defineScalar(
  schema: GraphQLSchema,
  name: string,
  parseValue: (value: unknown) => unknown,
  serialize: (value: unknown) => unknown = (value) => value,
): void {
  Object.assign(schema.getType(name) as object, { parseValue, serialize })
}

/** For a scalar that is kept as epoch milliseconds. */
export function defineTime(schema: GraphQLSchema, name: string): void {
  const parse = (value: unknown): number => {
    const time = typeof value === 'string' ? Date.parse(value) : Number.NaN
    if (Number.isNaN(time)) throw new Error(`${name} cannot represent ${value}`)
    return time
  }
  defineScalar(schema, name, parse, (time) => new Date(time as number).toISOString())
}
