import { setImmediate } from 'node:timers/promises'
import type { HttpBindings } from '@hono/node-server'
import { type Context, Hono } from 'hono'
import type * as z from 'zod'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { formatCount } from '../protocol/text.ts'
import { LIMITS } from '../protocol/values.ts'
import { readBounded } from './read-bounded.ts'
import { validate } from './validation.ts'

const LIST_SLICE = 200

/** Who is calling, as access control has established it. */
export type Caller =
  /** `mcp` holds the root token of the MCP server. */
  | { kind: 'control' | 'mcp' | 'local' | 'anonymous' }
  | { kind: 'app' | 'extension'; clientId: string }
  | { kind: 'run'; itemId: string; profileId: string; isSandboxed: boolean }
  | { kind: 'scheduled'; runId: string }
  | { kind: 'terminal'; terminalId: string; profileId: string }

export interface Api {
  Bindings: HttpBindings
  /** `profileId` is the one Profile that the request may see. */
  Variables: { caller: Caller; profileId: string }
}

export type ApiContext = Context<Api>
export type Routes = Hono<Api>

export function createRoutes(): Routes {
  return new Hono<Api>()
}

export function reply(context: ApiContext, data: unknown, status: 200 | 201 = 200): Response {
  if (!Array.isArray(data) || data.length <= LIST_SLICE) return context.json({ data }, status)
  return context.body(inSlices(data), status, { 'content-type': 'application/json' })
}

/** So that a long list holds up no other request, and is never one huge string. */
function inSlices(list: readonly unknown[]): ReadableStream<Uint8Array> {
  let sent = 0
  return new ReadableStream({
    async pull(controller) {
      await setImmediate()
      const entries = JSON.stringify(list.slice(sent, sent + LIST_SLICE)).slice(1, -1)
      controller.enqueue(Buffer.from(sent === 0 ? `{"data":[${entries}` : `,${entries}`))
      sent += LIST_SLICE
      if (sent < list.length) return
      controller.enqueue(Buffer.from(']}'))
      controller.close()
    },
  })
}

/** Knowledge briefs, and the logs in which an agent echoes them, are for the CLI and the app alone. */
export function mayReadKnowledge(context: ApiContext): boolean {
  return ['control', 'app'].includes(context.get('caller').kind)
}

export function assertMayReadKnowledge(context: ApiContext): void {
  if (mayReadKnowledge(context)) return
  throw new HelmError(
    context.get('caller').kind === 'local' ? 'unauthorized' : 'forbidden',
    'This may hold project knowledge, so it needs the control token. Use the CLI or the app.',
  )
}

/** An absent body reads as `{}`, since commands may be sent without one. */
export async function readJson(context: ApiContext, maxBytes: number = LIMITS.bodyBytes): Promise<unknown> {
  const { incoming } = context.env
  const tooLarge = (): HelmError =>
    new HelmError('too_large', `The request body is larger than ${formatCount(maxBytes)} bytes.`)
  if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge()

  const body = await readBounded(incoming.iterator({ destroyOnReturn: false }), maxBytes, tooLarge)
  // trim() also drops a byte order mark.
  const text = body.toString().trim()
  try {
    return text === '' ? {} : JSON.parse(text)
  } catch (error) {
    throw new HelmError('invalid_json', `The request body is not valid JSON: ${messageOf(error)}.`)
  }
}

export async function readBody<Schema extends z.ZodType>(
  context: ApiContext,
  schema: Schema,
  maxBytes?: number,
): Promise<z.output<Schema>> {
  return validateBody(schema, await readJson(context, maxBytes))
}

export function validateBody<Schema extends z.ZodType>(schema: Schema, json: unknown): z.output<Schema> {
  return validate(schema, json, 'The request body')
}

export function readQuery<Schema extends z.ZodType>(context: ApiContext, schema: Schema): z.output<Schema> {
  return validate(schema, context.req.query(), 'The query')
}
