import { useMutation } from '@tanstack/react-query'
import { Check } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import type { Review } from '../../protocol/review.ts'
import { plural } from '../../protocol/text.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { runCommand, useCommands } from '../commands/registry.ts'
import { client } from '../daemon/client.ts'
import { offersFor } from '../item/offers.ts'
import { useSelection } from '../item/selection-draft.ts'
import { clearDraft, useDraft } from '../state/drafts.ts'
import { Badge } from '../ui/badge.tsx'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { confirm } from '../ui/confirm.tsx'
import { onSubmitKey } from '../ui/submit-key.ts'
import { TextArea } from '../ui/text-input.tsx'
import { closeEditor } from './notes.ts'
import { updateReview } from './use-changes.ts'

interface ReviewBarProps {
  item: ItemDetail
  review: Review
  /** The commit on screen, which may be behind the branch. */
  head: string
  unsaved: number
  onEnded(): void
}

/** Ends a round of review: with one follow-up, or with nothing to ask for. */
export function ReviewBar({ item, review, head, unsaved, onEnded }: ReviewBarProps): ReactNode {
  const key = `review.message.${item.id}`
  const [message = '', setMessage] = useDraft<string>(key)
  const [{ solverWorkspace: _, ...selection }] = useSelection(item)
  const box = useRef<HTMLTextAreaElement>(null)
  const pending = review.comments.length
  const hasRequests = pending > 0 || message.trim() !== ''
  const canSend = hasRequests && offersFor(item)['item.followUp']
  const isReviewed = review.reviewedCommit === head

  async function send(): Promise<void> {
    await client.command(item.id, 'review/send', {
      ...selection,
      commit: head,
      message: message.trim() || undefined,
    })
    clearDraft(key, message)
    for (const comment of review.comments) closeEditor(item.id, comment)
    box.current?.blur()
  }

  async function finish(): Promise<void> {
    const finished = await client.finishReview(item.id, head)
    updateReview(item.id, () => finished)
  }

  const end = useMutation({
    async mutationFn(act: () => Promise<void>) {
      if (unsaved > 0 && !(await confirmLeavingOut(unsaved))) return
      await act()
      onEnded()
    },
  })
  useCommands({
    'review.message': () => box.current?.focus(),
    'review.send': canSend && (() => end.isPending || end.mutate(send)),
    'review.finish': !hasRequests && !isReviewed && (() => end.isPending || end.mutate(finish)),
  })

  return (
    <section aria-label="Your review" className="shrink-0 border-t px-8 py-2">
      <Failure className="mb-2" error={end.error} />
      <div className="flex items-end gap-2">
        <div className="flex h-7 shrink-0 items-center gap-2 empty:hidden">
          {pending > 0 && <Badge tone="amber">{plural(pending, 'pending comment')}</Badge>}
          {unsaved > 0 && <Badge>{unsaved} not saved</Badge>}
        </div>
        <TextArea
          ref={box}
          aria-label="Message"
          placeholder={
            item.status === 'running'
              ? 'Write a message, to send when this run ends'
              : 'Add a message for the agent'
          }
          className="max-h-48 py-[3px]"
          value={message}
          onChange={(event) => setMessage(event.target.value || undefined)}
          onKeyDown={onSubmitKey(() => runCommand('review.send'))}
        />
        <CommandButton command="review.send" isBusy={end.isPending}>
          Send to agent
        </CommandButton>
        {hasRequests && !canSend && <Button disabled>Send to agent</Button>}
        <CommandButton command="review.finish" isBusy={end.isPending}>
          Finish review
        </CommandButton>
        {!hasRequests && isReviewed && (
          <span className="flex h-7 shrink-0 items-center gap-1.5 pl-1 text-muted">
            <Check aria-hidden className="text-green" /> Reviewed
          </span>
        )}
      </div>
    </section>
  )
}

function confirmLeavingOut(unsaved: number): Promise<boolean> {
  return confirm({
    title: `Leave out ${plural(unsaved, 'unsaved comment')}?`,
    text: 'The agent gets only what you have saved.',
    action: 'Leave out',
  })
}
