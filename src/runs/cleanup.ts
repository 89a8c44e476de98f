import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describeFailure, runProjectCommand } from '../execution/project-command.ts'
import { type Item, labelOf } from '../items/item.ts'
import { wrongState } from '../items/lifecycle.ts'
import type { ItemLocks } from '../items/locks.ts'
import type { EventDraft, Items } from '../items/store.ts'
import { fromNow, HOUR, MINUTE, now, SECOND } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { profileFolder } from '../platform/paths.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import type { Timers } from '../platform/timers.ts'
import type { ProjectConfig } from '../protocol/config.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { listSome } from '../protocol/text.ts'
import { settleBranch } from '../workspaces/commit.ts'
import { copyFiles } from '../workspaces/copy-files.ts'
import { headCommit } from '../workspaces/git.ts'
import type { StepScope } from '../workspaces/git-step.ts'
import { worktreeFolderOf } from '../workspaces/names.ts'
import { openWorktree } from '../workspaces/open.ts'
import { takeSnapshot } from '../workspaces/snapshot.ts'
import { findUnsavable } from '../workspaces/unsaved.ts'
import { isAmong, type Workspace } from '../workspaces/workspace.ts'
import { isLocked, isWorktreeOf, removeWorktree } from '../workspaces/worktree.ts'

const SWEEP_TIMER = 'cleanup-sweep'
/** Stands in `cleanupFrom` while a removal is under way, so that the sweep finishes it after a crash. */
const AT_ONCE = new Date(0).toISOString()

interface Dependencies {
  items: Items
  locks: ItemLocks
  timers: Timers
  config: ConfigFile
  dataFolder: string
}

/** Removes worktrees in a way that can be undone. Main, and every branch, stay as they are. */
export class Cleanup {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  start(): void {
    const { items, config, timers } = this.#dependencies
    const sweepSoon = (): void => timers.set(SWEEP_TIMER, '', now())
    timers.handle(SWEEP_TIMER, () => this.#sweep())
    items.changed.on((item) => item.cleanupFrom && sweepSoon())
    config.changed.on(sweepSoon)
    if (items.nextToClean()) sweepSoon()
  }

  /** `force` gives up what no snapshot can hold, and goes on after a failed teardown. */
  clean(item: Item, force: boolean): Promise<void> {
    if (item.status === 'running') throw wrongState(item, 'cleaned', [])
    return this.#dependencies.locks.hold(item, 'cleaned', async () => {
      const worktrees = worktreesOf(item)
      for (const workspace of force ? [] : worktrees) await this.#refuseIfUnsavable(item, workspace)
      for (const workspace of worktrees) await this.#remove(item, workspace, force)
      if (this.#reload(item).cleanupFrom)
        this.#dependencies.items.of(item.profileId).update(item.id, { cleanupFrom: null })
    })
  }

  restore(item: Item): Promise<void> {
    const { workspace } = item
    if (item.status === 'running') throw wrongState(item, 'restored', [])
    if (workspace?.mode !== 'worktree' || (workspace.state === 'ready' && existsSync(workspace.path))) {
      throw new HelmError('wrong_state', `${labelOf(item)} has no cleaned worktree to restore.`)
    }
    return this.#dependencies.locks.hold(item, 'restored', async () => {
      const store = this.#dependencies.items.of(item.profileId)
      const { repoPath } = workspace
      const project = this.#projectOf(item) ?? { repoPath, copyFiles: [] }
      const notices: string[] = []
      const request = {
        repoPath,
        worktreeFolder: worktreeFolderOf(project),
        branch: '',
        baseRef: item.baseRef ?? 'HEAD',
        isFork: false,
      }
      const restored = await openWorktree(workspace, request, {
        scope: this.#scope(item),
        save: (saved) => store.update(item.id, { workspace: saved }),
        notify: (text) => notices.push(text),
      })
      const copied = await copyFiles(repoPath, restored.path, project.copyFiles ?? [])
      const isFinished = ['done', 'cancelled'].includes(this.#reload(item).status)
      const changes = { workspace: { ...restored, copied }, cleanupFrom: isFinished ? now() : null }
      store.update(item.id, changes, { type: 'workspace_restored', payload: { notice: notices.join(' ') } })
    })
  }

  async #refuseIfUnsavable(item: Item, workspace: Workspace): Promise<void> {
    if (workspace.state !== 'ready' || !(await isWorktreeOf(workspace.repoPath, workspace.path))) return
    const files = await findUnsavable(workspace)
    if (files.length === 0) return
    throw new HelmError(
      'unsaved_files',
      `The worktree of ${labelOf(item)} holds ignored files or repositories that Helm did not put there and can't ` +
        `save: ${listSome(files, 20)}. Move what you need out of ${workspace.path}, or use --force to discard them.`,
      { files: files.slice(0, 1_000) },
    )
  }

  async #remove(item: Item, recorded: Workspace, force: boolean): Promise<void> {
    const { repoPath, path } = recorded
    let workspace = recorded
    if (workspace.state === 'ready' && existsSync(path)) {
      if (!(await isWorktreeOf(repoPath, path)) || (await isLocked(path))) {
        throw new HelmError(
          'unsaved_files',
          `${path} is locked, or is no longer the worktree that Helm made. Helm leaves it alone.`,
        )
      }
      await this.#tearDown(item, workspace, force)
      workspace = await this.#save(item, workspace)
    }
    this.#replace(item, { ...workspace, state: 'removing' }, AT_ONCE)
    await removeWorktree(repoPath, path)
    const event = { type: 'workspace_cleaned', payload: { path, snapshot: workspace.snapshot } }
    this.#replace(item, { ...workspace, state: 'removed' }, item.cleanupFrom, event)
  }

  async #tearDown(item: Item, place: Workspace, force: boolean): Promise<void> {
    const scope = this.#scope(item)
    for (const [index, command] of (this.#projectOf(item)?.teardown ?? []).entries()) {
      const request = {
        step: `teardown-${index + 1}`,
        command,
        place,
        item: { id: item.id, number: labelOf(item) },
      }
      const result = await runProjectCommand({ ...request, leftovers: 'keep' }, scope)
      if (result.exitCode === 0 || force) continue
      const advice = 'The worktree was kept. Fix the step, or use --force to go on without it.'
      throw new HelmError('invalid_config', `The teardown step ${describeFailure(result)}\n${advice}`)
    }
  }

  async #save(item: Item, workspace: Workspace): Promise<Workspace> {
    const { path, copied, installed } = workspace
    const branch = (await settleBranch(workspace)) ?? workspace.branch
    const isReproducible = (file: string): boolean => isAmong(file, [...copied, ...installed])
    const snapshot = await takeSnapshot(path, `snapshots/${item.id}/${Date.now()}`, isReproducible)
    return { ...workspace, branch, snapshot, headCommit: await headCommit(path) }
  }

  #replace(stale: Item, workspace: Workspace, cleanupFrom: string | null, event?: EventDraft): void {
    const item = this.#reload(stale)
    const swap = (old: Workspace): Workspace =>
      old.path === workspace.path && old.state !== 'removed' ? workspace : old
    const changes = {
      workspace: item.workspace && swap(item.workspace),
      formerWorkspaces: item.formerWorkspaces.map(swap),
    }
    this.#dependencies.items.of(item.profileId).update(item.id, { ...changes, cleanupFrom }, event)
  }

  async #sweep(): Promise<void> {
    const { items, config, timers, locks } = this.#dependencies
    for (let item = items.nextToClean(); item?.cleanupFrom; item = items.nextToClean()) {
      const { afterHours } = config.current.cleanup
      if (item.cleanupFrom !== AT_ONCE) {
        if (afterHours === null) return
        const dueAt = new Date(Date.parse(item.cleanupFrom) + afterHours * HOUR).toISOString()
        if (dueAt > now()) return timers.set(SWEEP_TIMER, '', dueAt)
      }
      if (locks.isHeld(item)) return timers.set(SWEEP_TIMER, '', fromNow(3 * SECOND))
      try {
        await this.clean(item, false)
      } catch (error) {
        if (asStorageError(error)) throw error
        const event = { type: 'workspace_kept', payload: { reason: messageOf(error) } }
        items.of(item.profileId).update(item.id, { cleanupFrom: null }, event)
      }
    }
  }

  #scope(item: Item): StepScope {
    const { dataFolder, config } = this.#dependencies
    const folder = join(profileFolder(dataFolder, item.profileId), 'chores', randomUUID())
    return {
      folderOf: (name) => join(folder, name),
      timeoutMs: config.current.solver.commandTimeoutMinutes * MINUTE,
    }
  }

  #projectOf(item: Item): ProjectConfig | undefined {
    return this.#dependencies.config.current.projects.find(({ slug }) => slug === item.projectSlug)
  }

  #reload(item: Item): Item {
    return this.#dependencies.items.of(item.profileId).require(item.id)
  }
}

function worktreesOf(item: Item): Workspace[] {
  const all = [...item.formerWorkspaces, ...(item.workspace ? [item.workspace] : [])]
  return all.filter((workspace) => workspace.mode === 'worktree' && workspace.state !== 'removed')
}
