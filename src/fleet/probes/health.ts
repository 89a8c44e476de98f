import { request } from 'node:https'
import type { TLSSocket } from 'node:tls'
import { DAY, SECOND } from '../../platform/clock.ts'
import { codeOf, messageOf } from '../../protocol/errors.ts'
import { firstLine } from '../../protocol/text.ts'
import { siteOf } from './domain.ts'

export interface Certificate {
  /** Whole days; negative once it has expired. */
  daysLeft: number
  /** Why a browser would refuse it. */
  problem: string | null
}

export interface Health {
  /** The reply to `GET`, without following a redirect. */
  reply: { status: number; latencyMs: number } | { error: string }
  /** Known as soon as the handshake is over, so also for a site that then fails to answer. */
  certificate: Certificate | null
}

const TIME_LIMIT = 10 * SECOND

const EXPLANATIONS: Record<string, string> = {
  CERT_HAS_EXPIRED: 'expired',
  CERT_NOT_YET_VALID: 'not valid yet',
  DEPTH_ZERO_SELF_SIGNED_CERT: 'self-signed',
  ERR_TLS_CERT_ALTNAME_INVALID: 'for another name',
  SELF_SIGNED_CERT_IN_CHAIN: 'untrusted issuer',
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: 'untrusted issuer',
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: 'untrusted issuer or incomplete chain',
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'connection reset',
  ENOTFOUND: 'no such name',
  EAI_AGAIN: 'the name could not be looked up',
  EPROTO: 'the TLS handshake failed',
}

export function checkHealth(domain: string, signal: AbortSignal, timeoutMs = TIME_LIMIT): Promise<Health> {
  return new Promise((resolve) => {
    const began = performance.now()
    let certificate: Certificate | null = null
    // A bad certificate is what this reports, so it must get past one. The request carries nothing secret.
    const call = request(siteOf(domain), { agent: false, rejectUnauthorized: false, signal })
    const deadline = setTimeout(() => finish({ error: `no answer in ${timeoutMs / SECOND} s` }), timeoutMs)

    function finish(reply: Health['reply']): void {
      clearTimeout(deadline)
      resolve({ reply, certificate })
      call.destroy()
    }

    call.on('socket', (socket) =>
      socket.once('secureConnect', () => {
        certificate = certificateOf(socket as TLSSocket)
      }),
    )
    call.on('response', ({ statusCode = 0 }) =>
      finish({ status: statusCode, latencyMs: Math.round(performance.now() - began) }),
    )
    call.on('error', (error) =>
      finish({
        error: EXPLANATIONS[codeOf(error) ?? ''] ?? (firstLine(messageOf(error)) || `${codeOf(error)}`),
      }),
    )
    call.end()
  })
}

function certificateOf(socket: TLSSocket): Certificate {
  const refusal = String(socket.authorizationError)
  return {
    daysLeft: Math.floor((Date.parse(socket.getPeerCertificate().valid_to) - Date.now()) / DAY),
    problem: socket.authorized ? null : (EXPLANATIONS[refusal] ?? refusal),
  }
}
