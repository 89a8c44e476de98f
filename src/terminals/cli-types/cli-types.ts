import { existsSync, statSync, watch } from 'node:fs'
import { join } from 'node:path'
import type { Database } from '../../platform/database.ts'
import { makePrivateFolder, writePrivateFile } from '../../platform/files.ts'
import type { Log } from '../../platform/log.ts'
import { profileFolder } from '../../platform/paths.ts'
import { Signal } from '../../platform/signal.ts'
import type { Profiles } from '../../profiles/profiles.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { StartingSetup } from '../../protocol/requests.ts'
import type { CliType, CliTypeListing, SetupFile } from '../../protocol/terminal-types.ts'
import type { OwnedRecord } from '../store.ts'
import { assertSoundEdit, type Contents, readSetup, warningsOf } from './contents.ts'
import { swapIn } from './file-swap.ts'
import { LastGood } from './last-good.ts'
import { migrateFiles } from './migrate.ts'
import { EMPTY_YAML, isUnwritten, readyMadeYaml } from './ready-made.ts'
import { formerType, resolveType } from './resolve.ts'
import { PROFILE_FILE, SETUP_FILES, Setup } from './setup.ts'
import { listFiles } from './texts.ts'

/** Editors save in several writes; a reload waits for the last. */
const SETTLE_MS = 100
const REMARKS_IN_STATUS = 3

interface Dependencies {
  dataFolder: string
  database: Database
  profiles: Profiles
  log: Log
}

interface Loaded {
  contents: Contents
  problem: string | null
  remarks: string[]
  /** Of the files as they were read. */
  stamp: string
}

export function setupFolder(dataFolder: string, profileId: string): string {
  return join(profileFolder(dataFolder, profileId), 'terminal')
}

/** Each Profile's terminal set-up, as its YAML has it now. A broken file leaves the last good one. */
export class CliTypes {
  /** With the Profile's id. */
  readonly changed = new Signal<string>()
  /** Files that were read and found good. */
  readonly accepted = new Signal<Setup>()
  readonly #dataFolder: string
  readonly #profiles: Profiles
  readonly #log: Log
  readonly #lastGood: LastGood
  readonly #loaded = new Map<string, Loaded>()

  constructor({ dataFolder, database, profiles, log }: Dependencies) {
    this.#lastGood = new LastGood(database, log)
    this.#dataFolder = dataFolder
    this.#profiles = profiles
    this.#log = log
  }

  list(profileId: string): CliTypeListing {
    const { contents, problem, remarks } = this.#current(profileId)
    const { directories } = contents
    const projects = this.#profiles
      .projectsOf(profileId)
      .filter(({ repoPath }) => !directories.some(({ path }) => path === repoPath))
      .map(({ slug, repoPath }) => ({ name: slug, path: repoPath, projectSlug: slug }))
    const path = join(this.#folderOf(profileId), PROFILE_FILE)
    return { ...contents, directories: [...projects, ...directories], path, problem, remarks }
  }

  require(profileId: string, reference: string): CliType {
    const { contents, problem } = this.#current(profileId)
    if (problem && contents.types.length === 0) throw new HelmError('invalid_config', problem)
    return resolveType(contents.types, reference)
  }

  /** A terminal's type. */
  of({ profileId, cliType }: OwnedRecord): CliType | undefined {
    return cliType ? formerType(this.#current(profileId).contents.types, cliType) : undefined
  }

  /** Starts from the files as they are, and writes nothing if `change` throws, or they are or would be broken. */
  edit<Result>(profileId: string, change: (setup: Setup) => Result): Result {
    this.#current(profileId)
    const setup = this.#read(profileId)
    const before = readSetup(setup)
    const result = change(setup)
    assertSoundEdit(before, readSetup(setup.reread()))
    swapIn(setup.changes())
    this.#current(profileId)
    return result
  }

  /** Writes the files of a Profile that is about to be made. The ready-made ones come with its first use. */
  begin(profileId: string, start: StartingSetup): void {
    if (start === 'ready-made') return
    const files =
      start === 'empty' ? [{ name: PROFILE_FILE, text: EMPTY_YAML }] : this.#filesToCopy(start.copyOf)
    swapIn(files.map(({ name, text }) => ({ path: join(this.#folderOf(profileId), name), text })))
  }

  /** Where the Profile's files are, once those that have changed are loaded and migrated. */
  loadedFolder(profileId: string): string {
    this.#current(profileId)
    return this.#folderOf(profileId)
  }

  /** Loads, and so migrates, every Profile that has files. Gives their problems, and the first few remarks. */
  loadAll(): string[] {
    return this.#profiles.state.profiles
      .filter(({ id, archivedAt }) => !archivedAt && existsSync(this.#folderOf(id)))
      .map(({ id }) => this.#current(id))
      .flatMap(({ problem, remarks }) => problem ?? remarks.slice(0, REMARKS_IN_STATUS))
  }

  #filesToCopy(reference: string): SetupFile[] {
    const { id, name } = this.#profiles.require(reference)
    const { problem } = this.#current(id)
    if (problem) throw new HelmError('invalid_config', `The set-up of ${name} can't be copied. ${problem}`)
    return listFiles(this.#folderOf(id))
  }

  #current(profileId: string): Loaded {
    const before = this.#loaded.get(profileId)
    const stamp = this.#stampOf(profileId)
    if (before?.stamp === stamp) return before
    const loaded = { ...this.#load(profileId, before), stamp }
    this.#loaded.set(profileId, loaded)
    if (loaded.problem && loaded.problem !== before?.problem) this.#log.warn(loaded.problem)
    for (const remark of loaded.remarks) if (!before?.remarks.includes(remark)) this.#log.warn(remark)
    if (before) this.changed.emit(profileId)
    else this.#watch(profileId)
    return loaded
  }

  #load(profileId: string, before: Loaded | undefined): Omit<Loaded, 'stamp'> {
    try {
      const setup = this.#read(profileId)
      const reading = readSetup(setup)
      this.#lastGood.keep(profileId, setup)
      this.accepted.emit(setup)
      return { contents: reading.contents, remarks: warningsOf(reading), problem: setup.problems[0] ?? null }
    } catch (error) {
      const contents = before?.contents ?? this.#lastGood.recall(profileId, this.#folderOf(profileId))
      const meanwhile =
        contents.types.length > 0 ? 'the last good set-up is in use' : 'there are no CLI types'
      return { contents, remarks: [], problem: `${messageOf(error)} Until that is mended, ${meanwhile}.` }
    }
  }

  #read(profileId: string): Setup {
    const folder = this.#folderOf(profileId)
    makePrivateFolder(folder)
    if (isUnwritten(folder)) writePrivateFile(join(folder, PROFILE_FILE), readyMadeYaml())
    const setup = new Setup(folder)
    migrateFiles(setup)
    return setup.isChanged ? new Setup(folder) : setup
  }

  /** Only to tell the app. Every use looks at the files anyway. */
  #watch(profileId: string): void {
    let timer: NodeJS.Timeout | undefined
    try {
      watch(this.#folderOf(profileId), () => {
        clearTimeout(timer)
        timer = setTimeout(() => existsSync(this.#folderOf(profileId)) && this.#current(profileId), SETTLE_MS)
      }).on('error', () => {})
    } catch (error) {
      this.#log.warn(
        `The app will not show edits in ${this.#folderOf(profileId)} at once: ${messageOf(error)}`,
      )
    }
  }

  #stampOf(profileId: string): string {
    return SETUP_FILES.map((name) => stampOf(join(this.#folderOf(profileId), name))).join()
  }

  #folderOf(profileId: string): string {
    return setupFolder(this.#dataFolder, profileId)
  }
}

function stampOf(path: string): string {
  try {
    // Most of the files don't exist, and an error for each would slow every use.
    const stats = statSync(path, { throwIfNoEntry: false })
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : ''
  } catch {
    return ''
  }
}
