import { Argument, type Command } from 'commander'
import {
  CHANNEL_LABELS,
  CHANNEL_NAMES,
  type ChannelName,
  type ChannelStatus,
  type ChannelTrial,
  NotificationClient,
  type NotificationStatus,
} from '../../protocol/notifications.ts'
import { type ClientOptions, clientCommand, connect } from '../connection.ts'
import { color, oneLine, present, safe, table } from '../output.ts'

const STATE_COLORS: Record<ChannelStatus['state'], (text: string) => string> = {
  off: color.dim,
  incomplete: color.yellow,
  stopped: color.yellow,
  starting: color.yellow,
  on: color.green,
  failing: color.red,
}

export function defineNotify(notify: Command): void {
  clientCommand(notify, 'status', 'Show each channel, and why one fails').action(
    async (options: ClientOptions) => present(options, await clientOf(options).status(), describeStatus),
  )

  clientCommand(notify, 'test', 'Send a test notice through each channel that is on')
    .addArgument(new Argument('[channel]', 'only through this one').choices(CHANNEL_NAMES))
    .action(async (channel: ChannelName | undefined, options: ClientOptions) => {
      const trials = await clientOf(options).test(channel)
      present(options, trials, describeTrials)
      if (trials.some(({ problem }) => problem)) process.exitCode = 1
    })

  clientCommand(notify, 'telegram', 'Start or stop the Telegram bot')
    .addArgument(new Argument('<action>').choices(['start', 'stop']))
    .action(async (action: 'start' | 'stop', options: ClientOptions) => {
      const status = await clientOf(options).setTelegram(action)
      const channels = status.channels.filter(({ name }) => name === 'telegram')
      present(options, status, () => describeStatus({ ...status, channels }))
      if (channels.some(({ state }) => state === 'failing')) process.exitCode = 1
    })
}

function clientOf(options: ClientOptions): NotificationClient {
  return new NotificationClient(connect(options).call)
}

function describeStatus({ channels, telegram: { lastIgnored } }: NotificationStatus): string[] {
  const lines = table(
    channels.map(({ name, state, detail }) => [
      CHANNEL_LABELS[name],
      STATE_COLORS[state](state),
      safe(detail),
    ]),
  )
  if (!lastIgnored) return lines
  const { name, userId, chatId } = lastIgnored
  return [...lines, '', `The bot last ignored ${oneLine(name)}: user ${userId}, in chat ${chatId}.`]
}

function describeTrials(trials: ChannelTrial[]): string[] {
  return table(
    trials.map(({ name, problem }) =>
      problem
        ? [CHANNEL_LABELS[name], color.red('failed'), safe(problem)]
        : [CHANNEL_LABELS[name], color.green('sent'), ''],
    ),
  )
}
