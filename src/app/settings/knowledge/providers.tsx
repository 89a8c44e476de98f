import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { KnowledgeProviderConfig } from '../../../protocol/config.ts'
import type { Profile } from '../../../protocol/daemon.ts'
import { listSome } from '../../../protocol/text.ts'
import { Button } from '../../ui/button.tsx'
import { Failure } from '../../ui/callout.tsx'
import { confirm } from '../../ui/confirm.tsx'
import { Field } from '../../ui/field.tsx'
import { FormDialog } from '../../ui/form-dialog.tsx'
import { reportFailure } from '../../ui/report-failure.ts'
import { Row, Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { TextInput } from '../../ui/text-input.tsx'
import { changeConfig, problemWith } from '../setting.ts'

const FIELDS = [
  { name: 'id', label: 'Name', hint: 'Lowercase letters, digits and dashes.' },
  { name: 'socketPath', label: 'Socket', hint: "The absolute path of Hold's Unix socket." },
  {
    name: 'capabilityFile',
    label: 'Token file',
    hint: 'Its absolute path. Pair Hold with only `brief:prepare,candidates:submit`, and name each project.',
  },
] as const

/** The paths of those that are kept are redacted, and the daemon puts them back. */
function saveProviders(providers: object[]): Promise<void> {
  return changeConfig({ path: ['knowledge'], value: providers.length > 0 ? { providers } : undefined })
}

interface ProvidersProps {
  providers: KnowledgeProviderConfig[]
  profiles: Profile[]
}

export function Providers({ providers, profiles }: ProvidersProps): ReactNode {
  const [editing, setEditing] = useState<KnowledgeProviderConfig | 'new' | null>(null)

  async function remove({ id }: KnowledgeProviderConfig): Promise<void> {
    const text = 'Candidates that are on their way to it will be blocked. Hold itself is not touched.'
    if (!(await confirm({ title: `Remove ${id}?`, text, action: 'Remove', isDangerous: true }))) return
    await saveProviders(providers.filter((provider) => provider.id !== id)).catch(reportFailure)
  }

  const addButton = (
    <Button
      variant={providers.length > 0 ? 'quiet' : 'primary'}
      className="ml-auto"
      onClick={() => setEditing('new')}
    >
      Add Hold
    </Button>
  )
  return (
    <Section title="Providers" aside={addButton}>
      <Rows>
        {providers.length === 0 && (
          <Row title="No provider yet" detail="Add a Hold, then bind projects to it." />
        )}
        {providers.map((provider) => {
          const served = profiles.flatMap(({ name, knowledgeBindings }) =>
            knowledgeBindings
              .filter(({ providerId }) => providerId === provider.id)
              .map(({ projectSlug }) => `${projectSlug} in ${name}`),
          )
          const detail = served.length > 0 ? `Serves ${listSome(served)}` : 'Nothing is bound to it'
          return (
            <Row key={provider.id} title={provider.id} detail={detail}>
              {served.length === 0 && (
                <Button variant="quiet" aria-label={`Remove ${provider.id}`} onClick={() => remove(provider)}>
                  Remove
                </Button>
              )}
              <Button aria-label={`Edit ${provider.id}`} onClick={() => setEditing(provider)}>
                Edit
              </Button>
            </Row>
          )
        })}
      </Rows>
      {editing && (
        <ProviderDialog
          providers={providers}
          stored={editing === 'new' ? null : editing}
          onClose={() => setEditing(null)}
        />
      )}
    </Section>
  )
}

interface ProviderDialogProps {
  providers: KnowledgeProviderConfig[]
  stored: KnowledgeProviderConfig | null
  onClose(): void
}

function ProviderDialog({ providers, stored, onClose }: ProviderDialogProps): ReactNode {
  const [draft, setDraft] = useState({
    id: stored?.id ?? (providers.length > 0 ? '' : 'hold'),
    socketPath: '',
    capabilityFile: '',
  })
  const save = useMutation({
    mutationFn() {
      const typed = FIELDS.map(({ name }) => [name, draft[name].trim() || stored?.[name]])
      const saved = { ...stored, type: 'hold', ...Object.fromEntries(typed) }
      return saveProviders(
        stored ? providers.map((other) => (other.id === stored.id ? saved : other)) : [...providers, saved],
      )
    },
  })
  const isExplained = FIELDS.some(({ name }) => problemWith(save.error, name))
  return (
    <FormDialog
      title={stored ? `Edit ${stored.id}` : 'Add Hold'}
      isSaving={save.isPending}
      onSave={() => save.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      {FIELDS.map(({ name, label, hint }) => (
        <Field key={name} isStacked label={label} hint={hint} error={problemWith(save.error, name)}>
          {(control) => (
            <TextInput
              {...control}
              readOnly={name === 'id' && stored !== null}
              placeholder={stored ? 'Stored. Type to replace it.' : undefined}
              value={draft[name]}
              onChange={(event) => setDraft({ ...draft, [name]: event.target.value })}
            />
          )}
        </Field>
      ))}
      <Failure error={!isExplained && save.error} />
    </FormDialog>
  )
}
