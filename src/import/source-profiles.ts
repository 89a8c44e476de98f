import { sha256 } from '../platform/hash.ts'
import type { Profiles } from '../profiles/profiles.ts'
import { HelmError } from '../protocol/errors.ts'
import { freeName, isSameName } from '../protocol/names.ts'
import { plainLine, truncate } from '../protocol/text.ts'
import type { Setup } from '../terminals/cli-types/setup.ts'
import type { ConfigFolder, ProfileFile } from './config-folder.ts'
import type { Findings } from './findings.ts'

/** Leaves room for the number that tells it from a namesake. */
const NAME_CHARACTERS = 45

export interface SourceProfile {
  /** Of the Profile that it becomes, or goes into. */
  id: string
  name: string
  isNew: boolean
  setup: Setup
}

interface Context {
  folder: ConfigFolder
  profiles: Profiles
  findings: Findings
}

/** The one that settings.yaml has as active, else `default`, else the first. */
export function activeFileOf(
  files: ProfileFile[],
  activeProfile: string | undefined,
): ProfileFile | undefined {
  const named = (name = ''): ProfileFile | undefined => files.find(({ key }) => isSameName(key, name))
  return named(activeProfile) ?? named('default') ?? files[0]
}

/**
 * The active one comes first, and has to be readable, since all that belongs to no profile goes to it. A folder without
 * profiles goes into the Profile `callerId`.
 */
export function readSourceProfiles(
  { folder, profiles, findings }: Context,
  activeProfile: string | undefined,
  callerId: string,
): [SourceProfile, ...SourceProfile[]] {
  const files = folder.profileFiles()
  const active = activeFileOf(files, activeProfile)
  if (!active) {
    return [
      { id: callerId, name: profiles.require(callerId).name, isNew: false, setup: folder.readSetup(null) },
    ]
  }

  const taken: string[] = []
  function read(file: ProfileFile): SourceProfile {
    const setup = folder.readSetup(file)
    const written = setup.profile.map()?.get('name')
    // A copied file still has its original's name.
    const isUsable =
      typeof written === 'string' && written.trim() !== '' && freeName(written, taken) === written
    const name = freeName(asName(isUsable ? written : file.key), taken)
    taken.push(name)
    // The id finds the Profile again after it has been renamed.
    const id = `profile-${sha256(`${file.key}\n${name}`).slice(0, 12)}`
    const existing = profiles.find(id) ?? profiles.find(name)
    if (existing?.archivedAt) {
      const message = `${file.path}: the Profile ${existing.name} is archived. Restore or rename it.`
      throw new HelmError('invalid_input', message, { file: file.path })
    }
    return { id: existing?.id ?? id, name: existing?.name ?? name, isNew: !existing, setup }
  }

  const first = read(active)
  const others = files.filter((file) => file !== active)
  return [first, ...others.flatMap((file) => findings.attempt(() => read(file)) ?? [])]
}

function asName(written: string): string {
  return truncate(plainLine(written), NAME_CHARACTERS)
}
