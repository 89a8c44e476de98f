// What settings.yaml becomes.
import { isDeepStrictEqual } from 'node:util'
import * as z from 'zod'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { type Config, configSchema } from '../protocol/config.ts'
import { SAFE_TOKEN_CHARACTERS } from '../protocol/mcp.ts'
import { telegramSchema } from '../protocol/notify-config.ts'
import { parseNode, respell, shapeOf } from '../terminals/cli-types/shape.ts'
import { keyOf, type YamlFile } from '../terminals/cli-types/yaml-file.ts'
import type { ConfigFolder } from './config-folder.ts'
import type { Findings } from './findings.ts'

const folders = z.array(z.string()).default([])

const settingsFile = z.object({
  activeProfile: z.string().optional(),
  hapticFeedback: z.boolean().optional(),
  notifications: z.boolean().optional(),
  mcp: configSchema.shape.mcp.unwrap().optional(),
  // The token is sent to no server that the folder names.
  telegram: telegramSchema.omit({ apiRoot: true }).optional(),
  sorting: z
    .object({
      sessions: z.object({ field: z.string().optional(), direction: z.string().optional() }).optional(),
    })
    .optional(),
  sessionGroups: z.object({ order: folders, collapsed: folders, bookmarked: folders }).optional(),
})

export type Settings = z.output<typeof settingsFile>

/** One key of settings.yaml, as a change to Helm's config. */
export interface ConfigChange {
  key: string
  apply(config: Config): void
  note?: string | false
}

/** A key that is wrong costs only itself. */
export function readSettings(folder: ConfigFolder, findings: Findings): Settings {
  const file = findings.attempt(() => readFile(folder, findings))
  if (!file) return {}
  const entries = Object.entries(settingsFile.shape).map(([key, schema]: [string, z.ZodType]) => {
    const node = file.pairIn(file.map(), key)?.value
    return [key, findings.attempt(() => parseNode(file, schema, node, [key]))]
  })
  for (const key of (file.map()?.items ?? []).map(keyOf).filter((other) => !(other in settingsFile.shape))) {
    findings.note(`Left out ${key.toLowerCase()} of settings.yaml: Helm has no such setting.`)
  }
  return Object.fromEntries(entries)
}

function readFile(folder: ConfigFolder, findings: Findings): YamlFile | null {
  const file = folder.read('settings.yaml')
  if (file) findings.note(...respell(file, file.map(), shapeOf(settingsFile)))
  return file
}

/** Those that are not among the `applied` keys, and change something but nothing that the user has set in Helm. */
export function configChanges(
  settings: Settings,
  applied: string[],
  config: ConfigFile,
  findings: Findings,
): ConfigChange[] {
  const usual = configSchema.parse({})
  const wouldChange = (before: Config, { apply }: ConfigChange): boolean => {
    const after = structuredClone(before)
    apply(after)
    return !isDeepStrictEqual(before, after)
  }
  return changesOf(settings).filter((change) => {
    if (applied.includes(change.key) || !wouldChange(usual, change) || !wouldChange(config.current, change)) {
      return false
    }
    const section = change.key === 'mcp' || change.key === 'telegram' ? change.key : null
    // Half of each would send one bot's messages to the other's chat.
    if (!section || isDeepStrictEqual(config.current[section], usual[section])) return true
    findings.note(`Helm keeps its own ${section} settings.`)
    return false
  })
}

function changesOf({ hapticFeedback, notifications, mcp, telegram }: Settings): ConfigChange[] {
  const changes: ConfigChange[] = []
  if (hapticFeedback) {
    changes.push({ key: 'hapticFeedback', apply: ({ gamepad }) => Object.assign(gamepad, { haptics: true }) })
  }
  if (notifications === false) {
    changes.push({
      key: 'notifications',
      apply: (config) => Object.assign(config.notifications.desktop, { enabled: false }),
    })
  }
  if (mcp) {
    const enabled = mcp.enabled && mcp.authToken.length >= SAFE_TOKEN_CHARACTERS
    changes.push({
      key: 'mcp',
      apply: (config) => Object.assign(config.mcp, mcp, { enabled }),
      note:
        mcp.enabled &&
        !enabled &&
        "MCP's own port is off, since its token is short. Settings, MCP makes a new one.",
    })
  }
  if (telegram) {
    changes.push({
      key: 'telegram',
      apply: (config) => Object.assign(config.telegram, telegram, { enabled: false }),
      note:
        telegram.enabled &&
        'Telegram is off, since a bot can be run by only one program. Stop the other, and run `helm config set telegram.enabled true`.',
    })
  }
  return changes
}
