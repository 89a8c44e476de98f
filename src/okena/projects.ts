import { SECOND } from '../platform/clock.ts'
import { isSamePlace } from '../platform/files.ts'
import { KeyedMutex } from '../platform/mutex.ts'
import { poll } from '../platform/poll.ts'
import { HelmError } from '../protocol/errors.ts'
import type { Okena } from './client.ts'
import { unavailable } from './discovery.ts'
import { type Project, panesOf } from './wire.ts'

const POLL_INTERVAL = 200
const CREATION_LIMIT = 30 * SECOND
const PANE_LIMIT = 5 * SECOND

/** A new pane may have to be told by comparing layouts, so Helm makes one at a time in a folder. */
const folderLocks = new KeyedMutex()

/** A checkout of the repository: Main, or a worktree that Helm has made. */
export interface Checkout {
  path: string
  branch: string | null
}

export interface PaneId {
  projectId: string
  terminalId: string
}

export function findParent(projects: Project[], repoPath: string): Project {
  const parent = projects.find(({ path }) => isSamePlace(path, repoPath))
  if (!parent) throw unavailable(`${repoPath} is not open in Okena. Add it there as a project.`)
  return parent
}

/** The project at `path`. It is standalone when Okena does not know it as a worktree of the parent. */
export function findProject(
  projects: Project[],
  parent: Project,
  path: string,
): { project: Project; isStandalone: boolean } | null {
  const there = projects.filter((project) => isSamePlace(project.path, path))
  const own = there.find(({ id, worktree_info }) => parent.id === (worktree_info?.parent_project_id ?? id))
  const project = own ?? there[0]
  return project ? { project, isStandalone: !own && project.id !== parent.id } : null
}

export function describeStandalone(path: string): string {
  return `Okena has ${path} open as a project of its own. Remove it there, keeping its files, so that Helm can add it below its repository.`
}

/** Makes a pane in which nothing has been typed. */
export function openFreshPane(okena: Okena, checkout: Checkout, signal?: AbortSignal): Promise<PaneId> {
  return folderLocks.run(checkout.path, async () => {
    const { project, isNew } = await openProject(okena, checkout, signal)
    // A project may come with its first pane.
    const first = isNew ? panesOf(project)[0]?.id : undefined
    return { projectId: project.id, terminalId: first ?? (await addPane(okena, project, signal)) }
  })
}

/** A pane that can be focused: one that meets the first preference that any does, else any, else a new one. */
export function findOrOpenPane(
  okena: Okena,
  checkout: Checkout,
  preferences: ((id: string, name: string) => boolean)[],
): Promise<PaneId & { isNewProject: boolean }> {
  return folderLocks.run(checkout.path, async () => {
    const { project, isNew } = await openProject(okena, checkout)
    const attached = panesOf(project).filter(({ isAttached }) => isAttached)
    const preferred = preferences.flatMap((isWanted) =>
      attached.filter(({ id }) => isWanted(id, project.terminal_names[id] ?? '')),
    )
    const terminalId = (preferred[0] ?? attached[0])?.id ?? (await addPane(okena, project))
    return { projectId: project.id, terminalId, isNewProject: isNew }
  })
}

/**
 * Helm makes its worktrees itself and only registers them. Okena's `create_worktree` would start the branch from
 * origin's default branch, whatever the Item's base, and in a folder of its own choice.
 */
async function openProject(
  okena: Okena,
  { path, branch }: Checkout,
  signal?: AbortSignal,
): Promise<{ project: Project; isNew: boolean }> {
  const projects = await okena.projects(signal)
  const parent = findParent(projects, okena.repoPath)
  const found = findProject(projects, parent, path)
  if (found?.isStandalone) throw new HelmError('wrong_state', describeStandalone(path))
  if (found && !found.project.is_creating) return { project: found.project, isNew: false }
  if (!found) {
    const worktree = { parent_project_id: parent.id, worktree_path: path, branch: branch ?? 'HEAD' }
    await okena.act({ action: 'add_discovered_worktree', ...worktree }, signal)
  }
  const project = await poll({ limitMs: CREATION_LIMIT, intervalMs: POLL_INTERVAL, signal }, async () => {
    const current = findProject(await okena.projects(signal), parent, path)?.project
    if (!current) throw unavailable(`Okena could not open ${path}: its project there is gone.`)
    return current.is_creating ? undefined : current
  })
  if (!project) throw unavailable(`Okena is still opening ${path}. Try again once it has.`)
  return { project, isNew: !found }
}

async function addPane(okena: Okena, project: Project, signal?: AbortSignal): Promise<string> {
  const project_id = project.id
  const before = panesOf(project).map(({ id }) => id)
  const split =
    before.length > 0
      ? await okena.act({ action: 'split_terminal', project_id, path: [], direction: 'vertical' }, signal)
      : null
  // An empty list says that there was nothing to split. No list at all says nothing.
  const hasSplit = split !== null && split.terminal_ids?.length !== 0
  const reply = hasSplit ? split : await okena.act({ action: 'create_terminal', project_id }, signal)

  const isNew = (id: string): boolean => !before.includes(id)
  const id =
    reply.terminal_ids?.find(isNew) ??
    (await poll({ limitMs: PANE_LIMIT, intervalMs: POLL_INTERVAL, signal }, async () => {
      const current = (await okena.projects(signal)).find(({ id }) => id === project_id)
      return current && panesOf(current).find(({ id }) => isNew(id))?.id
    }))
  if (!id) throw unavailable(`Okena showed no new pane in ${project.path}.`)
  return id
}
