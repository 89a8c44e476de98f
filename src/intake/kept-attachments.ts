import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { storeAttachment } from '../items/attachments.ts'
import { ifExists } from '../platform/files.ts'
import { asStorageError } from '../platform/storage-errors.ts'
import { messageOf } from '../protocol/errors.ts'
import type { TaskAttachment, TaskContext } from '../protocol/items.ts'
import { sum } from '../protocol/numbers.ts'
import { LIMITS } from '../protocol/values.ts'
import { imageTypeOf } from './image-type.ts'
import { withoutSignature } from './task-gist.ts'
import type { Tracker } from './trackers.ts'

interface Keeping {
  tracker: Tracker
  itemId: string
  folder: string
  /** From the last read. */
  kept: TaskAttachment[]
}

/** The task with its files downloaded, within the limits of an ingest. One that can't be had stays a link. */
export async function keepAttachments(task: TaskContext, keeping: Keeping): Promise<TaskContext> {
  if (!task.attachments) return task
  const attachments: TaskAttachment[] = []
  // Other tasks wait for this one, whose writer chose the addresses.
  const deadline = Date.now() + 2 * keeping.tracker.timeoutMs
  for (const [index, attachment] of task.attachments.entries()) {
    const originalUrl = withoutSignature(attachment.url)
    const known = keeping.kept.find((copy) => copy.originalUrl === originalUrl)
    try {
      if (!known && Date.now() > deadline) {
        throw new Error('Not downloaded: the files before it took too long.')
      }
      attachments.push(known ?? { ...(await download(attachment, index, keeping)), originalUrl })
    } catch (error) {
      if (asStorageError(error)) throw error
      attachments.push({ ...attachment, problem: messageOf(error) })
    }
  }

  const copyOf = (url: string): string | undefined =>
    attachments.find(({ originalUrl }) => originalUrl === withoutSignature(url))?.url
  const descriptionBlocks = task.descriptionBlocks?.map((block) =>
    block.type === 'image' ? { ...block, url: copyOf(block.url) ?? block.url } : block,
  )
  return { ...task, attachments, ...(descriptionBlocks ? { descriptionBlocks } : {}) }
}

async function download(
  attachment: TaskAttachment,
  index: number,
  { tracker, itemId, folder }: Keeping,
): Promise<TaskAttachment> {
  const sizes = (ifExists(() => readdirSync(folder)) ?? []).map((name) => statSync(join(folder, name)).size)
  const room = LIMITS.attachmentBytes - sum(sizes)
  if (Math.max(index, sizes.length) >= LIMITS.attachments || room <= 0) {
    throw new Error('Not downloaded: an Item keeps 20 files, of 25 MiB in all.')
  }
  const content = await tracker.provider.download(attachment, room)
  return storeAttachment(folder, itemId, { ...attachment, name: nameFor(attachment, content), content })
}

/** An image is often named by its caption or its id, but browsers and agents go by the extension. */
function nameFor({ name }: TaskAttachment, content: Buffer): string {
  const type = imageTypeOf(content)
  return type && !/\.(png|jpe?g|gif|webp)$/i.test(name) ? `${name}.${type}` : name
}
