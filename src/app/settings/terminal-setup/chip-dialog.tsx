import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { indexOfChip } from '../../../protocol/chips.ts'
import { CHIP_VARIABLES, type ChipAction } from '../../../protocol/terminal-automation.ts'
import { useBoard } from '../../daemon/board.ts'
import { saveChips } from '../../prompts/queries.ts'
import { clearDraft, useDraft } from '../../state/drafts.ts'
import { Failure } from '../../ui/callout.tsx'
import { Field } from '../../ui/field.tsx'
import { FormDialog } from '../../ui/form-dialog.tsx'
import { TextArea, TextInput } from '../../ui/text-input.tsx'
import { problemWith } from '../setting.ts'

const VARIABLES = CHIP_VARIABLES.map((name) => `\`{${name}}\``).join(', ')
const HINT = `Only \`{Enter}\` submits it. Helm fills in ${VARIABLES}.`

interface Props {
  chips: ChipAction[]
  /** Absent for a new one. */
  chip: ChipAction | undefined
  onClose(): void
}

/** Escape keeps what was typed, and Cancel discards it. */
export function ChipDialog({ chips, chip, onClose }: Props): ReactNode {
  const profileId = useBoard((board) => board.profileId)
  const key = `settings.chip.${profileId}.${chip?.label ?? ''}`
  const [changes, setChanges] = useDraft<Partial<ChipAction>>(key)
  const edited = { label: '', sequence: '', ...chip, ...changes }

  const save = useMutation({
    async mutationFn() {
      const index = chip ? indexOfChip(chips, chip) : -1
      await saveChips(index === -1 ? [...chips, edited] : chips.with(index, edited))
      clearDraft(key, changes)
    },
  })
  function submit(): void {
    save.mutate(undefined, { onSuccess: onClose })
  }

  const labelProblem = problemWith(save.error, 'label')
  const sequenceProblem = problemWith(save.error, 'sequence')
  return (
    <FormDialog
      title={chip ? `Edit ${chip.label}` : 'Add a chip'}
      onClose={onClose}
      isSaving={save.isPending}
      onSave={submit}
      draftKey={key}
    >
      <Field label="Label" error={labelProblem}>
        {(control) => (
          <TextInput
            {...control}
            value={edited.label}
            onChange={({ target }) => setChanges({ ...changes, label: target.value })}
            className="max-w-72"
          />
        )}
      </Field>
      <Field isStacked label="Sequence" hint={HINT} error={sequenceProblem}>
        {(control) => (
          <TextArea
            {...control}
            spellCheck={false}
            placeholder="Run the tests in {cwd}{Enter}"
            value={edited.sequence}
            onChange={({ target }) => setChanges({ ...changes, sequence: target.value })}
            className="max-h-64 min-h-16 font-mono text-xs"
          />
        )}
      </Field>
      {!labelProblem && !sequenceProblem && <Failure error={save.error} />}
    </FormDialog>
  )
}
