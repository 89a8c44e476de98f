import * as z from 'zod'
import { timestamp, webAddress } from '../../../protocol/fields.ts'
import { READ_LIMITS } from '../task-context.ts'

const PAGE_SIZE = 50
/** For teams, a team's states and an issue's labels. */
const MAX_NAMES = 100

const text = z.string().nullish()
const named = z.object({ name: text }).nullish()
const nodes = <Node extends z.ZodType>(node: Node) => z.object({ nodes: z.array(node) })

const ISSUE_FIELDS = 'id identifier title url updatedAt team { key organization { urlKey } }'
const issue = z.object({
  id: z.string(),
  identifier: z.string(),
  title: z.string(),
  url: webAddress,
  updatedAt: timestamp,
  team: z.object({ key: z.string(), organization: z.object({ urlKey: z.string() }) }),
})
export type Issue = z.output<typeof issue>

export const FIND_TEAM = `
  query FindTeam($key: String!) {
    teams(filter: { key: { eqIgnoreCase: $key } }, first: 1) {
      nodes { id states(first: ${MAX_NAMES}) { nodes { id name } } }
    }
  }`
export const findTeamReply = z.object({
  teams: nodes(z.object({ id: z.string(), states: nodes(z.object({ id: z.string(), name: z.string() })) })),
})

export const LIST_TEAMS = `query ListTeams { teams(first: ${MAX_NAMES}) { nodes { key } } }`
export const listTeamsReply = z.object({ teams: nodes(z.object({ key: z.string() })) })

/** In the order of creation, which no edit during the listing can change. */
export const LIST_ISSUES = `
  query ListIssues($filter: IssueFilter!, $after: String) {
    issues(filter: $filter, orderBy: createdAt, first: ${PAGE_SIZE}, after: $after) {
      nodes { ${ISSUE_FIELDS} }
      pageInfo { hasNextPage endCursor }
    }
  }`
export const listIssuesReply = z.object({
  issues: nodes(issue).extend({ pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: text }) }),
})

export const FIND_ISSUE = `query FindIssue($id: String!) { issue(id: $id) { ${ISSUE_FIELDS} } }`
export const findIssueReply = z.object({ issue })

/** Linear lists the newest first. */
export const READ_ISSUE = `
  query ReadIssue($id: String!) {
    issue(id: $id) {
      title description priority priorityLabel dueDate estimate
      state { name }
      assignee { name }
      parent { identifier title }
      labels(first: ${MAX_NAMES}) { nodes { name } }
      project { name description content }
      comments(orderBy: createdAt, first: ${READ_LIMITS.comments}) {
        nodes { body createdAt user { name } externalUser { name } botActor { name } }
      }
    }
  }`
const wholeIssue = z.object({
  title: z.string(),
  description: text,
  priority: z.number(),
  priorityLabel: z.string(),
  dueDate: text,
  estimate: z.number().nullish(),
  state: named,
  assignee: named,
  parent: z.object({ identifier: z.string(), title: z.string() }).nullish(),
  labels: nodes(z.object({ name: z.string() })),
  project: z.object({ name: z.string(), description: text, content: text }).nullish(),
  comments: nodes(
    z.object({ body: z.string(), createdAt: timestamp, user: named, externalUser: named, botActor: named }),
  ),
})
export const readIssueReply = z.object({ issue: wholeIssue })
export type WholeIssue = z.output<typeof wholeIssue>

export const FIND_COMMENT = `
  query FindComment($id: String!, $marker: String!) {
    issue(id: $id) { comments(filter: { body: { contains: $marker } }, first: 1) { nodes { id } } }
  }`
export const findCommentReply = z.object({
  issue: z.object({ comments: nodes(z.object({ id: z.string() })) }),
})

export const CREATE_COMMENT = `
  mutation CreateComment($input: CommentCreateInput!) { commentCreate(input: $input) { success } }`
export const createCommentReply = z.object({ commentCreate: z.object({ success: z.boolean() }) })

export const CREATE_ISSUE = `
  mutation CreateIssue($input: IssueCreateInput!) { issueCreate(input: $input) { issue { ${ISSUE_FIELDS} } } }`
export const createIssueReply = z.object({ issueCreate: z.object({ issue: issue.nullable() }) })
