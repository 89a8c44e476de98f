import { join } from 'node:path'
import { baseBranchOf } from '../../items/create.ts'
import { isInside } from '../../platform/files.ts'
import { expandPath } from '../../platform/paths.ts'
import type { Profiles } from '../../profiles/profiles.ts'
import type { Projects } from '../../projects/projects.ts'
import type { ProjectConfig } from '../../protocol/config.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { ImportRequest } from '../../protocol/plan-import.ts'
import { listSome } from '../../protocol/text.ts'
import { ABSOLUTE_PATH } from '../../protocol/values.ts'

export interface Placement {
  profileId: string
  projectSlug: string
  baseRef: string
}

interface Dependencies {
  profiles: Profiles
  projects: Projects
}

/** Finds the project of a plan's folder. It remembers base branches, so each import has its own. */
export class Placer {
  readonly #dependencies: Dependencies
  readonly #bases = new Map<string, Promise<string>>()

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  /** What a person has said of the folder, else the project that holds it, else the one for all the rest. */
  async inProfile(
    profileId: string,
    dirPath: string,
    { folders = {}, projectSlug }: Pick<ImportRequest, 'folders' | 'projectSlug'>,
  ): Promise<Placement | null> {
    const named = (slug: string | undefined): ProjectConfig | null =>
      slug ? this.#dependencies.profiles.requireProject(profileId, slug) : null
    const mapped = locateIn(folders, dirPath)
    const hasMoved = mapped && isPath(mapped.target)
    const project =
      named(hasMoved ? undefined : mapped?.target) ??
      (await this.#projectAt(profileId, hasMoved ? join(mapped.target, mapped.rest) : dirPath)) ??
      named(projectSlug)
    if (!project) return null
    const base = this.#bases.get(project.slug) ?? baseBranchOf(project)
    this.#bases.set(project.slug, base)
    return { profileId, projectSlug: project.slug, baseRef: await base }
  }

  /** In the active Profile if that has the project, else in the only one that does. */
  async inAnyProfile(dirPath: string): Promise<Placement> {
    const { profiles } = this.#dependencies
    const { active, state } = profiles
    const here = await this.inProfile(active.id, dirPath, {})
    if (here) return here

    const elsewhere: Placement[] = []
    for (const { id, archivedAt } of state.profiles) {
      const placement = id === active.id || archivedAt ? null : await this.inProfile(id, dirPath, {})
      if (placement) elsewhere.push(placement)
    }
    const [only, another] = elsewhere
    if (only && !another) return only
    const names = listSome(elsewhere.map(({ profileId }) => profiles.require(profileId).name))
    throw new HelmError(
      'unknown_project',
      only
        ? `its project is in several Profiles (${names}). Switch to the one that is to have it.`
        : `${dirPath} is in none of Helm's projects. Add it with \`helm project add <path>\`, or make dirPath a project's full path.`,
    )
  }

  async #projectAt(profileId: string, dirPath: string): Promise<ProjectConfig | null> {
    // A relative path, or one from Windows, would be looked for in the daemon's own folder.
    if (!isPath(dirPath)) return null
    return this.#dependencies.projects.at(profileId, expandPath(dirPath))
  }
}

/** A folder is mapped to a path, or else to a project's slug. */
export function isPath(target: string): boolean {
  return ABSOLUTE_PATH.test(target)
}

/** What the innermost of the mapped folders that holds the path is mapped to, and the way on from there. */
export function locateIn(
  folders: Record<string, string>,
  path: string,
): { target: string; rest: string } | null {
  const [folder, target] =
    Object.entries(folders)
      .sort(([first], [second]) => second.length - first.length)
      .find(([from]) => isInside(comparable(path), comparable(from))) ?? []
  if (folder === undefined || target === undefined) return null
  const depth = comparable(folder).replace(/\/$/, '').split('/').length
  return { target, rest: path.split(/[\\/]/).slice(depth).filter(Boolean).join('/') }
}

/** Plans may come from Windows, where neither letter case nor the kind of slash matters. */
function comparable(path: string): string {
  const plain = path.replaceAll('\\', '/').replace(/(?<=[^/]|^\/)\/+$/, '')
  return /^[a-z]:/i.test(plain) ? plain.toLowerCase() : plain
}
