import * as z from 'zod'
import { nameOfLength, webAddress } from './fields.ts'
import { WEBHOOK_FORMATS } from './notifications.ts'

const MAX_ALLOWED_USERS = 50

const address = webAddress.trim().max(2_000)

/** An id is often copied with quotes around it. */
const telegramId = z.preprocess(
  (value) => (typeof value === 'string' && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value),
  z.int('must be a numeric Telegram id, not a name'),
)

/** One id, a list, or text with commas between. */
function asList(value: unknown): unknown[] {
  return typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : [value].flat()
}

export const notificationsSchema = z.strictObject({
  desktop: z
    .strictObject({
      enabled: z.boolean().default(true).describe('Notify on this machine while no window of Helm does.'),
    })
    .prefault({}),
  webhook: z
    .strictObject({
      url: address.optional().describe('Gets a POST for each notice.'),
      secret: z.string().min(1).max(500).optional().describe('Signs each request with HMAC-SHA256.'),
      format: z.enum(WEBHOOK_FORMATS).default('json').describe('How the body is laid out.'),
    })
    .prefault({}),
})

export const telegramSchema = z.strictObject({
  enabled: z.boolean().default(false).describe('Allow the bot to run.'),
  autoStart: z.boolean().default(false).describe('Start the bot with Helm.'),
  botToken: z
    .string()
    .trim()
    .max(200)
    .regex(/^(\d+:[\w-]+)?$/, "must be the token from @BotFather: the bot's number, a colon and a key")
    .default('')
    .describe('The token from @BotFather.'),
  chatId: telegramId.nullable().default(null).describe('The one chat that the bot works in.'),
  allowedUserIds: z
    .preprocess(asList, z.array(telegramId).max(MAX_ALLOWED_USERS))
    .default([])
    .describe('The users whom the bot obeys.'),
  instanceName: nameOfLength(50).default('Home').describe("Put before each topic's name."),
  notifyOnComplete: z
    .boolean()
    .default(true)
    .describe("Tell when a terminal's agent has completed its work."),
  notifyOnIdle: z.boolean().default(true).describe("Tell when a terminal's agent goes idle."),
  notifyOnError: z
    .boolean()
    .default(true)
    .describe("Tell when a terminal's agent waits at a dialog or reports an error."),
  apiRoot: address
    .regex(/^[^@?#]*$/, 'must have no login, query or fragment')
    .default('https://api.telegram.org')
    .describe('For a Bot API server of your own.'),
})

export type WebhookConfig = z.output<typeof notificationsSchema>['webhook']
export type TelegramConfig = z.output<typeof telegramSchema>

export interface ChannelSettings {
  desktop: { enabled: boolean }
  webhook: WebhookConfig
  telegram: TelegramConfig
}
