import { randomBytes } from 'node:crypto'
import { now } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Database } from '../platform/database.ts'
import { Setting } from '../platform/setting.ts'
import { Signal } from '../platform/signal.ts'
import { didYouMean } from '../platform/suggest.ts'
import { findProject, type ProjectConfig } from '../protocol/config.ts'
import type { Profile, ProfileState } from '../protocol/daemon.ts'
import { HelmError } from '../protocol/errors.ts'
import { isSameName } from '../protocol/names.ts'
import type { CreateProfileRequest, UpdateProfileRequest } from '../protocol/requests.ts'
import { listSome } from '../protocol/text.ts'
import { LIMITS } from '../protocol/values.ts'
import { checkProfile } from './rules.ts'

export const FIRST_PROFILE_ID = 'work'

export interface StoredProfiles extends ProfileState {
  /** The configured projects that have been seen, so that only a new one joins the active Profile. */
  knownProjects: string[]
}

interface Creation {
  id?: string
  /** Runs once the request is accepted, and before anybody hears of the Profile. */
  prepare?(profileId: string): void
}

export function storedProfiles(database: Database): Setting<StoredProfiles | null> {
  return new Setting<StoredProfiles | null>(database, 'profiles', null)
}

export function newProfile(id: string, name: string): Profile {
  return { id, name, createdAt: now(), archivedAt: null, enabledProjects: [], knowledgeBindings: [] }
}

function newId(): string {
  return `profile-${randomBytes(6).toString('hex')}`
}

/** The tenants, and which of the configured projects each may work on. */
export class Profiles {
  readonly changed = new Signal<ProfileState>()
  readonly #database: Database
  readonly #config: ConfigFile
  readonly #setting: Setting<StoredProfiles | null>
  #stored: StoredProfiles

  constructor(database: Database, config: ConfigFile) {
    this.#database = database
    this.#config = config
    this.#setting = storedProfiles(database)
    const stored = this.#setting.get()
    this.#stored = stored ?? {
      version: 2,
      generation: 1,
      activeProfileId: FIRST_PROFILE_ID,
      profiles: [newProfile(FIRST_PROFILE_ID, 'Work')],
      knownProjects: [],
    }
    if (!stored) this.#setting.set(this.#stored)
    this.#adoptNewProjects()
    config.changed.on(() => this.#adoptNewProjects())
  }

  get state(): ProfileState {
    const { knownProjects: _, ...state } = this.#stored
    return state
  }

  get active(): Profile {
    return this.require(this.#stored.activeProfileId)
  }

  /** By id, or by name in any letter case. */
  find(reference: string): Profile | undefined {
    const { profiles } = this.#stored
    return (
      profiles.find(({ id }) => id === reference) ?? profiles.find(({ name }) => isSameName(name, reference))
    )
  }

  require(reference: string): Profile {
    const profile = this.find(reference)
    if (profile) return profile
    throw new HelmError('not_found', `There is no Profile "${reference}". \`helm profile list\` shows them.`)
  }

  requireUnarchived(reference: string): Profile {
    const profile = this.require(reference)
    if (!profile.archivedAt) return profile
    throw new HelmError(
      'wrong_state',
      `${profile.name} is archived. Restore it with \`helm profile restore\` first.`,
    )
  }

  projectsOf(profileId: string): ProjectConfig[] {
    const { enabledProjects } = this.require(profileId)
    return this.#config.current.projects.filter(({ slug }) => enabledProjects.includes(slug))
  }

  /** A project that is open to new work in the Profile. */
  requireProject(profileId: string, slug: string): ProjectConfig {
    const enabled = this.projectsOf(profileId)
    const project = enabled.find((candidate) => candidate.slug === slug)
    if (project) return project
    if (findProject(this.#config.current, slug)) {
      const { name } = this.require(profileId)
      throw new HelmError(
        'unknown_project',
        `The project "${slug}" is not enabled in the Profile ${name}. Run \`helm profile enable ${slug}\`.`,
      )
    }
    const slugs = enabled.map((candidate) => candidate.slug)
    const known = didYouMean(slug, slugs) || (slugs.length > 0 ? ` There is ${listSome(slugs, 10)}.` : '')
    throw new HelmError(
      'unknown_project',
      `There is no project "${slug}".${known} Add one with \`helm project add <path>\`.`,
    )
  }

  create(request: CreateProfileRequest, { id = newId(), prepare }: Creation = {}): Profile {
    if (this.#stored.profiles.length >= LIMITS.profiles) {
      throw new HelmError(
        'invalid_input',
        `There can be at most ${LIMITS.profiles} Profiles. Rename one to reuse it.`,
      )
    }
    const profile = this.#checked(newProfile(id, request.name), request)
    prepare?.(id)
    this.#save({ profiles: [...this.#stored.profiles, profile] })
    return profile
  }

  update(reference: string, request: UpdateProfileRequest): Profile {
    return this.#put(this.require(reference), request)
  }

  setArchived(reference: string, archived: boolean): Profile {
    const profile = this.require(reference)
    if (archived && profile.id === this.active.id) {
      throw new HelmError(
        'wrong_state',
        `${profile.name} is the active Profile. Switch to another one first.`,
      )
    }
    return this.#put({ ...profile, archivedAt: archived ? (profile.archivedAt ?? now()) : null }, {})
  }

  activate(reference: string): void {
    const profile = this.requireUnarchived(reference)
    if (profile.id !== this.active.id) this.#save({ activeProfileId: profile.id })
  }

  /** Forgets the changes of a transaction that was rolled back. */
  reload(): void {
    this.#stored = this.#setting.get() ?? this.#stored
  }

  #put(before: Profile, request: UpdateProfileRequest): Profile {
    const profile = this.#checked(before, request)
    this.#save({ profiles: this.#stored.profiles.map((old) => (old.id === profile.id ? profile : old)) })
    return profile
  }

  #checked(before: Profile, request: UpdateProfileRequest): Profile {
    const enabledProjects = [...new Set(request.enabledProjects ?? before.enabledProjects)]
    const profile: Profile = {
      ...before,
      name: request.name ?? before.name,
      enabledProjects,
      knowledgeBindings:
        request.knowledgeBindings ??
        before.knowledgeBindings.filter(({ projectSlug }) => enabledProjects.includes(projectSlug)),
    }
    const others = this.#stored.profiles.filter(({ id }) => id !== profile.id)
    checkProfile(profile, before, others, this.#config.current)
    return profile
  }

  #adoptNewProjects(): void {
    const { knownProjects, profiles } = this.#stored
    const added = this.#config.current.projects
      .map(({ slug }) => slug)
      .filter((slug) => !knownProjects.includes(slug))
    if (added.length === 0) return
    const active = {
      ...this.active,
      enabledProjects: [...new Set([...this.active.enabledProjects, ...added])],
    }
    this.#save({
      knownProjects: [...knownProjects, ...added],
      profiles: profiles.map((profile) => (profile.id === active.id ? active : profile)),
    })
  }

  #save(changes: Partial<StoredProfiles>): void {
    const stored = { ...this.#stored, ...changes, generation: this.#stored.generation + 1 }
    this.#setting.set(stored)
    this.#stored = stored
    this.#database.afterCommit(() => this.changed.emit(this.state))
  }
}
