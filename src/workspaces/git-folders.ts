import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { realPath } from '../platform/files.ts'
import { readPlainFile } from '../platform/plain-file.ts'

const MAX_BYTES = 4_096

/** Real paths. They are the same folder, except in a linked worktree. */
export interface GitFolders {
  /** Holds the checkout's HEAD, index and unfinished operations. */
  own: string
  /** Holds the objects, branches and settings. */
  shared: string
}

/** From the files at the top of a checkout, without starting git. Null anywhere else, and for a link that is broken. */
export function readGitFolders(checkout: string): GitFolders | null {
  const found = findGitFolder(checkout) ?? join(checkout, '.git')
  if (!existsSync(join(found, 'HEAD'))) return null
  const own = realPath(found)
  const shared = resolve(own, readGitFile(join(own, 'commondir'), /^(.+)\n$/) ?? '.')
  return existsSync(join(shared, 'objects')) ? { own, shared: realPath(shared) } : null
}

/** The folder that a linked worktree names as its own. Null for any other path. */
export function findGitFolder(worktree: string): string | null {
  const link = join(worktree, '.git')
  if (!existsSync(link) || !lstatSync(link).isFile()) return null
  const target = /^gitdir: (.+)/.exec(readFileSync(link, 'utf8'))?.[1]
  return target ? resolve(worktree, target) : null
}

/** What `pattern` captures in one of git's one-line files. */
export function readGitFile(path: string, pattern: RegExp): string | null {
  const file = readPlainFile(path, MAX_BYTES)
  return file && 'bytes' in file ? (pattern.exec(file.bytes.toString())?.[1] ?? null) : null
}
