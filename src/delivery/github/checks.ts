import * as z from 'zod'
import type { CiCheck, PullRequestStatus } from '../../protocol/pull-requests.ts'
import { truncate } from '../../protocol/text.ts'
import { linkOrNull, nodesOf } from './repository-queries.ts'

/** The checks of a pull request's head. `extra` adds fields to each check run. */
export function checkFields(extra = ''): string {
  return `commits(last: 1) { nodes { commit { statusCheckRollup { state contexts(first: 100) { totalCount nodes {
    __typename
    ... on CheckRun {
      databaseId name status conclusion detailsUrl ${extra}
      checkSuite { app { slug } workflowRun { event workflow { name } } }
    }
    ... on StatusContext { context state targetUrl description }
  } } } } } }`
}

const checkRun = z.object({
  __typename: z.literal('CheckRun'),
  databaseId: z.number().nullable(),
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullable(),
  detailsUrl: linkOrNull,
  title: z.string().nullish(),
  summary: z.string().nullish(),
  checkSuite: z.object({
    app: z.object({ slug: z.string() }).nullable(),
    workflowRun: z.object({ event: z.string(), workflow: z.object({ name: z.string() }) }).nullable(),
  }),
})

const commitStatus = z.object({
  __typename: z.literal('StatusContext'),
  context: z.string(),
  state: z.string(),
  targetUrl: linkOrNull,
  description: z.string().nullable(),
})

const context = z.discriminatedUnion('__typename', [checkRun, commitStatus])
const rollup = z.object({
  state: z.string(),
  contexts: z.object({ totalCount: z.int(), nodes: z.array(context.nullable()) }),
})
export const commitsSchema = nodesOf(z.object({ commit: z.object({ statusCheckRollup: rollup.nullable() }) }))

export interface Check extends CiCheck {
  /** Of a GitHub Actions job, which has a log. */
  jobId: number | null
  account: string
}

const STATES: Record<string, CiCheck['state']> = {
  SUCCESS: 'passed',
  NEUTRAL: 'skipped',
  SKIPPED: 'skipped',
  FAILURE: 'failed',
  ERROR: 'failed',
  TIMED_OUT: 'failed',
  STARTUP_FAILURE: 'failed',
  PENDING: 'pending',
  EXPECTED: 'pending',
}

export function readChecks(commits: z.output<typeof commitsSchema>): {
  ci: PullRequestStatus['ci']
  checks: Check[]
} {
  const found = commits.at(-1)?.commit.statusCheckRollup
  if (!found) return { ci: 'none', checks: [] }
  const { totalCount, nodes } = found.contexts
  const contexts = nodes.filter((node) => node !== null)
  const checks = latestOfEach(contexts).map(toCheck)
  const states = checks.map(({ state }) => state)
  // GitHub's own verdict speaks for the checks that are hidden, or beyond the page.
  if (contexts.length < totalCount) states.push(STATES[found.state] ?? 'pending')

  if (states.includes('failed')) return { ci: 'failing', checks }
  if (states.includes('pending')) return { ci: 'pending', checks }
  if (states.includes('stopped')) return { ci: 'failing', checks }
  return { ci: states.includes('passed') ? 'passing' : 'none', checks }
}

/** A workflow that runs again for the same commit leaves its earlier checks in the list. */
function latestOfEach(contexts: z.output<typeof context>[]): z.output<typeof context>[] {
  const ageOf = (entry: z.output<typeof context>): number => ('databaseId' in entry && entry.databaseId) || 0
  const identityOf = (entry: z.output<typeof context>): string =>
    'context' in entry ? entry.context : JSON.stringify([entry.name, entry.checkSuite])
  const oldestFirst = contexts.toSorted((first, second) => ageOf(first) - ageOf(second))
  return [...new Map(oldestFirst.map((entry) => [identityOf(entry), entry])).values()]
}

function toCheck(entry: z.output<typeof context>): Check {
  if ('context' in entry) {
    const state = STATES[entry.state] ?? 'pending'
    return {
      name: truncate(entry.context, 200),
      state,
      url: entry.targetUrl,
      jobId: null,
      account: entry.description ?? '',
    }
  }
  const { app, workflowRun } = entry.checkSuite
  return {
    name: truncate([workflowRun?.workflow.name, entry.name].filter(Boolean).join(' / '), 200),
    state: entry.status === 'COMPLETED' ? (STATES[entry.conclusion ?? ''] ?? 'stopped') : 'pending',
    url: entry.detailsUrl,
    jobId: app?.slug === 'github-actions' ? entry.databaseId : null,
    account: [entry.title, entry.summary].filter(Boolean).join('\n\n'),
  }
}
