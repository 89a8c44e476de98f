import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { Profile, ProfileListing } from '../../protocol/daemon.ts'
import type { UpdateProfileRequest } from '../../protocol/requests.ts'
import { formatTime } from '../../protocol/text.ts'
import { client } from '../daemon/client.ts'
import { reread, useProfiles } from '../daemon/queries.ts'
import { switchProfile } from '../frame/switch-profile.ts'
import { useDraft } from '../state/drafts.ts'
import { Badge } from '../ui/badge.tsx'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Field } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Picker } from '../ui/picker.tsx'
import { reportFailure } from '../ui/report-failure.ts'
import { Row, Rows } from '../ui/rows.tsx'
import { Section } from '../ui/section.tsx'
import { TextInput } from '../ui/text-input.tsx'
import { CheckListSetting } from './choice-settings.tsx'
import { Heading } from './heading.tsx'
import { describeFailure, type Setting } from './setting.ts'
import { TextSetting } from './text-settings.tsx'

export function ProfilesSection(): ReactNode {
  const [isCreating, setCreating] = useState(false)
  return (
    <>
      <Heading
        title="Profiles"
        text="Separate sets of projects and Items. After a switch, runs finish and queued work waits."
      >
        <Button variant="primary" onClick={() => setCreating(true)}>
          New Profile
        </Button>
      </Heading>
      <Loaded query={useProfiles()}>
        {(listing) => (
          <>
            {listing.profiles
              .filter(({ archivedAt }) => archivedAt === null)
              .map((profile) => (
                <OpenProfile key={profile.id} profile={profile} listing={listing} />
              ))}
            <ArchivedProfiles listing={listing} />
          </>
        )}
      </Loaded>
      {isCreating && <NewProfileDialog onClose={() => setCreating(false)} />}
    </>
  )
}

function Running({ count }: { count: number | undefined }): ReactNode {
  return count ? <Badge tone="blue">{count} running</Badge> : null
}

function OpenProfile({ profile, listing }: { profile: Profile; listing: ProfileListing }): ReactNode {
  const { id } = profile
  const isActive = id === listing.activeProfileId
  function setting<Value>(name: keyof UpdateProfileRequest, value: Value): Setting<Value> {
    async function save(next: unknown): Promise<void> {
      await client.updateProfile(id, { [name]: next })
      await reread('profiles')
    }
    return { key: `profiles.${id}.${name}`, value, save }
  }

  const aside = (
    <>
      {isActive && <Badge tone="green">Active</Badge>}
      <Running count={listing.running[id]} />
      {!isActive && (
        <>
          <Button
            variant="quiet"
            onClick={() => client.profileCommand(id, 'archive').catch(reportFailure)}
            className="ml-auto"
          >
            Archive
          </Button>
          <Button onClick={() => switchProfile(id)} className="text-ink">
            Switch
          </Button>
        </>
      )}
    </>
  )
  return (
    <Section title={profile.name} aside={aside}>
      <Rows>
        <TextSetting label="Name" parse={(text) => text} setting={setting('name', profile.name)} />
        <CheckListSetting
          label="Projects"
          hint={
            listing.configuredProjects.length > 0 ? 'Open to new work here.' : 'There are none to enable yet.'
          }
          choices={listing.configuredProjects.map((slug) => ({ value: slug, label: slug }))}
          setting={setting('enabledProjects', profile.enabledProjects)}
        />
      </Rows>
    </Section>
  )
}

function ArchivedProfiles({ listing }: { listing: ProfileListing }): ReactNode {
  const archived = listing.profiles.filter(({ archivedAt }) => archivedAt !== null)
  if (archived.length === 0) return null
  return (
    <Section title="Archived" aside="Their Items are kept">
      <Rows>
        {archived.map(({ id, name, archivedAt }) => (
          <Row key={id} title={name} detail={archivedAt && `Since ${formatTime(archivedAt)}`}>
            <Running count={listing.running[id]} />
            <Button
              aria-label={`Restore ${name}`}
              onClick={() => client.profileCommand(id, 'restore').catch(reportFailure)}
            >
              Restore
            </Button>
          </Row>
        ))}
      </Rows>
    </Section>
  )
}

function NewProfileDialog({ onClose }: { onClose(): void }): ReactNode {
  const [name = '', setName] = useDraft<string>('settings.new-profile')
  const [start, setStart] = useState('ready-made')
  const profiles = useProfiles().data?.profiles ?? []
  const choices = [
    { value: 'ready-made', label: 'The ready-made types' },
    { value: 'empty', label: 'Empty' },
    ...profiles.map((profile) => ({ value: profile.id, label: `A copy of ${profile.name}` })),
  ]
  const terminalSetup = start === 'ready-made' || start === 'empty' ? start : { copyOf: start }
  const create = useMutation({
    mutationFn: () => client.createProfile({ name, terminalSetup }),
    onSuccess() {
      setName(undefined)
      onClose()
    },
  })
  return (
    <Dialog title="New Profile" width="narrow" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          create.mutate()
        }}
      >
        <Field isStacked label="Name" error={describeFailure(create.error, 'name')}>
          {(control) => (
            <TextInput
              {...control}
              placeholder="Personal"
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          )}
        </Field>
        <div className="mt-4">
          <Field label="Terminal set-up" hint="CLI types, bindings, chips and directories.">
            {() => (
              <Picker<string> label="Terminal set-up" value={start} choices={choices} onChange={setStart} />
            )}
          </Field>
        </div>
        <div className="mt-5 flex justify-end">
          <Button type="submit" variant="primary" isBusy={create.isPending}>
            Create
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
