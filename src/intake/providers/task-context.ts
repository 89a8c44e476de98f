import type { DescriptionBlock, TaskAttachment, TaskContext } from '../../protocol/items.ts'
import { truncate } from '../../protocol/text.ts'
import { isWebAddress } from '../../protocol/values.ts'

/** How much of a task `read` gives. Lengths are in characters. */
export const READ_LIMITS = {
  comments: 100,
  commentLength: 10_000,
  descriptionLength: 100_000,
  attachments: 50,
  attachmentNameLength: 200,
  projectDocuments: 20,
  projectDocumentLength: 3_000,
}

interface TaskParts {
  title: string
  description: string
  descriptionBlocks?: DescriptionBlock[]
  metadata: Record<string, string | null | undefined>
  comments: { author: string | null | undefined; createdAt: string; body: string }[]
  attachments: TaskAttachment[]
  projectDocuments?: { title: string; text: string | null | undefined }[]
}

/** Applies the limits, puts comments in order and leaves out whatever is empty. */
export function toTaskContext(parts: TaskParts): TaskContext {
  const description = truncate(parts.description.trim(), READ_LIMITS.descriptionLength)
  const descriptionBlocks = firstBlocks(parts.descriptionBlocks ?? [])
  const metadata = Object.entries(parts.metadata).filter((entry): entry is [string, string] => !!entry[1])
  const comments = latestComments(parts.comments)
  const attachments = distinctAttachments(parts.attachments)
  const projectContext = joinDocuments(parts.projectDocuments ?? [])
  return {
    title: parts.title,
    ...(description && { description }),
    ...(descriptionBlocks.length > 0 && { descriptionBlocks }),
    ...(metadata.length > 0 && { metadata: Object.fromEntries(metadata) }),
    ...(comments.length > 0 && { comments }),
    ...(attachments.length > 0 && { attachments }),
    ...(projectContext && { projectContext }),
  }
}

/** The last part of the address's path, for a file that has no better name. */
export function fileNameOf(url: string): string {
  const name = URL.parse(url)?.pathname.split('/').at(-1) || 'attachment'
  try {
    return decodeURIComponent(name)
  } catch {
    return name
  }
}

function firstBlocks(blocks: DescriptionBlock[]): DescriptionBlock[] {
  const kept: DescriptionBlock[] = []
  let room = READ_LIMITS.descriptionLength
  for (const block of blocks) {
    if (room <= 0) break
    kept.push(block.type === 'text' ? { ...block, text: truncate(block.text, room) } : block)
    room -= block.type === 'text' ? block.text.length : block.url.length
  }
  return kept
}

function latestComments(comments: TaskParts['comments']): NonNullable<TaskContext['comments']> {
  return comments
    .filter(({ body }) => body.trim())
    .toSorted((a, b) => a.createdAt.localeCompare(b.createdAt))
    .slice(-READ_LIMITS.comments)
    .map(({ author, createdAt, body }) => ({
      author: author || 'Unknown',
      createdAt,
      body: truncate(body.trim(), READ_LIMITS.commentLength),
    }))
}

function distinctAttachments(attachments: TaskAttachment[]): TaskAttachment[] {
  return [...new Map(attachments.map((attachment) => [attachment.url, attachment])).values()]
    .filter(({ url }) => isWebAddress(url))
    .slice(0, READ_LIMITS.attachments)
    .map((file) => ({ ...file, name: truncate(file.name, READ_LIMITS.attachmentNameLength) }))
}

function joinDocuments(documents: NonNullable<TaskParts['projectDocuments']>): string {
  return documents
    .flatMap(({ title, text }) =>
      text?.trim() ? [`### ${title}\n\n${truncate(text.trim(), READ_LIMITS.projectDocumentLength)}`] : [],
    )
    .slice(0, READ_LIMITS.projectDocuments)
    .join('\n\n')
}
