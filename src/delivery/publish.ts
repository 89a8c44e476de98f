import { type StoredAttempt, sinceFreshStart } from '../evidence/attempts.ts'
import type { Item } from '../items/item.ts'
import { PermanentFailure } from '../platform/failures.ts'
import type { Config } from '../protocol/config.ts'
import { wasSandboxed } from '../workspaces/confinement/mark.ts'
import { isAncestor } from '../workspaces/git.ts'
import { branchNameOf, findRemote, resolveBase } from '../workspaces/repository.ts'
import { isOnDisk, type Workspace } from '../workspaces/workspace.ts'
import { markerOf, pullRequestBody, pullRequestTitle, withEvidence } from './description.ts'
import type { Forge, PullRequest } from './forge.ts'
import { projectBaseBranch } from './item-branch.ts'
import type { LinkEvent } from './links.ts'
import { pushCommit, remoteHasBranch } from './push.ts'

export interface Publication {
  forge: Forge
  config: Config
  item: Item
  workspace: Workspace
  attempts: StoredAttempt[]
  commit: string
  /** The work repairs the Item's pull request, and gets no other. */
  isRepair: boolean
}

export interface Route {
  cwd: string
  remote: string
  branch: string
  /** The branch that the pull request goes against. */
  base: string
}

export interface Published {
  pull: PullRequest
  event: LinkEvent
}

/** The Item's own base where the remote has it, else the project's. */
export async function planRoute({ item, workspace, config }: Publication, branch: string): Promise<Route> {
  // From the repository, a pre-push hook such as that of Git LFS runs the user's code, and none of the agent's.
  const cwd = isOnDisk(workspace) && !wasSandboxed(workspace.path) ? workspace.path : workspace.repoPath
  const remote = (await findRemote(cwd)) ?? 'origin'
  const ownBase = branchNameOf(item.baseRef ?? '', remote)
  const projectBase = branchNameOf(
    await projectBaseBranch(item, workspace, config).catch(() => ownBase),
    remote,
  )
  if (branch === ownBase || branch === projectBase) {
    throw new PermanentFailure(`The work is on ${branch} itself, and Helm never pushes a base branch.`)
  }
  const canUseOwnBase = ownBase === projectBase || (await remoteHasBranch(cwd, remote, ownBase))
  return { cwd, remote, branch, base: canUseOwnBase ? ownBase : projectBase }
}

/** Whether the work sits on commits that the remote's base lacks, which a push would publish along with it. */
export async function carriesOtherCommits({ workspace }: Publication, { base }: Route): Promise<boolean> {
  const { repoPath, baseCommit } = workspace
  if (baseCommit === null) return false
  for (const fetch of [false, true]) {
    const { commit } = await resolveBase(repoPath, base, { fetch })
    if (baseCommit === commit || (await isAncestor(repoPath, baseCommit, commit))) return false
  }
  return true
}

/**
 * Pushes the commit and sees to it that it has one pull request. Safe to repeat at any point. Null for a repair
 * whose pull request has ended.
 */
export async function publish(
  publication: Publication,
  route: Route,
  onPushed: () => void,
): Promise<Published | null> {
  const { forge, item, commit, config, isRepair } = publication
  const mended = isRepair ? await forge.findByUrl(item.prUrl ?? '') : null
  if (mended && mended.state !== 'open') return null
  await pushCommit({ ...route, commit, pushedBefore: item.pushedCommit })
  onPushed()

  // Looked up first, since an earlier try may have opened it without living to say so.
  const pulls = (await forge.findByBranch(route.branch)).filter((pull) => pull.isFromSameRepository)
  const existing = pulls.find((pull) => isTheItems(pull, item, commit))
  if (existing) {
    await refreshEvidence(publication, existing)
    const firstSight = existing.body.includes(markerOf(item)) ? 'pr_created' : 'pr_linked'
    // GitHub may take a moment to show a push.
    const pull = { ...existing, headCommit: commit }
    return { pull, event: item.prUrl === existing.url ? 'pr_updated' : firstSight }
  }
  if (isRepair) return null

  const story = { item, commit, attempts: notYetMerged(sinceFreshStart(publication.attempts), pulls) }
  const words = { title: pullRequestTitle(story, config.github.prPrefix), body: pullRequestBody(story) }
  return {
    pull: await forge.create({ branch: route.branch, base: route.base, ...words }),
    event: 'pr_created',
  }
}

/** The pull request that the agent says it opened, once its repository and commit bear that out. */
export async function confirmReported(publication: Publication, url: string): Promise<Published | null> {
  const pull = await publication.forge.findByUrl(url)
  if (!pull?.isFromSameRepository || pull.headCommit !== publication.commit) return null
  await refreshEvidence(publication, pull)
  return { pull, event: 'pr_linked' }
}

async function refreshEvidence(
  { forge, item, commit, attempts }: Publication,
  pull: PullRequest,
): Promise<void> {
  const body = withEvidence(pull.body, { item, commit, attempts: sinceFreshStart(attempts) })
  if (pull.state === 'open' && body !== pull.body) await forge.setBody(pull, body)
}

/** A branch name alone proves nothing: a long-merged pull request can share it. */
function isTheItems(pull: PullRequest, item: Item, commit: string): boolean {
  if (pull.state === 'open') return true
  // One that was closed before Helm could record it is not opened again; one that Helm knew of may be.
  const isUnrecorded = item.prUrl !== pull.url && pull.body.includes(markerOf(item))
  return pull.headCommit === commit && (pull.state === 'merged' || isUnrecorded)
}

function notYetMerged(attempts: StoredAttempt[], pulls: PullRequest[]): StoredAttempt[] {
  const merged = pulls.filter((pull) => pull.state === 'merged').map((pull) => pull.headCommit)
  return attempts.slice(attempts.findLastIndex(({ state }) => merged.includes(state.work?.commit ?? '')) + 1)
}
