import type { TaskAttachment, TaskContext } from '../../../protocol/items.ts'
import { fileNameOf, toTaskContext } from '../task-context.ts'
import type { WholeIssue } from './operations.ts'

export const UPLOADS_ORIGIN = 'https://uploads.linear.app'

const NO_PRIORITY = 0
const MARKDOWN_LINK = /(!?)(?<!\\)\[((?:\\.|[^[\]\\\n]){0,500})\]\(<?(https?:\/\/[^\s<>()]{1,2000})/g

export function contextOf(issue: WholeIssue): TaskContext {
  const { parent, project } = issue
  const description = issue.description ?? ''
  const comments = issue.comments.nodes.map(({ user, externalUser, botActor, createdAt, body }) => ({
    author: user?.name ?? externalUser?.name ?? botActor?.name,
    createdAt,
    body,
  }))
  return toTaskContext({
    title: issue.title,
    description,
    metadata: {
      status: issue.state?.name,
      priority: issue.priority === NO_PRIORITY ? null : issue.priorityLabel,
      'due date': issue.dueDate,
      estimate: issue.estimate?.toString(),
      labels: issue.labels.nodes.map(({ name }) => name).join(', '),
      assignee: issue.assignee?.name,
      project: project?.name,
      parent: parent && `${parent.identifier} ${parent.title}`,
    },
    comments,
    attachments: [description, ...comments.map(({ body }) => body)].flatMap(attachmentsIn),
    projectDocuments: project
      ? [{ title: project.name, text: [project.description, project.content].filter(Boolean).join('\n\n') }]
      : [],
  })
}

/** Images, and links to files that were uploaded to Linear. */
export function attachmentsIn(markdown: string): TaskAttachment[] {
  return [...markdown.matchAll(MARKDOWN_LINK)].flatMap(([, imageSign, label = '', url = '']) => {
    if (!imageSign && URL.parse(url)?.origin !== UPLOADS_ORIGIN) return []
    return [{ name: label.replace(/\\(.)/g, '$1') || fileNameOf(url), url }]
  })
}
