import type { HttpBindings } from '@hono/node-server'
import { type Context, Hono } from 'hono'
import type * as z from 'zod'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { formatCount } from '../protocol/text.ts'
import { LIMITS } from '../protocol/values.ts'
import { readBounded } from './read-bounded.ts'
import { slicesOf } from './slices.ts'
import { takeTurn } from './turns.ts'
import { validate } from './validation.ts'

const LIST_SLICE = 100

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
  return context.json({ data }, status)
}

/**
 * For a list that may be very long. Its entries are read, presented and sent a slice at a time, so that it holds up no
 * other request and is never in memory as a whole.
 */
export async function replyInSlices<Entry>(
  context: ApiContext,
  entries: Iterable<Entry>,
  present: (slice: Entry[]) => Promise<unknown[]>,
): Promise<Response> {
  const slices = slicesOf(entries, LIST_SLICE)
  const first = await present(slices.next().value ?? [])
  if (first.length < LIST_SLICE) return reply(context, first)

  const body = new ReadableStream<Uint8Array>({
    start(stream) {
      stream.enqueue(Buffer.from('{"data":['))
      stream.enqueue(withoutBrackets(first))
    },
    async pull(stream) {
      await takeTurn()
      const slice = slices.next().value
      stream.enqueue(Buffer.from(slice ? ',' : ']}'))
      if (slice) stream.enqueue(withoutBrackets(await present(slice)))
      else stream.close()
    },
  })
  return context.body(body, 200, { 'content-type': 'application/json' })
}

function withoutBrackets(list: unknown[]): Buffer {
  return Buffer.from(JSON.stringify(list)).subarray(1, -1)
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
