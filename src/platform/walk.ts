import type { Dirent } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'

interface WalkOptions {
  /** Of files, links and folders together. */
  limit: number
  /** A folder that is passed over is not entered. */
  passesOver(entry: Dirent, path: string): boolean
  /** May throw. Otherwise the folder counts as empty. */
  onUnreadable?(folder: string, error: unknown): void
}

interface Found {
  /** From the root. */
  path: string
  isLink: boolean
}

/** The files and links under a folder of `root`. It follows no link, and gives null as soon as there are too many. */
export async function walk(
  root: string,
  start: string,
  { limit, passesOver, onUnreadable }: WalkOptions,
): Promise<Found[] | null> {
  const found: Found[] = []
  const folders = [start]
  for (const folder of folders) {
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch((error) => {
      onUnreadable?.(join(root, folder), error)
      return []
    })
    for (const entry of entries) {
      const path = join(folder, entry.name)
      if (passesOver(entry, path)) continue
      if (entry.isDirectory()) folders.push(path)
      else found.push({ path, isLink: entry.isSymbolicLink() })
    }
    if (found.length + folders.length > limit) return null
  }
  return found
}
