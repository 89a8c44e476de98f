import { join, resolve } from 'node:path'
import { readPlainFile } from '../platform/plain-file.ts'

// Starting git costs a hundred times as much as reading a ref's own file, which is always the truth where there is one.
// Each function gives null for anything else (packed refs, a reftable, a bare repository, a subfolder), and git is asked.

const MAX_BYTES = 4_096
const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})\n$/

function readMatch(path: string, pattern: RegExp): string | null {
  const file = readPlainFile(path, MAX_BYTES)
  return file && 'bytes' in file ? (pattern.exec(file.bytes.toString())?.[1] ?? null) : null
}

/** A worktree has its own HEAD, and shares the branches. */
function gitFoldersOf(checkout: string): { own: string; shared: string } {
  const own = resolve(checkout, readMatch(join(checkout, '.git'), /^gitdir: (.+)\n$/) ?? '.git')
  return { own, shared: resolve(own, readMatch(join(own, 'commondir'), /^(.+)\n$/) ?? '.') }
}

export function readLooseBranch(checkout: string, branch: string): string | null {
  if (branch.includes('..') || branch.split('/').some((part) => part === '' || part === '.')) return null
  return readMatch(join(gitFoldersOf(checkout).shared, 'refs/heads', branch), OBJECT_ID)
}

/** Null also while HEAD is detached. */
export function readLooseHead(checkout: string): { branch: string; commit: string } | null {
  const branch = readMatch(join(gitFoldersOf(checkout).own, 'HEAD'), /^ref: refs\/heads\/(.+)\n$/)
  const commit = branch && readLooseBranch(checkout, branch)
  return branch && commit ? { branch, commit } : null
}
