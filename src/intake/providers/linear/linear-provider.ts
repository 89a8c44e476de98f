import { PermanentFailure } from '../../../platform/failures.ts'
import { uuidFrom } from '../../../platform/hash.ts'
import type { ProjectConfig } from '../../../protocol/config.ts'
import type { TaskAttachment, TaskContext } from '../../../protocol/items.ts'
import { isSameName } from '../../../protocol/names.ts'
import type { LinearConfig } from '../../../protocol/provider-config.ts'
import { listSome } from '../../../protocol/text.ts'
import { downloadAttachment } from '../download.ts'
import type { GraphQLClient } from '../graphql.ts'
import { configuredPlace } from '../places.ts'
import type { Task, TaskDraft, TaskProvider, TaskRef } from '../provider.ts'
import { AlreadyCreated, authorizationFor, createLinearClient, NotFound } from './client.ts'
import { contextOf, UPLOADS_ORIGIN } from './context.ts'
import {
  CREATE_COMMENT,
  CREATE_ISSUE,
  createCommentReply,
  createIssueReply,
  FIND_COMMENT,
  FIND_ISSUE,
  FIND_TEAM,
  findCommentReply,
  findIssueReply,
  findTeamReply,
  type Issue,
  LIST_ISSUES,
  LIST_TEAMS,
  listIssuesReply,
  listTeamsReply,
  READ_ISSUE,
  readIssueReply,
} from './operations.ts'

const EXTERNAL_ID = /^(?:([\w-]+)\/)?([a-z\d]+-\d{1,9})$/i
const PAGE_ADDRESS = /^https:\/\/linear\.app\/([\w-]+)\/issue\/([a-z\d]+-\d{1,9})(?:[/?#]|$)/i
const NAMES_SHOWN = 20

interface Team {
  id: string
  watchedStateIds: string[]
}

export class LinearProvider implements TaskProvider {
  readonly label = 'Linear'
  readonly tracksChanges = true
  readonly #config: LinearConfig
  readonly #timeoutMs: number
  readonly #client: GraphQLClient

  constructor(config: LinearConfig, timeoutMs: number) {
    this.#config = config
    this.#timeoutMs = timeoutMs
    this.#client = createLinearClient(config, timeoutMs)
  }

  async placeOf(project: ProjectConfig): Promise<string | null> {
    return configuredPlace(this.#config.projects, project)?.toUpperCase() ?? null
  }

  async *discover(place: string, since: string): AsyncIterable<Task[]> {
    const filter = this.#watchedIn(await this.#team(place), since)
    let after: string | undefined
    for (;;) {
      const { issues } = await this.#client.request(LIST_ISSUES, { filter, after }, listIssuesReply)
      yield issues.nodes.map(toTask)
      const { hasNextPage, endCursor } = issues.pageInfo
      if (!hasNextPage) return
      if (!endCursor || endCursor === after) throw new Error('Linear gave no way to its next page of issues.')
      after = endCursor
    }
  }

  async find(reference: string): Promise<Task | null> {
    const [, workspace, identifier] = EXTERNAL_ID.exec(reference) ?? PAGE_ADDRESS.exec(reference) ?? []
    if (!identifier) return null
    try {
      const { issue } = await this.#client.request(
        FIND_ISSUE,
        { id: identifier.toUpperCase() },
        findIssueReply,
      )
      // Another workspace may well have an issue with the same identifier.
      return !workspace || isSameName(workspace, issue.team.organization.urlKey) ? toTask(issue) : null
    } catch (error) {
      if (error instanceof NotFound) return null
      throw error
    }
  }

  async read({ key }: TaskRef): Promise<TaskContext> {
    return contextOf((await this.#client.request(READ_ISSUE, { id: key }, readIssueReply)).issue)
  }

  download(attachment: TaskAttachment, maxBytes: number): Promise<Buffer> {
    return downloadAttachment(attachment, {
      trackerOrigin: new URL(this.#config.apiBaseUrl).origin,
      login: { origin: UPLOADS_ORIGIN, authorization: authorizationFor(this.#config.apiToken) },
      maxBytes,
      timeoutMs: this.#timeoutMs,
    })
  }

  /** The fixed id also holds when Linear has rewritten the Markdown, or an earlier try is still under way. */
  async comment({ key }: TaskRef, markdown: string, marker: string): Promise<void> {
    const { issue } = await this.#client.request(FIND_COMMENT, { id: key, marker }, findCommentReply)
    if (issue.comments.nodes.length > 0) return
    // Linear takes no other version.
    const input = { id: uuidFrom(`${key} ${marker}`, 4), issueId: key, body: markdown }
    try {
      const { commentCreate } = await this.#client.request(CREATE_COMMENT, { input }, createCommentReply)
      if (!commentCreate.success) throw new Error('Linear did not create the comment.')
    } catch (error) {
      if (!(error instanceof AlreadyCreated)) throw error
    }
  }

  async create(place: string, { title, description }: TaskDraft): Promise<Task> {
    const team = await this.#team(place)
    const input = { teamId: team.id, stateId: team.watchedStateIds[0], title, description }
    const { issueCreate } = await this.#client.request(CREATE_ISSUE, { input }, createIssueReply)
    if (!issueCreate.issue) throw new Error('Linear did not create the issue.')
    return toTask(issueCreate.issue)
  }

  /** A filter on a name that Linear doesn't know would just match nothing, for ever. */
  async #team(key: string): Promise<Team> {
    const [team] = (await this.#client.request(FIND_TEAM, { key }, findTeamReply)).teams.nodes
    if (!team) {
      const { teams } = await this.#client.request(LIST_TEAMS, {}, listTeamsReply)
      throw unknownName(
        `Linear has no team ${key}`,
        teams.nodes.map((known) => known.key),
        'projects',
      )
    }
    const states = team.states.nodes
    const watchedStateIds = this.#config.statuses.flatMap((status) => {
      const matches = states.filter(({ name }) => isSameName(name, status))
      if (matches.length > 0) return matches.map(({ id }) => id)
      throw unknownName(
        `The Linear team ${key} has no state ${status}`,
        states.map(({ name }) => name),
        'statuses',
      )
    })
    return { id: team.id, watchedStateIds }
  }

  #watchedIn(team: Team, since: string): object {
    const { labels, assignee } = this.#config
    const person = assignee === 'me' ? { isMe: { eq: true } } : { email: { eqIgnoreCase: assignee } }
    return {
      and: [
        { team: { id: { eq: team.id } } },
        { state: { id: { in: team.watchedStateIds } } },
        { updatedAt: { gte: since } },
        ...labels.map((label) => ({ labels: { some: { name: { eqIgnoreCase: label } } } })),
        ...(assignee ? [{ assignee: person }] : []),
      ],
    }
  }
}

function toTask({ id, identifier, title, url, updatedAt, team }: Issue): Task {
  const externalId = `${team.organization.urlKey.toLowerCase()}/${identifier.toUpperCase()}`
  return { key: id, externalId, title, url, place: team.key.toUpperCase(), changedAt: updatedAt }
}

function unknownName(problem: string, known: string[], setting: string): PermanentFailure {
  const names = listSome(known, NAMES_SHOWN) || 'none'
  return new PermanentFailure(`${problem}; it has ${names}. Check the provider's ${setting}.`)
}
