import { useMutation } from '@tanstack/react-query'
import { type KeyboardEvent, type ReactNode, useState } from 'react'
import type { ExecRun } from '../../protocol/exec.ts'
import { type HostShells, LOCAL } from '../../protocol/shells.ts'
import { revealControls } from '../../protocol/text.ts'
import { navigate } from '../state/route.ts'
import { Button } from '../ui/button.tsx'
import { Failure } from '../ui/callout.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Field } from '../ui/field.tsx'
import { TextArea } from '../ui/text-input.tsx'
import { HostPicker } from './host-picker.tsx'
import { execClient, runPath } from './runs.ts'

interface CommandDialogProps {
  hosts: HostShells[]
  /** An earlier run, to begin from. */
  like?: ExecRun
  onClose(): void
}

export function CommandDialog({ hosts, like, onClose }: CommandDialogProps): ReactNode {
  const [alias, setAlias] = useState(like?.alias ?? LOCAL)
  // An agent's command must hold nothing that the person can't see.
  const [cmd, setCmd] = useState(revealControls(like?.cmd ?? ''))
  const start = useMutation({
    mutationFn: () => execClient.startDetached(alias, cmd),
    onSuccess: ({ id }) => navigate(runPath(id), { replace: true }),
  })
  const isEmpty = cmd.trim() === ''

  function run(): void {
    if (!isEmpty && !start.isPending) start.mutate()
  }

  function runOnEnter(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
    event.preventDefault()
    run()
  }

  return (
    <Dialog title="Run a command" onClose={onClose}>
      <div className="flex flex-col gap-4">
        <HostPicker hosts={hosts} alias={alias} onChange={setAlias} />
        <Field
          label="Command"
          hint="It starts in the home folder, and takes no input but a password."
          isStacked
        >
          {(control) => (
            <TextArea
              {...control}
              autoFocus
              spellCheck={false}
              className="font-mono text-xs"
              value={cmd}
              onChange={(event) => setCmd(event.target.value)}
              onKeyDown={runOnEnter}
            />
          )}
        </Field>
        <Failure error={start.error} />
        <Button
          variant="primary"
          disabled={isEmpty}
          isBusy={start.isPending}
          className="self-end"
          onClick={run}
        >
          Run on {alias}
        </Button>
      </div>
    </Dialog>
  )
}
