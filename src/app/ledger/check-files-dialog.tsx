import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { toast } from 'sonner'
import { gateFiles, validateFiles } from '../../protocol/ledger/files.ts'
import type { TaskRecord } from '../../protocol/ledger/tasks.ts'
import { listSome } from '../../protocol/text.ts'
import { client } from '../daemon/client.ts'
import { Failure } from '../ui/callout.tsx'
import { Field } from '../ui/field.tsx'
import { FormDialog } from '../ui/form-dialog.tsx'
import { TextArea } from '../ui/text-input.tsx'

const isNote = (path: string): boolean => /\.(md|base|canvas)$/i.test(path)

/** Notes go to the validators and other files to their gates. What they find becomes the task's evidence. */
async function checkFiles({ workspace, task_id }: TaskRecord, named: string[]): Promise<void> {
  const checks = [
    { check: gateFiles, paths: named.filter((path) => !isNote(path)) },
    { check: validateFiles, paths: named.filter(isNote) },
  ]
  for (const { check, paths } of checks.filter(({ paths }) => paths.length > 0)) {
    const { unchecked } = await check(client.call, { workspace, paths, task_id })
    if (unchecked.length > 0) toast(`Not checked: ${listSome(unchecked.map(({ path }) => path))}`)
  }
}

export function CheckFilesDialog({ task, onClose }: { task: TaskRecord; onClose(): void }): ReactNode {
  const [text, setText] = useState(task.memory_capture?.touched_paths.join('\n') ?? '')
  const paths = text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
  const check = useMutation({ mutationFn: () => checkFiles(task, paths), onSuccess: onClose })
  return (
    <FormDialog
      title="Check files"
      saveLabel="Check"
      canSave={paths.length > 0}
      isSaving={check.isPending}
      onSave={() => check.mutate()}
      onClose={onClose}
    >
      <Field
        label="Files"
        hint="One on each line; leave out any that were deleted. Notes are validated, and code gets its language's syntax check."
        isStacked
      >
        {(control) => (
          <TextArea
            {...control}
            className="max-h-64 min-h-20"
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        )}
      </Field>
      <Failure error={check.error} />
    </FormDialog>
  )
}
