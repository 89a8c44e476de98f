import * as z from 'zod'
import { RateLimited, retryAfter } from '../../platform/failures.ts'
import { type LocalReply, type NoReply, requestLocally } from '../../platform/local-request.ts'
import type { KnowledgeFailureCode } from '../../protocol/knowledge.ts'
import { formatCount } from '../../protocol/text.ts'
import { KnowledgeFailure } from '../provider.ts'
import { assertSafeSocket } from './local-files.ts'
import { invalidReply, parseHoldReply } from './replies.ts'

const MAX_REQUEST_BYTES = 300 * 1024
const MAX_RESPONSE_BYTES = 1_250_000

const REFUSALS: Record<number, [KnowledgeFailureCode, string]> = {
  400: ['invalid-request', 'Hold rejected the request as invalid.'],
  401: ['authorization', 'Hold does not accept the token. Pair Helm with it again.'],
  404: ['scope', 'Hold has no such project, or the token is not granted it.'],
  409: ['conflict', 'Hold already has other candidates under the same key.'],
  413: ['invalid-request', 'Hold rejected the request as too large.'],
  426: ['version', 'Hold does not speak protocol 1. Update Hold or Helm.'],
}
const UNAUTHORIZED = 401
const LOCKED = 423
const TOO_MANY_REQUESTS = 429

const errorReply = z.object({ error: z.object({ code: z.string(), message: z.string() }) })

export interface Exchange {
  socketPath: string
  token: string
  path: string
  body: object
  /** The one status that means success. */
  expects: 200 | 202
  timeoutMs: number
  signal: AbortSignal | undefined
}

/** One call to Hold, on a connection of its own. Gives the reply's JSON. */
export async function exchange(call: Exchange): Promise<unknown> {
  const payload = Buffer.from(JSON.stringify(call.body))
  if (payload.length > MAX_REQUEST_BYTES) {
    throw new KnowledgeFailure('invalid-request', "The request is larger than Hold's 300 KiB.")
  }
  assertSafeSocket(call.socketPath)
  const { socketPath, path, token, timeoutMs, signal } = call
  const reply = await requestLocally({
    socketPath,
    path,
    method: 'POST',
    headers: {
      Authorization: `Bearer ${token}`,
      'Content-Type': 'application/json',
      Accept: 'application/json',
      'Content-Length': payload.length,
    },
    body: payload,
    timeoutMs,
    maxBytes: MAX_RESPONSE_BYTES,
    signal,
  })
  if ('failure' in reply) throw failureOf(reply, timeoutMs)
  const json = readJson(reply)
  if (reply.status !== call.expects) throw refusalOf(reply, json)
  return json
}

function failureOf(reply: NoReply, timeoutMs: number): KnowledgeFailure {
  switch (reply.failure) {
    case 'too_large':
      return invalidReply(`it is larger than ${formatCount(MAX_RESPONSE_BYTES)} bytes`)
    case 'cancelled':
      return new KnowledgeFailure('cancelled', 'The call to Hold was cancelled.', true)
    case 'timeout':
      return new KnowledgeFailure('timeout', `Hold did not answer within ${timeoutMs} ms.`, true)
    case 'unreachable':
      return new KnowledgeFailure(
        'unavailable',
        `The connection to Hold failed (${reply.reason}). Is Hold running?`,
        true,
      )
  }
}

function readJson({ headers, bytes }: LocalReply): unknown {
  if (!headers['content-type']?.toLowerCase().includes('application/json')) {
    throw invalidReply('its Content-Type is not application/json')
  }
  if (!headers['cache-control']?.toLowerCase().includes('no-store')) {
    throw invalidReply('its Cache-Control lacks no-store')
  }
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes))
  } catch {
    throw invalidReply('it is not JSON in UTF-8')
  }
}

/** Hold's own message is dropped, since it may quote what Hold keeps. */
function refusalOf({ status, headers }: LocalReply, json: unknown): KnowledgeFailure {
  const code = status >= 400 ? parseHoldReply(errorReply, json).error.code : null
  if (status === TOO_MANY_REQUESTS) {
    const resetsAt = retryAfter(headers['retry-after'])
    const { message, until } = new RateLimited('Hold', resetsAt)
    return new KnowledgeFailure('unavailable', message, resetsAt === null || { notBefore: until })
  }
  if (status === LOCKED) return new KnowledgeFailure('unavailable', 'Hold is locked (HTTP 423).', true)
  if (status >= 500) return new KnowledgeFailure('unavailable', `Hold failed with HTTP ${status}.`, true)
  const refusal = REFUSALS[status] ?? (code === 'UNAUTHORIZED' ? REFUSALS[UNAUTHORIZED] : undefined)
  return refusal
    ? new KnowledgeFailure(...refusal)
    : new KnowledgeFailure('unavailable', `Hold answered with an unexpected HTTP ${status}.`)
}
