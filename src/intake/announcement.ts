import { type Item, labelOf } from '../items/item.ts'
import { sha256 } from '../platform/hash.ts'

const OPENING = 'A pull request is ready for review:'

/** The comment that tells a task of its pull request. `marker` is visible, as not every tracker can hide text. */
export function announcementOf(item: Item, prUrl: string): { markdown: string; marker: string } {
  const marker = `helm-${sha256(`${item.id} ${prUrl}`).slice(0, 8)}`
  return { markdown: `${OPENING} [${prUrl}](${prUrl})\n\nFrom Helm, ${labelOf(item)} (${marker})`, marker }
}

export function isAnnouncement(comment: string): boolean {
  return comment.startsWith(OPENING) && /helm-[0-9a-f]{8}\W*$/.test(comment)
}
