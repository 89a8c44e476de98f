import { dirname } from 'node:path'
import * as z from 'zod'
import { toDotPath } from 'zod/v4/core'
import { type Config, configSchema } from '../../protocol/config.ts'
import type { JsonObject } from '../json.ts'
import { locateInJsonc, parseJsonc } from '../jsonc.ts'
import { expandPath } from '../paths.ts'
import { didYouMean } from '../suggest.ts'
import { describeIssue, invalid, plainMessages } from '../validation.ts'

type Issue = z.core.$ZodIssue

export interface ParsedConfig {
  /** With defaults filled in and paths made absolute. */
  config: Config
  warnings: string[]
}

export function parseConfigText(text: string, path: string): ParsedConfig {
  return parseConfig(parseJsonc(text, path), path, (keys) => locateInJsonc(text, path, keys))
}

/** Unknown keys are dropped with a warning, except under `knowledge`. `locate` prefixes each message. */
export function parseConfig(
  value: unknown,
  path: string,
  locate: (keys: PropertyKey[]) => string = () => '',
): ParsedConfig {
  const input = structuredClone(value)
  const warnings: string[] = []
  let result = configSchema.safeParse(input, { error: plainMessages, jitless: true })

  for (const issue of result.error?.issues ?? []) {
    if (issue.code !== 'unrecognized_keys' || issue.path[0] === 'knowledge') continue
    const parent = issue.path.reduce(
      (object, key) => (object as JsonObject)[key as string],
      input,
    ) as JsonObject
    for (const key of issue.keys) {
      delete parent[key]
      const keys = [...issue.path, key]
      const suggestion = didYouMean(key, knownKeys(issue))
      warnings.push(`${locate(keys)}${toDotPath(keys)} is not a setting and is ignored.${suggestion}`)
    }
  }
  if (warnings.length > 0) result = configSchema.safeParse(input, { error: plainMessages, jitless: true })

  if (!result.success) {
    const { issues } = result.error
    const problems = issues.map((issue) => `${locate(issue.path)}${describeIssue(issue, 'The config')}.`)
    throw invalid('invalid_config', [...problems, ...warnings].join('\n'), issues)
  }
  return { config: withAbsolutePaths(result.data, dirname(path)), warnings }
}

/** The config's JSON Schema, which a settings form can be built from. */
export function configJsonSchema(): z.core.JSONSchema.JSONSchema {
  return z.toJSONSchema(configSchema, { io: 'input', unrepresentable: 'any' })
}

function knownKeys(issue: Issue): string[] {
  let schema: unknown = configJsonSchema()
  for (const key of issue.path) {
    const { items, properties } = schema as { items?: unknown; properties?: JsonObject }
    schema = (typeof key === 'number' ? items : properties?.[key as string]) ?? {}
  }
  // A provider has one form for each type.
  const forms = (schema as { oneOf?: unknown[] }).oneOf ?? [schema]
  return forms.flatMap((form) => Object.keys((form as { properties?: JsonObject }).properties ?? {}))
}

function withAbsolutePaths(config: Config, configFolder: string): Config {
  for (const project of config.projects) {
    project.repoPath = expandPath(project.repoPath, configFolder)
    if (project.worktreeDir) project.worktreeDir = expandPath(project.worktreeDir, configFolder)
  }
  for (const provider of config.knowledge?.providers ?? []) {
    provider.socketPath = expandPath(provider.socketPath)
    provider.capabilityFile = expandPath(provider.capabilityFile)
  }
  return config
}
