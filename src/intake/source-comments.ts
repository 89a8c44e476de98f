import { addressOf, type Item, type TrackerLink } from '../items/item.ts'
import type { EventDraft, Items } from '../items/store.ts'
import { SECOND } from '../platform/clock.ts'
import type { ConfigFile } from '../platform/config/config-file.ts'
import type { Outbox } from '../platform/outbox.ts'
import { messageOf } from '../protocol/errors.ts'
import { announcementOf } from './announcement.ts'
import { isReadFromTracker } from './task-reader.ts'
import type { Trackers } from './trackers.ts'

interface Announcement {
  address: string
  prUrl: string
}

interface Dependencies {
  items: Items
  trackers: Trackers
  config: ConfigFile
  outbox: Outbox
}

/** Tells a task of its pull request, once, through the outbox. */
export class SourceComments {
  readonly #dependencies: Dependencies
  readonly #post: (announcement: Announcement) => void

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies
    this.#post = dependencies.outbox.register<Announcement>('source-comment', {
      settleMs: 30 * SECOND,
      deliver: (announcement) => this.#deliver(announcement),
      failed: ({ address }, error, retryAt) => this.#noteFailure(address, messageOf(error), retryAt),
    })
  }

  /** Called in the transaction that links the pull request. */
  announce(item: Item, prUrl: string): void {
    const { items, config } = this.#dependencies
    if (!config.current.github.postComments || !isReadFromTracker(item) || item.tracker.announced === prUrl) {
      return
    }
    items.of(item.profileId).updateQuietly(item.id, { tracker: { ...item.tracker, announced: prUrl } })
    this.#post({ address: addressOf(item), prUrl })
  }

  /** Posts a comment that the outbox has given up on. */
  tryAgain(item: Item): void {
    const { prUrl, tracker } = item
    if (!prUrl || !tracker?.commentProblem) return
    this.#dependencies.items.of(item.profileId).transaction(() => this.announce(item, prUrl))
  }

  async #deliver({ address, prUrl }: Announcement): Promise<void> {
    const { items, trackers } = this.#dependencies
    const item = items.at(address)
    if (!item.tracker || !item.source) return
    const { provider, gate } = trackers.require(item)
    const task = { key: item.tracker.key, externalId: item.source.externalId }
    const { markdown, marker } = announcementOf(item, prUrl)
    await gate.pass(() => provider.comment(task, markdown, marker))

    const events = items.of(item.profileId).events(item)
    const isRecorded = events.some(({ payload }) => payload.marker === marker)
    const event = isRecorded ? undefined : { type: 'comment_posted', payload: { prUrl, marker } }
    this.#record(address, { commentProblem: null }, event)
  }

  #noteFailure(address: string, reason: string, retryAt: string | null): void {
    if (retryAt) {
      this.#record(address, { commentProblem: `The comment is not posted yet: ${reason}` })
    } else {
      const commentProblem = `The comment failed: ${reason} \`helm provider poll\` tries it again.`
      const event = { type: 'comment_failed', payload: { error: reason } }
      this.#record(address, { commentProblem, announced: null }, event)
    }
  }

  #record(address: string, changes: Partial<TrackerLink>, event?: EventDraft): void {
    const { items } = this.#dependencies
    const item = items.at(address)
    items.update(item, { tracker: item.tracker && { ...item.tracker, ...changes } }, event)
  }
}
