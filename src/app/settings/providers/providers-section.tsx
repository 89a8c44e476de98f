import { useMutation } from '@tanstack/react-query'
import { ChevronDown } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Config } from '../../../protocol/config.ts'
import { formatTime } from '../../../protocol/text.ts'
import { providerIdOf } from '../../../protocol/values.ts'
import { client } from '../../daemon/client.ts'
import { reread } from '../../daemon/queries.ts'
import { Button, RefreshButton } from '../../ui/button.tsx'
import { Menu, MenuItem } from '../../ui/menu.tsx'
import { reportFailure } from '../../ui/report-failure.ts'
import { Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { SwitchSetting } from '../choice-settings.tsx'
import { Heading } from '../heading.tsx'
import { configSetting } from '../setting.ts'
import { NumberSetting, TextSetting } from '../text-settings.tsx'
import { ProviderDialog, type ProviderTarget } from './provider-dialog.tsx'
import { FORMS, type ProviderType } from './provider-forms.ts'
import { ProviderList, type StoredProvider } from './provider-list.tsx'

/** Each stays under the key that it has in the file. */
function storedProviders({ provider, providers }: Config): StoredProvider[] {
  const listed = providers.map((stored) => ({ path: ['providers', providerIdOf(stored)], stored }))
  return provider ? [{ path: ['provider'], stored: provider }, ...listed] : listed
}

function newProvider(type: ProviderType, others: StoredProvider[]): ProviderTarget {
  const taken = others.map(({ stored }) => providerIdOf(stored))
  let id: string = type
  for (let count = 2; taken.includes(id); count++) id = `${type}-${count}`
  return { type, path: ['providers', '-'], freeId: id === type ? undefined : id }
}

export function ProvidersSection({ config }: { config: Config }): ReactNode {
  const [target, setTarget] = useState<ProviderTarget | null>(null)
  const providers = storedProviders(config)
  const { polling, github } = config
  const addButton = (
    <Button variant="primary">
      Add provider
      <ChevronDown aria-hidden className="-mr-1" />
    </Button>
  )

  return (
    <>
      <Heading title="Providers" text="Where tasks come from. They wait in Inbox until you approve them.">
        <Menu align="end" trigger={addButton}>
          {(Object.keys(FORMS) as ProviderType[]).map((type) => (
            <MenuItem key={type} onSelect={() => setTarget(newProvider(type, providers))}>
              {FORMS[type].label}
            </MenuItem>
          ))}
        </Menu>
      </Heading>
      <Section title="Trackers" aside={providers.length > 0 && <PollNow />}>
        <ProviderList
          providers={providers}
          onEdit={(provider) => setTarget({ ...provider, type: provider.stored.type })}
        />
      </Section>
      <Section title="Polling">
        <Rows>
          <NumberSetting
            label="Poll every"
            unit="s"
            setting={configSetting('polling.intervalSeconds', polling.intervalSeconds)}
          />
          <NumberSetting
            label="Time for a request"
            unit="s"
            setting={configSetting('polling.timeoutSeconds', polling.timeoutSeconds)}
          />
          <TextSetting
            label="Take tasks since"
            hint="Without a date, what was waiting before the first poll is left alone."
            placeholder="YYYY-MM-DD"
            setting={configSetting('polling.since', polling.since)}
          />
        </Rows>
      </Section>
      <Section title="Pull requests">
        <Rows>
          <SwitchSetting
            label="Open pull requests"
            hint="For work that has passed its checks."
            setting={configSetting('github.createPrs', github.createPrs)}
          />
          <TextSetting
            label="Title prefix"
            placeholder="None"
            parse={(text) => text.trim()}
            setting={configSetting('github.prPrefix', github.prPrefix)}
          />
          <SwitchSetting
            label="Comment on the task"
            hint="With a link to its pull request."
            setting={configSetting('github.postComments', github.postComments)}
          />
          <SwitchSetting
            label="Follow deployments"
            hint="After a pull request is merged."
            setting={configSetting('github.trackDeployments', github.trackDeployments)}
          />
          <NumberSetting
            label="Look at GitHub every"
            hint="For CI, reviews and deployments."
            unit="s"
            setting={configSetting('github.deployPollSeconds', github.deployPollSeconds)}
          />
        </Rows>
      </Section>
      {target && <ProviderDialog target={target} onClose={() => setTarget(null)} />}
    </>
  )
}

function PollNow(): ReactNode {
  const poll = useMutation({
    mutationFn: () => client.poll(),
    onSuccess: () => reread('status'),
    onError: reportFailure,
  })
  return (
    <>
      <span role="status">{poll.isSuccess && `Polled at ${formatTime(new Date(poll.submittedAt))}`}</span>
      <RefreshButton isBusy={poll.isPending} onClick={() => poll.mutate()}>
        Poll now
      </RefreshButton>
    </>
  )
}
