import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { ProviderConfig } from '../../../protocol/provider-config.ts'
import type { ConfigChange } from '../../../protocol/requests.ts'
import { useProjectSlugs } from '../../daemon/queries.ts'
import { useDraft } from '../../state/drafts.ts'
import { Failure } from '../../ui/callout.tsx'
import { Field } from '../../ui/field.tsx'
import { FormDialog } from '../../ui/form-dialog.tsx'
import { TextInput } from '../../ui/text-input.tsx'
import { changeConfig, problemWith } from '../setting.ts'
import { changedKeys, FORMS, type ProviderDraft, type ProviderType, storedText } from './provider-forms.ts'

export interface ProviderTarget {
  type: ProviderType
  /** Where it is in the config, or will be. */
  path: string[]
  /** Absent for a new one. */
  stored?: ProviderConfig
  /** For a new one whose type, which is the default id, is taken. */
  freeId?: string | undefined
}

const BOX = 'max-w-72'

function changesOf({ type, path, stored }: ProviderTarget, draft: ProviderDraft): ConfigChange[] {
  const changed = changedKeys(type, draft, stored)
  if (!stored) return [{ path, value: { type, ...changed } }]
  // The id comes last, since the other changes find the provider by it.
  return Object.entries(changed)
    .sort(([first], [second]) => Number(first === 'id') - Number(second === 'id'))
    .map(([name, value]) => ({ path: [...path, name], value }))
}

/** Closing it keeps all that was typed, except for a secret. */
export function ProviderDialog({ target, onClose }: { target: ProviderTarget; onClose(): void }): ReactNode {
  const { type, path, stored, freeId } = target
  const form = FORMS[type]
  const initial = stored ? {} : { ...form.initial, ...(freeId && { id: freeId }) }
  const draftKey = `settings.${path.join('.')}.${type}`
  const [kept, setDraft] = useDraft<ProviderDraft>(draftKey)
  const draft: ProviderDraft = kept ?? { fields: initial, places: {} }
  const [secret, setSecret] = useState('')
  const slugs = [
    ...new Set([...(useProjectSlugs() ?? []), ...Object.keys({ ...stored?.projects, ...draft.places })]),
  ]

  const save = useMutation({
    async mutationFn() {
      const fields = secret.trim() ? { ...draft.fields, apiToken: secret } : draft.fields
      const changes = changesOf(target, { ...draft, fields })
      if (changes.length > 0) await changeConfig(...changes)
    },
    onSuccess() {
      setDraft(undefined)
      onClose()
    },
  })
  const placeProblem = (...keys: string[]): string | undefined => problemWith(save.error, 'projects', ...keys)
  const isBesideAField =
    form.fields.some(({ name }) => problemWith(save.error, name)) ||
    placeProblem() ||
    slugs.some((slug) => placeProblem(slug))

  return (
    <FormDialog
      title={stored ? `Edit ${form.label}` : `Add ${form.label}`}
      isSaving={save.isPending}
      saveLabel={stored ? 'Save' : 'Add'}
      onSave={() => save.mutate()}
      draftKey={draftKey}
      onClose={onClose}
    >
      {form.fields.map(({ name, label, hint, placeholder, kind }) => (
        <Field key={name} label={label} hint={hint} error={problemWith(save.error, name)}>
          {(control) =>
            kind === 'secret' ? (
              // Not controlled, since React would copy the value into the page's markup.
              <TextInput
                {...control}
                type="password"
                placeholder={stored && 'Stored. Type to replace it.'}
                onChange={(event) => setSecret(event.target.value)}
                className={BOX}
              />
            ) : (
              <TextInput
                {...control}
                placeholder={placeholder}
                value={draft.fields[name] ?? storedText(stored, name)}
                onChange={(event) =>
                  setDraft({ ...draft, fields: { ...draft.fields, [name]: event.target.value } })
                }
                className={BOX}
              />
            )
          }
        </Field>
      ))}
      <fieldset aria-label="Projects" className="mt-1.5 min-w-0 border-t pt-3.5">
        <Field isStacked label="Projects" hint={form.places.hint} error={placeProblem()}>
          {() => (
            <div className="mt-1 flex flex-col gap-2">
              {slugs.length === 0 && <p className="text-muted">This Profile has no projects yet.</p>}
              {slugs.map((slug) => (
                <Field key={slug} label={slug} error={placeProblem(slug)}>
                  {(control) => (
                    <TextInput
                      {...control}
                      placeholder={form.places.placeholder}
                      value={draft.places[slug] ?? stored?.projects?.[slug] ?? ''}
                      onChange={(event) =>
                        setDraft({ ...draft, places: { ...draft.places, [slug]: event.target.value } })
                      }
                      className={BOX}
                    />
                  )}
                </Field>
              ))}
            </div>
          )}
        </Field>
      </fieldset>
      <Failure error={!isBesideAField && save.error} />
    </FormDialog>
  )
}
