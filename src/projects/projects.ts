import { basename } from 'node:path'
import type { Items } from '../items/store.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { isInside, realPath } from '../platform/files.ts'
import { expandPath } from '../platform/paths.ts'
import type { Profiles } from '../profiles/profiles.ts'
import type { ProjectConfig } from '../protocol/config.ts'
import type { ProjectView } from '../protocol/daemon.ts'
import { HelmError } from '../protocol/errors.ts'
import type { AddProjectRequest, UpdateProjectRequest } from '../protocol/requests.ts'
import { ABSOLUTE_PATH } from '../protocol/values.ts'
import { slugify } from '../workspaces/names.ts'
import { findCommonFolder, findRepositoryRoot } from '../workspaces/repository.ts'
import { inspectProject } from './inspect.ts'

function withSettings(project: ProjectConfig, request: UpdateProjectRequest): ProjectConfig {
  const kept = Object.entries({ ...project, ...request }).filter(([, value]) => value !== null)
  return Object.fromEntries(kept) as ProjectConfig
}

/** Adds, changes and removes the config's projects on a Profile's behalf. */
export class Projects {
  readonly #config: ConfigFile
  readonly #profiles: Profiles
  readonly #items: Items

  constructor(config: ConfigFile, profiles: Profiles, items: Items) {
    this.#config = config
    this.#profiles = profiles
    this.#items = items
  }

  /** What is detected is written down, so that it can be seen and edited, and stays as the user saw it. */
  async add(profileId: string, request: AddProjectRequest): Promise<ProjectView> {
    if (!ABSOLUTE_PATH.test(request.repoPath)) {
      throw new HelmError('invalid_input', 'repoPath must be an absolute path.')
    }
    const repoPath = await findRepositoryRoot(expandPath(request.repoPath))
    const slug = request.slug ?? (slugify(basename(repoPath).replace(/\.git$/, '')) || 'project')
    const view = await inspectProject({ ...request, slug, repoPath })
    const project: ProjectConfig = { slug, ...request, repoPath, baseBranch: view.baseBranch ?? undefined }
    if (view.setup.length > 0) project.setup = view.setup
    if (view.verify.length > 0) project.verify = view.verify

    this.#config.update((config) => {
      this.#refuseClash(profileId, project, config.projects, request.slug !== undefined)
      return { ...config, projects: [...config.projects, project] }
    })
    const { enabledProjects } = this.#profiles.require(profileId)
    if (!enabledProjects.includes(slug)) {
      this.#profiles.update(profileId, { enabledProjects: [...enabledProjects, slug] })
    }
    return view
  }

  async update(profileId: string, slug: string, request: UpdateProjectRequest): Promise<ProjectView> {
    const view = await inspectProject(withSettings(this.#profiles.requireProject(profileId, slug), request))
    this.#config.update((config) => ({
      ...config,
      projects: config.projects.map((project) =>
        project.slug === slug ? withSettings(project, request) : project,
      ),
    }))
    return view
  }

  /** Only the config entry goes: the repository, its worktrees and its Items stay. */
  remove(profileId: string, slug: string): void {
    this.#profiles.requireProject(profileId, slug)
    if (this.#items.running().some((item) => item.projectSlug === slug)) {
      throw new HelmError('runs_active', `An Item of ${slug} is running. Wait for it, or cancel it first.`)
    }
    const users = this.#profiles.state.profiles.filter(
      (other) => other.id !== profileId && other.enabledProjects.includes(slug),
    )
    if (users.length > 0) {
      const names = users.map(({ name }) => name).join(', ')
      throw new HelmError(
        'wrong_state',
        `${slug} is also enabled in ${names}. Use \`helm profile disable ${slug}\`.`,
      )
    }
    this.#config.update((config) => ({
      ...config,
      projects: config.projects.filter((project) => project.slug !== slug),
    }))
    const enabledProjects = this.#profiles
      .require(profileId)
      .enabledProjects.filter((enabled) => enabled !== slug)
    this.#profiles.update(profileId, { enabledProjects })
  }

  /** The project whose checkout, or any worktree of it, holds the folder. */
  async at(profileId: string, folder: string): Promise<ProjectConfig | null> {
    const projects = this.#profiles.projectsOf(profileId)
    const innermostFirst = projects.toSorted(
      (first, second) => second.repoPath.length - first.repoPath.length,
    )
    const holder = innermostFirst.find(({ repoPath }) => isInside(realPath(folder), realPath(repoPath)))
    const common = holder ? null : await findCommonFolder(folder)
    for (const project of common ? projects : []) {
      if ((await findCommonFolder(project.repoPath)) === common) return project
    }
    return holder ?? null
  }

  #refuseClash(profileId: string, added: ProjectConfig, projects: ProjectConfig[], isNamed: boolean): void {
    const isSameRepository = (project: ProjectConfig): boolean =>
      realPath(project.repoPath) === added.repoPath
    const clash = projects.find(
      (project) => project.slug === added.slug || (!isNamed && isSameRepository(project)),
    )
    if (!clash) return
    if (!isSameRepository(clash)) {
      throw new HelmError(
        'already_exists',
        `The name "${clash.slug}" is taken by ${clash.repoPath}. Choose one with --slug.`,
      )
    }
    const isEnabled = this.#profiles.require(profileId).enabledProjects.includes(clash.slug)
    const advice = isEnabled
      ? `\`helm project set ${clash.slug}\` changes it`
      : `\`helm profile enable ${clash.slug}\` opens it to this Profile`
    throw new HelmError(
      'already_exists',
      `${added.repoPath} is already the project "${clash.slug}". ${advice}.`,
    )
  }
}
