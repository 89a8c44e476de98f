import { realPath } from '../platform/files.ts'
import { HelmError } from '../protocol/errors.ts'
import { excludeHelmFiles } from './excludes.ts'
import { branchTip, currentBranch, findCommit, git, headCommit, isBareRepository, tryGit } from './git.ts'
import type { StepScope } from './git-step.ts'
import { findCheckoutOf, isLocked, locateWorktree } from './locate.ts'
import { allocatePort } from './ports.ts'
import { findRepositoryRoot, findSharedWithBase, resolveBase } from './repository.ts'
import { applySnapshot, snapshotBase, takeSnapshot } from './snapshot.ts'
import { isDirty } from './status.ts'
import { newWorkspace, type Workspace } from './workspace.ts'
import { addWorktree, pickFreeNames, pickFreePath, removeWorktree } from './worktree.ts'

export interface WorkspaceRequest {
  repoPath: string
  worktreeFolder: string
  branch: string
  baseRef: string
  isFork: boolean
}

export interface WorkspaceKeeper {
  scope: StepScope
  /** Must be durable when it returns. Null means that a failed try has been rolled back whole. */
  save(workspace: Workspace | null): void
  notify(text: string): void
}

/** The user's own checkout, as it stands. Nothing in it is changed. */
export async function openMain(existing: Workspace | null, request: WorkspaceRequest): Promise<Workspace> {
  const path = await findRepositoryRoot(request.repoPath)
  if (await isBareRepository(path)) {
    throw new HelmError(
      'invalid_input',
      `${path} is a bare repository and has no Main checkout. Use a worktree.`,
    )
  }
  await excludeHelmFiles(path)
  const holdsWork = existing?.branch || existing?.headCommit
  if (holdsWork && existing.baseCommit) return { ...existing, path: realPath(path) }
  const place = { mode: 'main', repoPath: request.repoPath, path: realPath(path) } as const
  return newWorkspace({
    ...place,
    baseCommit: await headCommit(path),
    port: await allocatePort(),
    isSetUp: true,
    userChanges: existing?.userChanges ?? null,
  })
}

/** Makes an Item's first worktree. */
export async function createWorktree(request: WorkspaceRequest, keeper: WorkspaceKeeper): Promise<Workspace> {
  return reopenWorktree(await planWorktree(request, keeper), request.baseRef, keeper)
}

/** The recorded worktree: where it is, or rebuilt from its branch and its snapshot. Safe to repeat. */
export async function reopenWorktree(
  recorded: Workspace,
  baseRef: string,
  keeper: WorkspaceKeeper,
): Promise<Workspace> {
  await excludeHelmFiles(recorded.repoPath)
  let workspace = await completeRecord(recorded, baseRef)
  if (workspace.state === 'removing') await removeWorktree(workspace.repoPath, workspace.path)
  if (workspace.state !== 'creating') {
    const path = await locateWorktree(workspace)
    if (path) return { ...workspace, path, state: 'ready', snapshot: null }
    await assertCanRebuild(workspace)
    if (workspace.state === 'ready') {
      keeper.notify(`The worktree ${workspace.path} is gone, so Helm rebuilds it from ${workspace.branch}.`)
    }
    const emptied = { isSetUp: false, copied: {}, installed: [], checkOutput: [] }
    workspace = { ...workspace, ...emptied, path: pickFreePath(workspace.path), state: 'creating' }
  }
  keeper.save(workspace)

  try {
    const commit = workspace.headCommit ?? workspace.baseCommit ?? 'HEAD'
    const warning = await addWorktree({ ...workspace, commit }, keeper.scope, 'checkout')
    if (warning) keeper.notify(warning)
  } catch (error) {
    keeper.save(await rollBack(workspace))
    throw error
  }
  if (workspace.snapshot) await bringBack(workspace.path, workspace.snapshot, keeper)
  return { ...workspace, state: 'ready', snapshot: null }
}

async function assertCanRebuild({ repoPath, path, branch }: Workspace): Promise<void> {
  if (await isLocked(repoPath, path)) {
    throw new HelmError(
      'busy',
      `The worktree ${path} is away and locked. Bring it back, or run \`git worktree unlock\`.`,
    )
  }
  const checkout = branch && (await findCheckoutOf(repoPath, branch))
  if (checkout) {
    throw new HelmError(
      'busy',
      `${branch} is checked out in ${checkout}. Switch to another branch there first.`,
    )
  }
}

async function planWorktree(request: WorkspaceRequest, keeper: WorkspaceKeeper): Promise<Workspace> {
  const { repoPath } = request
  const options = { fetch: true, preferLocal: request.isFork, signal: keeper.scope.signal }
  const [base, names, port] = await Promise.all([
    resolveBase(repoPath, request.baseRef, options),
    pickFreeNames(repoPath, request.worktreeFolder, request.branch),
    allocatePort(),
  ])
  keeper.scope.signal?.throwIfAborted()
  if (base.notice) keeper.notify(base.notice)
  return newWorkspace({
    mode: 'worktree',
    repoPath,
    ...names,
    baseCommit: base.commit,
    port,
    state: 'creating',
  })
}

/** A record taken over from earlier Helm names no base commit and no port. */
async function completeRecord(workspace: Workspace, baseRef: string): Promise<Workspace> {
  if (workspace.baseCommit) return workspace
  const baseCommit = await findForkPoint(workspace, baseRef)
  return { ...workspace, baseCommit, path: realPath(workspace.path), port: await allocatePort() }
}

export async function findForkPoint(workspace: Workspace, baseRef: string): Promise<string> {
  const { repoPath, branch } = workspace
  const shared = await findSharedWithBase(repoPath, baseRef, false, `refs/heads/${branch}`)
  return shared ?? (await resolveBase(repoPath, baseRef, { fetch: false })).commit
}

/** A branch that holds nothing goes with the failed checkout; one that holds work stays. */
async function rollBack(workspace: Workspace): Promise<Workspace | null> {
  const { repoPath, branch, baseCommit } = workspace
  const tip = branch && (await branchTip(repoPath, branch))
  const holdsWork = workspace.headCommit || workspace.snapshot || (tip && tip !== baseCommit)
  if (holdsWork) return { ...workspace, state: 'removed' }
  if (tip) await tryGit(repoPath, ['update-ref', '-d', `refs/heads/${branch}`, tip])
  return null
}

async function bringBack(path: string, snapshot: string, keeper: WorkspaceKeeper): Promise<void> {
  if (!(await findCommit(path, snapshot))) {
    return keeper.notify(`${snapshot} has been deleted, so only committed work is back.`)
  }
  const base = await snapshotBase(path, snapshot)
  if (base === (await headCommit(path))) {
    // A restore that was cut off leaves a whole worktree, in which somebody may have worked since.
    if (await isDirty(path)) {
      const kept = await takeSnapshot(
        path,
        `${snapshot.replace('refs/helm/', '')}-${Date.now()}`,
        () => false,
      )
      keeper.notify(`The worktree had changes of its own. Any that the saved files replace are in ${kept}.`)
    }
    return applySnapshot(path, snapshot)
  }
  if ((await git(path, ['diff-tree', '--name-only', base, snapshot])) === '') return
  keeper.notify(
    `${await currentBranch(path)} has moved since the worktree was cleaned, so its uncommitted files were not ` +
      `put over it. They are safe: \`git cherry-pick --no-commit -m 1 ${snapshot}\` applies them.`,
  )
}
