import { existsSync } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { realPath } from '../../platform/files.ts'
import { slicesOf } from '../../platform/slices.ts'
import { walk } from '../../platform/walk.ts'
import { listChangedPaths } from '../../workspaces/diff.ts'
import { findCommit } from '../../workspaces/git.ts'
import { readChanges } from '../../workspaces/status.ts'

const MAX_FILES = 20_000
const STATS_AT_ONCE = 200
const NEVER_ENTERED = ['.git', 'node_modules']

/** A workspace's files at one moment, each with a stamp that is new whenever the file changes. */
export interface Stamps {
  head: string | null
  files: [path: string, stamp: string][]
}

/** In a repository, of the files that differ from HEAD. Null where there are too many files to tell. */
export async function stampWorkspace(workspace: string, dataFolder: string): Promise<Stamps | null> {
  const isRepository = existsSync(join(workspace, '.git'))
  // All of home is never a command's doing, and macOS asks the user before some of it is read.
  if (workspace === realPath(homedir())) return null
  const paths = isRepository ? await listChanged(workspace) : await listAll(workspace, dataFolder)
  if (!paths || paths.length > MAX_FILES) return null
  return {
    head: isRepository ? await findCommit(workspace, 'HEAD') : null,
    files: await stamp(workspace, paths),
  }
}

/** What has changed since `before`, whoever changed it. */
export async function findTouchedPaths(
  workspace: string,
  dataFolder: string,
  before: Stamps,
): Promise<string[]> {
  const after = await stampWorkspace(workspace, dataFolder)
  const [from, to] = [before.head, after?.head]
  const committed = from && to && from !== to ? await listChangedPaths(workspace, from, to) : []
  const earlier = new Map(before.files)
  // A file that was changed before, and has only been committed since, has the stamp that it had.
  const candidates = new Set([...earlier.keys(), ...(after?.files ?? []).map(([path]) => path), ...committed])
  const stamps = await stamp(workspace, [...candidates].sort())
  return stamps.flatMap(([path, current]) => (earlier.get(path) === current ? [] : [path]))
}

async function listChanged(repository: string): Promise<string[]> {
  const { tracked, untracked } = await readChanges(repository)
  return [...tracked, ...untracked]
}

async function listAll(root: string, dataFolder: string): Promise<string[] | null> {
  const found = await walk(root, '', {
    limit: MAX_FILES,
    passesOver: (entry, path) =>
      entry.isDirectory() && (NEVER_ENTERED.includes(entry.name) || join(root, path) === dataFolder),
  })
  return found?.map(({ path }) => path) ?? null
}

async function stamp(root: string, paths: string[]): Promise<Stamps['files']> {
  const stampOne = async (path: string): Promise<[string, string]> => {
    const stats = await lstat(join(root, path)).catch(() => null)
    return [path, stats ? `${stats.size} ${stats.mode} ${stats.mtimeMs}` : 'deleted']
  }
  const stamps: Stamps['files'] = []
  for (const slice of slicesOf(paths, STATS_AT_ONCE)) {
    stamps.push(...(await Promise.all(slice.map(stampOne))))
  }
  return stamps
}
