import * as z from 'zod'
import { createRoutes, type Routes, readBody, reply } from '../platform/http.ts'
import { HelmError } from '../protocol/errors.ts'
import { CHANNEL_NAMES, type NotificationStatus } from '../protocol/notifications.ts'
import type { Desktop } from './desktop.ts'
import type { Notifier } from './notifier.ts'
import type { Telegram } from './telegram/telegram.ts'

const testRequest = z.strictObject({ channel: z.enum(CHANNEL_NAMES).optional() })

interface Dependencies {
  notifier: Notifier
  desktop: Desktop
  telegram: Telegram
  status(): NotificationStatus
}

export function notifyRoutes({ notifier, desktop, telegram, status }: Dependencies): Routes {
  const routes = createRoutes()

  /** Read the state of each channel. */
  routes.get('/notifications', (context) => reply(context, status()))

  /** Send a test on one channel, or on all that are on. */
  routes.post('/notifications/test', async (context) => {
    const { channel } = await readBody(context, testRequest)
    const turnedOn = status().channels.flatMap(({ name, state }) => (state === 'off' ? [] : [name]))
    const names = channel ? [channel] : turnedOn
    if (names.length === 0) {
      throw new HelmError('wrong_state', 'Every channel is off. `helm notify` shows how to turn each on.')
    }
    return reply(
      context,
      await Promise.all(names.map((name) => notifier.test(name, context.get('profileId')))),
    )
  })

  /** Start the Telegram bot. */
  routes.post('/notifications/telegram/start', async (context) => {
    await telegram.startBot()
    return reply(context, status())
  })

  /** Stop the Telegram bot. */
  routes.post('/notifications/telegram/stop', (context) => {
    telegram.stopBot()
    return reply(context, status())
  })

  /** Claim a notice, so that only one window shows it. */
  routes.post('/notifications/:id/claim', (context) =>
    reply(context, { isClaimed: desktop.claim(context.req.param('id')) }),
  )

  return routes
}
