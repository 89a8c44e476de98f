import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { ChannelStatus, NotificationStatus } from '../../../protocol/notifications.ts'
import type { TelegramConfig } from '../../../protocol/notify-config.ts'
import { notificationClient } from '../../frame/notifications.ts'
import { Button } from '../../ui/button.tsx'
import { reportFailure } from '../../ui/report-failure.ts'
import { Row, Rows } from '../../ui/rows.tsx'
import { SwitchSetting } from '../choice-settings.tsx'
import { SecretSetting } from '../secret-setting.tsx'
import { configSetting } from '../setting.ts'
import { TextSetting } from '../text-settings.tsx'
import { ChannelRow } from './channel-row.tsx'

interface Props {
  settings: TelegramConfig
  channel: ChannelStatus
  bot: NotificationStatus['telegram']
}

export function TelegramSettings({ settings, channel, bot: { isStarted, lastIgnored } }: Props): ReactNode {
  const setting = <Key extends keyof TelegramConfig>(key: Key) =>
    configSetting(`telegram.${key}`, settings[key])
  const turn = useMutation({
    mutationFn: () => notificationClient.setTelegram(isStarted ? 'stop' : 'start'),
    onError: reportFailure,
  })
  return (
    <Rows>
      <SwitchSetting
        label="Use a Telegram bot"
        hint="Decide on Items, answer agents and type into terminals from your phone."
        setting={setting('enabled')}
      />
      {settings.enabled && (
        <>
          <ChannelRow channel={channel}>
            <Button disabled={!settings.botToken} isBusy={turn.isPending} onClick={() => turn.mutate()}>
              {isStarted ? 'Stop' : 'Start'}
            </Button>
          </ChannelRow>
          {lastIgnored && (
            <Row
              title="Last ignored"
              detail={`${lastIgnored.name}: user ${lastIgnored.userId}, in chat ${lastIgnored.chatId}`}
            />
          )}
          <SecretSetting
            label="Bot token"
            hint="From @BotFather. Each Helm needs a bot of its own."
            placeholder="None"
            setting={setting('botToken')}
          />
          <TextSetting
            label="Chat id"
            hint="A group with topics, in which the bot may manage them. Start the bot and write to it, and the ids show here."
            setting={configSetting('telegram.chatId', settings.chatId?.toString())}
          />
          <TextSetting
            label="Allowed users"
            hint="Their ids, with commas between. They can run any command as you."
            setting={configSetting('telegram.allowedUserIds', settings.allowedUserIds.join(', '))}
          />
          <SwitchSetting label="Start with Helm" setting={setting('autoStart')} />
          <TextSetting
            label="Instance name"
            hint="Stands before each topic's name."
            setting={setting('instanceName')}
          />
          <SwitchSetting
            label="Notify when a terminal's agent has completed"
            setting={setting('notifyOnComplete')}
          />
          <SwitchSetting label="Notify when a terminal falls idle" setting={setting('notifyOnIdle')} />
          <SwitchSetting
            label="Notify when a terminal waits for you or reports an error"
            setting={setting('notifyOnError')}
          />
          <TextSetting
            label="Bot API server"
            hint="Change it only for a server of your own."
            setting={setting('apiRoot')}
          />
        </>
      )}
    </Rows>
  )
}
