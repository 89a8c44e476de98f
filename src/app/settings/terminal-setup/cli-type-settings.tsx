import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { CliType, CliTypeListing } from '../../../protocol/terminal-types.ts'
import { plural } from '../../../protocol/text.ts'
import { cliTypeClient, useCliTypes } from '../../daemon/terminals.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { confirm } from '../../ui/confirm.tsx'
import { Field } from '../../ui/field.tsx'
import { Loaded } from '../../ui/loaded.tsx'
import { reportFailure } from '../../ui/report-failure.ts'
import { Row, Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { TextInput } from '../../ui/text-input.tsx'
import { describeFailure } from '../setting.ts'
import { CliTypeDialog, type TypeSubject } from './cli-type-dialog.tsx'
import { SetupFileSection } from './setup-file-section.tsx'

/** The active Profile's CLI types and directories. */
export function CliTypeSettings(): ReactNode {
  return (
    <Loaded query={useCliTypes()}>
      {(listing) => (
        <>
          <SetupFileSection listing={listing} />
          <Types listing={listing} />
          <Directories listing={listing} />
        </>
      )}
    </Loaded>
  )
}

async function remove({ id, displayName }: CliType): Promise<void> {
  const text = 'Its terminals go on, and their agents are no longer resumed.'
  if (await confirm({ title: `Remove ${displayName}?`, text, action: 'Remove', isDangerous: true })) {
    await cliTypeClient.remove(id).catch(reportFailure)
  }
}

function Types({ listing: { types } }: { listing: CliTypeListing }): ReactNode {
  const [subject, setSubject] = useState<TypeSubject | null>(null)
  const aside = (
    <>
      Of this Profile
      <Button onClick={() => setSubject({ action: 'add' })} className="ml-auto text-ink">
        Add a type
      </Button>
    </>
  )
  return (
    <Section title="CLI types" aside={aside}>
      <Rows>
        {types.length === 0 && <p className="text-muted">There are none.</p>}
        {types.map((type) => (
          <Row
            key={type.id}
            title={type.displayName}
            detail={type.spawnCommand ? <code>{type.spawnCommand}</code> : 'Your shell'}
          >
            {type.patterns.length > 0 && <Badge>{plural(type.patterns.length, 'rule')}</Badge>}
            <Button variant="quiet" aria-label={`Remove ${type.displayName}`} onClick={() => remove(type)}>
              Remove
            </Button>
            <Button
              variant="quiet"
              aria-label={`Clone ${type.displayName}`}
              onClick={() => setSubject({ action: 'clone', type })}
            >
              Clone
            </Button>
            <Button
              aria-label={`Edit ${type.displayName}`}
              onClick={() => setSubject({ action: 'edit', type })}
            >
              Edit
            </Button>
          </Row>
        ))}
      </Rows>
      {subject && <CliTypeDialog subject={subject} onClose={() => setSubject(null)} />}
    </Section>
  )
}

function Directories({ listing: { directories } }: { listing: CliTypeListing }): ReactNode {
  const [path, setPath] = useState('')
  const add = useMutation({
    mutationFn: () => cliTypeClient.addDirectory({ path: path.trim() }),
    onSuccess: () => setPath(''),
  })
  return (
    <Section title="Directories" aside="Where agents may open terminals">
      <Rows>
        {directories.map(({ name, path, projectSlug }) => (
          <Row key={`${name} ${path}`} title={name} detail={path}>
            {projectSlug ? (
              <Badge>Project</Badge>
            ) : (
              <Button
                variant="quiet"
                aria-label={`Remove ${name}`}
                onClick={() => cliTypeClient.removeDirectory(path).catch(reportFailure)}
              >
                Remove
              </Button>
            )}
          </Row>
        ))}
        <form
          onSubmit={(event) => {
            event.preventDefault()
            add.mutate()
          }}
        >
          <Field label="Another directory" error={describeFailure(add.error, 'path')}>
            {(control) => (
              <div className="flex gap-2">
                <TextInput
                  {...control}
                  placeholder="~/notes"
                  value={path}
                  onChange={({ target }) => setPath(target.value)}
                />
                <Button type="submit" aria-label="Add the directory" isBusy={add.isPending}>
                  Add
                </Button>
              </div>
            )}
          </Field>
        </form>
      </Rows>
    </Section>
  )
}
