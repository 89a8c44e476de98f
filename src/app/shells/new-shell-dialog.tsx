import { useMutation } from '@tanstack/react-query'
import { type FormEvent, type ReactNode, useState } from 'react'
import { formatTarget, type HostShells, LOCAL } from '../../protocol/shells.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Field } from '../ui/field.tsx'
import { TextInput } from '../ui/text-input.tsx'
import { openInTab } from './actions.ts'
import { HostPicker } from './host-picker.tsx'

export function NewShellDialog({ hosts, onClose }: { hosts: HostShells[]; onClose(): void }): ReactNode {
  const [alias, setAlias] = useState(LOCAL)
  const [label, setLabel] = useState('')
  const target = formatTarget({ alias, label: label.trim() })
  const open = useMutation({ mutationFn: () => openInTab(target), onSuccess: onClose })

  function submit(event: FormEvent): void {
    event.preventDefault()
    if (!open.isPending) open.mutate()
  }

  return (
    <Dialog title="New shared shell" width="narrow" onClose={onClose}>
      <form onSubmit={submit} className="flex flex-col gap-4">
        <HostPicker hosts={hosts} alias={alias} onChange={setAlias} />
        <Field
          label="Label"
          hint={`Optional; one for each job. An agent reaches this shell as \`${target}\`.`}
          isStacked
        >
          {(control) => (
            <TextInput
              {...control}
              autoFocus
              value={label}
              onChange={(event) => setLabel(event.target.value)}
            />
          )}
        </Field>
        <Failure error={open.error} />
        <Button type="submit" variant="primary" isBusy={open.isPending} className="self-end">
          Open in a tab
        </Button>
      </form>
    </Dialog>
  )
}
