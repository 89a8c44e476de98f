import type { IncomingMessage } from 'node:http'
import { isIP } from 'node:net'
import { hostname } from 'node:os'
import { HelmError } from '../../protocol/errors.ts'
import { isLoopbackHost } from '../../protocol/values.ts'

/** The extension calls from its own origin, and from the tracker's page. Either still needs its token. */
const EXTENSION_ORIGINS = /^(chrome-extension:\/\/[a-z0-9]+|https:\/\/clientcare\.eu\.contember\.cloud)$/

/** A page can point a name of its own at 127.0.0.1, so only names that it can't own are answered. */
export function checkHost(request: IncomingMessage, configuredHost: string): void {
  const header = request.headers.host ?? ''
  const name = /^(\[[^\]]+\]|[^:]+)(:\d+)?$/.exec(header)?.[1]?.toLowerCase() ?? ''
  if (isLoopbackHost(name)) return
  const isOwnName = [configuredHost, hostname()].some((own) => own.toLowerCase() === name)
  if (!isLoopbackHost(configuredHost) && (isOwnName || isIP(name.replace(/^\[|\]$/g, '')))) return
  throw new HelmError('forbidden', `Helm does not answer to the host "${header}". Use localhost.`)
}

/** No other page is trusted, not even one on localhost. */
export function checkOrigin(request: IncomingMessage): void {
  const { origin, host } = request.headers
  if (origin === undefined || origin === `http://${host}` || EXTENSION_ORIGINS.test(origin)) return
  throw new HelmError('forbidden', `Pages from ${origin} may not call Helm.`)
}

/** A browser runs as the user too, and sends no Origin for an image or a link. It does say who asked. */
export function comesFromPage({ headers }: IncomingMessage): boolean {
  return headers.origin !== undefined || (headers['sec-fetch-site'] ?? 'none') !== 'none'
}
