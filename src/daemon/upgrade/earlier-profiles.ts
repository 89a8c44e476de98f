import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { decodeText } from '../../platform/decode.ts'
import { ifExists } from '../../platform/files.ts'
import { FIRST_PROFILE_ID, newProfile, type StoredProfiles } from '../../profiles/profiles.ts'
import type { Config } from '../../protocol/config.ts'
import type { KnowledgeBinding } from '../../protocol/daemon.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'

export const EARLIER_PROFILES_FILE = 'profiles.json'

/** Version 1 has no bindings. */
const fileSchema = z.object({
  generation: z.int(),
  activeProfileId: z.string(),
  profiles: z.array(
    z.object({
      id: z.string().regex(/^[\w-]+$/),
      name: z.string(),
      createdAt: z.string(),
      archivedAt: z.string().nullable().default(null),
      enabledProjects: z.array(z.string()),
      knowledgeBindings: z.array(z.custom<KnowledgeBinding>()).default([]),
    }),
  ),
})

/** `usedIds` are the Profiles that Items belong to; one that the file lacks is made, so that no Item is hidden. */
export function readEarlierProfiles(dataFolder: string, usedIds: string[], config: Config): StoredProfiles {
  const knownProjects = config.projects.map(({ slug }) => slug)
  const file = readFile(join(dataFolder, EARLIER_PROFILES_FILE))
  const { generation = 1, activeProfileId = FIRST_PROFILE_ID, profiles = [] } = file ?? {}
  for (const id of new Set([activeProfileId, ...usedIds])) {
    if (profiles.some((profile) => profile.id === id)) continue
    profiles.push({
      ...newProfile(id, id === FIRST_PROFILE_ID ? 'Work' : id),
      enabledProjects: knownProjects,
    })
  }
  return { version: 2, generation, activeProfileId, profiles, knownProjects }
}

function readFile(path: string): z.output<typeof fileSchema> | null {
  const bytes = ifExists(() => readFileSync(path))
  try {
    return bytes && fileSchema.parse(JSON.parse(decodeText(bytes)))
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
    throw new HelmError(
      'invalid_config',
      `${path} can't be read, so nothing was upgraded. Repair or remove it.\n${reason}`,
    )
  }
}
