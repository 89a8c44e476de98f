// Routes for the tests of the OpenAPI generator. They are read, never run.
import * as z from 'zod'
import { type ApiContext, createRoutes, readBody, readJson, reply } from '../../src/platform/http.ts'

const note = z.object({ text: z.string() })

export function sampleRoutes(anything: unknown) {
  const routes = createRoutes()
  const command = (schema: z.ZodType, act: () => unknown) => async (context: ApiContext) => {
    await readBody(context, schema)
    return reply(context, await act(), 201)
  }

  /** Add a note. It is kept for good. */
  routes.post(
    '/clear',
    command(note, async () => ({ id: 1 })),
  )

  routes.get('/no-summary', (context) => reply(context, 1))

  /** Sample. */
  routes.get('/no-reply', (context) => context.text('text'))

  /** Sample. */
  routes.get('/no-type', (context) => reply(context, anything))

  /** Sample. */
  routes.post('/raw-body', async (context) => reply(context, String(await readJson(context))))

  /** Sample. */
  routes.get('/raw-query', (context) => reply(context, context.req.query('name') ?? ''))

  /** Sample. */
  routes.post('/inline-schema', async (context) => reply(context, await readBody(context, z.object({}))))
}
