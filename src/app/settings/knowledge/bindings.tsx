import { useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { KnowledgeBinding, Profile, ProfileListing } from '../../../protocol/daemon.ts'
import { DEFAULT_CHARACTER_BUDGET, describeDestination } from '../../../protocol/knowledge.ts'
import { knowledge } from '../../knowledge/client.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { confirm } from '../../ui/confirm.tsx'
import { Picker } from '../../ui/picker.tsx'
import { Prose } from '../../ui/prose.tsx'
import { reportFailure } from '../../ui/report-failure.ts'
import { Row, Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { BindingDialog, saveBinding } from './binding-dialog.tsx'

export function Bindings({ listing }: { listing: ProfileListing }): ReactNode {
  const { profiles, activeProfileId, configuredKnowledgeProviders } = listing
  const [profileId, setProfileId] = useState(activeProfileId)
  const [editing, setEditing] = useState<KnowledgeBinding | null>(null)
  const profile = profiles.find(({ id }) => id === profileId)
  if (!profile) return null
  const providerIds = configuredKnowledgeProviders.map(({ id }) => id)
  const [providerId] = providerIds
  const blank = {
    providerProjectId: '',
    characterBudget: DEFAULT_CHARACTER_BUDGET,
    allowSharedProject: false,
  }

  const picker = profiles.length > 1 && (
    <div className="ml-auto">
      <Picker
        label="Profile"
        value={profileId}
        choices={profiles.map(({ id, name }) => ({ value: id, label: name }))}
        onChange={(id) => setProfileId(id)}
      />
    </div>
  )
  return (
    <Section title="Bindings" aside={picker}>
      <Rows>
        {profile.enabledProjects.length === 0 && <Row title="This Profile has no projects yet" />}
        {profile.enabledProjects.map((projectSlug) => {
          const binding = profile.knowledgeBindings.find((other) => other.projectSlug === projectSlug)
          if (binding) {
            return (
              <BoundRow
                key={projectSlug}
                profile={profile}
                binding={binding}
                onEdit={() => setEditing(binding)}
              />
            )
          }
          return (
            <Row key={projectSlug} title={projectSlug} detail="Runs without a brief">
              {providerId && (
                <Button
                  aria-label={`Bind ${projectSlug}`}
                  onClick={() => setEditing({ ...blank, projectSlug, providerId })}
                >
                  Bind
                </Button>
              )}
            </Row>
          )
        })}
      </Rows>
      {editing && (
        <BindingDialog
          profile={profile}
          initial={editing}
          providerIds={providerIds}
          onClose={() => setEditing(null)}
        />
      )}
    </Section>
  )
}

interface BoundRowProps {
  profile: Profile
  binding: KnowledgeBinding
  onEdit(): void
}

function BoundRow({ profile, binding, onEdit }: BoundRowProps): ReactNode {
  const { projectSlug, characterBudget, allowSharedProject } = binding
  const test = useQuery({
    queryKey: ['setup', 'knowledge-test', profile.id, binding],
    queryFn: () => knowledge.test({ profileId: profile.id, projectSlug }),
    refetchOnMount: 'always',
  })
  const [trial] = test.data ?? []
  const problem = test.error?.message ?? trial?.problem
  const sharing = allowSharedProject ? ', sharing allowed' : ''

  async function unbind(): Promise<void> {
    const text = 'It will run without a brief. Candidates that are on their way still go out.'
    if (!(await confirm({ title: `Unbind ${projectSlug}?`, text, action: 'Unbind' }))) return
    await saveBinding(profile, projectSlug).catch(reportFailure)
  }

  return (
    <Row
      title={
        <>
          {projectSlug}
          <span role="status">
            {!test.isFetching && (
              <Badge tone={problem ? 'red' : 'green'}>{problem ? 'No brief' : 'Works'}</Badge>
            )}
          </span>
        </>
      }
      detail={
        <>
          {describeDestination(binding)}, up to {characterBudget.toLocaleString()} characters{sharing}
          {problem && <Prose text={problem} className="text-red" />}
          {trial?.warnings.map((warning) => (
            <Prose key={warning} text={warning} className="text-amber" />
          ))}
        </>
      }
    >
      <Button variant="quiet" aria-label={`Unbind ${projectSlug}`} onClick={unbind}>
        Unbind
      </Button>
      <Button aria-label={`Test ${projectSlug}`} isBusy={test.isFetching} onClick={() => test.refetch()}>
        Test
      </Button>
      <Button aria-label={`Edit the binding of ${projectSlug}`} onClick={onEdit}>
        Edit
      </Button>
    </Row>
  )
}
