// Works out, in memory, what each Profile's YAML is to be.
import { join } from 'node:path'
import { isScalar, isSeq } from 'yaml'
import { isObject } from '../platform/json.ts'
import type { ImportedProfile } from '../protocol/config-import.ts'
import type { CliType } from '../protocol/terminal-types.ts'
import { setupFolder } from '../terminals/cli-types/cli-types.ts'
import { contentsOf, readSetup, warningsOf } from '../terminals/cli-types/contents.ts'
import type { NewText } from '../terminals/cli-types/file-swap.ts'
import { counterpartOf, mergeSetup } from '../terminals/cli-types/merge.ts'
import { idsBySlug, migrate } from '../terminals/cli-types/migrate.ts'
import { openSetup } from '../terminals/cli-types/ready-made.ts'
import { typesMatching } from '../terminals/cli-types/resolve.ts'
import { EDITABLE_FILES, PROFILE_FILE, type Setup } from '../terminals/cli-types/setup.ts'
import type { Findings } from './findings.ts'
import type { FolderMap } from './folder-map.ts'
import type { SourceProfile } from './source-profiles.ts'

export interface StagedProfile {
  summary: ImportedProfile
  source: Setup
  files: NewText[]
  /** As they will be. */
  types: CliType[]
  /** The one that a row of the folder means by an id, a slug or a name. */
  typeFor(reference: string): CliType | undefined
}

/** The first is the one that the folder has as active. */
export type StagedProfiles = [StagedProfile, ...StagedProfile[]]

/** Sessions and tasks belong to no profile in the folder. Each goes to the first that has its CLI type. */
export function rowsOf(owner: StagedProfile, profiles: StagedProfiles, rows: unknown[]): unknown[] {
  return rows.filter((row) => {
    const reference = isObject(row) ? String(row.cliType) : ''
    return owner === (profiles.find((profile) => profile.typeFor(reference)) ?? profiles[0])
  })
}

interface Context {
  dataFolder: string
  folderMap: FolderMap
  findings: Findings
}

export class SetupStager {
  readonly #context: Context
  /** A slug gets the same id in every Profile, so that a terminal which is moved keeps its type. */
  #ids = new Map<string, string>()

  constructor(context: Context) {
    this.#context = context
  }

  stage({ id, name, isNew, setup: source }: SourceProfile): StagedProfile {
    const folder = setupFolder(this.#context.dataFolder, id)
    const target = isNew ? null : openSetup(folder)
    if (target) {
      migrate(target)
      contentsOf(target)
    }
    this.#prepare(source, target)
    const { files, types, ...arrivals } = target ? this.#merge(source, target, name) : copy(source, folder)
    const sourceTypes = source.types()
    function typeFor(reference: string): CliType | undefined {
      const [meant] = typesMatching(sourceTypes, reference)
      return meant ? counterpartOf(meant, types) : typesMatching(types, reference)[0]
    }
    return {
      summary: { id, name, isNew, ...arrivals, isChanged: files.length > 0 },
      source,
      files,
      types,
      typeFor,
    }
  }

  /** Migrates the source, and takes out what is faulty. */
  #prepare(source: Setup, target: Setup | null): void {
    const { findings } = this.#context
    migrate(source, new Map([...this.#ids, ...(target ? idsBySlug(target) : [])]))
    this.#ids = new Map([...idsBySlug(source), ...this.#ids])
    const reading = readSetup(source)
    findings.note(...warningsOf(reading))
    for (const fault of reading.faults) {
      findings.refuse(fault.error)
      fault.remove()
    }
    this.#moveDirectories(source)
  }

  #merge(source: Setup, target: Setup, name: string): Outcome {
    const { added, directories, notes } = mergeSetup(target, source)
    this.#context.findings.note(...notes.map((note) => `${name}: ${note}`))
    return { cliTypes: added, directories, files: target.changes(), types: contentsOf(target.reread()).types }
  }

  #moveDirectories({ profile }: Setup): void {
    const list = profile.list('workingDirectories')
    if (!isSeq(list)) return
    profile.expandAliasesOf(list)
    list.items = list.items.filter((item) => {
      const path = profile.pairIn(item, 'path')?.value ?? item
      if (!isScalar(path)) return true
      path.value = this.#context.folderMap.find(String(path.value))
      return path.value !== null
    })
  }
}

type Outcome = Pick<StagedProfile, 'files' | 'types'> & Pick<ImportedProfile, 'cliTypes' | 'directories'>

/** A new Profile gets the files whole, with their layout and every comment. */
function copy(source: Setup, folder: string): Outcome {
  const files = EDITABLE_FILES.flatMap((name) => {
    const file = name === PROFILE_FILE ? source.profile : source.files.get(name)
    return file ? [{ path: join(folder, name), text: file.text }] : []
  })
  const { types, directories } = contentsOf(source.reread())
  return {
    files,
    types,
    cliTypes: types.map(({ displayName }) => displayName),
    directories: directories.length,
  }
}
