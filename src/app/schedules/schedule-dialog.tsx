import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { HelmError } from '../../protocol/errors.ts'
import {
  ACTION_LABELS,
  SCHEDULED_AGENTS,
  type Schedule,
  type ScheduleAction,
} from '../../protocol/schedules.ts'
import { useBoard } from '../daemon/board.ts'
import { useConfig } from '../daemon/queries.ts'
import { queryClient } from '../daemon/query-client.ts'
import { scheduleClient } from '../daemon/schedules.ts'
import { problemWith } from '../settings/setting.ts'
import { discardDraft, useDraft } from '../state/drafts.ts'
import { navigate } from '../state/route.ts'
import { Button } from '../ui/button.tsx'
import { Callout, Failure } from '../ui/callout.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Field } from '../ui/field.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { onSubmitKey } from '../ui/submit-key.ts'
import { TextArea, TextInput } from '../ui/text-input.tsx'
import { ActionFields } from './action-fields.tsx'
import { CadenceFields } from './cadence-fields.tsx'
import { gapIn } from './cadence-form.ts'
import { inputOf, type ScheduleForm } from './schedule-form.ts'

const ACTIONS = (Object.keys(ACTION_LABELS) as ScheduleAction['kind'][]).map((value) => ({
  value,
  label: ACTION_LABELS[value],
}))

const TYPED = 'Typed and submitted. Keys and pauses go in braces, such as `{Tab}` and `{Wait 500}`.'
const PROMPT_HINTS: Record<ScheduleAction['kind'], string> = {
  agent: 'Say what counts as needing you. Helm adds how to report it.',
  terminal: TYPED,
  send: TYPED,
  item: "The Item's task.",
}

/** The fields that show their own problem. */
const NAMED_FIELDS = [
  'name',
  'description',
  'prompt',
  'cliType',
  'dirPath',
  'cliParams',
  'terminalId',
  'projectSlug',
  'baseRef',
  'title',
  'maximumRuntimeMinutes',
]

interface ScheduleDialogProps {
  /** What it starts from, unless there is a draft. */
  initial: ScheduleForm
  /** Absent for a new one. */
  schedule?: Schedule
  /** Tells apart the drafts of new ones that start from something. */
  origin?: string
  onClose(): void
}

export function ScheduleDialog({
  initial,
  schedule,
  origin = 'new',
  onClose,
}: ScheduleDialogProps): ReactNode {
  const profileId = useBoard((board) => board.profileId)
  const draftKey = `schedule.${profileId}.${schedule?.id ?? origin}`
  const [draft, setDraft] = useDraft<{ form: ScheduleForm; revision: number | undefined }>(draftKey)
  const { form, revision } = draft ?? { form: initial, revision: schedule?.revision }
  const change = (changes: Partial<ScheduleForm>): void =>
    setDraft({ form: { ...form, ...changes }, revision })
  const isOutdated = revision !== schedule?.revision
  const defaultAgent = useConfig().data?.solver.agent

  const save = useMutation({
    async mutationFn() {
      const gap = gapIn(form.cadence)
      if (gap) throw new HelmError('invalid_input', gap)
      const input = inputOf(
        form,
        SCHEDULED_AGENTS.find((name) => name === defaultAgent) ?? SCHEDULED_AGENTS[0],
      )
      const saved = await (schedule
        ? scheduleClient().update(schedule, input)
        : scheduleClient().create(input))
      // Its page must not open before it is known.
      await queryClient.invalidateQueries({ queryKey: ['schedules'] })
      return saved
    },
    onSuccess({ id }) {
      setDraft(undefined)
      onClose()
      navigate(`/schedules/${id}`)
    },
  })
  const { error } = save
  const submit = (): unknown => save.isPending || save.mutate()
  function chooseAction(kind: ScheduleAction['kind']): void {
    change({ kind })
    // The last refusal was of another action's fields.
    if (save.isError) save.reset()
  }
  const text = (key: 'name' | 'description' | 'prompt') => ({
    value: form[key],
    onChange: ({ target }: { target: { value: string } }) => change({ [key]: target.value }),
  })

  return (
    <Dialog title={schedule ? 'Edit the schedule' : 'New schedule'} width="wide" onClose={onClose}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only hears the key that saves */}
      <div className="flex flex-col gap-4" onKeyDown={onSubmitKey(submit)}>
        <div className="grid gap-x-8 gap-y-5 lg:grid-cols-[minmax(0,1fr)_25rem]">
          <div className="flex flex-col gap-3">
            <Field label="Name" isStacked error={problemWith(error, 'name')}>
              {(control) => (
                <TextInput {...control} {...text('name')} autoFocus placeholder="Nightly dependency check" />
              )}
            </Field>
            <div>
              <Segmented label="What it does" value={form.kind} choices={ACTIONS} onChange={chooseAction} />
            </div>
            <Field
              label="Prompt"
              isStacked
              hint={PROMPT_HINTS[form.kind]}
              error={problemWith(error, 'prompt')}
            >
              {(control) => <TextArea {...control} {...text('prompt')} className="max-h-72 min-h-24" />}
            </Field>
            <ActionFields form={form} error={error} onChange={change} />
          </div>
          <div className="flex flex-col gap-3">
            <Field label="Note" isStacked error={problemWith(error, 'description')}>
              {(control) => <TextInput {...control} {...text('description')} placeholder="For you alone" />}
            </Field>
            <CadenceFields
              value={form.cadence}
              onChange={(changes) => change({ cadence: { ...form.cadence, ...changes } })}
            />
          </div>
        </div>
        {isOutdated && !save.isPending && (
          <Callout
            tone="amber"
            text="The schedule has changed since you began this edit. Saving replaces that change."
          />
        )}
        {!NAMED_FIELDS.some((name) => problemWith(error, name)) && <Failure error={error} />}
        <div className="flex justify-end gap-2">
          {draft && (
            <Button variant="quiet" onClick={() => discardDraft(draftKey)}>
              Discard draft
            </Button>
          )}
          <Button variant="primary" isBusy={save.isPending} onClick={submit}>
            Save
          </Button>
        </div>
      </div>
    </Dialog>
  )
}
