import { get as httpGet, type IncomingMessage } from 'node:http'
import { get as httpsGet } from 'node:https'
import { isIP } from 'node:net'
import { SECOND } from '../../platform/clock.ts'
import { PermanentFailure } from '../../platform/failures.ts'
import { messageOf } from '../../protocol/errors.ts'
import type { TaskAttachment } from '../../protocol/items.ts'
import { isPublicAddress, lookupPublic, notPublic } from './public-address.ts'
import { readAtMost } from './read-at-most.ts'

const MAX_REDIRECTS = 5

interface DownloadOptions {
  /** The user chose it, so it may be on a private network or plain http. */
  trackerOrigin?: string
  /** Goes to this origin and no other. */
  login?: { origin: string; authorization: string }
  maxBytes: number
  timeoutMs: number
}

/** Whoever wrote the task chose the address, so it must not lead to this machine or its network. */
export async function downloadAttachment(
  attachment: TaskAttachment,
  options: DownloadOptions,
): Promise<Buffer> {
  const signal = AbortSignal.timeout(options.timeoutMs)
  try {
    return await follow(new URL(attachment.url), options, signal)
  } catch (error) {
    const reason = signal.aborted ? `it took more than ${options.timeoutMs / SECOND} s` : messageOf(error)
    const Failure = error instanceof PermanentFailure ? PermanentFailure : Error
    throw new Failure(`Could not download ${attachment.name}: ${reason}.`)
  }
}

async function follow(start: URL, options: DownloadOptions, signal: AbortSignal): Promise<Buffer> {
  let url = start
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await open(url, options, signal)
    const { statusCode: status = 0, headers } = response
    if (status === 200) return readAtMost(response, options.maxBytes)
    response.destroy()
    const isRedirect = status >= 300 && status < 400
    if (!isRedirect || !headers.location) throw new Error(`${url.host} answered HTTP ${status}`)
    url = new URL(headers.location, url)
  }
  throw new PermanentFailure(`it redirects more than ${MAX_REDIRECTS} times`)
}

function open(url: URL, options: DownloadOptions, signal: AbortSignal): Promise<IncomingMessage> {
  const { trackerOrigin, login } = options
  const isTracker = url.origin === trackerOrigin
  if (!isTracker) requirePublicHttps(url)
  const headers = {
    'user-agent': 'Helm',
    ...(url.origin === login?.origin && { authorization: login.authorization }),
  }
  const get = url.protocol === 'https:' ? httpsGet : httpGet
  return new Promise((resolve, reject) => {
    // Without an agent, no socket that was opened unchecked is used again.
    const settings = { headers, signal, agent: false, lookup: isTracker ? undefined : lookupPublic }
    get(url, settings, resolve).on('error', reject)
  })
}

function requirePublicHttps(url: URL): void {
  if (url.protocol !== 'https:') throw new PermanentFailure('its address is not https')
  // A host that is already an IP address is never looked up.
  const host = url.hostname.replace(/^\[|\]$/g, '')
  if (isIP(host) && !isPublicAddress(host)) throw notPublic(host)
}
