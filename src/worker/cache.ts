import { existsSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import type { Shipment } from '../execution/job.ts'
import { KeyedMutex } from '../platform/mutex.ts'
import { git, gitOrNull, tryGit } from '../workspaces/git.ts'
import { readPack } from '../workspaces/transfer.ts'

const MAX_LISTED = 1_000

export function initRepository(path: string, { work }: Shipment, flags: string[] = []): Promise<string> {
  const format = work.head.length === 40 ? 'sha1' : 'sha256'
  return git('/', ['init', '--quiet', '--template=', `--object-format=${format}`, ...flags, path])
}

/** The history of each repository, so that it is sent once. Attempts borrow its objects, and never write to it. */
export class RepositoryCache {
  readonly #folder: string
  readonly #locks = new KeyedMutex()

  constructor(folder: string) {
    this.#folder = folder
  }

  pathOf(repository: string): string {
    if (!/^\w+$/.test(repository)) throw new Error(`"${repository}" names no repository.`)
    return join(this.#folder, `${repository}.git`)
  }

  /** Commits whose whole history is here. */
  async known(repository: string): Promise<string[]> {
    const path = this.pathOf(repository)
    const listing = existsSync(path)
      ? await gitOrNull(path, ['for-each-ref', '--format=%(objectname)'])
      : null
    return [...new Set(listing?.match(/\w+/g))].slice(0, MAX_LISTED)
  }

  /** Takes in the pack and deletes it. Refs of the Attempt's own keep what it needs until it is released. */
  stock(attemptId: string, shipment: Shipment, pack: string): Promise<void> {
    const path = this.pathOf(shipment.repository)
    return this.#locks.run(path, async () => {
      if (!existsSync(pack)) return
      if (!existsSync(join(path, 'objects'))) await initRepository(path, shipment, ['--bare'])
      // An empty pack has only its header and its checksum.
      if (statSync(pack).size > 12 + shipment.work.head.length / 2) await readPack(path, pack, false)
      const refs = shipment.commits.map(
        (commit, index) => `update refs/attempts/${attemptId}/${index} ${commit}\n`,
      )
      await git(path, ['update-ref', '--stdin'], {
        input: `${refs.join('')}update refs/latest ${shipment.work.head}\n`,
      })
      utimesSync(path, new Date(), new Date())
      rmSync(pack)
    })
  }

  release(attemptId: string, { repository, commits }: Shipment): Promise<unknown> {
    const path = this.pathOf(repository)
    const input = commits.map((_, index) => `delete refs/attempts/${attemptId}/${index}\n`).join('')
    return this.#locks.run(
      path,
      async () => existsSync(path) && tryGit(path, ['update-ref', '--stdin'], { input }),
    )
  }

  /** Removes those that have not been used since `cutoff` and are not `borrowed` from, and lets git pack the others. */
  async sweep(cutoff: number, borrowed: string[]): Promise<void> {
    const needed = borrowed.map((repository) => this.pathOf(repository))
    for (const path of readdirSync(this.#folder).map((name) => join(this.#folder, name))) {
      await this.#locks.run(path, async () => {
        const { mtime } = statSync(path)
        if (mtime.getTime() < cutoff && !needed.includes(path)) {
          return rmSync(path, { recursive: true, force: true })
        }
        await tryGit(path, ['-c', 'gc.autoDetach=false', 'gc', '--auto', '--quiet'])
        utimesSync(path, mtime, mtime)
      })
    }
  }
}
