import { setTimeout as delay } from 'node:timers/promises'
import type { HelmClient } from '../protocol/client.ts'
import { isUnreachable } from '../protocol/errors.ts'
import { type ClientOptions, connect, explicitUrl } from './connection.ts'
import { findRunningDaemon } from './service/running.ts'

const RETRY_PAUSE_MS = 250

export async function connectOrStart(options: ClientOptions): Promise<HelmClient> {
  return connect(await findOrStart(options))
}

/** Adds Helm's address, and starts it if it has to. One that was given may be a tunnel's, so nothing starts behind it. */
export async function findOrStart(options: ClientOptions): Promise<ClientOptions> {
  if (explicitUrl(options)) return options
  const { daemon } =
    (await findRunningDaemon(options)) ?? (await (await import('./service/start.ts')).startOnDemand())
  return { ...options, url: daemon.url }
}

/** The address that was given, else that of the Helm that runs. It starts none. */
export async function findUrl(options: ClientOptions): Promise<string | undefined> {
  return explicitUrl(options) ?? (await findRunningDaemon(options))?.daemon.url
}

/** Goes on asking while the daemon is away, as during a restart. */
export async function untilAnswered<Answer>(ask: () => Promise<Answer>, limitMs = Infinity): Promise<Answer> {
  const giveUpAt = performance.now() + limitMs
  for (;;) {
    try {
      return await ask()
    } catch (error) {
      if (!isUnreachable(error) || performance.now() > giveUpAt) throw error
      await delay(RETRY_PAUSE_MS)
    }
  }
}
