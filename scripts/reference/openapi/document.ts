import { execFileSync } from 'node:child_process'
import type ts from 'typescript'
import { ERROR_STATUS } from '../../../src/protocol/errors.ts'
import { DEFAULT_PORT, PROFILE_HEADER, PROTOCOL_VERSION } from '../../../src/protocol/values.ts'
import type { JsonSchema } from '../json-schema.ts'
import { Components } from './components.ts'
import { describeOperation, json, openApiPath } from './operation.ts'
import { listRegistrations } from './registrations.ts'
import { mapRoutes, readRoutes } from './routes.ts'
import { Source } from './source.ts'
import { TypeSchemas } from './type-schemas.ts'
import { loadZodConstants } from './zod-constants.ts'

const DESCRIPTION = [
  "`npm run docs` writes this file from the daemon's routes. docs/api.md explains the API.",
  'docs/security.md says which routes each token reaches, and which need none.',
  `A request acts in the active Profile; the header \`${PROFILE_HEADER}\` names the one that is meant.`,
].join(' ')

export async function openApiReference(scratch: string): Promise<string> {
  const source = new Source('src/daemon/api.ts')
  const routes = readRoutes(await listRegistrations(scratch), source)
  const components = new Components()
  const types = new TypeSchemas(source.checker, components)
  const constants = await loadZodConstants(
    routes.flatMap(({ body, queries }) => (body ? [body, ...queries] : queries)),
    scratch,
  )

  const paths: Record<string, Record<string, object>> = {}
  const sorted = routes.toSorted((a, b) => (`${a.path} ${a.method}` < `${b.path} ${b.method}` ? -1 : 1))
  mapRoutes(sorted, (route) => {
    const path = openApiPath(route)
    paths[path] = {
      ...paths[path],
      [route.method.toLowerCase()]: describeOperation(route, { components, types, constants }),
    }
  })

  const issue = types.of(
    source.checker.getTypeAtLocation(source.protocolExport('FieldIssue') as ts.Declaration),
  )
  const document = {
    openapi: '3.1.0',
    info: { title: 'Helm', version: String(PROTOCOL_VERSION), description: DESCRIPTION },
    servers: [{ url: `http://localhost:${DEFAULT_PORT}/api` }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: {
        Error: { description: 'A refusal or a failure', content: json(errorSchema(issue)) },
        ...components.responses(),
      },
      schemas: components.schemas(),
    },
  }
  return format(components.stringify(document))
}

function errorSchema(issue: JsonSchema): JsonSchema {
  const codes = Object.entries(ERROR_STATUS).map(([code, status]) => ({
    const: code,
    description: `HTTP ${status}`,
  }))
  return {
    type: 'object',
    description: 'Some codes bring more fields.',
    properties: {
      error: { type: 'string', description: 'The cause and the next step, for a person to read.' },
      code: { type: 'string', oneOf: codes },
      issues: { type: 'array', items: issue, description: 'For input that did not validate.' },
      details: { type: 'object', description: 'The same messages, as `formErrors` and `fieldErrors`.' },
    },
    required: ['error', 'code'],
  }
}

/** Biome keeps whatever fits on one line. */
function format(text: string): string {
  const args = ['format', '--stdin-file-path=docs/reference/openapi.json']
  return execFileSync('node_modules/.bin/biome', args, {
    input: text,
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  })
}
