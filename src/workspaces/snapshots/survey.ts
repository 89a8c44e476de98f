import { accessSync, constants, existsSync, lstatSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { ifExists } from '../../platform/files.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { LeftOut } from '../../protocol/ledger/checkpoints.ts'
import { formatCount } from '../../protocol/text.ts'
import { type Entry, type Found, foldersAbove, isWithin, toEntry } from './entries.ts'

/** A data set that happens to lie in the workspace is not copied into a repository. */
export const MAX_SAVED_FILE_BYTES = 50_000_000
const MAX_ENTRIES = 200_000

export interface Bounds {
  root: string
  /** What git ignores, in composed Unicode, since git and the disk may spell a name differently on macOS. */
  ignored: ReadonlySet<string>
  /** Helm's own data, which is never saved or overwritten. */
  reserved: ReadonlySet<string>
}

/** `named` takes a path even if it is ignored, large or a repository. `doomed` takes all that can be saved below it. */
type Reach = 'usual' | 'named' | 'doomed'

/** Finds what a snapshot can hold, and what it has to leave out. It follows no link. */
export class Survey {
  readonly found = new Map<string, Found>()
  readonly leftOut = new Map<string, LeftOut['reason']>()
  readonly #bounds: Bounds

  constructor(bounds: Bounds) {
    this.#bounds = bounds
  }

  /** `.` is the whole workspace, and so is an empty list. */
  async cover(paths: readonly string[]): Promise<void> {
    if (paths.length === 0 || paths.includes('.')) await this.#enter('.', 'usual')
    for (const path of paths.filter((named) => named !== '.').sort()) {
      if (foldersAbove(path).every((folder) => this.#note(folder, 'named')?.kind === 'folder')) {
        await this.#visit(path, 'named')
      }
    }
  }

  /** Adds whatever lies where these entries are to go. They come in order. */
  async coverPlacesOf(entries: readonly Entry[]): Promise<void> {
    for (const { path, kind } of entries) {
      const parent = dirname(path)
      if (parent !== '.' && this.found.get(parent)?.kind !== 'folder') continue
      const present = this.found.get(path) ?? this.#note(path, 'named')
      if (present?.kind === 'folder' && kind !== 'folder') await this.#enter(path, 'doomed')
    }
  }

  async #visit(path: string, reach: Reach): Promise<void> {
    if (this.#note(path, reach)?.kind === 'folder')
      await this.#enter(path, reach === 'doomed' ? reach : 'usual')
  }

  async #enter(folder: string, reach: Reach): Promise<void> {
    this.leftOut.delete(folder)
    const names = await readdir(join(this.#bounds.root, folder))
    for (const name of names) {
      if (name !== '.git') await this.#visit(folder === '.' ? name : `${folder}/${name}`, reach)
      else if (folder !== '.') this.leftOut.set(join(folder, name), 'repository')
    }
  }

  #note(path: string, reach: Reach): Found | null {
    const outcome = this.#judge(path, reach)
    if (typeof outcome === 'string') {
      if (!this.found.has(path)) this.leftOut.set(path, outcome)
      return null
    }
    if (!outcome) return null
    // A folder that is only passed through is still left out, but for what is named in it.
    if (outcome.kind !== 'folder') this.leftOut.delete(path)
    this.found.set(path, outcome)
    if (this.found.size <= MAX_ENTRIES) return outcome
    throw new HelmError(
      'too_large',
      `${this.#bounds.root} holds more than ${formatCount(MAX_ENTRIES)} files. Name the paths that the checkpoint is to cover.`,
    )
  }

  #judge(path: string, reach: Reach): Found | LeftOut['reason'] | null {
    const { root, ignored, reserved } = this.#bounds
    if (reserved.size > 0 && isWithin(path, reserved)) return 'helm'
    if (reach === 'usual' && ignored.has(path.normalize())) return 'ignored'
    const place = `${root}/${path}`
    const stats = ifExists(() => lstatSync(place))
    // Node can't name a file whose name is not UTF-8.
    if (!stats) return path.includes('\uFFFD') ? 'unreadable' : null
    const entry = toEntry(path, stats)
    if (!entry) return 'special'
    if (isRefusedByGit(entry) || !isReadable(place, entry)) return 'unreadable'
    if (entry.kind === 'folder' && isGitFolder(place)) return 'repository'
    if (reach !== 'usual') return entry
    if (entry.kind === 'folder' && existsSync(join(place, '.git'))) return 'repository'
    return entry.bytes > MAX_SAVED_FILE_BYTES ? 'too_large' : entry
  }
}

/** A bare repository, or a git folder of another name. Putting its old files back would take its branches back. */
function isGitFolder(place: string): boolean {
  return ['HEAD', 'objects', 'refs'].every((name) => existsSync(`${place}/${name}`))
}

function isRefusedByGit({ path, kind }: Entry): boolean {
  return (
    basename(path).toLowerCase() === '.git' || (kind === 'link' && /(^|\/)\.gitmodules(\/|$)/i.test(path))
  )
}

function isReadable(place: string, { kind }: Entry): boolean {
  try {
    if (kind !== 'link')
      accessSync(place, kind === 'folder' ? constants.R_OK | constants.X_OK : constants.R_OK)
    return true
  } catch {
    return false
  }
}
