import { diffOf, diffRange, rangeOf } from '../delivery/item-diff.ts'
import { type Item, labelOf } from '../items/item.ts'
import type { ItemStore } from '../items/store.ts'
import { HelmError } from '../protocol/errors.ts'
import type { ItemDiff } from '../protocol/items.ts'
import type { SendReviewRequest } from '../protocol/requests.ts'
import type { Review } from '../protocol/review.ts'
import type { RunCommands } from '../runs/commands.ts'
import type { CommitRange } from '../workspaces/diff.ts'
import { keepCommit } from '../workspaces/git.ts'
import { replayOnto } from '../workspaces/replay.ts'
import { countBehindBase } from './base-update.ts'
import { composeFollowUp } from './follow-up.ts'
import type { ReviewStore } from './store.ts'
import { requireWork } from './work.ts'

interface Dependencies {
  reviewStore: ReviewStore
  commands: RunCommands
}

/** The rounds of a review: each ends at a commit, from which the next one begins. */
export class Reviews {
  readonly #store: ReviewStore
  readonly #commands: RunCommands

  constructor({ reviewStore, commands }: Dependencies) {
    this.#store = reviewStore
    this.#commands = commands
  }

  async of(item: Item): Promise<Review> {
    // A draft stays readable when its repository or its base is gone.
    const behindBase = await countBehindBase(item).catch(() => 0)
    return {
      viewed: this.#store.viewed(item),
      comments: this.#store.comments(item),
      reviewedCommit: this.#store.reviewed(item)?.head ?? null,
      behindBase,
    }
  }

  async finish(item: Item, commit: string | undefined): Promise<void> {
    this.#store.noteReviewed(item, await keepReviewed(item, commit))
  }

  async send(item: Item, request: SendReviewRequest, store: ItemStore): Promise<void> {
    const reviewed = await keepReviewed(item, request.commit)
    const { head } = await requireWork(item)
    await this.#commands.followUpWith(item, request, store, ({ unsentFollowUp }) => {
      const comments = this.#store.takeComments(item)
      if (comments.length === 0 && !request.message?.trim()) {
        throw new HelmError(
          'invalid_input',
          `${labelOf(item)} has no pending comments. Write one, or give a message.`,
        )
      }
      this.#store.noteReviewed(item, reviewed)
      // An earlier review that never reached the agent is no longer a draft, and would be lost.
      return composeFollowUp([unsentFollowUp, request.message], comments, head)
    })
  }

  /** The whole diff when there was no review, or what was reviewed can't be put on today's base. */
  async diffSinceReview(item: Item): Promise<ItemDiff> {
    const reviewed = this.#store.reviewed(item)
    const current = await rangeOf(item)
    if (!reviewed || !current || !item.workspace) return diffOf(item)
    const base = await replayOnto(item.workspace.repoPath, reviewed, current.base)
    return diffRange(item.workspace, { base: base ?? current.base, head: current.head })
  }
}

/** The agent may amend the commit away before the next round. */
async function keepReviewed(item: Item, commit: string | undefined): Promise<CommitRange> {
  const { repoPath, base, head } = await requireWork(item, commit)
  await keepCommit(repoPath, `reviewed/${head}`, head)
  return { base, head }
}
