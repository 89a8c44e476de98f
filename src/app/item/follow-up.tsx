import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { ItemDetail } from '../../protocol/items.ts'
import { useCommands } from '../commands/registry.ts'
import { client } from '../daemon/client.ts'
import { clearDraft, useDraft } from '../state/drafts.ts'
import { itemPath, navigate } from '../state/route.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Kbd } from '../ui/kbd.tsx'
import { onSubmitKey } from '../ui/submit-key.ts'
import { TextArea } from '../ui/text-input.tsx'
import { offersFor } from './offers.ts'
import { useSelection } from './selection-draft.ts'

/** Asks the agent for more, in the same session. It can be written while a run goes on, and sent after. */
export function FollowUp({ item, isShown }: { item: ItemDetail; isShown: boolean }): ReactNode {
  const key = `follow-up.${item.id}`
  const [text = '', setText] = useDraft<string>(key)
  const [{ solverWorkspace: _, ...selection }] = useSelection(item)
  const box = useRef<HTMLTextAreaElement>(null)
  const [wantsFocus, setWantsFocus] = useState(false)
  const canSend = offersFor(item)['item.followUp']
  const canWrite = canSend || item.status === 'running' || text !== ''
  const send = useMutation({
    mutationFn: (prompt: string) => client.command(item.id, 'follow-up', { ...selection, prompt }),
    onSuccess(_, prompt) {
      clearDraft(key, prompt)
      box.current?.blur()
    },
  })
  const submit = (): unknown => canSend && text.trim() && !send.isPending && send.mutate(text)

  function focusBox(): void {
    if (!isShown) navigate(itemPath(item.id), { replace: true })
    setWantsFocus(true)
  }
  useCommands({ 'item.followUp': canWrite && focusBox })
  useEffect(() => {
    if (!wantsFocus || !isShown) return
    box.current?.focus()
    setWantsFocus(false)
  }, [wantsFocus, isShown])
  if (!isShown || !canWrite) return null

  return (
    <div className="shrink-0 border-t px-8 py-2">
      <Failure className="mb-2" error={send.error} />
      <div className="flex items-end gap-2">
        <TextArea
          ref={box}
          aria-label="Follow-up"
          placeholder={canSend ? 'Ask the agent for more' : 'Write a follow-up, to send when this run ends'}
          className="max-h-48 py-[3px]"
          value={text}
          onChange={(event) => setText(event.target.value || undefined)}
          onKeyDown={onSubmitKey(submit)}
        />
        <Button disabled={!canSend || !text.trim()} isBusy={send.isPending} onClick={submit}>
          Send <Kbd keys="mod+enter" />
        </Button>
      </div>
    </div>
  )
}
