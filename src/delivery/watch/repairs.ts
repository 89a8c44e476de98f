import { isDeepStrictEqual } from 'node:util'
import { type Item, labelOf, type Mending, type RepairRecord } from '../../items/item.ts'
import { assertCan } from '../../items/lifecycle.ts'
import type { ItemLocks } from '../../items/locks.ts'
import type { Items } from '../../items/store.ts'
import type { ConfigFile } from '../../platform/config/config-file.ts'
import { findProject, repairSettingsOf } from '../../protocol/config.ts'
import { HelmError } from '../../protocol/errors.ts'
import { namesOfRedChecks, type PullRequestStatus } from '../../protocol/pull-requests.ts'
import { listSome, plural } from '../../protocol/text.ts'
import { findPersonsWork } from '../../workspaces/persons-work.ts'
import { fetchBranch, findRemote } from '../../workspaces/repository.ts'
import type { Forge, Observation } from '../forge.ts'
import { causesOf, type Findings, summarise, writeInstruction } from './repair-prompt.ts'
import {
  hasNewConflict,
  newComments,
  newFailures,
  recordOf,
  withFailureNoted,
  withHandled,
} from './repair-record.ts'

const MAX_COMMENTS = 50

export interface Repair {
  instruction: string
  summary: string
  mending: Mending
}

/** What the watch needs of the queue. */
export interface RepairRuns {
  /** Joins the caller's transaction. */
  queueRepair(item: Item, repair: Repair): void
  /** Resolves once a queued or running repair is gone and the Item is back in Review. */
  dropRepair(item: Item, reason: string): Promise<void>
}

/** What a repair begins from. */
interface Grounds {
  status: PullRequestStatus
  findings: Findings
  record: RepairRecord
  remote: string | null
  isRequested: boolean
}

interface Dependencies {
  items: Items
  config: ConfigFile
  locks: ItemLocks
  runs: RepairRuns
}

/** Turns red CI, conflicts and review comments into Attempts: one for each commit and failure, up to a limit. */
export class PullRepairs {
  readonly #dependencies: Dependencies

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
  }

  async consider(item: Item, observation: Observation, forge: Forge): Promise<void> {
    const { status, reviewStamp } = observation
    const project = findProject(this.#dependencies.config.current, item.projectSlug)
    if (!project || !this.#isUnattended(item, status)) return
    const { autoRepair, maxAutoRepairs } = repairSettingsOf(project)
    const record = withFailureNoted(recordOf(item), status)

    const checkKeys = autoRepair.includes('ci') ? newFailures(record, status) : []
    const hasConflicts = autoRepair.includes('conflict') && hasNewConflict(record, status)
    const mayHaveComments = autoRepair.includes('review') && reviewStamp !== record.reviewStamp
    const isBroken = checkKeys.length > 0 || hasConflicts
    if (!isBroken && !mayHaveComments) return this.#save(item, { ...record, blocked: null })

    const reason = await findObstacle(item, observation, maxAutoRepairs)
    const about = JSON.stringify([checkKeys, hasConflicts, reviewStamp])
    const blocked = reason ? { reason, about } : null
    if (blocked && isDeepStrictEqual(blocked, record.blocked)) return this.#save(item, record)

    const outstanding = mayHaveComments ? await forge.reviewComments(status.number) : []
    const comments = newComments(record, outstanding).slice(0, MAX_COMMENTS)
    const read = mayHaveComments && comments.length === 0 ? { ...record, reviewStamp } : record
    if (!isBroken && comments.length === 0) return this.#save(item, { ...read, blocked: null })
    if (blocked) return this.#save(item, { ...read, blocked })
    const remote = await remoteOf(item)
    const failure = remote && (await fetchBothSides(item, remote, observation))
    if (failure) return this.#save(item, { ...read, blocked: { reason: failure, about } })

    const checks = checkKeys.length > 0 ? await forge.failedChecks(status.number) : []
    const findings = { checks, hasConflicts, comments }
    const spent = { ...read, used: read.used + 1 }
    this.#begin(item, { status, findings, record: spent, remote, isRequested: false })
  }

  /** A person's request, which neither the project's settings nor an earlier repair holds back. */
  async repairOnRequest(item: Item, observation: Observation, forge: Forge): Promise<void> {
    const { status } = observation
    assertCan(item, 'mend')
    const refuse = (reason: string): HelmError =>
      new HelmError('wrong_state', `${labelOf(item)} was not repaired. ${reason}`)
    const obstacle =
      status.state === 'open' ? findMismatch(item, observation) : `Its pull request is ${status.state}.`
    if (obstacle) throw refuse(obstacle)

    const record = recordOf(item)
    const checks = status.ci === 'failing' ? await forge.failedChecks(status.number) : []
    const hasConflicts = status.hasConflicts === true
    const outstanding = observation.reviewStamp ? await forge.reviewComments(status.number) : []
    const unheard = newComments(record, outstanding)
    // With nothing else wrong, the request can only mean the comments that an earlier repair was given.
    const isSecondTry = checks.length === 0 && !hasConflicts && unheard.length === 0
    const findings = {
      checks,
      hasConflicts,
      comments: (isSecondTry ? outstanding : unheard).slice(0, MAX_COMMENTS),
    }
    if (causesOf(findings).length === 0) throw refuse(explainNothingToRepair(status))
    const remote = await remoteOf(item)
    const hasBegun = this.#begin(item, { status, findings, record, remote, isRequested: true })
    if (!hasBegun) throw refuse('It has changed meanwhile. Try again.')
  }

  /** Only work that an agent delivered, and that has not moved on since. */
  #isUnattended(item: Item, status: PullRequestStatus): boolean {
    const isDelivered =
      item.status === 'review' && item.workMode === 'agent' && item.delivery?.state === 'opened'
    return isDelivered && status.state === 'open' && item.pullRequest?.headCommit === status.headCommit
  }

  /** The record and the run are one transaction, so a restart neither repeats a repair nor loses one. */
  #begin(before: Item, { status, findings, record, remote, isRequested }: Grounds): boolean {
    const { items, locks, runs } = this.#dependencies
    const causes = causesOf(findings)
    const item = items.reload(before)
    const isUnchanged =
      item.status === 'review' && item.attemptId === before.attemptId && item.prUrl === record.prUrl
    if (causes.length === 0 || !isUnchanged || locks.isHeld(item)) return false

    const { baseBranch, headCommit } = status
    items.of(item.profileId).transaction(() =>
      runs.queueRepair(items.update(item, { repairs: withHandled(record, findings, status) }), {
        instruction: writeInstruction(findings, status, remote ?? 'origin'),
        summary: summarise(findings, status),
        mending: { causes, baseBranch, headCommit, isRequested, comments: findings.comments.length },
      }),
    )
    return true
  }

  #save(item: Item, repairs: RepairRecord): void {
    const { items } = this.#dependencies
    const before = recordOf(item)
    if (isDeepStrictEqual(repairs, before) || items.reload(item).prUrl !== repairs.prUrl) return
    const reason = repairs.blocked?.reason
    const event = reason ? { type: 'pr_repair_blocked', payload: { reason } } : undefined
    if (reason === before.blocked?.reason) items.of(item.profileId).updateQuietly(item.id, { repairs })
    else items.update(item, { repairs }, event)
  }
}

/** Why not even a person can have it repaired. */
function findMismatch({ workspace }: Item, { headBranch }: Observation): string | null {
  if (workspace?.branch === headBranch) return null
  return `The pull request comes from ${headBranch}, which is not the Item's branch.`
}

/** Why Helm may not repair it unasked. */
async function findObstacle(item: Item, observation: Observation, limit: number): Promise<string | null> {
  const { used } = recordOf(item)
  if (used >= limit) {
    return `Helm has made ${plural(used, 'repair')}, the limit for one pull request (maxAutoRepairs).`
  }
  const pushed = { headCommit: observation.status.headCommit, pushedCommit: item.pushedCommit }
  return findMismatch(item, observation) ?? findPersonsWork(item.workspace, pushed)
}

async function remoteOf({ workspace }: Item): Promise<string | null> {
  return workspace && findRemote(workspace.repoPath)
}

/** The run fetches too, but goes on when that fails, and would spend the repair on commits of the past. */
async function fetchBothSides(
  { workspace }: Item,
  remote: string,
  { status, headBranch }: Observation,
): Promise<string | null> {
  if (!workspace) return null
  for (const branch of [status.baseBranch, headBranch]) {
    if (await fetchBranch(workspace.repoPath, remote, branch, undefined)) {
      return `${remote} could not be fetched, and \`git fetch ${remote}\` says why. Helm tries again at its next look.`
    }
  }
  return null
}

function explainNothingToRepair(status: PullRequestStatus): string {
  if (status.ci !== 'failing') {
    return 'Its pull request has no failed check, conflict or open review comment. Use `follow-up` to ask for more.'
  }
  const stopped = listSome(namesOfRedChecks(status))
  return stopped
    ? `${stopped} was cancelled or waits for someone, which no change to the code mends. Run it again on GitHub.`
    : "CI is red, but Helm can't read the check that failed. Describe it in a `follow-up`."
}
