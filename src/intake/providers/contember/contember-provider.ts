import { now } from '../../../platform/clock.ts'
import { PermanentFailure } from '../../../platform/failures.ts'
import type { ProjectConfig } from '../../../protocol/config.ts'
import type { TaskAttachment, TaskContext } from '../../../protocol/items.ts'
import type { ContemberConfig } from '../../../protocol/provider-config.ts'
import { singleSpaced } from '../../../protocol/text.ts'
import { isUuid } from '../../../protocol/values.ts'
import { downloadAttachment } from '../download.ts'
import { GraphQLClient, joinUrl } from '../graphql.ts'
import { configuredPlace } from '../places.ts'
import type { Task, TaskDraft, TaskProvider, TaskRef } from '../provider.ts'
import { contextOf } from './context.ts'
import {
  CREATE_COMMENT,
  CREATE_TASK,
  createCommentReply,
  createTaskReply,
  FIND_PROJECT,
  FIND_TASK,
  findProjectReply,
  findTaskReply,
  type ListedTask,
  listTasks,
  listTasksReply,
  type MutationResult,
  PAGE_SIZE,
  READ_COMMENTS,
  READ_TASK,
  readCommentsReply,
  readTaskReply,
} from './operations.ts'
import { markdownToRichText, richTextToMarkdown } from './rich-text.ts'

const APP_ORIGIN = 'https://clientcare.eu.contember.cloud'

/** ClientCare, through Contember's Content API. */
export class ContemberProvider implements TaskProvider {
  readonly label = 'Contember'
  readonly tracksChanges = false
  readonly #config: ContemberConfig
  readonly #timeoutMs: number
  readonly #client: GraphQLClient

  constructor(config: ContemberConfig, timeoutMs: number) {
    this.#config = config
    this.#timeoutMs = timeoutMs
    this.#client = new GraphQLClient({
      service: this.label,
      url: joinUrl(config.apiBaseUrl, `content/${encodeURIComponent(config.projectSlug)}/live`),
      authorization: `Bearer ${config.apiToken}`,
      urlSettings: 'apiBaseUrl and projectSlug',
      timeoutMs,
    })
  }

  async placeOf(project: ProjectConfig): Promise<string | null> {
    return this.#config.projects ? configuredPlace(this.#config.projects, project) : project.slug
  }

  /**
   * Each page starts at the last one's final time, less the tasks seen at that time. An offset would skip a task
   * when an earlier one leaves the list, and `gt` can't be used because times are stored finer than they are sent.
   */
  async *discover(place: string, since: string): AsyncIterable<Task[]> {
    let page = await this.#list(place, since, [])
    // By default every project is tried, and most may have no namesake. One that was named must exist.
    if (page.length === 0 && this.#config.projects) await this.#requireProject(place)
    let seen: ListedTask[] = []
    for (;;) {
      yield page.map((task) => this.#toTask(task, place))
      const last = page[PAGE_SIZE - 1]
      if (!last) return
      seen = [...seen, ...page].filter(({ createdAt }) => createdAt === last.createdAt)
      page = await this.#list(place, last.createdAt, seen)
      if (page.some(({ id }) => id === last.id)) throw new Error('Contember sent the same tasks again.')
    }
  }

  async find(reference: string): Promise<Task | null> {
    const id = this.#idIn(reference)?.toLowerCase()
    if (!id || !isUuid(id)) return null
    const { getTask: task } = await this.#client.request(FIND_TASK, { id }, findTaskReply)
    if (!task) return null
    return this.#toTask(
      { id, title: task.title, createdAt: task.createdAt ?? now() },
      task.project?.slug ?? '',
    )
  }

  async read({ key }: TaskRef): Promise<TaskContext> {
    const { getTask: task } = await this.#client.request(READ_TASK, { id: key }, readTaskReply)
    if (!task) throw noSuchTask(key)
    return contextOf(task)
  }

  download(attachment: TaskAttachment, maxBytes: number): Promise<Buffer> {
    const trackerOrigin = new URL(this.#config.apiBaseUrl).origin
    return downloadAttachment(attachment, { trackerOrigin, maxBytes, timeoutMs: this.#timeoutMs })
  }

  async comment({ key }: TaskRef, markdown: string, marker: string): Promise<void> {
    const { getTask: task } = await this.#client.request(READ_COMMENTS, { id: key }, readCommentsReply)
    if (!task) throw noSuchTask(key)
    if (task.comments?.some(({ content }) => richTextToMarkdown(content?.data).includes(marker))) return
    const variables = { taskId: key, content: markdownToRichText(markdown) }
    const reply = await this.#client.request(CREATE_COMMENT, variables, createCommentReply)
    requireCreated(reply.createComment, 'the comment')
  }

  async create(place: string, { title, description }: TaskDraft): Promise<Task> {
    const data = {
      title,
      project: { connect: { slug: place } },
      sourceType: 'email_import',
      ...(description.trim() && { description: { create: { data: markdownToRichText(description) } } }),
    }
    const reply = await this.#client.request(CREATE_TASK, { data }, createTaskReply)
    const { id, createdAt } = requireCreated(reply.createTask, `the task in ${place}`)
    return this.#toTask({ id, title, createdAt: createdAt ?? now() }, place)
  }

  async #list(projectSlug: string, since: string, seen: ListedTask[]): Promise<ListedTask[]> {
    const isFirstPage = seen.length === 0
    const variables = {
      projectSlug,
      since,
      statuses: this.#config.statuses,
      ...(!isFirstPage && { seen: seen.map(({ id }) => id) }),
    }
    return (await this.#client.request(listTasks(isFirstPage), variables, listTasksReply)).listTask
  }

  async #requireProject(slug: string): Promise<void> {
    const { getProject } = await this.#client.request(FIND_PROJECT, { slug }, findProjectReply)
    if (!getProject) {
      throw new PermanentFailure(`ClientCare has no project ${slug}. Check the provider's projects.`)
    }
  }

  #idIn(reference: string): string | null {
    const url = URL.parse(reference)
    if (!url) return reference
    const { taskBaseUrl = '' } = this.#config
    const appended =
      taskBaseUrl && reference.startsWith(taskBaseUrl) ? reference.slice(taskBaseUrl.length) : ''
    if (isUuid(appended)) return appended
    if (url.origin !== APP_ORIGIN && url.origin !== URL.parse(taskBaseUrl)?.origin) return null
    return url.searchParams.get(url.pathname.includes('task-detail') ? 'id' : 'task')
  }

  #toTask({ id, title, createdAt }: ListedTask, place: string): Task {
    const { taskBaseUrl } = this.#config
    const url = taskBaseUrl ? `${taskBaseUrl}${id}` : null
    return { key: id, externalId: id, title: title ?? '', url, place, changedAt: createdAt }
  }
}

function noSuchTask(id: string): PermanentFailure {
  return new PermanentFailure(`ClientCare has no task ${id}.`)
}

/** A mutation that is refused still answers HTTP 200. */
function requireCreated(result: MutationResult, what: string): NonNullable<MutationResult['node']> {
  if (result.ok && result.node) return result.node
  const reason = singleSpaced(result.errorMessage ?? 'it gave no reason')
  throw new PermanentFailure(`Contember did not create ${what}: ${reason}`)
}
