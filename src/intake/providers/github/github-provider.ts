import { findForge } from '../../../delivery/forges.ts'
import { PermanentFailure } from '../../../platform/failures.ts'
import type { ProjectConfig } from '../../../protocol/config.ts'
import type { TaskAttachment, TaskContext } from '../../../protocol/items.ts'
import type { GitHubIssuesConfig } from '../../../protocol/provider-config.ts'
import { downloadAttachment } from '../download.ts'
import { configuredPlace } from '../places.ts'
import type { Task, TaskDraft, TaskProvider, TaskRef } from '../provider.ts'
import { parseIssueAddress, splitPlace, toPlace } from './issue-address.ts'
import { type Issue, RepositoryIssues } from './repository-issues.ts'

export class GitHubIssuesProvider implements TaskProvider {
  readonly label = 'GitHub'
  readonly tracksChanges = true
  readonly #config: GitHubIssuesConfig
  readonly #timeoutMs: number

  constructor(config: GitHubIssuesConfig, timeoutMs: number) {
    this.#config = config
    this.#timeoutMs = timeoutMs
  }

  async placeOf(project: ProjectConfig): Promise<string | null> {
    const { projects } = this.#config
    const name = projects ? configuredPlace(projects, project) : (await findForge(project.repoPath))?.name
    return name ? toPlace(name) : null
  }

  async *discover(place: string, since: string): AsyncIterable<Task[]> {
    for await (const issues of this.#issuesOf(place).openSince(since, this.#config)) {
      yield issues
        .filter((issue) => !issue.pull_request && Date.parse(issue.updated_at) >= wholeSeconds(since))
        .map((issue) => toTask(issue, place))
    }
  }

  async find(reference: string, places: readonly string[]): Promise<Task | null> {
    const address = parseIssueAddress(reference)
    // gh would send an enterprise token to any host that a reference names.
    const hosts = places.map((place) => splitPlace(place).host)
    if (!address || !hosts.includes(splitPlace(address.place).host)) return null
    const issue = await this.#issuesOf(address.place).get(address.number)
    if (!issue || issue.pull_request) return null
    // After a rename or a transfer GitHub answers to both names, and a project may have either.
    const current = parseIssueAddress(issue.html_url)?.place
    return toTask(issue, current && places.includes(current) ? current : address.place)
  }

  async read(task: TaskRef): Promise<TaskContext> {
    const { issues, issue } = await this.#open(task)
    // Its HTML parser would slow every start of the daemon.
    const { contextOf } = await import('./context.ts')
    return contextOf(issue, await issues.latestComments(issue))
  }

  /** The login stays with gh, so only signed and public addresses can be had. */
  download(attachment: TaskAttachment, maxBytes: number): Promise<Buffer> {
    return downloadAttachment(attachment, { maxBytes, timeoutMs: this.#timeoutMs })
  }

  async comment(task: TaskRef, markdown: string, marker: string): Promise<void> {
    const { issues, issue } = await this.#open(task)
    const comments = await issues.latestComments(issue)
    if (!comments.some(({ body }) => body?.includes(marker))) await issues.addComment(issue, markdown)
  }

  async create(place: string, draft: TaskDraft): Promise<Task> {
    return toTask(await this.#issuesOf(place).create(draft, this.#config.labels), place)
  }

  async #open({ key, externalId }: TaskRef): Promise<{ issues: RepositoryIssues; issue: Issue }> {
    const address = parseIssueAddress(externalId)
    const issue = address && (await this.#issuesOf(address.place).get(address.number))
    if (!issue) throw new PermanentFailure(`GitHub has no issue ${externalId} that gh's login can see.`)
    const found = toTask(issue, address.place)
    if (found.externalId === externalId && found.key !== key) {
      throw new PermanentFailure(`${externalId} is another issue now: its repository was replaced.`)
    }
    // A transferred issue has a new number, which is only right in its new repository.
    return { issues: this.#issuesOf(parseIssueAddress(issue.html_url)?.place ?? address.place), issue }
  }

  #issuesOf(place: string): RepositoryIssues {
    return new RepositoryIssues(place, this.#timeoutMs)
  }
}

function toTask(issue: Issue, place: string): Task {
  const externalId = `${parseIssueAddress(issue.html_url)?.place ?? place}#${issue.number}`
  // Each host numbers its issues by itself.
  const key = `${splitPlace(place).host} issue ${issue.id}`
  const { title, html_url: url, updated_at: changedAt } = issue
  return { key, externalId, title, url, place, changedAt }
}

/** GitHub's times have no fraction, so a change just after `since` may seem to be before it. */
function wholeSeconds(time: string): number {
  return new Date(time).setUTCMilliseconds(0)
}
