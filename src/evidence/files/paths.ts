import { join, relative, resolve } from 'node:path'
import { isInside, realPath } from '../../platform/files.ts'
import { walk } from '../../platform/walk.ts'
import { codeOf, HelmError, messageOf } from '../../protocol/errors.ts'

const MAX_LISTED_FILES = 100_000

/** The real path of a file that was named from `folder`, relative to the workspace. It need not exist. */
export function pathInWorkspace(workspace: string, folder: string, named: string): string {
  let path: string
  try {
    path = realPath(resolve(folder, named))
  } catch (error) {
    throw new HelmError('invalid_input', `${named} can't be reached: ${messageOf(error)}.`)
  }
  if (isInside(path, workspace)) return relative(workspace, path) || '.'
  throw new HelmError(
    'invalid_input',
    `${path} is outside the workspace ${workspace}. --path names another workspace.`,
    { outside: true },
  )
}

export interface Listing {
  files: string[]
  /** Symbolic links, which are not followed. */
  links: string[]
}

/** All that is under a folder of the workspace, but for `node_modules` and what is hidden, as Obsidian hides it. */
export async function listFolder(workspace: string, folder: string): Promise<Listing> {
  const found = await walk(workspace, folder, {
    limit: MAX_LISTED_FILES,
    passesOver: ({ name }) => name.startsWith('.') || name === 'node_modules',
    onUnreadable(unreadable, error) {
      throw new HelmError(
        'invalid_input',
        `The folder ${unreadable} can't be read (${codeOf(error)}). Mend that, or name another folder.`,
      )
    },
  })
  if (!found) {
    throw new HelmError(
      'too_large',
      `${join(workspace, folder)} holds more than 100,000 files. Name a folder inside it.`,
    )
  }
  return {
    files: found.flatMap(({ path, isLink }) => (isLink ? [] : path)).sort(),
    links: found.flatMap(({ path, isLink }) => (isLink ? path : [])),
  }
}
