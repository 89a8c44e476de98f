import type { TaskAttachment, TaskContext } from '../../../protocol/items.ts'
import { isWebAddress } from '../../../protocol/values.ts'
import { fileNameOf, toTaskContext } from '../task-context.ts'
import type { WholeTask } from './operations.ts'
import { blocksToMarkdown, richTextToBlocks, richTextToMarkdown } from './rich-text.ts'

export function contextOf(task: WholeTask): TaskContext {
  const files = filesOf(task)
  const descriptionBlocks = richTextToBlocks(task.description?.data, files)
  const { project } = task
  return toTaskContext({
    title: task.title ?? '',
    description: blocksToMarkdown(descriptionBlocks),
    descriptionBlocks,
    metadata: {
      status: task.status,
      priority: task.priority?.toString(),
      'due date': task.dueDate,
      'time estimate': task.timeEstimate ? `${task.timeEstimate}h` : null,
      module: task.module?.name,
    },
    comments: (task.comments ?? []).map(({ person, createdAt, content }) => ({
      author: person?.tenantPerson?.name || person?.tenantPerson?.email,
      createdAt,
      body: richTextToMarkdown(content?.data),
    })),
    attachments: [...files.values()],
    projectDocuments: [
      { title: project?.name ?? 'Project', text: richTextToMarkdown(project?.description?.data) },
      ...(project?.contexts ?? []).map(({ title, markdown }) => ({
        title: title ?? 'Notes',
        text: markdown,
      })),
    ],
  })
}

/** By reference id. */
function filesOf(task: WholeTask): Map<string, TaskAttachment> {
  const files = new Map<string, TaskAttachment>()
  for (const { id, file } of task.description?.references ?? []) {
    if (!file?.url || !isWebAddress(file.url)) continue
    const name = file.fileName || fileNameOf(file.url)
    files.set(id, { name, url: file.url, ...(file.fileType && { contentType: file.fileType }) })
  }
  return files
}
