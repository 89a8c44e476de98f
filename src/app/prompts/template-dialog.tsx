import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { contentsOf, type ListedNode, PROMPT_LIMITS } from '../../protocol/prompts.ts'
import { problemWith } from '../settings/setting.ts'
import { clearDraft, useDraft } from '../state/drafts.ts'
import { Failure } from '../ui/callout.tsx'
import { Field } from '../ui/field.tsx'
import { FormDialog } from '../ui/form-dialog.tsx'
import { Picker } from '../ui/picker.tsx'
import { TextArea, TextInput } from '../ui/text-input.tsx'
import { promptClient, shown, useTemplates } from './queries.ts'

/** One that is there, or the beginnings of a new one. */
export type TemplateSubject =
  ListedNode | { kind: ListedNode['kind']; parentId: string | null; body?: string; id?: undefined }

/** Only what was changed, so that a save undoes no edit from elsewhere. */
interface Changes {
  name?: string
  body?: string
  parent?: string | null
}

interface Props {
  subject: TemplateSubject
  onSaved(node: ListedNode): void
  onClose(): void
}

/** Makes, edits, renames and moves a template or a folder. Escape keeps what was typed, and Cancel discards it. */
export function TemplateDialog({ subject, onSaved, onClose }: Props): ReactNode {
  const nodes = useTemplates().data ?? []
  const existing = subject.id === undefined ? undefined : subject
  const isFromEditor = !existing && 'body' in subject
  const key = `template.${existing?.id ?? `new-${subject.kind}`}`
  const kept = useDraft<Changes>(key)
  // The prompt editor keeps that text itself, and may hold another the next time.
  const passing = useState<Changes>()
  const [changes, setChanges] = isFromEditor ? passing : kept
  const change = (more: Changes): void => setChanges({ ...changes, ...more })
  const fields = {
    name: existing?.name ?? '',
    parent: subject.parentId,
    ...(subject.kind === 'template' && { body: subject.body ?? '' }),
    ...changes,
  }

  const save = useMutation({
    async mutationFn() {
      const saving = existing
        ? promptClient.updateTemplate(existing.id, changes ?? {})
        : promptClient.addTemplate(fields)
      const saved = await shown('prompt-templates', saving)
      clearDraft(key, changes)
      return saved
    },
  })
  function submit(): void {
    save.mutate(undefined, {
      onSuccess(saved) {
        onSaved(saved)
        onClose()
      },
    })
  }

  const ownBranch = existing ? [existing, ...contentsOf(nodes, existing)].map(({ id }) => id) : []
  const folders = nodes.filter(({ id, kind }) => kind === 'folder' && !ownBranch.includes(id))
  const nameProblem = problemWith(save.error, 'name')
  const bodyProblem = problemWith(save.error, 'body')
  return (
    <FormDialog
      title={existing ? `Edit ${existing.name}` : `New ${subject.kind}`}
      onClose={onClose}
      isSaving={save.isPending}
      onSave={submit}
      draftKey={isFromEditor ? undefined : key}
    >
      <Field label="Name" error={nameProblem}>
        {(control) => (
          <TextInput
            {...control}
            maxLength={PROMPT_LIMITS.nameCharacters}
            value={fields.name}
            onChange={({ target }) => change({ name: target.value })}
            className="max-w-72"
          />
        )}
      </Field>
      <Field label="Folder">
        {() => (
          <Picker<string | null>
            label="Folder"
            value={fields.parent}
            choices={[
              { value: null, label: 'None' },
              ...folders.map(({ id, path }) => ({ value: id, label: path })),
            ]}
            onChange={(parent) => change({ parent })}
          />
        )}
      </Field>
      {subject.kind === 'template' && (
        <Field
          isStacked
          label="Text"
          hint="It is submitted at its end, unless it has `{Enter}` or `{NoSend}`. `{Tab}` and the like are keys."
          error={bodyProblem}
        >
          {(control) => (
            <TextArea
              {...control}
              value={fields.body}
              onChange={({ target }) => change({ body: target.value })}
              className="max-h-[45vh] min-h-36 text-base"
            />
          )}
        </Field>
      )}
      {!nameProblem && !bodyProblem && <Failure error={save.error} />}
    </FormDialog>
  )
}
