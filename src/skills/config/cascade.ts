import { isObject } from '../../platform/json.ts'
import { didYouMean } from '../../platform/suggest.ts'
import { messageOf } from '../../protocol/errors.ts'
import { SIGNAL_NAMES, type SkillProblem, type SkillScope, type SkillsConfig } from '../../protocol/skills.ts'
import { truncate } from '../../protocol/text.ts'
import { readEditedFile } from '../store/files.ts'
import { configPath, type Helix, SCOPES } from '../store/helix.ts'
import { YamlSource } from '../store/yaml-source.ts'
import { findSetting, SETTINGS, type SettingValue } from './settings.ts'

export interface ResolvedSetting {
  key: string
  value: SettingValue
  source: SkillScope | 'default'
}

export interface ResolvedConfig {
  config: SkillsConfig
  settings: ResolvedSetting[]
  problems: SkillProblem[]
}

/** The project's value, else the global one, else the default. A bad value is reported and passed over. */
export function resolveConfig(helix: Helix): ResolvedConfig {
  const problems: SkillProblem[] = []
  const layers = SCOPES.map((scope) => ({
    scope,
    values: readValues(configPath(helix, scope), problems),
  }))
  const settings = Object.entries(SETTINGS).map(([key, { fallback }]): ResolvedSetting => {
    const layer = layers.find(({ values }) => values.has(key))
    return { key, value: layer?.values.get(key) ?? fallback, source: layer?.scope ?? 'default' }
  })
  const config = nest(settings)
  if (SIGNAL_NAMES.every((name) => config.score_weights[name] === 0)) {
    const message = `${configPath(helix, 'project')}: all score_weights are 0, so the signals count equally.`
    problems.push({ severity: 'warning', message })
  }
  return { config, settings, problems }
}

export function describeUnknownKey(key: string): string {
  return `${key} is not a setting.${didYouMean(key, Object.keys(SETTINGS))}`
}

function isSection(key: string): boolean {
  return Object.keys(SETTINGS).some((known) => known.startsWith(`${key}.`))
}

function readValues(path: string, problems: SkillProblem[]): Map<string, SettingValue> {
  const values = new Map<string, SettingValue>()

  function visit(source: YamlSource, keys: string[], value: unknown): void {
    const key = keys.join('.')
    const report = (severity: SkillProblem['severity'], problem: string): void =>
      void problems.push({ severity, message: source.describe(keys, problem) })
    const setting = findSetting(key)
    if (value === null) return
    if (setting?.accepts(value)) values.set(key, value as SettingValue)
    else if (setting)
      report('error', `${key} must be ${setting.expected}, not ${truncate(JSON.stringify(value), 40)}.`)
    else if (keys.length > 0 && !isSection(key)) report('warning', describeUnknownKey(key))
    else if (!isObject(value)) report('error', `${key || 'The file'} must be a map of keys and values.`)
    else for (const [name, inner] of Object.entries(value)) visit(source, [...keys, name], inner)
  }

  try {
    const source = new YamlSource(path, readEditedFile(path) ?? '')
    visit(source, [], source.value)
  } catch (error) {
    problems.push({ severity: 'error', message: messageOf(error) })
  }
  return values
}

function nest(settings: ResolvedSetting[]): SkillsConfig {
  const config: Record<string, unknown> = {}
  for (const { key, value } of settings) {
    const [first = '', second] = key.split('.')
    config[first] = second ? { ...(config[first] as object), [second]: value } : value
  }
  return config as unknown as SkillsConfig
}
