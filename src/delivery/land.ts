import { join } from 'node:path'
import { resolveCommands } from '../execution/infer.ts'
import { type Item, labelOf } from '../items/item.ts'
import { wrongState } from '../items/lifecycle.ts'
import type { ItemStore } from '../items/store.ts'
import { now } from '../platform/clock.ts'
import { type Config, findProject } from '../protocol/config.ts'
import { HelmError } from '../protocol/errors.ts'
import { firstLine } from '../protocol/text.ts'
import { branchTip, findCommit, isAncestor } from '../workspaces/git.ts'
import { mergeLocally } from '../workspaces/merge.ts'
import { worktreeFolderOf } from '../workspaces/names.ts'
import { branchNameOf, findRemote } from '../workspaces/repository.ts'
import { type Branch, projectBaseBranch, requireBranch } from './item-branch.ts'

/** Merges an Item's branch into its base in the local repository, and marks it Done. */
export async function landLocally(
  item: Item,
  force: boolean,
  store: ItemStore,
  config: Config,
): Promise<void> {
  if (item.status !== 'review' && item.status !== 'done') throw wrongState(item, 'merged', ['review', 'done'])
  if (item.delivery?.state === 'pending') {
    throw new HelmError('busy', `${labelOf(item)} is on its way to a pull request. Wait for that to end.`)
  }
  const branch = await requireBranch(item, 'merge')
  const { repoPath } = branch.workspace
  const target = await findTarget(item, branch, config)
  const project = findProject(config, item.projectSlug) ?? { repoPath, verify: undefined }
  if (!force) await refuseUnproven(item, branch, target, store, project)

  const mergeSha = await mergeLocally({
    repoPath,
    commit: branch.commit,
    target,
    message: `Merge ${labelOf(item)}: ${firstLine(item.title).replaceAll('\0', '')}`,
    scratchPath: join(worktreeFolderOf(project), `helm-merge-${item.id.slice(0, 8)}`),
  })
  const deployState = { merged: true, mergedAt: now(), mergeSha, checkedAt: now(), deployments: [] }
  const changes = { deployState, delivery: { state: 'merged', reason: `Merged into ${target}` } } as const
  store.transition(item.id, 'merge', { changes, payload: { target, mergeSha } })
}

/** The Item's own base if that is a branch. A fork, or work begun from a tag, goes to the project's. */
async function findTarget(item: Item, { workspace }: Branch, config: Config): Promise<string> {
  const { repoPath } = workspace
  const remote = await findRemote(repoPath)
  const own = branchNameOf(item.baseRef ?? '', remote)
  const isBranch =
    (await branchTip(repoPath, own)) || (await findCommit(repoPath, `refs/remotes/${remote}/${own}`))
  return isBranch && !item.baseItemId
    ? own
    : branchNameOf(await projectBaseBranch(item, workspace, config), remote)
}

/** What the Item's last run itself says against its work. */
export function findFlaw({ verification, runOutcome }: Item): string | null {
  if (verification.state === 'failed') return 'Its checks failed. Send a follow-up to fix them.'
  if (runOutcome === 'errored' || runOutcome === 'cancelled') {
    return 'Its agent did not finish. Resume it, or send a follow-up.'
  }
  return verification.flags.join(' ') || null
}

function findLackOfProof({ verification }: Item, commit: string, hasChecks: boolean): string | null {
  if (verification.state === 'passed' && verification.commit !== commit) {
    return 'Its branch has changed since it was checked. A follow-up runs the checks again.'
  }
  if (verification.state === 'none' && hasChecks) {
    return 'Its branch has not been checked. A follow-up runs the checks.'
  }
  return null
}

async function refuseUnproven(
  item: Item,
  { workspace, commit }: Branch,
  target: string,
  store: ItemStore,
  project: { verify?: string[] | undefined },
): Promise<void> {
  const anyway = 'Use --force to merge it all the same.'
  const { verify } = await resolveCommands(workspace.repoPath, workspace.baseCommit ?? target, project)
  const lack = findFlaw(item) ?? findLackOfProof(item, commit, verify.length > 0)
  if (lack) throw new HelmError('checks_failed', `${labelOf(item)} was not merged. ${lack} ${anyway}`)

  const parent = item.baseItemId && store.find(item.baseItemId)
  if (
    parent &&
    workspace.baseCommit &&
    !(await isAncestor(workspace.repoPath, workspace.baseCommit, target))
  ) {
    throw new HelmError(
      'wrong_state',
      `${labelOf(item)} is a fork of ${labelOf(parent)}, whose commits would land with it. Merge that first. ${anyway}`,
    )
  }
}
