import type * as z from 'zod'
import { SECOND } from '../platform/clock.ts'
import { parseJson } from '../platform/json.ts'
import { requestLocally } from '../platform/local-request.ts'
import { parseReply } from '../platform/validation.ts'
import { firstLine, truncate } from '../protocol/text.ts'
import { discover, type Endpoint, unavailable } from './discovery.ts'
import { type Action, type ActionReply, actionReply, type Project, refusalReply, stateReply } from './wire.ts'

const TIME_LIMIT = 10 * SECOND
const MAX_REPLY_BYTES = 16 * 1024 * 1024

/** Okena, as far as it concerns one repository. Every failure is a `HelmError` with the code `unavailable`. */
export class Okena {
  readonly repoPath: string
  #profile: string | undefined

  /** Ids mean nothing in another profile, so it keeps to the one that it is given or first finds. */
  constructor(repoPath: string, profile?: string) {
    this.repoPath = repoPath
    this.#profile = profile
  }

  get profile(): string {
    this.#profile ??= discover(this.repoPath).profile
    return this.#profile
  }

  /** Without those that are being closed. */
  async projects(signal?: AbortSignal): Promise<Project[]> {
    const { projects } = await this.#call('/v1/state', undefined, stateReply, signal)
    return projects.filter((project) => !project.is_closing)
  }

  /** Never repeated, since an action that got no answer may still have been carried out. */
  act(action: Action, signal?: AbortSignal): Promise<ActionReply> {
    return this.#call('/v1/actions', action, actionReply, signal)
  }

  async #call<Schema extends z.ZodType>(
    path: string,
    action: Action | undefined,
    schema: Schema,
    signal: AbortSignal | undefined,
  ): Promise<z.output<Schema>> {
    const endpoint = discover(this.repoPath, this.#profile)
    this.#profile = endpoint.profile
    const { status, text } = await send(endpoint, path, action, signal)
    if (status === 401) {
      throw unavailable('Okena wants a token, and Helm has none that is valid. Run `okena state` to get one.')
    }
    if (status !== 200) {
      const subject = action?.action ?? path
      const reason = refusalReply.safeParse(parseJson(text)).data?.error ?? text
      throw unavailable(`Okena refused ${subject} (HTTP ${status}): ${truncate(firstLine(reason), 300)}`)
    }
    return parseReply('Okena', schema, parseJson(text), (problem) =>
      unavailable(`${problem} Update Okena or Helm.`),
    )
  }
}

async function send(
  { address, token }: Endpoint,
  path: string,
  action: Action | undefined,
  signal: AbortSignal | undefined,
): Promise<{ status: number; text: string }> {
  const reply = await requestLocally({
    ...address,
    path,
    method: action ? 'POST' : 'GET',
    headers: {
      ...(action && { 'Content-Type': 'application/json' }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: action && JSON.stringify(action),
    timeoutMs: TIME_LIMIT,
    maxBytes: MAX_REPLY_BYTES,
    signal,
  })
  if (!('failure' in reply)) return { status: reply.status, text: reply.bytes.toString() }
  if (reply.failure === 'too_large') throw unavailable("Okena's reply is larger than 16 MiB.")
  if (reply.failure !== 'unreachable') throw unavailable('Okena did not answer in time.')
  const place = 'socketPath' in address ? address.socketPath : `${address.host}:${address.port}`
  throw unavailable(`Okena can't be reached at ${place} (${reply.reason}). Is it running?`)
}
