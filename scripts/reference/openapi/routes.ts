import ts from 'typescript'
import { Stop } from '../../bootstrap/shell.mjs'
import type { Registration } from './registrations.ts'
import { locate, type Source } from './source.ts'
import { summarise } from './summary.ts'
import { type Trace, traceRoute } from './trace.ts'

/** The app's files and the MCP server, which has schemas of its own. */
const OUTSIDE_THE_API = ['GET /', 'GET /app', 'GET /app/*', 'POST /mcp', 'ALL /mcp']

export interface Route extends Pick<Trace, 'replies'> {
  method: string
  /** As Hono has it, with `/api`. */
  path: string
  call: ts.CallExpression
  summary: string
  description?: string | undefined
  body?: ts.VariableDeclaration | undefined
  queries: ts.VariableDeclaration[]
  /** The type of each event, for a reply that is a stream of them. */
  events?: ts.Type | undefined
  /** For a reply that is neither JSON nor events. */
  sends?: 'file' | 'websocket' | undefined
}

export function readRoutes(registrations: Registration[], source: Source): Route[] {
  const found = registrations
    .filter(({ method, path }) => !OUTSIDE_THE_API.includes(`${method} ${path}`))
    .map((registration) => ({ ...registration, call: callOf(registration, source) }))
  return mapRoutes(found, ({ method, path, call }) => {
    if (!path.startsWith('/api/'))
      throw new Stop('It is outside /api. Move it, or list it in OUTSIDE_THE_API.')
    const addsSeveral = found.filter((other) => other.call === call).length > 1
    const summary = summarise(call.parent, { method, path }, addsSeveral)
    return { method, path, call, ...summary, ...interpret(traceRoute(call, source), source) }
  })
}

/** Goes on after a route that is refused, so that one run names them all. */
export function mapRoutes<Input extends Pick<Route, 'method' | 'path' | 'call'>, Output>(
  routes: Input[],
  convert: (route: Input) => Output,
): Output[] {
  const problems: string[] = []
  const outputs = routes.flatMap((route) => {
    try {
      return [convert(route)]
    } catch (error) {
      if (!(error instanceof Stop)) throw error
      problems.push(`${locate(route.call)}: ${route.method} ${route.path}: ${error.message}`)
      return []
    }
  })
  if (problems.length === 0) return outputs
  throw new Stop(
    `Some routes can't be described. See "Adding a route" in docs/architecture.md.\n${problems.join('\n')}`,
  )
}

/** The call in a top-level function. Those within it are in helpers, which many routes share. */
function callOf({ method, path, stack }: Registration, source: Source): ts.CallExpression {
  const call = stack
    .flatMap((position) => source.callAt(position) ?? [])
    .find(
      (candidate) =>
        ts.findAncestor(ts.findAncestor(candidate, ts.isFunctionLike)?.parent, ts.isFunctionLike) ===
        undefined,
    )
  if (call) return call
  throw new Stop(`The call that adds ${method} ${path} was not found.`)
}

function interpret(
  trace: Trace,
  source: Source,
): Pick<Route, 'body' | 'queries' | 'replies' | 'events' | 'sends'> {
  function tagged(tag: string): ts.Declaration[] {
    return trace.tags
      .filter(({ name }) => name === tag)
      .map(({ value }) => {
        const declaration = source.protocolExport(value)
        if (declaration) return declaration
        throw new Stop(`Its @${tag} names "${value}", which src/protocol/ doesn't export.`)
      })
  }

  const bodies = [...trace.bodies, ...tagged('body').filter(ts.isVariableDeclaration)]
  const taggedQueries = tagged('query').filter(ts.isVariableDeclaration)
  const [events] = tagged('events').map((declaration) => source.checker.getTypeAtLocation(declaration))
  const sends = (['file', 'websocket'] as const).find((kind) => trace.tags.some(({ name }) => name === kind))

  if (bodies.length > 1) throw new Stop('It reads its body with more than one schema.')
  if (trace.rawInputs.has('body') && bodies.length === 0) {
    throw new Stop('It reads its body with no schema. Use readBody, or name the schema with @body.')
  }
  if (trace.rawInputs.has('query') && taggedQueries.length === 0) {
    throw new Stop('It reads its query with no schema. Use readQuery, or name the schema with @query.')
  }
  if (trace.replies.length === 0 && !events && !sends) {
    throw new Stop('It never calls reply(). Say what it sends with @events, @file or @websocket.')
  }
  const { Any, Unknown, NonPrimitive } = ts.TypeFlags
  const vague = trace.replies.find(({ data }) => data.flags & (Any | Unknown | NonPrimitive))
  if (vague)
    throw new Stop(`It replies with \`${source.checker.typeToString(vague.data)}\`. Give that a real type.`)
  return {
    body: bodies[0],
    queries: [...taggedQueries, ...trace.queries],
    replies: trace.replies,
    events,
    sends,
  }
}
