import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { describeFailure, runProjectCommand } from '../execution/project-command.ts'
import { allWorkspaces, type Item, type ItemChanges, labelOf } from '../items/item.ts'
import { wrongState } from '../items/lifecycle.ts'
import type { ItemLocks } from '../items/locks.ts'
import type { EventDraft, Items } from '../items/store.ts'
import type { Knowledge } from '../knowledge/knowledge.ts'
import { fromNow, HOUR, now, SECOND } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import type { Timers } from '../platform/timers.ts'
import { findProject, type ProjectConfig } from '../protocol/config.ts'
import { HelmError, messageOf } from '../protocol/errors.ts'
import { isArchived } from '../protocol/values.ts'
import { protectObjects } from '../workspaces/confinement/confined-step.ts'
import { copyFiles, noteCopies } from '../workspaces/copy-files.ts'
import { reopenWorktree } from '../workspaces/open.ts'
import { inspectForRemoval, saveForRemoval } from '../workspaces/retire.ts'
import { isOnDisk, type Workspace } from '../workspaces/workspace.ts'
import { removeWorktree } from '../workspaces/worktree.ts'
import { choreScope } from './chore-scope.ts'

const SWEEP_TIMER = 'cleanup-sweep'
/** Stands in `cleanupFrom` while a removal is under way, so that the sweep finishes it after a crash. */
const AT_ONCE = new Date(0).toISOString()

interface Dependencies {
  items: Items
  locks: ItemLocks
  timers: Timers
  config: ConfigFile
  dataFolder: string
  knowledge: Knowledge
  terminals: { hasOneFor(itemId: string): boolean }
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
    const { items, locks, knowledge } = this.#dependencies
    return locks.hold(item, 'cleaned', async () => {
      if (item.workspace?.mode === 'worktree') knowledge.recovery.assertSaved(item)
      const refusals: unknown[] = []
      for (const workspace of worktreesOf(item)) {
        await this.#remove(item, workspace, force).catch((error) => refusals.push(error))
      }
      if (refusals.length > 0) throw refusals[0]
      if (items.reload(item).cleanupFrom) items.update(item, { cleanupFrom: null })
    })
  }

  restore(item: Item): Promise<void> {
    const { workspace } = item
    if (item.status === 'running') throw wrongState(item, 'restored', [])
    if (workspace?.mode !== 'worktree' || isOnDisk(workspace)) {
      throw new HelmError('wrong_state', `${labelOf(item)} has no cleaned worktree to restore.`)
    }
    const { items, locks } = this.#dependencies
    return locks.hold(item, 'restored', async () => {
      const notices: string[] = []
      const restored = await this.#reopen(item, workspace, notices)
      const copied = await copyFiles(restored.repoPath, restored.path, this.#projectOf(item)?.copyFiles ?? [])
      const isFinished = isArchived(items.reload(item))
      const changes = {
        workspace: { ...restored, copied: noteCopies(restored, copied) },
        cleanupFrom: isFinished ? now() : null,
      }
      items.update(item, changes, {
        type: 'workspace_restored',
        payload: { notice: notices.join(' ') },
      })
    })
  }

  async #reopen(item: Item, workspace: Workspace, notices: string[]): Promise<Workspace> {
    let recorded = workspace
    const save = (saved: Workspace | null): void => {
      const next = saved ?? { ...recorded, state: 'removed' }
      this.#replace(item, recorded, next)
      recorded = next
    }
    const keeper = {
      scope: choreScope(item, this.#dependencies),
      save,
      notify: (text: string) => notices.push(text),
    }
    save(await reopenWorktree(workspace, item.baseRef ?? 'HEAD', keeper))
    return recorded
  }

  async #remove(item: Item, found: Workspace, force: boolean): Promise<void> {
    // A restore that was cut off is finished first, so that one snapshot holds both its files and any new ones.
    const recorded = found.state === 'creating' ? await this.#reopen(item, found, []) : found
    let workspace = recorded
    const present = recorded.state === 'removing' ? null : await inspectForRemoval(recorded, force)
    if (present) {
      await this.#tearDown(item, present, force)
      workspace = await saveForRemoval(present, `snapshots/${item.id}/${Date.now()}`)
      const { sandbox } = choreScope(item, this.#dependencies)
      if (sandbox) await protectObjects(sandbox)
    }

    const { repoPath, path, snapshot } = workspace
    this.#replace(item, recorded, { ...workspace, state: 'removing' }, { cleanupFrom: AT_ONCE })
    // A worktree whose whole folder is missing may be on a drive that will come back, so git keeps its entry.
    if (existsSync(dirname(path))) await removeWorktree(repoPath, path)
    const event = { type: 'workspace_cleaned', payload: { path, snapshot } }
    this.#replace(
      item,
      workspace,
      { ...workspace, state: 'removed' },
      { cleanupFrom: item.cleanupFrom },
      event,
    )
  }

  async #tearDown(item: Item, place: Workspace, force: boolean): Promise<void> {
    const scope = choreScope(item, this.#dependencies)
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

  #replace(
    item: Item,
    old: Workspace,
    replacement: Workspace,
    changes: ItemChanges = {},
    event?: EventDraft,
  ): void {
    const { workspace, formerWorkspaces } = this.#dependencies.items.reload(item)
    const swap = (other: Workspace): Workspace =>
      other.path === old.path && other.branch === old.branch ? replacement : other
    const records = { workspace: workspace && swap(workspace), formerWorkspaces: formerWorkspaces.map(swap) }
    this.#dependencies.items.update(item, { ...changes, ...records }, event)
  }

  async #sweep(): Promise<void> {
    const { items, config, timers, locks, terminals } = this.#dependencies
    for (let item = items.nextToClean(); item?.cleanupFrom; item = items.nextToClean()) {
      const { afterHours } = config.current.cleanup
      if (item.cleanupFrom !== AT_ONCE) {
        if (afterHours === null) return
        const dueAt = new Date(Date.parse(item.cleanupFrom) + afterHours * HOUR).toISOString()
        if (dueAt > now()) return timers.set(SWEEP_TIMER, '', dueAt)
        if (terminals.hasOneFor(item.id)) {
          const event = { type: 'workspace_kept', payload: { reason: 'A terminal is open in it.' } }
          // Later than now, or a wait of no hours would bring it straight back.
          items.update(item, { cleanupFrom: fromNow(HOUR) }, event)
          continue
        }
      }
      if (locks.isHeld(item)) return timers.set(SWEEP_TIMER, '', fromNow(3 * SECOND))
      try {
        await this.clean(item, false)
      } catch (error) {
        if (asStorageError(error)) throw error
        const event = { type: 'workspace_kept', payload: { reason: messageOf(error) } }
        items.update(item, { cleanupFrom: null }, event)
      }
    }
  }

  #projectOf(item: Item): ProjectConfig | undefined {
    return findProject(this.#dependencies.config.current, item.projectSlug)
  }
}

function worktreesOf(item: Item): Workspace[] {
  return allWorkspaces(item).filter(
    (workspace) => workspace.mode === 'worktree' && workspace.state !== 'removed',
  )
}
