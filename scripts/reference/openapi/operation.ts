import type ts from 'typescript'
import type * as z from 'zod'
import { Stop } from '../../bootstrap/shell.mjs'
import { type JsonSchema, schemaOfInput } from '../json-schema.ts'
import { type Components, pascalCase } from './components.ts'
import type { Route } from './routes.ts'
import type { TypeSchemas } from './type-schemas.ts'
import type { ZodConstants } from './zod-constants.ts'

/** `:id`, or `:id{\d+}`. */
const PATH_PARAMETER = /:(\w+)(?:\{(.+?)\})?/g
const EVENTS_DESCRIPTION = "Success. For server-sent events, the schema is that of each one's `data`."

const OTHER_REPLIES = {
  file: { 200: { description: 'The file', content: { '*/*': {} } } },
  websocket: { 101: { description: 'A WebSocket' } },
}

export interface Schemas {
  components: Components
  types: TypeSchemas
  constants: ZodConstants
}

export function openApiPath({ path }: Route): string {
  return path.replace(/^\/api/, '').replace(PATH_PARAMETER, '{$1}')
}

export function describeOperation(route: Route, schemas: Schemas): object {
  const path = openApiPath(route)
  const parameters = [
    ...pathParameters(route.path),
    ...route.queries.flatMap((query) => queryParameters(schemas.constants.get(query) as z.ZodType)),
  ]
  return {
    operationId: `${route.method.toLowerCase()}${pascalCase(path.replaceAll('{', 'by-'))}`,
    tags: [path.split('/')[1]],
    summary: route.summary,
    description: route.description,
    parameters: parameters.length > 0 ? parameters : undefined,
    requestBody: route.body && requestBody(route.body, schemas),
    responses: { ...responses(route, schemas), default: { $ref: '#/components/responses/Error' } },
  }
}

function pathParameters(path: string): object[] {
  return [...path.matchAll(PATH_PARAMETER)].map(([, name, pattern]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string', pattern: pattern && `^${pattern}$` },
  }))
}

function queryParameters(query: z.ZodType): object[] {
  const { properties, required = [] } = schemaOfInput(query)
  if (!properties) throw new Stop('The schema of its query must be an object.')
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name) || undefined,
    schema,
  }))
}

/** An absent body reads as `{}`. */
function requestBody(
  declaration: ts.VariableDeclaration,
  { components, constants }: Schemas,
): object | undefined {
  const body = constants.get(declaration) as z.ZodType
  const schema = schemaOfInput(body)
  if (schema.properties && Object.keys(schema.properties).length === 0) return undefined
  return {
    required: !body.safeParse({}).success || undefined,
    content: json(components.refer(declaration.name.getText(), declaration, () => schema)),
  }
}

function responses({ replies, events, sends }: Route, { components, types }: Schemas): object {
  if (sends) return OTHER_REPLIES[sends]
  const statuses = [...new Set([...(events ? [200] : []), ...replies.flatMap((reply) => reply.statuses)])]
  const described = statuses.map((status) => {
    const sent = new Set(replies.filter((reply) => reply.statuses.includes(status)).map(({ data }) => data))
    const options = [...sent].map((type) => types.of(type))
    const data = options.length > 1 ? { anyOf: options } : options[0]
    const content = data && json({ type: 'object', properties: { data }, required: ['data'] })
    if (events && status === 200) {
      const stream = { 'text/event-stream': { schema: types.of(events) } }
      return [status, { description: EVENTS_DESCRIPTION, content: { ...content, ...stream } }]
    }
    const response = { description: 'Success', content }
    return [status, data?.$ref ? components.referToResponse(data.$ref, response) : response]
  })
  return Object.fromEntries(described)
}

export function json(schema: JsonSchema): object {
  return { 'application/json': { schema } }
}
