import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { KnowledgeBinding, Profile } from '../../../protocol/daemon.ts'
import { client } from '../../daemon/client.ts'
import { reread } from '../../daemon/queries.ts'
import { Failure } from '../../ui/callout.tsx'
import { Field } from '../../ui/field.tsx'
import { FormDialog } from '../../ui/form-dialog.tsx'
import { Picker } from '../../ui/picker.tsx'
import { Switch } from '../../ui/switch.tsx'
import { TextInput } from '../../ui/text-input.tsx'
import { problemWith } from '../setting.ts'

/** Without a binding, the project is unbound. */
export async function saveBinding(
  profile: Profile,
  projectSlug: string,
  binding?: KnowledgeBinding,
): Promise<void> {
  const others = profile.knowledgeBindings.filter((other) => other.projectSlug !== projectSlug)
  await client.updateProfile(profile.id, { knowledgeBindings: binding ? [...others, binding] : others })
  await reread('profiles')
}

interface BindingDialogProps {
  profile: Profile
  initial: KnowledgeBinding
  providerIds: string[]
  onClose(): void
}

export function BindingDialog({ profile, initial, providerIds, onClose }: BindingDialogProps): ReactNode {
  const [draft, setDraft] = useState({ ...initial, characterBudget: String(initial.characterBudget) })
  const change = (changes: Partial<typeof draft>): void => setDraft({ ...draft, ...changes })
  const save = useMutation({
    mutationFn: () =>
      saveBinding(profile, draft.projectSlug, {
        ...draft,
        providerProjectId: draft.providerProjectId.trim(),
        characterBudget: Number(draft.characterBudget),
      }),
  })
  const projectProblem = problemWith(save.error, 'providerProjectId')
  const budgetProblem = problemWith(save.error, 'characterBudget')
  return (
    <FormDialog
      title={`Knowledge for ${draft.projectSlug} in ${profile.name}`}
      isSaving={save.isPending}
      onSave={() => save.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      <Field
        isStacked
        label="Project in Hold"
        hint="Its id, as the token was granted it."
        error={projectProblem}
      >
        {(control) => (
          <TextInput
            {...control}
            value={draft.providerProjectId}
            onChange={(event) => change({ providerProjectId: event.target.value })}
          />
        )}
      </Field>
      <Field label="Provider">
        {() => (
          <Picker
            label="Provider"
            value={draft.providerId}
            choices={providerIds.map((id) => ({ value: id, label: id }))}
            onChange={(providerId) => change({ providerId })}
          />
        )}
      </Field>
      <Field label="Longest brief" hint="In characters, from 100 to 200,000." error={budgetProblem}>
        {(control) => (
          <TextInput
            {...control}
            inputMode="numeric"
            className="max-w-24 text-right"
            value={draft.characterBudget}
            onChange={(event) => change({ characterBudget: event.target.value })}
          />
        )}
      </Field>
      <Field
        label="Allow sharing"
        hint="Other Profiles that allow it too may use the same project in Hold. What one's agents propose can then reach the others'."
      >
        {(control) => (
          <Switch
            {...control}
            checked={draft.allowSharedProject}
            onCheckedChange={(allowSharedProject) => change({ allowSharedProject })}
          />
        )}
      </Field>
      <Failure error={!projectProblem && !budgetProblem && save.error} />
    </FormDialog>
  )
}
