import { basename } from 'node:path'
import type { DiffFile } from '../protocol/items.ts'
import { git, gitList, gitOrNull, tryGit } from './git.ts'
import { BRIEF_FILE } from './names.ts'

const MAX_FILE_BYTES = 1_000_000
const MAX_CHANGED_LINES = 10_000
/** Past these, further files are listed without their patches. */
const MAX_TOTAL_BYTES = 20_000_000
const MAX_PATCHES = 1_000

const STATUS: Record<string, DiffFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' }
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' }

/** Plumbing, which no `diff.*` setting for people can change. */
const DIFF = ['diff-tree', '-r', '--find-renames', '--no-ext-diff', '--no-textconv', '-O/dev/null']
const COUNT_LINES = ['grep', '--count', '-z', '--no-color', '--no-recurse-submodules', '-e', '']

export interface CommitRange {
  base: string
  head: string
}

interface Listing {
  files: DiffFile[]
  /** For each file, the old and the new. */
  blobs: string[][]
}

/** The files of a diff, without their patches. */
export async function listChanges(repoPath: string, base: string, head: string): Promise<DiffFile[]> {
  return (await readListing(repoPath, base, head)).files
}

/** A file that was renamed is there under both names. */
export function listChangedPaths(repoPath: string, base: string, head: string): Promise<string[]> {
  return gitList(repoPath, ['diff-tree', '-r', '-z', '--name-only', '--no-renames', base, head])
}

export async function diffCommits(repoPath: string, base: string, head: string): Promise<DiffFile[]> {
  const { files, blobs } = await readListing(repoPath, base, head)
  const sizes = await blobSizes(repoPath, blobs.flat())

  const shown: DiffFile[] = []
  let totalBytes = 0
  for (const [index, file] of files.entries()) {
    if (file.binary || isBrief(file.path)) continue
    const bytes = Math.max(...(blobs[index] ?? []).map((blob) => sizes.get(blob) ?? 0))
    const isLarge = bytes > MAX_FILE_BYTES || file.additions + file.deletions > MAX_CHANGED_LINES
    file.collapsed = isLarge || totalBytes + bytes > MAX_TOTAL_BYTES || shown.length >= MAX_PATCHES
    if (file.collapsed) continue
    totalBytes += bytes
    shown.push(file)
  }
  if (shown.length === 0) return files
  await Promise.all([attachPatches(repoPath, base, head, shown), attachLineCounts(repoPath, head, shown)])
  return files
}

/** A file as a commit has it. Null for one that is absent, binary, or too large for a diff to show. */
export async function readTextAt(repoPath: string, commit: string, path: string): Promise<string | null> {
  if (isBrief(path)) return null
  const name = `${commit}:${path}`
  const size = await gitOrNull(repoPath, ['cat-file', '-s', name])
  if (size === null || Number(size) > MAX_FILE_BYTES) return null
  const { exitCode, stdout } = await tryGit(repoPath, ['cat-file', 'blob', name])
  return exitCode === 0 && !stdout.includes('\0') ? stdout : null
}

/** An agent may have forced it into a commit. A diff names it, and shows nothing of it. */
function isBrief(path: string): boolean {
  return basename(path) === BRIEF_FILE
}

/** The raw records come first, then the line counts in the same order. */
async function readListing(repoPath: string, base: string, head: string): Promise<Listing> {
  const fields = await gitList(repoPath, [...DIFF, '-z', '--raw', '--numstat', base, head])
  const files: DiffFile[] = []
  const blobs: string[][] = []
  let position = 0
  const next = (): string => fields[position++] ?? ''

  while (fields[position]?.startsWith(':')) {
    const [, newMode, oldBlob = '', newBlob = '', letter = ''] = next().split(' ')
    const status = STATUS[letter.charAt(0)] ?? 'modified'
    const oldPath = status === 'renamed' ? next() : null
    const unread = {
      additions: 0,
      deletions: 0,
      binary: false,
      collapsed: true,
      patch: null,
      lineCount: null,
    }
    files.push({ path: next(), oldPath, status, fingerprint: `${newMode}:${newBlob}`, ...unread })
    blobs.push([oldBlob, newBlob])
  }
  for (const file of files) {
    const [additions, deletions] = next().split('\t')
    if (file.status === 'renamed') position += 2
    file.binary = additions === '-'
    file.additions = Number(additions) || 0
    file.deletions = Number(deletions) || 0
  }
  return { files, blobs }
}

async function blobSizes(repoPath: string, blobs: string[]): Promise<Map<string, number>> {
  const input = blobs.map((blob) => `${blob}\n`).join('')
  const lines = await git(repoPath, ['cat-file', '--batch-check=%(objectname) %(objectsize)'], { input })
  const pairs = lines.split('\n').map((line) => line.split(' '))
  return new Map(pairs.map(([blob = '', size]) => [blob, Number(size) || 0]))
}

async function attachPatches(repoPath: string, base: string, head: string, files: DiffFile[]): Promise<void> {
  const paths = files.flatMap((file) => (file.oldPath ? [file.oldPath, file.path] : [file.path]))
  const output = await git(repoPath, ['--literal-pathspecs', ...DIFF, '--patch', base, head, '--', ...paths])
  const patches = new Map<string, string>()
  for (const patch of `${output}\n`.split(/(?<=\n)(?=diff --git )/)) {
    const header = unquote(patch.slice(0, patch.indexOf('\n')))
    // A file that became a link has two patches under one header.
    patches.set(header, (patches.get(header) ?? '') + patch)
  }
  for (const file of files) {
    file.patch = patches.get(`diff --git a/${file.oldPath ?? file.path} b/${file.path}`) ?? null
    file.collapsed = file.patch === null
  }
}

/** A patch does not tell whether its last line is the file's. */
async function attachLineCounts(repoPath: string, head: string, files: DiffFile[]): Promise<void> {
  const paths = files.map(({ path }) => path)
  const { stdout } = await tryGit(repoPath, ['--literal-pathspecs', ...COUNT_LINES, head, '--', ...paths])
  const counts = new Map(
    [...stdout.matchAll(/([^\0]+)\0(\d+)\n/g)].map(([, name, count]) => [name, Number(count)]),
  )
  for (const file of files) file.lineCount = counts.get(`${head}:${file.path}`) ?? null
}

/** Git writes a name that holds a quote, a backslash or a control character as a C string. */
function unquote(header: string): string {
  return header.replace(/\\([0-7]{3}|.)|"/g, (_match, escaped = '') =>
    escaped.length === 3 ? String.fromCharCode(Number.parseInt(escaped, 8)) : (ESCAPES[escaped] ?? escaped),
  )
}
