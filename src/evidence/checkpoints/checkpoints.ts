import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { labelOf } from '../../items/item.ts'
import type { Items } from '../../items/store.ts'
import { now } from '../../platform/clock.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import type { Database } from '../../platform/database.ts'
import { isInside, realPath } from '../../platform/files.ts'
import { sha256 } from '../../platform/hash.ts'
import { KeyedMutex } from '../../platform/mutex.ts'
import { profileFolder } from '../../platform/paths.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import {
  type Checkpoint,
  LEFT_OUT_REASONS,
  type LeftOut,
  type Restored,
  type RestorePreview,
} from '../../protocol/ledger/checkpoints.ts'
import { requireOne } from '../../protocol/names.ts'
import { listSome } from '../../protocol/text.ts'
import { readSnapshot, writeSnapshot } from '../../workspaces/snapshots/format.ts'
import { applyPlan, type Present, readPresent, totalBytes } from '../../workspaces/snapshots/present.ts'
import { describePlan, planRestore } from '../../workspaces/snapshots/restore-plan.ts'
import { ensureStore, findSite, type Site } from '../../workspaces/snapshots/site.ts'
import { dropRef, hasRef } from '../../workspaces/snapshots/store.ts'
import { reservedPaths, resolvePaths } from './paths.ts'
import { CheckpointRecords } from './records.ts'

const MAX_LEFT_OUT = 200
const MAX_FILES_SHOWN = 1_000
const MAX_DROPPED_AT_ONCE = 20

interface Dependencies {
  database: Database
  dataFolder: string
  config: ConfigFile
  items: Items
}

export interface CheckpointRequest {
  profileId: string
  workspace: string
  label: string
  /** Relative to the workspace, or absolute. Each must exist inside it. */
  paths?: string[] | undefined
  taskId?: string | undefined
}

interface RestoreOptions {
  /** Also removes the files made since. */
  exact: boolean
  /** Where the workspace is now, should it have moved. */
  into?: string
  /** Picks paths that stay as they are. */
  leave?: (path: string) => boolean
  /** Runs once the files are back, and before an Attempt can take its checkpoint there. */
  finish?: (replaced: Checkpoint) => Promise<void>
}

/** Restorable snapshots of any folder. An id may be cut to any start that is its own. */
export class Checkpoints {
  readonly #dependencies: Dependencies
  readonly #turns = new KeyedMutex()

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  async create(request: CheckpointRequest): Promise<Checkpoint> {
    const workspace = realPath(request.workspace)
    const paths = resolvePaths(workspace, request.paths ?? [])
    return this.#inTurn(request.profileId, workspace, async (site) => {
      await ensureStore(site)
      const checkpoint = await this.#save(site, await readPresent(site, paths, 'checkpoint'), {
        ...request,
        paths,
      })
      await this.#dropOldest(request.profileId, site)
      return checkpoint
    })
  }

  /** What `restore` would do. It writes nothing, not even to the store. */
  async preview(profileId: string, id: string, { exact }: { exact: boolean }): Promise<RestorePreview> {
    const checkpoint = this.require(profileId, id)
    return this.#inTurn(profileId, checkpoint.workspace, async (site) => {
      const store = await findStore(checkpoint, site)
      assertInPlace(checkpoint, site)
      const wanted = await readSnapshot(store, checkpoint.ref)
      const present = existsSync(site.root)
        ? await readPresent({ ...site, store }, checkpoint.paths, 'compare', wanted.entries)
        : { entries: [], leftOut: [] }
      const files = wanted.entries.flatMap(({ kind, path }) => (kind === 'folder' ? [] : [path]))
      const changes = describePlan(planRestore(wanted, present, exact))
      return { checkpoint, files: files.slice(0, MAX_FILES_SHOWN), ...changes }
    })
  }

  /** First takes a checkpoint of what it replaces. */
  async restore(
    profileId: string,
    id: string,
    { exact, into, leave, finish }: RestoreOptions,
  ): Promise<Restored> {
    const checkpoint = this.require(profileId, id)
    const { checkpoint_id, paths } = checkpoint
    const workspace = into ?? checkpoint.workspace
    return this.#inTurn(profileId, workspace, async (site) => {
      this.#assertNoAttempt(workspace)
      const store = await findStore(checkpoint, site)
      assertInPlace(checkpoint, site)
      mkdirSync(workspace, { recursive: true })
      await ensureStore(site)
      const wanted = await readSnapshot(store, checkpoint.ref)
      const present = await readPresent(site, paths, 'replace', wanted.entries)
      const plan = planRestore(wanted, present, exact, leave)
      if (plan.blocked.length > 0) throw inTheWay(plan.blocked)

      const label = `before restoring ${checkpoint_id}`
      const replaced = await this.#save(site, present, { profileId, label, paths })
      await applyPlan(store, workspace, plan, present).catch((error) => {
        throw error instanceof HelmError ? error : stoppedPartWay(error, replaced)
      })
      await finish?.(replaced).catch((error) => {
        throw stoppedPartWay(error, replaced)
      })
      return { checkpoint, replaced, ...describePlan(plan) }
    })
  }

  has(profileId: string, id: string): boolean {
    return this.#recordsOf(profileId).startingWith(id).length > 0
  }

  require(profileId: string, id: string): Checkpoint {
    return requireOne([id ? this.#recordsOf(profileId).startingWith(id.toLowerCase()) : []], {
      none: () => `There is no checkpoint "${id}". \`helm checkpoint list --all\` shows them.`,
      several(matches) {
        const ids = matches.map(({ checkpoint_id }) => checkpoint_id).join(', ')
        return `Several checkpoints begin with "${id}": ${ids}. Give more of the id.`
      },
    })
  }

  /** Newest first. */
  list(profileId: string, workspace: string | undefined, limit: number): Checkpoint[] {
    return this.#recordsOf(profileId).list(workspace, limit)
  }

  /** With `before`, the newest that is older than that time. */
  newest(profileId: string, workspace: string, before?: string): Checkpoint | undefined {
    const records = this.#recordsOf(profileId)
    return before ? records.newestBefore(workspace, before) : records.list(workspace, 1)[0]
  }

  /** The first that was taken for the task, which may be an Attempt. */
  ofTask(profileId: string, taskId: string): Checkpoint | undefined {
    return this.#recordsOf(profileId).firstOfTask(taskId)
  }

  #recordsOf(profileId: string): CheckpointRecords {
    return new CheckpointRecords(this.#dependencies.database, profileId)
  }

  /** The folders of one checkout share their turns. */
  async #inTurn<Result>(
    profileId: string,
    workspace: string,
    work: (site: Site) => Promise<Result>,
  ): Promise<Result> {
    const { dataFolder } = this.#dependencies
    const name = sha256(workspace).slice(0, 16)
    const privateStore = join(profileFolder(dataFolder, profileId), 'checkpoints', `${name}.git`)
    // HEAD is read within the turn, since the one before may have moved it.
    return this.#turns.run(checkoutAround(workspace) ?? workspace, async () =>
      work(await findSite(workspace, privateStore, reservedPaths(dataFolder))),
    )
  }

  async #save(
    { root, store, head }: Site,
    present: Present,
    { profileId, label, paths = [], taskId }: Omit<CheckpointRequest, 'workspace'>,
  ): Promise<Checkpoint> {
    const records = this.#recordsOf(profileId)
    let id: string
    do id = randomBytes(4).toString('hex')
    while (records.isTaken(id))

    const draft = { ...present, subject: `Checkpoint ${id}, saved by Helm`, parents: head ? [head] : [] }
    const isIgnored = ({ reason }: LeftOut): number => Number(reason === 'ignored')
    const leftOut = present.leftOut.toSorted((first, second) => isIgnored(first) - isIgnored(second))
    const checkpoint: Checkpoint = {
      checkpoint_id: id,
      label,
      created_at: now(),
      workspace: root,
      paths,
      task_id: taskId ?? null,
      head_commit: head,
      store,
      ref: await writeSnapshot(store, `checkpoints/${id}`, draft),
      file_count: present.entries.filter(({ kind }) => kind !== 'folder').length,
      bytes: totalBytes(present.entries),
      left_out: leftOut.slice(0, MAX_LEFT_OUT),
      left_out_count: leftOut.length,
    }
    records.add(checkpoint)
    return checkpoint
  }

  async #dropOldest(profileId: string, site: Site): Promise<void> {
    const { keep } = this.#dependencies.config.current.checkpoints
    if (keep === null) return
    const records = this.#recordsOf(profileId)
    for (const checkpoint of records.surplus(site.root, keep, MAX_DROPPED_AT_ONCE)) {
      records.remove(checkpoint)
      const store = storeOf(checkpoint, site)
      await dropRef(store, checkpoint.ref, { collect: store === site.privateStore })
    }
  }

  #assertNoAttempt(workspace: string): void {
    const item = this.#dependencies.items.running().find(({ workspace: used }) => {
      return used && (isInside(workspace, used.path) || isInside(used.path, workspace))
    })
    if (!item) return
    throw new HelmError(
      'busy',
      `${labelOf(item)} is running in ${item.workspace?.path}. Wait for it, or run \`helm item cancel ${labelOf(item)}\`.`,
    )
  }
}

function checkoutAround(folder: string): string | null {
  if (existsSync(join(folder, '.git'))) return folder
  return folder === dirname(folder) ? null : checkoutAround(dirname(folder))
}

/** After a backup has been restored elsewhere, the recorded private store is another data folder's. */
function storeOf({ store }: Checkpoint, { privateStore }: Site): string {
  return basename(store) === basename(privateStore) ? privateStore : store
}

/** A repository that has been moved still holds its checkpoints. */
async function findStore(checkpoint: Checkpoint, site: Site): Promise<string> {
  const { checkpoint_id, ref } = checkpoint
  const store = storeOf(checkpoint, site)
  for (const candidate of new Set([store, site.store])) {
    if (await hasRef(candidate, ref)) return candidate
  }
  throw new HelmError('not_found', `The files of ${checkpoint_id} are gone: ${store} no longer has ${ref}.`)
}

function assertInPlace({ head_commit }: Checkpoint, { root: workspace }: Site): void {
  if (realPath(workspace) !== workspace) {
    throw new HelmError('wrong_state', `${workspace} has become a link. Helm restores nothing through one.`)
  }
  if (head_commit && !existsSync(workspace)) {
    throw new HelmError(
      'wrong_state',
      `The checkout ${workspace} is gone. Bring it back first; for an Item's worktree, \`helm item restore\` does.`,
    )
  }
}

function stoppedPartWay(cause: unknown, { checkpoint_id }: Checkpoint): HelmError {
  const undo = `\`helm checkpoint restore ${checkpoint_id} --exact\` puts back what was there.`
  return new HelmError('unsaved_files', `The restore stopped part-way: ${messageOf(cause)}\n${undo}`)
}

function inTheWay(blocked: LeftOut[]): HelmError {
  const names = blocked.map(({ path, reason }) => `${path} (${LEFT_OUT_REASONS[reason]})`)
  return new HelmError(
    'unsaved_files',
    `Nothing was restored. It would destroy what no checkpoint can save: ${listSome(names)}. Move that away first.`,
    { files: blocked.slice(0, MAX_FILES_SHOWN).map(({ path }) => path) },
  )
}
