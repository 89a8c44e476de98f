import { constants, existsSync, readFileSync, statSync } from 'node:fs'
import { copyFile, mkdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { glob } from 'tinyglobby'
import { ifExists, isInside, realPath } from '../platform/files.ts'
import { sha256 } from '../platform/hash.ts'
import { HelmError } from '../protocol/errors.ts'
import { excludeFiles } from './excludes.ts'
import { gitList, tryGit } from './git.ts'
import type { Workspace } from './workspace.ts'

const MAX_COPIED_FILES = 1_000

/** Copies the repository's untracked files that match into a worktree, and keeps git from adding them. */
export async function copyFiles(
  repoPath: string,
  worktree: string,
  globs: readonly string[],
): Promise<string[]> {
  if (globs.length === 0) return []
  const ignore = ['**/.git/**', '**/.git', '**/node_modules/**']
  const matches = await glob([...globs], { cwd: repoPath, dot: true, ignore })
  const [trackedHere, trackedThere] = await Promise.all(
    [repoPath, worktree].map(async (checkout) => new Set(await gitList(checkout, ['ls-files', '-z']))),
  )
  const paths = matches.filter((path) => !trackedHere?.has(path) && !trackedThere?.has(path))
  const copyable = paths.filter((path) => isOwnFile(repoPath, worktree, path)).sort()
  if (copyable.length > MAX_COPIED_FILES) {
    throw new HelmError(
      'invalid_config',
      `copyFiles matches ${copyable.length} files, and the limit is ${MAX_COPIED_FILES}. Narrow the globs, or copy in a setup step.`,
    )
  }

  const ignored = await tryGit(worktree, ['check-ignore', '-z', '--stdin'], { input: copyable.join('\0') })
  const ignoredPaths = new Set(ignored.stdout.split('\0'))
  await excludeFiles(
    repoPath,
    copyable.filter((path) => !ignoredPaths.has(path)),
  )
  for (const path of copyable) {
    const target = join(worktree, path)
    if (existsSync(target)) continue
    await mkdir(dirname(target), { recursive: true })
    await copyFile(join(repoPath, path), target, constants.COPYFILE_EXCL)
  }
  // A different file that was there already is somebody's own.
  return copyable.filter((path) => hashOf(join(worktree, path)) === hashOf(join(repoPath, path)))
}

/** The record's `copied`, with these files as they are now. */
export function noteCopies(workspace: Workspace, files: readonly string[]): Workspace['copied'] {
  const hashes = files.map((file) => [file, hashOf(join(workspace.path, file)) ?? ''])
  return { ...workspace.copied, ...Object.fromEntries(hashes) }
}

export function findEditedCopies({ path, copied }: Workspace): string[] {
  return Object.keys(copied).filter((file) => (hashOf(join(path, file)) ?? copied[file]) !== copied[file])
}

function hashOf(path: string): string | null {
  // Reading a pipe or a device, or a link to one, would never end.
  if (ifExists(() => statSync(path))?.isFile() === false) return 'no file'
  return ifExists(() => sha256(readFileSync(path)).slice(0, 16))
}

/** False for a path that leads out of the worktree, or into a repository nested in the checkout. */
function isOwnFile(repoPath: string, worktree: string, path: string): boolean {
  if (!isInside(realPath(dirname(join(worktree, path))), worktree)) return false
  for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) {
    if (existsSync(join(repoPath, folder, '.git'))) return false
  }
  return true
}
