import type { ComponentProps, ReactNode, SyntheticEvent } from 'react'
import { isSubmit } from '../commands/keys.ts'
import { Button } from './button.tsx'
import { Dialog } from './dialog.tsx'

interface FormDialogProps extends Pick<ComponentProps<typeof Dialog>, 'title' | 'width' | 'onClose'> {
  saveLabel?: string
  canSave?: boolean
  isSaving: boolean
  onSave(): void
  /** Called for Cancel in place of `onClose`, as to discard a draft that Escape keeps. */
  onCancel?(): void
  children: ReactNode
}

/** Fields above Cancel and Save. Ctrl Enter saves from any of them. */
export function FormDialog({
  saveLabel = 'Save',
  canSave = true,
  isSaving,
  onSave,
  onCancel,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  function save(event: SyntheticEvent): void {
    event.preventDefault()
    if (canSave && !isSaving) onSave()
  }
  return (
    <Dialog {...dialog}>
      <form
        className="flex flex-col gap-3"
        onKeyDown={(event) => isSubmit(event) && save(event)}
        onSubmit={save}
      >
        {children}
        <div className="mt-2 flex justify-end gap-2">
          <Button onClick={onCancel ?? dialog.onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!canSave} isBusy={isSaving}>
            {saveLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
