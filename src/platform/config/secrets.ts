import type { Config } from '../../protocol/config.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { ChannelSettings } from '../../protocol/notify-config.ts'
import { allProviders, type ProviderConfig } from '../../protocol/provider-config.ts'
import { providerIdOf } from '../../protocol/values.ts'
import { isObject, type JsonObject } from '../json.ts'

export const REDACTED = '********'

const KNOWLEDGE_SECRETS = ['socketPath', 'capabilityFile'] as const
/** Whoever knows a Slack or ntfy address can post to it. */
const WEBHOOK_SECRETS = ['url', 'secret'] as const

export function secretsIn(config: Config): string[] {
  const knowledge = config.knowledge?.providers.flatMap((provider) =>
    KNOWLEDGE_SECRETS.map((key) => provider[key]),
  )
  return [...providersWithToken(config).map(({ apiToken }) => apiToken), ...(knowledge ?? [])]
}

export function redact(config: Config): Config {
  const copy = structuredClone(config)
  for (const provider of providersWithToken(copy)) provider.apiToken = REDACTED
  for (const provider of copy.knowledge?.providers ?? []) {
    for (const key of KNOWLEDGE_SECRETS) provider[key] = REDACTED
  }
  return copy
}

/** Hides the secrets that only the MCP server, the notification channels and the workers' link read. */
export function withoutOwnSecrets(config: Config): Config {
  const { mcp, notifications, telegram, workers } = config
  const webhook = { ...notifications.webhook }
  for (const key of WEBHOOK_SECRETS) if (webhook[key]) webhook[key] = REDACTED
  return {
    ...config,
    mcp: { ...mcp, authToken: mcp.authToken && REDACTED },
    notifications: { ...notifications, webhook },
    telegram: { ...telegram, botToken: telegram.botToken && REDACTED },
    workers: { ...workers, ...(workers.redis && { redis: REDACTED }) },
  }
}

export function channelSecretsIn({ webhook, telegram }: ChannelSettings): string[] {
  return [telegram.botToken, ...WEBHOOK_SECRETS.map((key) => webhook[key])].flatMap((secret) => secret || [])
}

/** Puts the stored secret wherever a submitted config holds the redaction string. */
export function restoreSecrets(submitted: unknown, stored: Config): unknown {
  if (!isObject(submitted)) return submitted
  const copy = structuredClone(submitted)
  for (const provider of [copy.provider, copy.providers].flat().filter(isObject)) {
    const id = provider.id ?? provider.type
    const match = providersWithToken(stored).find((candidate) => providerIdOf(candidate) === id)
    restore(provider, 'apiToken', match?.apiToken, `provider "${id}"`)
  }

  const providers = isObject(copy.knowledge) ? copy.knowledge.providers : undefined
  for (const provider of Array.isArray(providers) ? providers.filter(isObject) : []) {
    const match = stored.knowledge?.providers.find(({ id }) => id === provider.id)
    for (const key of KNOWLEDGE_SECRETS) {
      restore(provider, key, match?.[key], `knowledge provider "${provider.id}"`)
    }
  }
  if (isObject(copy.mcp)) restore(copy.mcp, 'authToken', stored.mcp.authToken || undefined, 'MCP server')
  if (isObject(copy.telegram)) {
    restore(copy.telegram, 'botToken', stored.telegram.botToken || undefined, 'Telegram bot')
  }
  if (isObject(copy.workers)) restore(copy.workers, 'redis', stored.workers.redis, 'setting workers')
  const webhook = isObject(copy.notifications) ? copy.notifications.webhook : undefined
  if (isObject(webhook)) {
    for (const key of WEBHOOK_SECRETS) restore(webhook, key, stored.notifications.webhook[key], 'webhook')
  }
  return copy
}

function providersWithToken(config: Config): Extract<ProviderConfig, { apiToken: string }>[] {
  return allProviders(config).filter((provider) => 'apiToken' in provider)
}

function restore(target: JsonObject, key: string, stored: string | undefined, owner: string): void {
  if (target[key] !== REDACTED) return
  if (stored === undefined) {
    throw new HelmError('invalid_config', `The ${owner} has no stored ${key} to keep. Send the real value.`)
  }
  target[key] = stored
}
