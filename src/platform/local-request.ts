import { once } from 'node:events'
import { type IncomingHttpHeaders, type IncomingMessage, type RequestOptions, request } from 'node:http'
import { codeOf } from '../protocol/errors.ts'
import { readBounded } from './read-bounded.ts'

interface LocalRequest
  extends Pick<RequestOptions, 'socketPath' | 'host' | 'port' | 'method' | 'path' | 'headers'> {
  body: string | Buffer | undefined
  timeoutMs: number
  maxBytes: number
  signal: AbortSignal | undefined
}

export interface LocalReply {
  status: number
  headers: IncomingHttpHeaders
  bytes: Buffer
}

export type NoReply =
  { failure: 'cancelled' | 'timeout' | 'too_large' } | { failure: 'unreachable'; reason: string }

const TOO_LARGE = new Error('The reply is too large.')

/** One call to another program on this machine, on a connection of its own. It may have acted although no reply came. */
export async function requestLocally({
  body,
  timeoutMs,
  maxBytes,
  signal,
  ...target
}: LocalRequest): Promise<LocalReply | NoReply> {
  const deadline = AbortSignal.timeout(timeoutMs)
  const outgoing = request({
    ...target,
    agent: false,
    signal: AbortSignal.any(signal ? [signal, deadline] : [deadline]),
  })
  // An error that comes after the headers also ends the response, and is caught there.
  outgoing.on('error', () => {})
  try {
    const [response] = (await once(outgoing.end(body), 'response')) as [IncomingMessage]
    const bytes = await readBounded(response, maxBytes, () => TOO_LARGE)
    return { status: response.statusCode ?? 0, headers: response.headers, bytes }
  } catch (error) {
    if (error === TOO_LARGE) return { failure: 'too_large' }
    if (signal?.aborted) return { failure: 'cancelled' }
    if (deadline.aborted) return { failure: 'timeout' }
    return { failure: 'unreachable', reason: codeOf(error) ?? 'cut off' }
  } finally {
    outgoing.destroy()
  }
}
