import { isDeepStrictEqual } from 'node:util'
import { type Config, findProject } from '../protocol/config.ts'
import type { KnowledgeBinding, Profile } from '../protocol/daemon.ts'
import { HelmError } from '../protocol/errors.ts'
import { isSameName } from '../protocol/names.ts'
import { findSharingProblem } from './sharing.ts'

/** Only what is new is held against the config, so a project removed from it doesn't lock the Profile. */
export function checkProfile(profile: Profile, before: Profile, others: Profile[], config: Config): void {
  if (others.some(({ id, name }) => isSameName(id, profile.name) || isSameName(name, profile.name))) {
    throw new HelmError(
      'invalid_input',
      `Another Profile has "${profile.name}" as its name or id. Choose another name.`,
    )
  }
  for (const slug of profile.enabledProjects) {
    if (before.enabledProjects.includes(slug) || findProject(config, slug)) continue
    throw new HelmError(
      'unknown_project',
      `There is no project "${slug}". Add it with \`helm project add <path>\`.`,
    )
  }
  for (const binding of profile.knowledgeBindings) {
    const isNew = !before.knowledgeBindings.some((old) => isDeepStrictEqual(old, binding))
    const problem =
      findBindingProblem(binding, profile, isNew ? config : null) ??
      (isNew && findSharingProblem(binding, others, config))
    if (problem) {
      throw new HelmError('invalid_input', `The knowledge binding for "${binding.projectSlug}" ${problem}.`)
    }
  }
}

function findBindingProblem(
  binding: KnowledgeBinding,
  profile: Profile,
  config: Config | null,
): string | null {
  if (!profile.enabledProjects.includes(binding.projectSlug)) {
    return 'names a project that the Profile has not enabled'
  }
  if (profile.knowledgeBindings.filter(({ projectSlug }) => projectSlug === binding.projectSlug).length > 1) {
    return 'is given twice; a project can have one'
  }
  if (config && !config.knowledge?.providers.some(({ id }) => id === binding.providerId)) {
    return `names the provider "${binding.providerId}", which is not in knowledge.providers`
  }
  return null
}
