// Reads a project's skill files up to where YAML begins, so that a hook can do it without a parser.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { isFolder } from '../../platform/files.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { SKILL_LIMITS, type SkillProblem, type SkillScope } from '../../protocol/skills.ts'
import { namesIn, readEditedFile } from '../store/files.ts'
import { configPath, type Helix, SCOPES, skillPath, skillsFolder } from '../store/helix.ts'
import { type SkillParts, splitSkill } from './skill-text.ts'

export interface Sources {
  configVersion: string
  /** A project's skill hides a global one of the same name. */
  files: (SkillParts & { scope: SkillScope })[]
  problems: SkillProblem[]
}

export function readSources(helix: Helix): Sources {
  const problems: SkillProblem[] = []
  const scopes = new Map<string, SkillScope>()
  for (const scope of SCOPES) {
    for (const name of skillFoldersIn(skillsFolder(helix, scope), problems)) {
      if (!scopes.has(name)) scopes.set(name, scope)
    }
  }
  if (scopes.size > SKILL_LIMITS.skills) {
    const message = `There are ${scopes.size} skills, and only the first ${SKILL_LIMITS.skills} are loaded.`
    problems.push({ severity: 'error', message })
  }

  const files = [...scopes].slice(0, SKILL_LIMITS.skills).flatMap(([name, scope]) => {
    try {
      return [{ ...readParts(skillPath(helix, scope, name)), scope }]
    } catch (error) {
      problems.push({ severity: 'error', message: messageOf(error) })
      return []
    }
  })
  return { configVersion: configVersionOf(helix), files, problems }
}

/** Changes whenever a `config.yaml` does. */
export function configVersionOf(helix: Helix): string {
  return SCOPES.map((scope) => versionOf(configPath(helix, scope))).join('\n')
}

function readParts(path: string): SkillParts {
  const text = readEditedFile(path)
  if (text === null) throw new HelmError('not_found', `${path} is missing. Write it, or remove its folder.`)
  return splitSkill(text, path)
}

function skillFoldersIn(folder: string, problems: SkillProblem[]): string[] {
  const names = namesIn(folder)
  for (const name of names.filter((name) => /(?<!^README)\.md$/i.test(name))) {
    const message = `${join(folder, name)} is not loaded. A skill is a folder with a SKILL.md in it.`
    problems.push({ severity: 'warning', message })
  }
  return names.filter((name) => isFolder(join(folder, name)))
}

function versionOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    return stats ? `${path} ${stats.ino} ${stats.size} ${stats.ctimeMs}` : `${path} missing`
  } catch {
    return `${path} unreadable`
  }
}
