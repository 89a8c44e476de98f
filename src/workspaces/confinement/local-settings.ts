import { cpSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { isInside, isOccupied, realPath } from '../../platform/files.ts'
import { LOCAL_SETTINGS } from '../claude-hooks.ts'
import { gitList } from '../git.ts'

/** They name commands for whoever next opens an agent in the worktree, and git ignores them, so no diff shows them. */
const FILES = [LOCAL_SETTINGS, '.mcp.json']

/** Those that are there and that git does not track, relative to the worktree. */
export async function findLocalSettings(worktree: string): Promise<string[]> {
  const present = FILES.filter((file) => {
    const path = join(worktree, file)
    return isOccupied(path) && isInside(realPath(dirname(path)), worktree)
  })
  if (present.length === 0) return []
  const committed = await gitList(worktree, ['ls-tree', '-z', '--name-only', 'HEAD', '--', ...present])
  return present.filter((file) => !committed.includes(file))
}

/** Moves those that a command has made into `folder`, and gives their names. */
export async function setAsideLocalSettings(
  worktree: string,
  before: readonly string[],
  folder: string,
): Promise<string[]> {
  const made = (await findLocalSettings(worktree)).filter((file) => !before.includes(file))
  for (const file of made) {
    const path = join(worktree, file)
    cpSync(path, join(folder, basename(file)), { recursive: true, verbatimSymlinks: true })
    rmSync(path, { recursive: true })
  }
  return made
}
