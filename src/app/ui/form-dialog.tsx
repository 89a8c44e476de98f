import type { ComponentProps, ReactNode, SyntheticEvent } from 'react'
import { discardDraft } from '../state/drafts.ts'
import { Button } from './button.tsx'
import { Dialog } from './dialog.tsx'
import { onSubmitKey } from './submit-key.ts'

interface FormDialogProps extends Pick<ComponentProps<typeof Dialog>, 'title' | 'width' | 'onClose'> {
  saveLabel?: string
  canSave?: boolean
  isSaving: boolean
  onSave(): void
  /** The draft that Cancel discards, and Escape keeps. */
  draftKey?: string | undefined
  children: ReactNode
}

/** Fields above Cancel and Save. Ctrl Enter saves from any of them. */
export function FormDialog({
  saveLabel = 'Save',
  canSave = true,
  isSaving,
  onSave,
  draftKey,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  function save(event: SyntheticEvent): void {
    event.preventDefault()
    if (canSave && !isSaving) onSave()
  }
  function cancel(): void {
    if (draftKey) discardDraft(draftKey)
    dialog.onClose()
  }
  return (
    <Dialog {...dialog}>
      <form className="flex flex-col gap-3" onKeyDown={onSubmitKey(save)} onSubmit={save}>
        {children}
        <div className="mt-2 flex justify-end gap-2">
          <Button onClick={cancel}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!canSave} isBusy={isSaving}>
            {saveLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
