import { type Item, labelOf } from '../items/item.ts'
import { wrongState } from '../items/lifecycle.ts'
import { now } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import { PermanentFailure } from '../platform/failures.ts'
import { findProject } from '../protocol/config.ts'
import { HelmError } from '../protocol/errors.ts'
import { type MergeMethod, namesOfRedChecks, type PullRequestStatus } from '../protocol/pull-requests.ts'
import type { MergeRequest } from '../protocol/requests.ts'
import { listChoices, listSome } from '../protocol/text.ts'
import { hasUnpushedCommits } from '../workspaces/persons-work.ts'
import { type Forge, MethodRefused, type Observation } from './forge.ts'
import { findFlaw } from './land.ts'
import { mayYetGetChecks, type PullProgress } from './watch/progress.ts'
import type { PullWatcher } from './watch/watcher.ts'

interface Dependencies {
  config: ConfigFile
  watcher: PullWatcher
  progress: PullProgress
}

/** Merges an Item's pull request on its forge, at the very commit that it has just looked at. */
export class PullMerger {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  async merge(requested: Item, request: MergeRequest): Promise<void> {
    const { watcher, progress, config } = this.#dependencies
    assertMayMerge(requested)
    await watcher.withPull(requested, async ({ item, observation, forge }) => {
      assertMayMerge(item)
      if (observation.merge && item.delivery?.state === 'merged') return
      refuseImpossible(item, observation.status)
      if (request.commit && request.commit !== observation.status.headCommit) {
        throw new HelmError(
          'stale_revision',
          `The pull request of ${labelOf(item)} has new commits, so it was not merged. Look at them first.`,
        )
      }
      const doubt = request.force ? null : await findDoubt(item, observation.status, forge)
      if (doubt) {
        throw new HelmError(
          'checks_failed',
          `${labelOf(item)} was not merged. ${doubt} Use --force to merge it all the same.`,
        )
      }
      const wanted = request.method ?? findProject(config.current, item.projectSlug)?.mergeMethod
      await progress.record(item, await mergeOn(forge, observation, await chooseMethods(forge, wanted)), true)
    })
  }
}

function assertMayMerge(item: Item): void {
  const isAtRest = item.status === 'review' || item.status === 'done' || item.nextRun?.mending
  if (!isAtRest) throw wrongState(item, 'merged', ['review', 'done'])
  if (item.delivery?.state === 'pending') {
    throw new HelmError(
      'busy',
      `${labelOf(item)} has work on its way to the pull request. Wait for that to end.`,
    )
  }
}

function refuseImpossible(item: Item, { state, isDraft, hasConflicts, baseBranch }: PullRequestStatus): void {
  const subject = `The pull request of ${labelOf(item)}`
  if (state === 'merged') {
    throw new HelmError(
      'wrong_state',
      `${subject} is merged already. \`open-pr\` opens one for the work since.`,
    )
  }
  if (state === 'closed') {
    throw new HelmError('wrong_state', `${subject} is closed. Reopen it first: ${item.prUrl}`)
  }
  if (isDraft) throw new HelmError('wrong_state', `${subject} is a draft. Mark it ready first: ${item.prUrl}`)
  if (hasConflicts) {
    const advice = `\`helm item repair ${labelOf(item)}\` has the agent resolve that.`
    throw new HelmError('merge_conflict', `${subject} conflicts with ${baseBranch}. ${advice}`)
  }
}

async function findDoubt(item: Item, seen: PullRequestStatus, forge: Forge): Promise<string | null> {
  const status = item.pullRequest ?? seen
  if (status.ci === 'failing') {
    return `CI is red: ${listSome(namesOfRedChecks(status)) || 'see the pull request'}.`
  }
  if (status.ci === 'pending') return 'CI has not finished.'
  if (status.review === 'changes_requested') return 'A reviewer has requested changes.'
  const pushed = { headCommit: status.headCommit, pushedCommit: item.pushedCommit }
  if (item.workspace && (await hasUnpushedCommits(item.workspace, pushed))) {
    return 'Its branch has commits that the pull request lacks.'
  }
  const verification = item.verification.stale ?? item.verification
  const isChecked = verification.commit === status.headCommit
  const flaw = isChecked ? findFlaw({ ...item, verification }) : null
  if (flaw) return flaw
  if (mayYetGetChecks(status, item) && (await forge.expectsChecks(status.number))) {
    return 'CI has not begun yet.'
  }
  const isUnproven = !isChecked && verification.state !== 'none' && status.ci === 'none'
  return isUnproven ? 'Its branch has changed since it was checked, and no CI has run on it.' : null
}

async function chooseMethods(forge: Forge, wanted: MergeMethod | undefined): Promise<MergeMethod[]> {
  const allowed = await forge.mergeMethods()
  if (!wanted) return allowed
  if (allowed.includes(wanted)) return [wanted]
  throw new HelmError(
    'invalid_input',
    `${forge.name} does not allow the method "${wanted}". Use ${listChoices(allowed)}.`,
  )
}

/** A branch's rules may forbid a method that the repository allows, and only trying tells. */
async function mergeOn(
  forge: Forge,
  seen: Observation,
  [method, ...others]: MergeMethod[],
): Promise<Observation> {
  const { number, headCommit } = seen.status
  if (!method) throw new HelmError('forge_failed', `${forge.name} allows no way of merging.`)
  try {
    const commit = await forge.merge(number, method, headCommit)
    return {
      ...seen,
      status: { ...seen.status, state: 'merged', hasConflicts: null },
      merge: { commit, time: now() },
    }
  } catch (error) {
    if (error instanceof MethodRefused && others.length > 0) return mergeOn(forge, seen, others)
    if (error instanceof PermanentFailure) throw error
    // The merge may have been made, and only its reply lost.
    const after = await forge.observe([number]).catch(() => null)
    const observation = after?.get(number)
    if (observation?.merge) return observation
    throw error
  }
}
