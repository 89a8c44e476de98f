import { lstatSync, mkdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { ifExists, isOccupied, realPath } from '../platform/files.ts'
import { runStep } from '../platform/steps/step.ts'
import { StepFiles } from '../platform/steps/step-files.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { lastLines } from '../protocol/text.ts'
import { INERT_GIT, markSandboxed } from './confinement/mark.ts'
import { git, gitOrNull, tryGit } from './git.ts'
import { gitStep, type StepScope } from './git-step.ts'
import { isLocked, isWorktreeOf } from './locate.ts'
import { repositoryLocks } from './repository.ts'

export interface Checkout {
  repoPath: string
  path: string
  /** Null checks out `commit` detached. */
  branch: string | null
  /** Where the branch starts if it does not exist yet. */
  commit: string
}

/** A branch and a folder that are both free. Whatever already has the wanted name is left alone. */
export async function pickFreeNames(
  repoPath: string,
  worktreeFolder: string,
  wanted: string,
): Promise<{ branch: string; path: string }> {
  const taken = await listBranchNames(repoPath)
  // With a branch named `helm`, git can't make one below `helm/`.
  const stem = taken.some((name) => wanted.startsWith(`${name}/`)) ? wanted.replaceAll('/', '-') : wanted
  for (let number = 1; ; number++) {
    const branch = number === 1 ? stem : `${stem}-${number}`
    const path = join(realPath(worktreeFolder), branch.replaceAll('/', '-'))
    if (!taken.includes(branch) && !isOccupied(path)) return { branch, path }
  }
}

export async function isBranchTaken(repoPath: string, name: string): Promise<boolean> {
  return (await listBranchNames(repoPath)).some((taken) => taken === name || taken.startsWith(`${name}/`))
}

/** Here and on the remotes. Lowercased, because macOS keeps branches in files whose names ignore case. */
async function listBranchNames(repoPath: string): Promise<string[]> {
  const refs = await git(repoPath, ['for-each-ref', '--format=%(refname)', 'refs/heads/', 'refs/remotes/'])
  return refs
    .toLowerCase()
    .replace(/^refs\/(heads|remotes\/[^/]+)\//gm, '')
    .split('\n')
}

/** A real path at or beside the wanted one, where nothing lies yet. */
export function pickFreePath(wanted: string): string {
  const stem = join(realPath(dirname(wanted)), basename(wanted))
  for (let number = 1; ; number++) {
    const path = number === 1 ? stem : `${stem}-${number}`
    if (!isOccupied(path)) return path
  }
}

/**
 * Makes the worktree, or waits for the checkout that an earlier daemon began. The caller has recorded `path`
 * as its own, so what lies there is from an earlier try: kept if it is whole, and otherwise cleared away.
 * Returns a warning, if there is one.
 */
export async function addWorktree(
  checkout: Checkout,
  scope: StepScope,
  stepName: string,
): Promise<string | null> {
  const { repoPath, path } = checkout
  const hasBegun = (name: string): boolean => new StepFiles(scope.folderOf(name)).isClaimed()

  async function add(name: string): Promise<string | null> {
    if (!hasBegun(name)) {
      if (await isComplete(checkout)) return null
      await eraseWorktree(repoPath, path)
    }
    mkdirSync(dirname(path), { recursive: true })
    const step = gitStep(scope, name, { argv: await addCommand(checkout, scope), cwd: repoPath })
    const result = await runStep(step, scope)
    if (result.exitCode === 0) return null
    if (result.files.wasCutOff() && name === stepName) return add(`${stepName}-again`)

    const output = lastLines(result.files.tail('stdout'), 10)
    if (!result.stopped && (await isComplete(checkout))) {
      return `A git hook failed after the checkout: ${output}`
    }
    await eraseWorktree(repoPath, path)
    scope.signal?.throwIfAborted()
    const reason = result.stopped === 'timeout' ? 'it took longer than solver.commandTimeoutMinutes' : output
    throw new HelmError('git_failed', `The worktree could not be made: ${reason}`)
  }
  const signal = hasBegun(stepName) ? undefined : scope.signal
  const warning = await repositoryLocks.run(repoPath, () => add(stepName), signal)
  if (scope.sandbox) markSandboxed(path)
  return warning
}

async function addCommand({ repoPath, path, branch, commit }: Checkout, scope: StepScope): Promise<string[]> {
  const add = ['git', ...(scope.sandbox ? INERT_GIT : []), 'worktree', 'add']
  if (branch === null) return [...add, '--detach', path, commit]
  const exists = (await gitOrNull(repoPath, ['show-ref', '--verify', `refs/heads/${branch}`])) !== null
  // Without tracking, git has no need to write its config, which someone else may have locked.
  return exists ? [...add, path, branch] : [...add, '--no-track', '-b', branch, path, commit]
}

async function isComplete({ repoPath, path }: Checkout): Promise<boolean> {
  return (await isWorktreeOf(repoPath, path)) && !(await isLocked(repoPath, path))
}

/** Deletes a worktree that Helm recorded creating. The caller has saved whatever it holds. */
export function removeWorktree(repoPath: string, path: string): Promise<void> {
  return repositoryLocks.run(repoPath, () => eraseWorktree(repoPath, path))
}

async function eraseWorktree(repoPath: string, path: string): Promise<void> {
  if (realPath(path) !== path || ifExists(() => lstatSync(join(path, '.git')))?.isDirectory()) {
    throw new HelmError(
      'unsaved_files',
      `${path} is no longer the worktree that Helm made, so Helm leaves it alone.`,
    )
  }
  await rm(path, { recursive: true, force: true }).catch((error) => {
    throw new HelmError(
      'git_failed',
      `${path} could not be removed (${messageOf(error)}). Delete what is left of it.`,
    )
  })
  // Not `git worktree prune`, which would also forget the user's worktrees on a drive that is unplugged.
  await tryGit(repoPath, ['worktree', 'remove', '--force', '--force', path])
}
