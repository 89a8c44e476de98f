import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { toast } from 'sonner'
import { escapeSequence, stepsOf } from '../../protocol/sequence.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { clearDraft, useDraft } from '../state/drafts.ts'
import { newId } from '../state/new-id.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { focusAtEnd } from '../ui/caret.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Field } from '../ui/field.tsx'
import { Kbd } from '../ui/kbd.tsx'
import { onSubmitKey } from '../ui/submit-key.ts'
import { Switch } from '../ui/switch.tsx'
import { TextArea } from '../ui/text-input.tsx'
import { EarlierPrompts } from './earlier-prompts.tsx'
import { promptClient, shown } from './queries.ts'
import { TemplateDialog } from './template-dialog.tsx'
import { fillEditor, promptKey, type Unsent } from './unsent.ts'
import { useSending } from './use-sending.tsx'

/** Whether anything in braces would be typed as other than it is written. */
function hasSyntax(text: string): boolean {
  const [first] = stepsOf(text, 'relayed')
  return text !== '' && !(first?.type === 'text' && first.text === text)
}

export function PromptEditor({ terminal, onClose }: { terminal: TerminalView; onClose(): void }): ReactNode {
  const key = promptKey(terminal.id)
  const [kept, keep] = useDraft<Unsent>(key)
  const unsent = kept ?? { profileId: terminal.profileId, text: '', literal: false, isTyped: false }
  const isEmpty = unsent.text.trim() === ''
  const box = useRef<HTMLTextAreaElement>(null)
  const [isSavingTemplate, setSavingTemplate] = useState(false)

  const sending = useSending<'prompt'>(async (_, force) => {
    const { text, literal, writeId } = unsent
    await promptClient.send(terminal.id, { text, literal, writeId, force })
    clearDraft(key, unsent)
  }, onClose)
  const saveDraft = useMutation({
    async mutationFn() {
      await shown('drafts', promptClient.addDraft(terminal.id, { text: unsent.text }))
      clearDraft(key, unsent)
    },
  })
  const isBusy = Boolean(sending.pending) || saveDraft.isPending

  function change(changes: Partial<Unsent>): void {
    const next = { writeId: newId(), ...unsent, ...changes }
    keep(next.text === '' ? undefined : next)
  }
  function send(): void {
    if (!isEmpty && !isBusy) sending.send('prompt')
  }
  function takeUp(earlier: Unsent): void {
    flushSync(() => fillEditor(terminal.id, earlier))
    focusAtEnd(box.current)
  }

  if (isSavingTemplate) {
    const body = unsent.literal ? escapeSequence(unsent.text) : unsent.text
    return (
      <TemplateDialog
        subject={{ kind: 'template', parentId: null, body }}
        onSaved={({ path }) => toast(`Saved the template ${path}`)}
        onClose={() => setSavingTemplate(false)}
      />
    )
  }
  return (
    <Dialog title={`Prompt for ${terminal.label}`} onClose={onClose} onOpen={() => focusAtEnd(box.current)}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the key that sends works on every control inside */}
      <div onKeyDown={onSubmitKey(send)} className="flex flex-col gap-3">
        <TextArea
          ref={box}
          aria-label="Prompt"
          placeholder="Enter starts a new line. It all arrives as one message."
          readOnly={isBusy}
          value={unsent.text}
          onChange={({ target }) => change({ text: target.value, isTyped: true })}
          className="max-h-[45vh] min-h-36 text-base"
        />
        {hasSyntax(unsent.text) && (
          <Field
            label="Send as plain text"
            hint="Otherwise `{Tab}` and the like are keys, and `{{` is one brace. A draft is always plain text."
          >
            {(control) => (
              <Switch
                {...control}
                checked={unsent.literal}
                onCheckedChange={(literal) => change({ literal })}
              />
            )}
          </Field>
        )}
        {sending.problem}
        <Failure error={saveDraft.error} />
        <div className="flex items-center gap-2">
          <Button variant="primary" disabled={isEmpty} isBusy={Boolean(sending.pending)} onClick={send}>
            Send
          </Button>
          <Kbd keys="mod+enter" />
          <Button
            variant="quiet"
            disabled={isEmpty}
            isBusy={saveDraft.isPending}
            onClick={() => isBusy || saveDraft.mutate(undefined, { onSuccess: onClose })}
            className="ml-auto"
          >
            Save as draft
          </Button>
          <Button variant="quiet" disabled={isEmpty} onClick={() => setSavingTemplate(true)}>
            Save as template…
          </Button>
        </div>
        <EarlierPrompts terminal={terminal} onTakeUp={takeUp} />
      </div>
    </Dialog>
  )
}
