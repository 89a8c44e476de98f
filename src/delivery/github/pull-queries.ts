import * as z from 'zod'
import { now } from '../../platform/clock.ts'
import { slicesOf } from '../../platform/slices.ts'
import { timestamp } from '../../protocol/fields.ts'
import type { PullRequestStatus } from '../../protocol/pull-requests.ts'
import type { Observation, PullHead } from '../forge.ts'
import { checkFields, commitsSchema, readChecks } from './checks.ts'
import { nodesOf, type RepositoryQueries } from './repository-queries.ts'

/** GitHub ends a query after ten seconds, and checks and conflicts are slow to work out. */
const BATCH = 25

const WATCHED = `fragment Watched on PullRequest {
  number state isDraft mergeable reviewDecision headRefOid headRefName baseRefName updatedAt mergedAt
  mergeCommit { oid }
  reviews(last: 1) { totalCount }
  verdicts: latestOpinionatedReviews(last: 50, writersOnly: true) { nodes { state } }
  ${checkFields()}
}`

const state = z
  .enum(['OPEN', 'CLOSED', 'MERGED'])
  .transform((name) => name.toLowerCase() as PullRequestStatus['state'])

const watched = z.object({
  number: z.int(),
  state,
  isDraft: z.boolean(),
  mergeable: z.string(),
  reviewDecision: z.string().nullable(),
  headRefOid: z.string(),
  headRefName: z.string(),
  baseRefName: z.string(),
  updatedAt: z.string(),
  mergedAt: timestamp.nullable(),
  mergeCommit: z.object({ oid: z.string() }).nullable(),
  reviews: z.object({ totalCount: z.int() }).nullable(),
  verdicts: nodesOf(z.object({ state: z.string() })).nullable(),
  commits: commitsSchema,
})

export async function observePulls(
  queries: RepositoryQueries,
  numbers: number[],
): Promise<Map<number, Observation>> {
  const observations = new Map<number, Observation>()
  for (const batch of slicesOf(new Set(numbers), BATCH)) {
    const fields = batch
      .map((number) => `pull${number}: pullRequest(number: ${number}) { ...Watched }`)
      .join('\n')
    const query = { name: 'WatchPulls', fields, fragments: WATCHED }
    for (const pull of Object.values(await queries.ask(query, z.record(z.string(), watched.nullable())))) {
      if (pull) observations.set(pull.number, toObservation(pull))
    }
  }
  return observations
}

export async function findFromBranches(
  queries: RepositoryQueries,
  branches: string[],
): Promise<Map<string, PullHead[]>> {
  const pulls = nodesOf(
    z.object({ url: z.string(), state, headRefOid: z.string(), isCrossRepository: z.boolean() }),
  )
  const found = new Map<string, PullHead[]>()
  for (const batch of slicesOf(new Set(branches), BATCH)) {
    const fields = batch.map((_, index) => pullsOfBranch(`branch${index}`))
    const variables = Object.fromEntries(
      batch.map((branch, index): [string, [string, string]] => [`branch${index}`, ['String!', branch]]),
    )
    const reply = await queries.ask(
      { name: 'FindPulls', fields: fields.join('\n'), variables },
      z.record(z.string(), pulls),
    )
    for (const [index, branch] of batch.entries()) {
      const own = (reply[`branch${index}`] ?? []).filter((pull) => !pull.isCrossRepository)
      found.set(
        branch,
        own.map(({ url, state, headRefOid }) => ({ url, state, headCommit: headRefOid })),
      )
    }
  }
  return found
}

export async function expectsChecks(queries: RepositoryQueries, number: number): Promise<boolean> {
  const fields = `pullRequest(number: ${number}) { baseRef { target { ... on Commit { statusCheckRollup { state } } } } }
    pullRequests(first: 20, orderBy: { field: CREATED_AT, direction: DESC }) {
      nodes { commits(last: 2) { nodes { commit { statusCheckRollup { state } } } } }
    }`
  const commit = z.object({ statusCheckRollup: z.object({}).nullable() })
  const { pullRequest, pullRequests } = await queries.ask(
    { name: 'ExpectsChecks', fields },
    z.object({
      pullRequest: z.object({ baseRef: z.object({ target: commit.nullable() }).nullable() }).nullable(),
      pullRequests: nodesOf(z.object({ commits: nodesOf(z.object({ commit })) })),
    }),
  )
  const ofPulls = pullRequests.flatMap(({ commits }) => commits.map((node) => node.commit))
  return [pullRequest?.baseRef?.target, ...ofPulls].some((found) => found?.statusCheckRollup)
}

/** `name` is both the field's alias and the variable that holds the branch. */
function pullsOfBranch(name: string): string {
  return `${name}: pullRequests(headRefName: $${name}, states: [OPEN, MERGED], first: 10,
    orderBy: { field: CREATED_AT, direction: DESC }) { nodes { url state headRefOid isCrossRepository } }`
}

function toObservation(pull: z.output<typeof watched>): Observation {
  const { ci, checks } = readChecks(pull.commits)
  const { mergedAt, mergeCommit, reviews } = pull
  const isDecided = pull.state === 'open' && pull.mergeable !== 'UNKNOWN'
  return {
    status: {
      number: pull.number,
      state: pull.state,
      isDraft: pull.isDraft,
      headCommit: pull.headRefOid,
      baseBranch: pull.baseRefName,
      ci,
      checks: checks.map(({ name, state, url }) => ({ name, state, url })),
      review: reviewOf(pull),
      hasConflicts: isDecided ? pull.mergeable === 'CONFLICTING' : null,
      checkedAt: now(),
    },
    headBranch: pull.headRefName,
    // A branch that was merged by a push has no merge commit of GitHub's.
    merge: mergedAt ? { commit: mergeCommit?.oid ?? pull.headRefOid, time: mergedAt } : null,
    reviewStamp: reviews?.totalCount ? `${reviews.totalCount} ${pull.updatedAt}` : null,
  }
}

/** GitHub gives its own decision only where a rule requires reviews. */
function reviewOf({ reviewDecision, verdicts }: z.output<typeof watched>): PullRequestStatus['review'] {
  const states = reviewDecision ? [reviewDecision] : (verdicts ?? []).map(({ state }) => state)
  if (states.includes('CHANGES_REQUESTED')) return 'changes_requested'
  if (states.includes('APPROVED')) return 'approved'
  return states.includes('REVIEW_REQUIRED') ? 'required' : 'none'
}
