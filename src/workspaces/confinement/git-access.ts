import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { ifExists, isOccupied, readIfExists, realPath } from '../../platform/files.ts'
import type { Overlay, Policy } from '../../platform/sandbox/policy.ts'
import { HelmError } from '../../protocol/errors.ts'
import { shellLine } from '../../protocol/text.ts'
import { findGitFolder } from '../git-folders.ts'
import { findCommonFolder } from '../repository.ts'
import { markPath } from './mark.ts'

/** On Linux a command has its own of these, so that a stash, a rebase or `git config` works and reaches nobody else. */
const PRIVATE = /^(refs|logs|worktrees|config|rr-cache|FETCH_HEAD|.*\.lock)$/

export type GitAccess = Pick<Policy, 'writable' | 'readOnly' | 'readable' | 'overlays' | 'unreported'>

/**
 * What git needs to commit on a detached HEAD: the objects and the worktree's own folder. No branch, hook or
 * setting can be written, and nothing that tells git where to find those.
 */
export async function grantGitAccess(worktree: string): Promise<GitAccess> {
  const [found, common] = [findGitFolder(worktree), await findCommonFolder(worktree)]
  if (!found || !common) {
    throw new HelmError(
      'unsupported',
      `${worktree} is no linked worktree, and the sandbox confines only those.`,
    )
  }
  const own = realPath(found)
  const ownSettings = join(own, 'config.worktree')
  if (!isOccupied(ownSettings)) writeFileSync(ownSettings, '')
  const sealed = ['objects/info', 'objects/pack'].map((name) => join(common, name))
  for (const folder of sealed) mkdirSync(folder, { recursive: true })

  const pointers = [join(worktree, '.git'), join(own, 'commondir'), join(own, 'gitdir')]
  return {
    writable: [own, join(common, 'objects'), join(common, 'lfs')],
    readOnly: [...pointers, ownSettings, markPath(own), ...sealed],
    readable: findBorrowedObjects(common),
    overlays: [overlayOf(common, own)],
    // Git touches the pack that has an object which it is to write, and failing that writes it loose.
    unreported: [join(common, 'objects/pack/')],
  }
}

/** A clone may borrow from another, which may lie in a hidden folder. */
function findBorrowedObjects(common: string): string[] {
  const objects = join(common, 'objects')
  const lines = (readIfExists(join(objects, 'info/alternates')) ?? '').split('\n')
  return lines.filter((line) => /^[^#]/.test(line)).map((line) => realPath(resolve(objects, line)))
}

function overlayOf(common: string, own: string): Overlay {
  const within = (folder: string, isPrivate: RegExp): string[] =>
    readdirSync(folder).flatMap((name) => (isPrivate.test(name) ? [] : join(folder, name)))
  const [refs, logs] = [join(common, 'refs'), join(own, 'sandbox-logs')]
  const stashLog = shellLine([join(logs, 'refs/stash')])
  return {
    folder: common,
    shown: [...within(common, PRIVATE), ...within(refs, /^stash$|\.lock$/)],
    copied: [join(common, 'config')].filter(existsSync),
    // The stash is its log, which is kept with the worktree. So a later command finds what an earlier one stashed.
    script: [
      shellLine(['mkdir', '-p', refs, logs]),
      shellLine(['ln', '-s', logs, join(common, 'logs')]),
      `[ ! -s ${stashLog} ] || tail -n 1 ${stashLog} | cut -d ' ' -f 2 >${shellLine([join(refs, 'stash')])}`,
    ],
    // Git takes this lock to delete any ref, also CHERRY_PICK_HEAD.
    scratch: [join(common, 'packed-refs.lock')],
  }
}

/** Git keeps only files and folders there, and outside the sandbox it would write through a link. */
export function removeLinksFromGitFolder(worktree: string): void {
  const own = findGitFolder(worktree)
  if (own) removeLinks(own)
}

function removeLinks(folder: string): void {
  for (const entry of ifExists(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    if (entry.isDirectory()) removeLinks(join(folder, entry.name))
    else if (!entry.isFile()) rmSync(join(folder, entry.name), { force: true })
  }
}
