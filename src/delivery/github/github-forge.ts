import * as z from 'zod'
import { webAddress } from '../../protocol/fields.ts'
import { MERGE_METHODS, type MergeMethod } from '../../protocol/pull-requests.ts'
import type { FullTicket } from '../../workspaces/tickets.ts'
import {
  type FailedCheck,
  type Forge,
  type ForgeDeployment,
  MethodRefused,
  type Observation,
  type PullHead,
  type PullRequest,
  type PullRequestDraft,
  type ReviewComment,
} from '../forge.ts'
import { GitHubApi, GitHubRefusal } from './api.ts'
import { readDeployments } from './deployments.ts'
import { readFailedChecks } from './failed-checks.ts'
import { readPlanIssues } from './plan-issues.ts'
import { expectsChecks, findFromBranches, observePulls } from './pull-queries.ts'
import { parsePullUrl } from './remote-url.ts'
import { RepositoryQueries } from './repository-queries.ts'
import { readReviewComments } from './reviews.ts'

const pullSchema = z.object({
  number: z.int(),
  html_url: webAddress,
  state: z.enum(['open', 'closed']),
  merged_at: z.string().nullish(),
  body: z.string().nullish(),
  head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
  base: z.object({ repo: z.object({ full_name: z.string() }).nullish() }).optional(),
})

const mergedSchema = z.object({ sha: z.string() })
const ABOUT_METHOD = /not allowed|merge commits|can't be rebased/i

const mergeSettingsSchema = z.object({
  squash: z.boolean(),
  merge: z.boolean(),
  rebase: z.boolean(),
  preferred: z.string(),
})

const MERGE_SETTINGS = `squash: squashMergeAllowed merge: mergeCommitAllowed rebase: rebaseMergeAllowed
  preferred: viewerDefaultMergeMethod`

export class GitHubForge implements Forge {
  readonly name: string
  readonly host: string
  readonly #api: GitHubApi
  readonly #queries: RepositoryQueries
  readonly #repository: string

  constructor(host: string, repository: string) {
    this.name = `${host}/${repository}`
    this.host = host
    this.#api = new GitHubApi(host)
    this.#queries = new RepositoryQueries(this.#api, repository)
    this.#repository = repository
  }

  async findByBranch(branch: string): Promise<PullRequest[]> {
    const [owner] = this.#repository.split('/')
    const query = new URLSearchParams({ head: `${owner}:${branch}`, state: 'all', per_page: '100' })
    const pulls = await this.#call('GET', `pulls?${query}`, z.array(pullSchema))
    // GitHub ignores a filter that it can't resolve, and then lists every pull request.
    return pulls.filter((pull) => pull.head.ref === branch).map((pull) => this.#toPullRequest(pull))
  }

  async findByUrl(url: string): Promise<PullRequest | null> {
    const address = parsePullUrl(url)
    if (`${address?.host}/${address?.repository}`.toLowerCase() !== this.name.toLowerCase()) return null
    try {
      return this.#toPullRequest(await this.#call('GET', `pulls/${address?.number}`, pullSchema))
    } catch (error) {
      if (error instanceof GitHubRefusal && error.status === 404) return null
      throw error
    }
  }

  async create({ branch, ...draft }: PullRequestDraft): Promise<PullRequest> {
    try {
      return this.#toPullRequest(await this.#call('POST', 'pulls', pullSchema, { ...draft, head: branch }))
    } catch (error) {
      // No failure for good: the next try finds that pull request.
      if (error instanceof GitHubRefusal && /already exists/i.test(error.message)) {
        throw new Error(error.message)
      }
      throw error
    }
  }

  async setBody(pullRequest: PullRequest, body: string): Promise<void> {
    await this.#call('PATCH', `pulls/${pullRequest.number}`, z.unknown(), { body })
  }

  observe(numbers: number[]): Promise<Map<number, Observation>> {
    return observePulls(this.#queries, numbers)
  }

  findFromBranches(branches: string[]): Promise<Map<string, PullHead[]>> {
    return findFromBranches(this.#queries, branches)
  }

  expectsChecks(number: number): Promise<boolean> {
    return expectsChecks(this.#queries, number)
  }

  failedChecks(number: number): Promise<FailedCheck[]> {
    return readFailedChecks(this.#queries, number)
  }

  reviewComments(number: number): Promise<ReviewComment[]> {
    return readReviewComments(this.#queries, number)
  }

  deploymentsSince(time: string): Promise<ForgeDeployment[]> {
    return readDeployments(this.#queries, time)
  }

  planTickets(planDirName: string, since: string | null): Promise<FullTicket[]> {
    return readPlanIssues(this.#queries, planDirName, since)
  }

  async mergeMethods(): Promise<MergeMethod[]> {
    const settings = await this.#queries.ask(
      { name: 'MergeSettings', fields: MERGE_SETTINGS },
      mergeSettingsSchema,
    )
    const allowed = MERGE_METHODS.filter((method) => settings[method])
    const preferred = allowed.filter((method) => method === settings.preferred.toLowerCase())
    return [...new Set([...preferred, ...allowed])]
  }

  async merge(number: number, method: MergeMethod, commit: string): Promise<string> {
    try {
      const request = { merge_method: method, sha: commit }
      return (await this.#call('PUT', `pulls/${number}/merge`, mergedSchema, request)).sha
    } catch (error) {
      const isAboutMethod = error instanceof GitHubRefusal && ABOUT_METHOD.test(error.message)
      throw isAboutMethod ? new MethodRefused(error.message) : error
    }
  }

  #toPullRequest(pull: z.output<typeof pullSchema>): PullRequest {
    // Compared with the base's name, which stays right after the repository has been renamed.
    const home = pull.base?.repo?.full_name ?? this.#repository
    return {
      number: pull.number,
      url: pull.html_url,
      state: pull.merged_at ? 'merged' : pull.state,
      body: pull.body ?? '',
      headCommit: pull.head.sha,
      isFromSameRepository: pull.head.repo?.full_name.toLowerCase() === home.toLowerCase(),
    }
  }

  #call<Schema extends z.ZodType>(
    method: string,
    path: string,
    reply: Schema,
    body?: object,
  ): Promise<z.output<Schema>> {
    return this.#api.rest({ method, path: `repos/${this.#repository}/${path}`, body }, reply)
  }
}
