import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { resolve } from 'node:path'
import { Api } from './github/api.ts'
import { type Check, type CheckSeed, setChecks } from './github/checks.ts'
import { addDeployment, type Deployment, type DeploymentSeed } from './github/deployments.ts'
import { configureGh, logInToEnterprise } from './github/gh-config.ts'
import type { FaultOptions, HeldRequest, HoldOptions } from './github/interruptions.ts'
import {
  addIssue,
  addIssueComment,
  type CommentSeed,
  type Issue,
  type IssueChanges,
  type IssueComment,
  type IssueSeed,
  updateIssue,
} from './github/issues.ts'
import { type MergeOptions, mergePull } from './github/merge.ts'
import { addPull, type Pull, type PullSeed } from './github/pulls.ts'
import { type GitHubRequest, type Reply, toRequest } from './github/request.ts'
import { addReview, type Review, type ReviewSeed } from './github/reviews.ts'
import { PUBLIC_HOST, type Repo, type RepoSettings } from './github/store.ts'
import { closeServer, readJsonObject, sendJson } from './http.ts'

/** Every record here is live: a test may set its fields. A seed without a repository goes to the first one. */
export interface FakeGitHub {
  /** Makes the real gh talk to this server. */
  env: Record<string, string>
  pulls: Pull[]
  issues: Issue[]
  /** The first repository's. */
  readonly settings: RepoSettings
  requests: GitHubRequest[]
  /** Requests and replies that GitHub's schemas don't allow. A test that means to cause one takes it out. */
  mismatches: string[]

  /** Also logs gh in, if the host is an enterprise one. */
  addRepo(fullName: string, bareRepoPath: string, options?: { host?: string }): Repo
  addIssue(seed: IssueSeed): Issue
  updateIssue(issue: Issue, changes: IssueChanges): Issue
  addIssueComment(issue: Issue | Pull, seed: CommentSeed): IssueComment
  addPull(seed: PullSeed): Pull
  /** Replaces the commit's checks with ones that have new ids, as a re-run does. */
  setChecks(sha: string, checks: CheckSeed[]): Check[]
  addReview(pull: Pull, seed: ReviewSeed): Review
  /** Merges in the bare repository, and gives the base branch's new commit. */
  mergePull(pull: Pull, options?: MergeOptions): string
  addDeployment(seed: DeploymentSeed): Deployment

  /** Refuses every request until that time, or until it is called with null. */
  rateLimit(untilEpochSeconds: number | null): void
  /** Each call fails one request. */
  failNext(status: number, options?: FaultOptions): void
  /** Each call answers one request with a 200 that has no body. */
  emptyNext(options?: Omit<FaultOptions, 'headers'>): void
  /** Applies the next request, then keeps its reply back until `release` is called. */
  holdNext(options?: HoldOptions): HeldRequest
  /** Throws if there are `mismatches`, which fails the test. */
  close(): Promise<void>
}

interface Options {
  dir: string
  /** Accepts a second open pull request for a branch, so that a test can count duplicates. */
  allowDuplicates?: boolean
}

// The limit on macOS. Node cuts a longer path short without an error.
const MAX_SOCKET_PATH_BYTES = 103

/** Starts the parts of GitHub's REST and GraphQL APIs that Helm uses, on a Unix socket in `dir`. */
export async function startFakeGitHub({ dir, allowDuplicates = false }: Options): Promise<FakeGitHub> {
  const api = new Api(allowDuplicates)
  const { store, interruptions, mismatches } = api
  const requests: GitHubRequest[] = []

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await readJsonObject(incoming)
    // A gh whose daemon was killed before it had written the input sends none, which GitHub refuses too.
    if (!body && incoming.method === 'POST') {
      return send(response, { status: 400, body: { message: 'Problems parsing JSON' } })
    }
    const request = toRequest(incoming, body)
    requests.push(request)
    send(response, await api.answer(request, incoming.headers))
  }

  const socket = resolve(dir, 'github.sock')
  if (Buffer.byteLength(socket) > MAX_SOCKET_PATH_BYTES) throw new Error(`Socket path too long: ${socket}`)
  const configDir = resolve(dir, 'gh')
  const env = configureGh(configDir, socket)
  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error: Error) => {
      // A gh that is killed in the middle of a request must not fail the test.
      if (incoming.complete) mismatches.push(`The fake failed: ${error.stack}`)
      response.destroy(error)
    })
  })
  await once(server.listen(socket), 'listening')

  return {
    env,
    pulls: store.pulls,
    issues: store.issues,
    get settings() {
      return store.repo().settings
    },
    requests,
    mismatches,
    addRepo(fullName, bareRepoPath, { host = PUBLIC_HOST } = {}) {
      const isLoggedIn = host === PUBLIC_HOST || store.repos.some((repo) => repo.host === host)
      if (!isLoggedIn) logInToEnterprise(configDir, host)
      return store.addRepo(fullName, bareRepoPath, host)
    },
    addIssue: (seed) => addIssue(store, seed),
    updateIssue: (issue, changes) => updateIssue(store, issue, changes),
    addIssueComment: (issue, seed) => addIssueComment(store, issue, seed),
    addPull: (seed) => store.withSteadyBranches(() => addPull(store, seed)),
    setChecks: (sha, checks) => setChecks(store, sha, checks),
    addReview: (pull, seed) => store.withSteadyBranches(() => addReview(store, pull, seed)),
    mergePull: (pull, options) => store.withSteadyBranches(() => mergePull(store, pull, options)),
    addDeployment: (seed) => addDeployment(store, seed),
    rateLimit: (until) => api.rateLimit.exhaustUntil(until),
    failNext: (status, options) => interruptions.failNext(status, options),
    emptyNext: (options) => interruptions.emptyNext(options),
    holdNext: (options) => interruptions.holdNext(options),
    async close() {
      await closeServer(server)
      if (mismatches.length === 0) return
      throw new Error(
        `The fake GitHub saw what GitHub's schemas don't allow:\n${[...new Set(mismatches)].join('\n')}`,
      )
    },
  }
}

function send(response: ServerResponse, { status, body, headers }: Reply): void {
  if (typeof body === 'object') sendJson(response, { status, body, headers })
  else response.writeHead(status, { 'content-type': 'text/plain', ...headers }).end(body)
}
