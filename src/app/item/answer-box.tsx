import { useMutation } from '@tanstack/react-query'
import { MessageCircleQuestion } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import { formatTime } from '../../protocol/text.ts'
import { CommandButton } from '../commands/command-button.tsx'
import { useCommands } from '../commands/registry.ts'
import { plans } from '../daemon/plans.ts'
import { clearDraft, discardDraft, useDraft } from '../state/drafts.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { onSubmitKey } from '../ui/submit-key.ts'
import { TextArea } from '../ui/text-input.tsx'
import { Tooltip } from '../ui/tooltip.tsx'
import { isAsking } from './offers.ts'
import { TerminalLink } from './terminal-link.tsx'

/** An agent's question, above every tab. What was typed stays even if the question goes. */
export function AnswerBox({ item }: { item: ItemDetail }): ReactNode {
  const key = `answer.${item.id}`
  const [text = '', setText] = useDraft<string>(key)
  const box = useRef<HTMLTextAreaElement>(null)
  const question = isAsking(item) ? item.question : null
  const send = useMutation({
    mutationFn: (answer: string) => plans.answer(item.id, answer),
    onSuccess: (_, answer) => clearDraft(key, answer),
  })
  const submit = (): unknown => question && text.trim() && !send.isPending && send.mutate(text)
  useCommands({ 'item.answer': question && (() => box.current?.focus()) })
  if (!question && !text) return null
  const isLeftOver = !question && !send.isPending

  return (
    <section
      aria-label="Question"
      className="flex shrink-0 flex-col gap-2 border-b bg-amber/8 px-8 pt-3 pb-4"
    >
      <div className="flex min-h-7 items-center gap-2">
        <MessageCircleQuestion aria-hidden className="text-amber" />
        <h2 className="font-semibold">
          {isLeftOver ? 'The question is no longer open, and this answer was not sent' : 'The agent asks'}
        </h2>
        {question && <span className="mr-auto text-muted text-xs">{formatTime(question.askedAt)}</span>}
        {question?.terminalId && <TerminalLink id={question.terminalId} />}
        {question && <CommandButton command="item.manual" variant="quiet" />}
      </div>
      {question && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
        <div tabIndex={0} className="max-h-[30vh] overflow-y-auto">
          <Markdown text={question.text} />
        </div>
      )}
      {question && <Failure error={send.error} />}
      <div className="flex items-end gap-2">
        <TextArea
          ref={box}
          aria-label="Answer"
          placeholder="Your answer. The agent goes on from where it stopped."
          className="max-h-48 min-h-14"
          value={text}
          onChange={(event) => setText(event.target.value || undefined)}
          onKeyDown={onSubmitKey(submit)}
        />
        {isLeftOver ? (
          <Button onClick={() => discardDraft(key)}>Discard</Button>
        ) : (
          <Tooltip label="Send the answer" keys="mod+enter">
            <Button variant="primary" disabled={!text.trim()} isBusy={send.isPending} onClick={submit}>
              Answer
            </Button>
          </Tooltip>
        )}
      </div>
    </section>
  )
}
