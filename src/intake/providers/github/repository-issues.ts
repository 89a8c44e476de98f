import * as z from 'zod'
import { GitHubApi, GitHubRefusal } from '../../../delivery/github/api.ts'
import { SECOND } from '../../../platform/clock.ts'
import { PermanentFailure } from '../../../platform/failures.ts'
import { timestamp, webAddress } from '../../../protocol/fields.ts'
import type { TaskDraft } from '../provider.ts'
import { READ_LIMITS } from '../task-context.ts'
import { splitPlace } from './issue-address.ts'

const PAGE_SIZE = 100
const MAX_PAGES_IN_ONE_SECOND = 50
/** Adds `body_html` to `body`. */
const WITH_HTML = 'application/vnd.github.full+json'

const text = z.string().nullish()
const user = z.object({ login: z.string() })
const issueSchema = z.object({
  id: z.int(),
  number: z.int(),
  title: z.string(),
  html_url: webAddress,
  state: z.string(),
  updated_at: timestamp,
  body: text,
  body_html: text,
  user: user.nullish(),
  assignees: z.array(user).nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: text })])),
  milestone: z.object({ title: z.string() }).nullish(),
  comments: z.int(),
  pull_request: z.object({}).nullish(),
})
const commentSchema = z.object({ body: text, body_html: text, user: user.nullish(), created_at: timestamp })

export type Issue = z.output<typeof issueSchema>
export type IssueComment = z.output<typeof commentSchema>

export interface IssueFilter {
  labels: string[]
  /** A login, or `me`. */
  assignee?: string | undefined
}

/** One repository's issues in the REST API, to which a pull request is an issue too. */
export class RepositoryIssues {
  readonly #api: GitHubApi
  readonly #repository: string

  constructor(place: string, timeoutMs: number) {
    const { host, repository } = splitPlace(place)
    this.#api = new GitHubApi(host, timeoutMs)
    this.#repository = repository
  }

  /**
   * An edit moves an issue to the end of the list and every later one forward, so asking for the next page by
   * number could skip one. This asks again from the last time seen instead.
   */
  async *openSince(since: string, { labels, assignee }: IssueFilter): AsyncIterable<Issue[]> {
    const filter = {
      ...(labels.length > 0 && { labels: labels.join(',') }),
      ...(assignee && { assignee: assignee === 'me' ? await this.#ownLogin() : assignee }),
    }
    let from: string | null = since
    while (from) from = yield* this.#pagesFrom(from, filter)
  }

  /** Null for one that doesn't exist, was deleted, or can't be seen with this login. */
  async get(number: number): Promise<Issue | null> {
    try {
      return await this.#get(`issues/${number}`, issueSchema, WITH_HTML)
    } catch (error) {
      if (error instanceof GitHubRefusal && [404, 410].includes(error.status)) return null
      throw error
    }
  }

  /** Comments only come oldest first, so the latest are on the last pages. */
  async latestComments(issue: Issue): Promise<IssueComment[]> {
    const firstPage = Math.floor(Math.max(issue.comments - READ_LIMITS.comments, 0) / PAGE_SIZE) + 1
    const comments: IssueComment[] = []
    for (let page = firstPage; page <= Math.ceil(issue.comments / PAGE_SIZE); page++) {
      const path = `issues/${issue.number}/comments?per_page=${PAGE_SIZE}&page=${page}`
      comments.push(...(await this.#get(path, z.array(commentSchema), WITH_HTML)))
    }
    return comments.slice(-READ_LIMITS.comments)
  }

  async addComment(issue: Issue, body: string): Promise<void> {
    const path = this.#path(`issues/${issue.number}/comments`)
    await this.#api.rest({ method: 'POST', path, body: { body } }, z.unknown())
  }

  create({ title, description }: TaskDraft, labels: string[]): Promise<Issue> {
    const body = { title, body: description, labels }
    return this.#api.rest({ method: 'POST', path: this.#path('issues'), body }, issueSchema)
  }

  /** Reads until the times move past `from`, and returns the time to go on from. Null at the end of the list. */
  async *#pagesFrom(from: string, filter: object): AsyncGenerator<Issue[], string | null> {
    for (let page = 1; page <= MAX_PAGES_IN_ONE_SECOND; page++) {
      const issues = await this.#list(from, page, filter)
      yield issues
      const next = issues[PAGE_SIZE - 1]?.updated_at ?? null
      if (next && next <= from) continue
      // A bulk edit took page numbers after all. Issues only move forward, so going backward misses none.
      for (let earlier = page - 1; earlier > 0; earlier--) yield await this.#list(from, earlier, filter)
      return next
    }
    throw new Error(
      `${this.#repository} has over ${MAX_PAGES_IN_ONE_SECOND * PAGE_SIZE} issues changed at ${from}.`,
    )
  }

  async #list(from: string, page: number, filter: object): Promise<Issue[]> {
    // GitHub keeps whole seconds, and documents `since` as "after".
    const since = new Date(Date.parse(from) - SECOND).toISOString().replace(/\.\d+Z$/, 'Z')
    const order = { sort: 'updated', direction: 'asc', per_page: String(PAGE_SIZE), page: String(page) }
    const query = new URLSearchParams({ state: 'open', since, ...filter, ...order })
    try {
      return await this.#get(`issues?${query}`, z.array(issueSchema))
    } catch (error) {
      if (!(error instanceof GitHubRefusal && error.status === 404)) throw error
      throw new PermanentFailure(
        `${this.#api.host} has no repository ${this.#repository} that gh's login can see. Check the provider's projects.`,
      )
    }
  }

  async #ownLogin(): Promise<string> {
    return (await this.#api.rest({ path: 'user' }, user)).login
  }

  #get<Schema extends z.ZodType>(path: string, schema: Schema, accept?: string): Promise<z.output<Schema>> {
    return this.#api.rest({ path: this.#path(path), accept }, schema)
  }

  #path(path: string): string {
    return `repos/${this.#repository}/${path}`
  }
}
