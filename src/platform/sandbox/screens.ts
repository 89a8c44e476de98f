import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isFolder, isInside } from '../files.ts'
import { GLOB_CHARACTER, type Overlay, type Policy } from './policy.ts'
import { isLink } from './runtime-config.ts'

/** Each is a mount, and bubblewrap takes 9,000 arguments. */
const MAX_ENTRIES = 2_000

/**
 * Linux hides a file with a mount, which falls away when the file is replaced, as saving it does. So the file's folder
 * is screened: the command gets a throwaway one in its place, with all else that was there when it started.
 */
export function screenHiddenFiles(policy: Policy): Policy {
  const { hidden, writable, overlays, readable, unreported } = policy
  const covered = [...hidden.filter(isFolder), ...overlays.map(({ folder }) => folder)]
  const isInView = (path: string): boolean =>
    existsSync(path) && ![...covered, ...writable].some((folder) => isInside(dirname(path), folder))
  const foldersOfFiles = (paths: string[]): string[] => paths.filter((path) => !isFolder(path)).map(dirname)

  const ofSecrets = foldersOfFiles(hidden.filter(isInView)).filter((folder) => folder !== '/')
  // What is shown read-only would cover these, and the runtime binds them anew only within what it hides.
  const buried = writable.filter((path) => isInView(path) && ofSecrets.some((to) => isInside(path, to)))
  const folders = [...new Set([...ofSecrets, ...foldersOfFiles(buried)])]

  const hasOwnRule = (path: string): boolean =>
    [hidden, covered, writable, folders].some((list) => list.includes(path))
  const entries = folders.flatMap(entriesOf).filter((path) => !hasOwnRule(path))
  const links = entries.filter(isLink)
  const screenOf = (folder: string): Overlay => ({
    folder,
    shown: links.filter((link) => dirname(link) === folder),
    copied: [],
    script: [],
    scratch: [],
  })
  return {
    ...policy,
    hidden: [...hidden, ...buried.filter(isFolder)],
    readable: [...readable, ...entries.filter((path) => !links.includes(path))],
    overlays: [...overlays, ...folders.map(screenOf)],
    unreported: [...unreported, ...links],
  }
}

function entriesOf(folder: string): string[] {
  const names = readdirSync(folder)
  if (names.length > MAX_ENTRIES) {
    throw new Error(
      `${folder} holds a file that is to be hidden, among more than ${MAX_ENTRIES} others. Move that file, or add the folder to sandbox.hiddenPaths.`,
    )
  }
  return names.filter((name) => !GLOB_CHARACTER.test(name)).map((name) => join(folder, name))
}
