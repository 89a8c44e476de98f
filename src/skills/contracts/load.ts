import { messageOf } from '../../protocol/errors.ts'
import { resolveConfig } from '../config/cascade.ts'
import type { Helix } from '../store/helix.ts'
import {
  assembleCatalog,
  type Catalog,
  cacheParsedYaml,
  covers,
  keyOf,
  type ParsedYaml,
  readParsedYaml,
} from './catalog.ts'
import { parseFrontMatter } from './skill-file.ts'
import type { SkillParts } from './skill-text.ts'
import { readSources } from './sources.ts'

/** The project's config and skills. A file with an error is reported in `problems` and stops no other. */
export function loadCatalog(helix: Helix): Catalog {
  // The config's version is taken before its text, so that an edit in between is noticed next time.
  const sources = readSources(helix)
  const known = readParsedYaml(helix)
  if (known && covers(known, sources)) return assembleCatalog(sources, known)

  const { configVersion, files } = sources
  const parsed: ParsedYaml = {
    settings:
      known?.settings.version === configVersion ? known.settings : parseSettings(helix, configVersion),
    frontMatters: Object.fromEntries(
      files.map((file) => [keyOf(file), known?.frontMatters[keyOf(file)] ?? tryFrontMatter(file)]),
    ),
  }
  cacheParsedYaml(helix, parsed)
  return assembleCatalog(sources, parsed)
}

function parseSettings(helix: Helix, version: string): ParsedYaml['settings'] {
  const { config, problems } = resolveConfig(helix)
  return { config, problems, version }
}

function tryFrontMatter(file: SkillParts): ParsedYaml['frontMatters'][string] {
  try {
    return parseFrontMatter(file)
  } catch (error) {
    return { error: messageOf(error) }
  }
}
