import { join } from 'node:path'
import { BUILD_ID } from '../../platform/build-info.ts'
import type { Skill, SkillProblem, SkillsConfig } from '../../protocol/skills.ts'
import { readJsonFile, writeQuickly } from '../store/files.ts'
import { cacheFolder, type Helix } from '../store/helix.ts'
import type { FrontMatter } from './skill-file.ts'
import type { SkillParts } from './skill-text.ts'
import { configVersionOf, readSources, type Sources } from './sources.ts'

/** All that people have written for a project, parsed. What has an error is left out. */
export interface Catalog {
  config: SkillsConfig
  /** By name. */
  skills: Skill[]
  problems: SkillProblem[]
}

/** What a project's YAML came to. It is cached, since loading a parser would double the time that a hook takes. */
export interface ParsedYaml {
  settings: Omit<Catalog, 'skills'> & { version: string }
  /** By `keyOf` its file. */
  frontMatters: Record<string, FrontMatter | { error: string }>
}

const cachePath = (helix: Helix): string => join(cacheFolder(helix), 'catalog.json')

/** Null once some YAML has changed. An edit of a skill's instructions changes none. */
export function readCachedCatalog(helix: Helix): Catalog | null {
  const sources = readSources(helix)
  const parsed = readParsedYaml(helix)
  return parsed && covers(parsed, sources) ? assembleCatalog(sources, parsed) : null
}

/** For a hook that needs no skill, and so reads none. */
export function readCachedConfig(helix: Helix): SkillsConfig | null {
  const settings = readParsedYaml(helix)?.settings
  return settings?.version === configVersionOf(helix) ? settings.config : null
}

export function keyOf({ path, head }: SkillParts): string {
  return `${path}\n${head}`
}

export function covers({ settings, frontMatters }: ParsedYaml, { configVersion, files }: Sources): boolean {
  return settings.version === configVersion && files.every((file) => keyOf(file) in frontMatters)
}

export function assembleCatalog(sources: Sources, { settings, frontMatters }: ParsedYaml): Catalog {
  const problems = [...settings.problems, ...sources.problems]
  const skills: Skill[] = []
  for (const file of sources.files) {
    const frontMatter = frontMatters[keyOf(file)] ?? { error: `${file.path} has not been parsed.` }
    if ('error' in frontMatter) {
      problems.push({ severity: 'error', message: frontMatter.error })
      continue
    }
    const { warnings, ...fields } = frontMatter
    skills.push({ ...fields, scope: file.scope, path: file.path, body: file.body })
    for (const message of warnings) problems.push({ severity: 'warning', message })
  }
  skills.sort((one, other) => (one.name < other.name ? -1 : 1))
  return { config: settings.config, skills, problems }
}

/** Null where another build of Helm wrote it, or none did. */
export function readParsedYaml(helix: Helix): ParsedYaml | null {
  const cached = readJsonFile<{ build: string; parsed: ParsedYaml }>(cachePath(helix))
  return cached?.build === BUILD_ID ? cached.parsed : null
}

export function cacheParsedYaml(helix: Helix, parsed: ParsedYaml): void {
  try {
    writeQuickly(cachePath(helix), JSON.stringify({ build: BUILD_ID, parsed }))
  } catch {
    // On a full or read-only disk the files are parsed each time.
  }
}
