import * as z from 'zod'
import type { FullTicket } from '../../workspaces/tickets.ts'
import { linkOrNull, type RepositoryQueries } from './repository-queries.ts'

const PAGE_SIZE = 100
const MAX_PAGES = 10
const INSIDERS = ['OWNER', 'MEMBER', 'COLLABORATOR']

const issueSchema = z.object({
  number: z.int(),
  title: z.string(),
  html_url: linkOrNull,
  state: z.string(),
  body: z.string().nullish(),
  author_association: z.string().nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
  pull_request: z.object({}).nullish(),
})

type Issue = z.output<typeof issueSchema>

/** Oldest first, from among the latest thousand issues that have changed since `since`. */
export async function readPlanIssues(
  { api, repository }: RepositoryQueries,
  planDirName: string,
  since: string | null,
): Promise<FullTicket[]> {
  const issues = new Map<number, Issue>()
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query = new URLSearchParams({
      state: 'all',
      per_page: `${PAGE_SIZE}`,
      page: `${page}`,
      ...(since && { since }),
    })
    const found = await api.rest({ path: `repos/${repository}/issues?${query}` }, z.array(issueSchema))
    for (const issue of found) if (!issue.pull_request) issues.set(issue.number, issue)
    if (found.length < PAGE_SIZE) break
  }
  return [...issues.values()]
    .filter((issue) => planOf(issue) === planDirName)
    .sort((first, second) => first.number - second.number)
    .map((issue) => toTicket(issue, (number) => issues.get(number)?.state === 'open'))
}

/** Anyone can open an issue that names a spec. Only a label or an insider puts it in front of an agent. */
function planOf({ body, labels, author_association }: Issue): string | undefined {
  const named = /docs\/plans\/([\w.-]+)\/(?:spec|prd)\.md/.exec(body ?? '')?.[1]
  const labelled = labels.map((label) => /^(?:loop|ralph)\((.+)\)$/.exec(label)?.[1]).find(Boolean)
  return labelled || INSIDERS.includes(author_association ?? '') ? (named ?? labelled) : undefined
}

function toTicket(issue: Issue, isOpen: (number: number) => boolean): FullTicket {
  const body = (issue.body ?? '').replaceAll('\r\n', '\n')
  const section = /^#+ *Blocked by\b.*((?:\n(?!#+ ).*)*)/im.exec(body)?.[1] ?? ''
  const blockers = [...section.matchAll(/#(\d+)/g)].map(([, number]) => Number(number)).filter(isOpen)
  const openState = issue.labels.includes('ready-for-human') ? 'human' : 'agent'
  return {
    name: `#${issue.number}`,
    title: issue.title,
    state: issue.state === 'open' ? openState : 'done',
    blockedBy: [...new Set(blockers)].map((number) => `#${number}`),
    url: issue.html_url,
    body,
  }
}
