import { PermanentFailure } from '../platform/failures.ts'
import type { CiCheck, MergeMethod, PullRequestStatus } from '../protocol/pull-requests.ts'
import type { FullTicket } from '../workspaces/tickets.ts'

export interface PullRequest {
  number: number
  url: string
  state: 'open' | 'closed' | 'merged'
  body: string
  headCommit: string
  /** False for a pull request from a fork, whatever its branch is called. */
  isFromSameRepository: boolean
}

export type PullHead = Pick<PullRequest, 'url' | 'state' | 'headCommit'>

export interface PullRequestDraft {
  branch: string
  base: string
  title: string
  body: string
}

export interface Observation {
  status: PullRequestStatus
  headBranch: string
  merge: { commit: string; time: string } | null
  /** Differs whenever there may be a new review comment; null while there is no review at all. */
  reviewStamp: string | null
}

export interface FailedCheck extends CiCheck {
  /** The end of its log, or failing that what it says of itself. */
  output: string
}

export interface ReviewComment {
  id: string
  author: string
  body: string
  /** Null for the text of a review as a whole. */
  place: { path: string; line: number | null; diff: string } | null
}

export interface ForgeDeployment {
  environment: string
  commit: string
  state: string
  url: string | null
  createdAt: string
  updatedAt: string
}

/** The merge was refused for its method, so another method may do. */
export class MethodRefused extends PermanentFailure {}

/**
 * One repository on a code host. A call that can't succeed without a person throws `PermanentFailure`, and one
 * that met a rate limit `RateLimited`. Any other error may pass, and the call may or may not have taken effect.
 */
export interface Forge {
  /** `host/owner/name` */
  readonly name: string
  readonly host: string
  /** Pull requests in any state from this branch, newest first. */
  findByBranch(branch: string): Promise<PullRequest[]>
  /** Null for an address that is no pull request of this repository. */
  findByUrl(url: string): Promise<PullRequest | null>
  create(draft: PullRequestDraft): Promise<PullRequest>
  setBody(pullRequest: PullRequest, body: string): Promise<void>

  /** In batches. A number that the repository doesn't have is left out. */
  observe(numbers: number[]): Promise<Map<number, Observation>>
  /** In batches: the open and merged pull requests of this repository's own branches, newest first. */
  findFromBranches(branches: string[]): Promise<Map<string, PullHead[]>>
  /** Whether checks have run on this pull request's base, or on one of the repository's latest pull requests. */
  expectsChecks(number: number): Promise<boolean>
  failedChecks(number: number): Promise<FailedCheck[]>
  /** What people with write access have asked for, less resolved threads. Oldest first. */
  reviewComments(number: number): Promise<ReviewComment[]>
  /** Newest first: those created since `time` as far as a limit allows, and some from before. */
  deploymentsSince(time: string): Promise<ForgeDeployment[]>
  /** The issues that are tickets of a plan, oldest first; with `since`, only those changed since then. */
  planTickets(planDirName: string, since: string | null): Promise<FullTicket[]>
  /** Those that the repository allows, the preferred one first. */
  mergeMethods(): Promise<MergeMethod[]>
  /** Merges only if the head is still `commit`, and gives the base's new commit. May throw `MethodRefused`. */
  merge(number: number, method: MergeMethod, commit: string): Promise<string>
}

export interface PullAddress {
  host: string
  /** `owner/name` */
  repository: string
  number: number
}

/** One kind of code host. It gives no `Forge` on a host that the user is not logged in to. */
export interface ForgeKind {
  /** For the address of a git remote. */
  atRemote(url: string): Promise<Forge | null>
  atPull(address: PullAddress): Promise<Forge | null>
  /** Null for an address that is no pull request's, in this kind's form. */
  parsePullUrl(url: string): PullAddress | null
  describeMissingLogin(host: string): string
}
