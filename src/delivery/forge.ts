export interface PullRequest {
  number: number
  url: string
  state: 'open' | 'closed' | 'merged'
  body: string
  headCommit: string
  /** False for a pull request from a fork, whatever its branch is called. */
  isFromSameRepository: boolean
}

export interface PullRequestDraft {
  branch: string
  base: string
  title: string
  body: string
}

/**
 * One repository on a code host. A call that can't succeed without a person throws `PermanentFailure`; any
 * other error may pass, and the call may or may not have taken effect.
 */
export interface Forge {
  /** `host/owner/name` */
  readonly name: string
  /** Pull requests in any state from this branch, newest first. */
  findByBranch(branch: string): Promise<PullRequest[]>
  /** Null for an address that is no pull request of this repository. */
  findByUrl(url: string): Promise<PullRequest | null>
  create(draft: PullRequestDraft): Promise<PullRequest>
  setBody(pullRequest: PullRequest, body: string): Promise<void>
}
