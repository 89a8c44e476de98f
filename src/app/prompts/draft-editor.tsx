import { useMutation } from '@tanstack/react-query'
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react'
import { codeOf } from '../../protocol/errors.ts'
import { type Draft, PROMPT_LIMITS } from '../../protocol/prompts.ts'
import type { TerminalView } from '../../protocol/terminals.ts'
import { clearDraft, discardDraft, useDraft } from '../state/drafts.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { focusAtEnd } from '../ui/caret.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Field } from '../ui/field.tsx'
import { Kbd } from '../ui/kbd.tsx'
import { isSubmit } from '../ui/submit-key.ts'
import { TextArea, TextInput } from '../ui/text-input.tsx'
import { applyDraft, deleteDraft } from './draft-actions.ts'
import { promptClient, shown } from './queries.ts'
import { draftKey, type Unsent } from './unsent.ts'
import { useSending } from './use-sending.tsx'

interface Props {
  terminal: TerminalView
  /** Absent for a new one. */
  draft: Draft | undefined
  onClose(): void
}

/** Escape keeps what was typed for the next time, and Cancel discards it. */
export function DraftEditor({ terminal, draft, onClose }: Props): ReactNode {
  // A new draft is stored before it is applied, and is still there if that fails.
  const [stored, setStored] = useState(draft)
  const key = draftKey(terminal.id, stored?.id)
  const [unsaved, keep] = useDraft<Unsent>(key)
  const label = unsaved?.label ?? stored?.label ?? ''
  const text = unsaved?.text ?? stored?.text ?? ''
  const isEmpty = text.trim() === ''
  const content = useRef<HTMLTextAreaElement>(null)

  async function store(): Promise<Draft> {
    if (stored && !unsaved) return stored
    const saved = await shown('drafts', saveDraft(terminal.id, stored, { label: label.trim() || null, text }))
    setStored(saved)
    clearDraft(key, unsaved)
    return saved
  }
  const save = useMutation({ mutationFn: store })
  const applying = useSending<'draft'>(async (_, force) => applyDraft(await store(), force), onClose)
  const isBusy = save.isPending || Boolean(applying.pending)

  function change(changes: { label: string } | { text: string }): void {
    keep({ profileId: terminal.profileId, literal: true, isTyped: true, label, text, ...changes })
  }
  function saveAndClose(): void {
    if (!isEmpty && !isBusy) save.mutate(undefined, { onSuccess: onClose })
  }
  function cancel(): void {
    discardDraft(key)
    onClose()
  }
  function onKeyDown(event: KeyboardEvent): void {
    const isInTitle = event.target instanceof HTMLInputElement
    if (event.nativeEvent.isComposing || !(isSubmit(event) || (isInTitle && event.key === 'Enter'))) return
    event.preventDefault()
    if (isSubmit(event)) saveAndClose()
    else focusAtEnd(content.current)
  }

  const title = `${draft ? 'Draft' : 'New draft'} for ${terminal.label}`
  // Bare, since a Close button would stand between Cancel and Title for a gamepad.
  return (
    <Dialog title={title} isBare onClose={onClose} onOpen={() => draft && focusAtEnd(content.current)}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the key that saves works on every control inside */}
      <div onKeyDown={onKeyDown} className="flex flex-col gap-3 p-5">
        <p aria-hidden className="truncate font-semibold text-base">
          {title}
        </p>
        <Field isStacked label="Title">
          {(control) => (
            <TextInput
              {...control}
              placeholder="Its first line"
              maxLength={PROMPT_LIMITS.nameCharacters}
              readOnly={isBusy}
              value={label}
              onChange={({ target }) => change({ label: target.value })}
            />
          )}
        </Field>
        <Field isStacked label="Content" note={stored && unsaved && 'Not saved'}>
          {(control) => (
            <TextArea
              {...control}
              ref={content}
              readOnly={isBusy}
              value={text}
              onChange={({ target }) => change({ text: target.value })}
              className="max-h-[45vh] min-h-36 text-base"
            />
          )}
        </Field>
        <Failure error={save.error} />
        {applying.problem}
        <div className="flex items-center gap-2">
          <Button variant="primary" disabled={isEmpty} isBusy={save.isPending} onClick={saveAndClose}>
            Save
          </Button>
          <Kbd keys="mod+enter" />
          <Button
            disabled={isEmpty}
            isBusy={Boolean(applying.pending)}
            onClick={() => isBusy || applying.send('draft')}
            className="ml-auto"
          >
            Apply
          </Button>
          {stored && (
            <Button variant="quiet" onClick={async () => (await deleteDraft(stored)) && onClose()}>
              Delete
            </Button>
          )}
          <Button variant="quiet" onClick={cancel}>
            Cancel
          </Button>
        </div>
      </div>
    </Dialog>
  )
}

/** One that was applied or deleted elsewhere while it was being edited is made anew. */
async function saveDraft(
  terminalId: string,
  stored: Draft | undefined,
  fields: Pick<Draft, 'label' | 'text'>,
): Promise<Draft> {
  try {
    if (stored) return await promptClient.updateDraft(terminalId, stored.id, fields)
  } catch (error) {
    if (codeOf(error) !== 'not_found') throw error
  }
  return promptClient.addDraft(terminalId, fields)
}
