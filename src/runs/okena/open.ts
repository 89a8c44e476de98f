import type { Attempts } from '../../evidence/attempts.ts'
import { type Item, labelOf } from '../../items/item.ts'
import type { ItemLocks } from '../../items/locks.ts'
import type { Items } from '../../items/store.ts'
import { Okena } from '../../okena/client.ts'
import { Pane, planMark } from '../../okena/pane.ts'
import { findOrOpenPane } from '../../okena/projects.ts'
import { raiseOkena } from '../../okena/window.ts'
import { now } from '../../platform/clock.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import type { Profiles } from '../../profiles/profiles.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import type { OpenedInOkena } from '../../protocol/okena.ts'
import { isArchived } from '../../protocol/values.ts'
import { git } from '../../workspaces/git.ts'
import type { Cleanup } from '../cleanup.ts'
import { openItemWorkspace } from '../item-workspace.ts'
import type { BranchNamer } from '../queue.ts'
import { findPlacement, type Placement } from './placement.ts'

export interface OpenDependencies {
  items: Items
  attempts: Attempts
  profiles: Profiles
  locks: ItemLocks
  cleanup: Cleanup
  passes: BranchNamer
  config: ConfigFile
  dataFolder: string
}

/** Shows an Item's workspace in Okena, and makes it first if need be. It types nothing, and changes no status. */
export async function openInOkena(requested: Item, dependencies: OpenDependencies): Promise<OpenedInOkena> {
  const { items, attempts, profiles, locks, config } = dependencies
  if (requested.projectSlug === null) {
    const advice = 'Give it a project with `helm item assign` first.'
    throw new HelmError('wrong_state', `${labelOf(requested)} is a draft. ${advice}`)
  }
  const { repoPath } = profiles.requireProject(requested.profileId, requested.projectSlug)
  const okena = new Okena(repoPath)
  const projects = await okena.projects()
  locks.assertFree(requested)
  const placement = await findPlacement(items.reload(requested), {
    repoPath,
    projects,
    config: config.current,
  })
  if (placement.state === 'standalone') throw new HelmError('wrong_state', placement.detail)
  const path = placement.worktreePath ?? (await makeWorktree(requested, placement, dependencies))

  const item = items.reload(requested)
  const agentPane = attempts.current(item)?.state.okenaPane?.terminalId
  const { isNewProject, ...id } = await findOrOpenPane(
    okena,
    { path, branch: item.workspace?.branch ?? null },
    [(terminalId) => terminalId === agentPane, (_, name) => name.endsWith(planMark(item.id))],
  )
  const problem = await new Pane(okena, id).focus().then(() => null, messageOf)
  return {
    worktreePath: path,
    ...id,
    createdWorkspace: isNewProject,
    focused: problem === null,
    activated: await raiseOkena(),
    notified: false,
    hint: `${labelOf(item)} is open in Okena${problem ? `, but its pane has no focus. ${problem}` : '.'}`,
  }
}

/** Gives its path. */
async function makeWorktree(
  requested: Item,
  { remoteCommit, branchName }: Placement,
  dependencies: OpenDependencies,
): Promise<string> {
  const { items, locks, cleanup, passes } = dependencies
  const { status, workspace } = items.reload(requested)
  if (status === 'running') {
    throw new HelmError('busy', `The worktree of ${labelOf(requested)} is not ready. Try again in a moment.`)
  }
  if (workspace) {
    // Others may have pushed since the commit that Helm has on record.
    if (remoteCommit)
      await git(workspace.repoPath, ['update-ref', `refs/heads/${branchName}`, remoteCommit, ''])
    await cleanup.restore(items.reload(requested))
    return items.reload(requested).workspace?.path ?? workspace.path
  }
  return locks.hold(requested, 'opened in Okena', async () => {
    if (passes.isDue(requested)) await passes.name(requested)
    const notices: string[] = []
    const wanted = { mode: 'worktree', notify: (text: string) => notices.push(text) } as const
    const { path } = await openItemWorkspace(items.reload(requested), wanted, dependencies)
    const isFinished = isArchived(items.reload(requested))
    const event = { type: 'workspace_created', payload: { notice: notices.join(' ') } }
    items.update(requested, isFinished ? { cleanupFrom: now() } : {}, event)
    return path
  })
}
