import * as z from 'zod'
import type { Feature } from '../../platform/feature.ts'
import { createRoutes, readBody, reply } from '../../platform/http.ts'
import type { Log } from '../../platform/log.ts'
import { parseKey } from '../../protocol/keys.ts'
import { osascript } from './osascript.ts'
import { VoiceKeys } from './voice-keys.ts'
import { xdotool } from './xdotool.ts'

const keyRequest = z.strictObject({
  key: z
    .string()
    .max(100)
    .transform((written, context) => {
      const key = parseKey(written)
      if (!key) context.addIssue('must be a key such as F9, Space or Ctrl+Alt')
      return key ?? z.NEVER
    }),
})

/** The desktop's keys, for a gamepad's voice bindings. */
export function createVoice({ log }: { log: Log }): Feature {
  const tool = process.platform === 'darwin' ? osascript : xdotool
  const keys = new VoiceKeys(tool, log)
  const routes = createRoutes()

  /** Tell whether Helm can press the desktop's keys. */
  routes.get('/voice-keys', (context) => reply(context, tool.status()))
  for (const action of ['tap', 'hold', 'release'] as const) {
    /**
     * - tap: Tap a key on the desktop.
     * - hold: Hold a key down.
     * - release: Release a held key.
     */
    routes.post(`/voice-keys/${action}`, async (context) => {
      const { key } = await readBody(context, keyRequest)
      await keys[action](key)
      return reply(context, { isHeld: action === 'hold' })
    })
  }
  return { routes, start() {} }
}
