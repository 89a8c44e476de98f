import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { SECOND } from '../../platform/clock.ts'
import { ifExists, isFolder, readIfExists, realPath } from '../../platform/files.ts'
import { expandPath, userFolder } from '../../platform/paths.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { SkillScope } from '../../protocol/skills.ts'

/** The project's own comes first. */
export const SCOPES: SkillScope[] = ['project', 'global']

/** Where a project's skills, sessions and tournaments are. */
export interface Helix {
  /** The project's folder. */
  root: string
  /** Its `.helix/`. */
  folder: string
  /** Holds the `config.yaml` and `skills/` that all projects share. */
  globalFolder: string
  /** How long to wait for the lock. */
  patienceMs: number
}

export function helixAt(root: string): Helix {
  const { HELIX_HOME } = process.env
  return {
    root,
    folder: join(root, '.helix'),
    globalFolder: HELIX_HOME ? expandPath(HELIX_HOME) : userFolder('helix'),
    patienceMs: 5 * SECOND,
  }
}

/** The nearest one within the repository. A linked worktree shares its main checkout's, and so its history. */
export function findHelix(folder: string): Helix | null {
  const start = realPath(resolve(folder))
  const root = [...foldersUpFrom(inMainCheckout(start)), ...foldersUpFrom(start)].find(isSetUp)
  return root ? helixAt(root) : null
}

export function requireHelix(folder = process.cwd()): Helix {
  const helix = findHelix(folder)
  if (helix) return helix
  throw new HelmError('not_found', `Skills are not set up in ${folder}. Run \`helm skills init\` there.`)
}

/** Where a new `.helix/` belongs: at the top of the main checkout, or outside git in the folder itself. */
export function projectRoot(folder: string): string {
  const start = inMainCheckout(realPath(resolve(folder)))
  return foldersUpFrom(start).find(isCheckout) ?? start
}

function scopeFolder(helix: Helix, scope: SkillScope): string {
  return scope === 'project' ? helix.folder : helix.globalFolder
}

export function configPath(helix: Helix, scope: SkillScope): string {
  return join(scopeFolder(helix, scope), 'config.yaml')
}

export function skillsFolder(helix: Helix, scope: SkillScope): string {
  return join(scopeFolder(helix, scope), 'skills')
}

export function skillPath(helix: Helix, scope: SkillScope, name: string): string {
  return join(skillsFolder(helix, scope), name, 'SKILL.md')
}

export function sessionsFolder(helix: Helix): string {
  return join(helix.folder, 'sessions')
}

export function tournamentsFolder(helix: Helix): string {
  return join(helix.folder, 'tournaments')
}

/** For what can be deleted at any time. */
export function cacheFolder(helix: Helix): string {
  return join(helix.folder, 'cache')
}

/** Null where sessions can be recorded. */
export function describeReadOnly(helix: Helix): string | null {
  const folder = [helix.folder, sessionsFolder(helix), cacheFolder(helix)].find(isReadOnly)
  return folder ? `${folder} is read-only, so Helm can't keep scores or tournaments. Make it writable.` : null
}

function isReadOnly(folder: string): boolean {
  try {
    ifExists(() => accessSync(folder, constants.W_OK))
    return false
  } catch {
    return true
  }
}

/** The Helix editor keeps its settings in a `.helix/` too, so the folder alone says nothing. */
function isSetUp(root: string): boolean {
  return isFolder(join(root, '.helix/skills')) || existsSync(join(root, '.helix/config.yaml'))
}

function isCheckout(folder: string): boolean {
  return existsSync(join(folder, '.git'))
}

/** Up to the top of the checkout. Home holds no other folder, since dotfiles often make it a repository. */
function foldersUpFrom(folder: string): string[] {
  const parent = dirname(folder)
  const isLast = isCheckout(folder) || parent === folder || parent === homedir()
  return isLast ? [folder] : [folder, ...foldersUpFrom(parent)]
}

/** The same place in the main checkout. Reads git's files, since a hook has no time to run git. */
function inMainCheckout(folder: string): string {
  const top = foldersUpFrom(folder).at(-1) ?? folder
  const link = join(top, '.git')
  if (!ifExists(() => statSync(link))?.isFile()) return folder
  const gitFolder = resolve(top, /^gitdir: (.+)/.exec(readFileSync(link, 'utf8'))?.[1] ?? '.')
  const common = readIfExists(join(gitFolder, 'commondir'))?.trim()
  if (!common) return folder
  const shared = realPath(resolve(gitFolder, common))
  return basename(shared) === '.git' ? join(dirname(shared), relative(top, folder)) : folder
}
