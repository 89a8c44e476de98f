import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Config } from '../../../protocol/config.ts'
import {
  CHANNEL_LABELS,
  type ChannelStatus,
  type NotificationStatus,
  type WebhookFormat,
} from '../../../protocol/notifications.ts'
import { notificationClient } from '../../frame/notifications.ts'
import { Loaded } from '../../ui/loaded.tsx'
import type { Choice } from '../../ui/picker.tsx'
import { Rows } from '../../ui/rows.tsx'
import { Section } from '../../ui/section.tsx'
import { PickerSetting, SwitchSetting } from '../choice-settings.tsx'
import { Heading } from '../heading.tsx'
import { SecretSetting } from '../secret-setting.tsx'
import { configSetting } from '../setting.ts'
import { ChannelRow } from './channel-row.tsx'
import { TelegramSettings } from './telegram-settings.tsx'

const FORMATS: Choice<WebhookFormat>[] = [
  { value: 'json', label: 'JSON' },
  { value: 'ntfy', label: 'ntfy' },
  { value: 'slack', label: 'Slack' },
]

interface ChannelProps {
  config: Config
  channel: ChannelStatus
  status: NotificationStatus
}

export function NotificationsSection({ config }: { config: Config }): ReactNode {
  const query = useQuery({
    queryKey: ['notifications'],
    queryFn: () => notificationClient.status(),
    // No event tells of a program that was installed.
    refetchOnMount: 'always',
  })
  return (
    <>
      <Heading
        title="Notifications"
        text="Helm tells you when an Item, an approval, a terminal or a scheduled run needs you, in any Profile and with no window open."
      />
      <Loaded query={query}>
        {(status) =>
          status.channels.map((channel) => (
            <Section key={channel.name} title={CHANNEL_LABELS[channel.name]}>
              <ChannelSettings config={config} channel={channel} status={status} />
            </Section>
          ))
        }
      </Loaded>
    </>
  )
}

function ChannelSettings(props: ChannelProps): ReactNode {
  const { config, channel, status } = props
  if (channel.name === 'desktop') return <DesktopSettings {...props} />
  if (channel.name === 'webhook') return <WebhookSettings {...props} />
  return <TelegramSettings settings={config.telegram} channel={channel} bot={status.telegram} />
}

function DesktopSettings({ config, channel }: ChannelProps): ReactNode {
  return (
    <Rows>
      <SwitchSetting
        label="Notify on this machine"
        hint="Silent while Helm has the focus and lists the cause."
        setting={configSetting('notifications.desktop.enabled', config.notifications.desktop.enabled)}
      />
      <ChannelRow channel={channel} />
    </Rows>
  )
}

function WebhookSettings({ config, channel }: ChannelProps): ReactNode {
  const { url, secret, format } = config.notifications.webhook
  return (
    <Rows>
      <SecretSetting
        label="Address"
        hint="Gets a POST for each notice."
        placeholder="None"
        setting={configSetting('notifications.webhook.url', url)}
      />
      <ChannelRow channel={channel} />
      {url && (
        <>
          <PickerSetting
            label="Format"
            choices={FORMATS}
            setting={configSetting('notifications.webhook.format', format)}
          />
          <SecretSetting
            label="Signing secret"
            hint="Signs each request with HMAC-SHA256."
            placeholder="None"
            setting={configSetting('notifications.webhook.secret', secret)}
          />
        </>
      )}
    </Rows>
  )
}
