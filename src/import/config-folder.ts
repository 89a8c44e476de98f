import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { PlanFile } from '../planning/import/plan-files.ts'
import { ifExists, isFolder } from '../platform/files.ts'
import { holdsSetup } from '../protocol/config-import.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { assertImportFits, pickPlanFiles } from '../protocol/plan-import.ts'
import { LIMITS } from '../protocol/values.ts'
import { PROFILE_FILE, RECORD_FILES, Setup } from '../terminals/cli-types/setup.ts'
import { YamlFile } from '../terminals/cli-types/yaml-file.ts'

export interface ProfileFile {
  /** Its name without the ending. */
  key: string
  path: string
}

/** The config folder of an earlier set-up. It is only read. As on Windows, its files' names may be in any letter case. */
export class ConfigFolder {
  readonly path: string

  constructor(given: string) {
    if (!isFolder(given)) {
      throw new HelmError('invalid_input', `${given} is not a folder. Name one that exists.`)
    }
    const inner = entryIn(given, 'config')
    const isWrapped = inner && isFolder(inner) && (holdsSetup(namesIn(inner)) || !holdsSetup(namesIn(given)))
    this.path = isWrapped ? inner : given
  }

  get holdsSetup(): boolean {
    return holdsSetup(namesIn(this.path))
  }

  profileFiles(): ProfileFile[] {
    const folder = entryIn(this.path, 'profiles')
    const files = (folder ? namesIn(folder) : []).flatMap((name) => {
      const [, key] = /^([^.].*)\.ya?ml$/i.exec(name) ?? []
      return key && folder ? [{ key, path: join(folder, name) }] : []
    })
    if (files.length <= LIMITS.profiles) return files
    throw new HelmError(
      'too_large',
      `${folder} has more than ${LIMITS.profiles} profiles, which is all that Helm can have.`,
    )
  }

  /** Null when there is none. */
  read(name: string): YamlFile | null {
    const path = entryIn(this.path, name) ?? entryIn(this.path, name.replace(/yaml$/, 'yml'))
    return path ? readYaml(path) : null
  }

  /** A profile's file, together with those that all profiles share. */
  readSetup(profile: ProfileFile | null): Setup {
    return new Setup(this.path, (name) => {
      if (name in RECORD_FILES) return null
      return profile && name === PROFILE_FILE ? readYaml(profile.path) : this.read(name)
    })
  }

  readPlanFiles(): PlanFile[] {
    const plans = entryIn(this.path, 'plans')
    const folders = [this.path, plans, plans && entryIn(plans, 'incoming'), entryIn(this.path, 'incoming')]
    const names = folders
      .flatMap((folder) => (folder ? namesIn(folder).map((name) => join(folder, name)) : []))
      .map((path) => path.slice(this.path.length + 1))
      // Beside a set-up, a loose .json file is no plan.
      .filter((name) => !this.holdsSetup || /^plan/i.test(name))
    const paths = pickPlanFiles(names).map((name) => join(this.path, name))
    const files = paths.map((path) => ({ path, stats: statSync(path) })).filter(({ stats }) => stats.isFile())
    assertImportFits(files.map(({ stats }) => stats.size))
    return files.map(({ path }) => ({ name: path, bytes: explaining(path, () => readFileSync(path)) }))
  }
}

function readYaml(path: string): YamlFile | null {
  return explaining(path, () => YamlFile.read(path))
}

function namesIn(folder: string): string[] {
  return explaining(folder, () => ifExists(() => readdirSync(folder)) ?? []).sort()
}

function entryIn(folder: string, name: string): string | null {
  const found = namesIn(folder).find((other) => other.toLowerCase() === name)
  return found === undefined ? null : join(folder, found)
}

function explaining<Result>(path: string, read: () => Result): Result {
  try {
    return read()
  } catch (error) {
    if (error instanceof HelmError) throw error
    throw new HelmError('invalid_input', `${path} can't be read (${messageOf(error)}).`, { file: path })
  }
}
