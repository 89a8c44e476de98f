import * as z from 'zod'
import { SECOND } from '../../platform/clock.ts'
import { PermanentFailure, RateLimited, retryAfter } from '../../platform/failures.ts'
import { parseJson } from '../../platform/json.ts'
import { parseReply } from '../../platform/validation.ts'
import { messageOf } from '../../protocol/errors.ts'
import { firstLine, truncate } from '../../protocol/text.ts'
import { readAtMost } from './read-at-most.ts'

const MAX_REPLY_BYTES = 16_000_000
const MAX_REASON_LENGTH = 300

const envelope = z.object({
  data: z.unknown().optional(),
  errors: z
    .array(z.object({ message: z.string(), extensions: z.record(z.string(), z.unknown()).nullish() }))
    .nullish(),
})

/** A reply with an error status, or with errors in its body. */
export interface Problem {
  status: number
  headers: Headers
  /** The first error's, on one line and without the token. Empty when the reply has none. */
  message: string
  extensions: Record<string, unknown>
}

export interface Endpoint {
  service: string
  url: string
  authorization: string
  /** The settings that `url` is made of, to name when nothing is there. */
  urlSettings: string
  timeoutMs: number
  /** For a service whose status codes don't tell. Null leaves it to the status. */
  explain?(problem: Problem): Error | null
}

export class GraphQLClient {
  readonly #endpoint: Endpoint

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint
  }

  async request<Schema extends z.ZodType>(
    query: string,
    variables: object,
    schema: Schema,
  ): Promise<z.output<Schema>> {
    const { service, explain } = this.#endpoint
    const { response, text } = await this.#post(JSON.stringify({ query, variables }))
    const body = envelope.safeParse(parseJson(text)).data
    const [error] = body?.errors ?? []
    if (error || !response.ok) {
      const problem = {
        status: response.status,
        headers: response.headers,
        message: this.#quote(error?.message ?? ''),
        extensions: error?.extensions ?? {},
      }
      throw explain?.(problem) ?? this.#explainStatus(problem)
    }
    if (!body) throw new Error(`${service} sent a reply that is empty or not GraphQL.`)
    return parseReply(service, schema, body.data)
  }

  async #post(body: string): Promise<{ response: Response; text: string }> {
    const { service, url, authorization, timeoutMs } = this.#endpoint
    const headers = { authorization, 'content-type': 'application/json', accept: 'application/json' }
    const signal = AbortSignal.timeout(timeoutMs)
    try {
      const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' })
      const text = response.body ? (await readAtMost(response.body, MAX_REPLY_BYTES)).toString() : ''
      return { response, text }
    } catch (error) {
      if (signal.aborted) throw new Error(`${service} did not answer within ${timeoutMs / SECOND} s.`)
      // fetch itself only says "fetch failed".
      const reason = messageOf((error as Error).cause ?? error) || 'the connection failed'
      throw new Error(`${service} did not answer: ${this.#quote(reason)}.`)
    }
  }

  #explainStatus({ status, headers, message }: Problem): Error {
    const { service, urlSettings } = this.#endpoint
    const reason = `${message} (HTTP ${status})`.trim()
    if (status === 429) return new RateLimited(service, retryAfter(headers.get('retry-after')))
    if (status === 401 || status === 403) return tokenRefused(service, reason)
    if (status < 300 || status === 408 || status >= 500) return new Error(`${service} failed: ${reason}`)
    if (status < 400 || status === 404) {
      return new PermanentFailure(
        `${service} has no API at that address: ${reason}. Check the provider's ${urlSettings}.`,
      )
    }
    return new PermanentFailure(`${service} refused: ${reason}`)
  }

  /** A server or a proxy may repeat the header that it rejects. */
  #quote(message: string): string {
    const token = this.#endpoint.authorization.replace(/^Bearer /, '')
    return truncate(firstLine(message.replaceAll(token, '[token]')), MAX_REASON_LENGTH)
  }
}

export function tokenRefused(service: string, reason: string): PermanentFailure {
  return new PermanentFailure(`${service} refused the token: ${reason}. Check the provider's apiToken.`)
}

export function joinUrl(base: string, path: string): string {
  return `${base.replace(/\/+$/, '')}/${path}`
}
