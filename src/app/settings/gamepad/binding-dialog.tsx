import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { ACTION_NAMES, caveatOf, describeBinding, SHORT_NAMES } from '../../../protocol/bindings.ts'
import { type Binding, BUTTON_NAMES, type PadButton } from '../../../protocol/terminal-automation.ts'
import type { CliType } from '../../../protocol/terminal-types.ts'
import { truncate } from '../../../protocol/text.ts'
import { useCapturedPress } from '../../gamepad/capture.ts'
import { useHasPad } from '../../gamepad/pads.ts'
import { useDraft } from '../../state/drafts.ts'
import { Button } from '../../ui/button.tsx'
import { Failure } from '../../ui/callout.tsx'
import { Field } from '../../ui/field.tsx'
import { FormDialog } from '../../ui/form-dialog.tsx'
import { Picker } from '../../ui/picker.tsx'
import { problemWith } from '../setting.ts'
import { ActionFields } from './action-fields.tsx'
import { type BindingForm, bindingOf, formOf } from './binding-form.ts'
import { changeBindings } from './edits.ts'

const ACTIONS = Object.entries(ACTION_NAMES).map(([value, label]) => ({
  value: value as Binding['action'],
  label,
}))
const TYPED_FIELDS = ['sequence', 'key', 'lines'] as const

interface BindingDialogProps {
  type: CliType
  /** The button whose binding is edited, or null for a new one. */
  original: PadButton | null
  onClose(): void
}

/** Closing it keeps what was typed. */
export function BindingDialog({ type, original, onClose }: BindingDialogProps): ReactNode {
  const draftKey = `settings.binding.${type.id}.${original ?? 'new'}`
  const [changes, setChanges] = useDraft<Partial<BindingForm>>(draftKey)
  const [button, setButton] = useState(original)
  const form = { ...formOf(original ? type.bindings[original] : undefined), ...changes }
  const replaced = button && button !== original ? type.bindings[button] : undefined

  const save = useMutation({
    mutationFn: (chosen: PadButton) =>
      changeBindings(type, { ...(original && { [original]: undefined }), [chosen]: bindingOf(form) }),
    onSuccess() {
      setChanges(undefined)
      onClose()
    },
  })
  function change(more: Partial<BindingForm>): void {
    setChanges({ ...changes, ...more })
    if (save.isError) save.reset()
  }
  const problemAt = (field: string): string | undefined => problemWith(save.error, field)

  return (
    <FormDialog
      title={`A binding for ${type.displayName}`}
      width="narrow"
      isSaving={save.isPending}
      saveLabel={replaced ? 'Replace' : 'Save'}
      canSave={Boolean(button)}
      onSave={() => button && save.mutate(button)}
      draftKey={draftKey}
      onClose={onClose}
    >
      <ButtonField button={button} replaced={replaced} onChange={setButton} />
      <Field label="Action">
        {() => (
          <Picker
            label="Action"
            value={form.action}
            choices={ACTIONS}
            onChange={(action) => change({ action })}
          />
        )}
      </Field>
      <ActionFields form={form} problemAt={problemAt} onChange={change} />
      <Failure error={!TYPED_FIELDS.some(problemAt) && save.error} />
    </FormDialog>
  )
}

interface ButtonFieldProps {
  button: PadButton | null
  /** What the button does now, and will do no longer. */
  replaced: Binding | undefined
  onChange(button: PadButton): void
}

/** With no button yet, the first press of the pad chooses one. */
function ButtonField({ button, replaced, onChange }: ButtonFieldProps): ReactNode {
  const hasPad = useHasPad()
  const [isListening, setListening] = useState(button === null)
  function choose(chosen: PadButton | null): void {
    setListening(false)
    if (chosen) onChange(chosen)
  }
  useCapturedPress(isListening, choose)

  const notes = [replaced && `Now: ${truncate(describeBinding(replaced), 60)}.`, button && caveatOf(button)]
  const hint = hasPad && isListening ? 'Press it on the pad.' : notes.filter(Boolean).join(' ')
  return (
    <Field label="Button" hint={hint}>
      {() => (
        <div className="flex gap-2">
          <Picker<PadButton | null>
            label="Button"
            placeholder="Choose"
            value={button}
            choices={BUTTON_NAMES.map((value) => ({ value, label: value, hint: SHORT_NAMES[value] }))}
            onChange={choose}
          />
          {hasPad && (
            <Button aria-pressed={isListening} onClick={() => setListening(!isListening)}>
              {isListening ? 'Listening…' : 'Press it'}
            </Button>
          )}
        </div>
      )}
    </Field>
  )
}
