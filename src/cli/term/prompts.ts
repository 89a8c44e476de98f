import type { Command } from 'commander'
import { type ClientOptions, clientCommand, readCommand, withClientOptions } from '../connection.ts'
import { present } from '../output.ts'
import { describeRecent } from '../views/prompts.ts'
import { promptClient } from './clients.ts'
import { requireText, type TextOptions, withFileOption, withForceOption } from './prompt-input.ts'

export function definePrompts(prompts: Command): void {
  readCommand(prompts, 'list', 'List the recent prompts', { isDefault: true }).action(
    async (options: ClientOptions) => present(options, await promptClient(options).recent(), describeRecent),
  )

  const send = prompts
    .command('send <terminal> [text...]')
    .description('Send a prompt as one message; "-" reads stdin')
  withForceOption(withFileOption(withClientOptions(send)))
    .option('--literal', 'as plain text, in which {Tab} and the like are no keys')
    .action(
      async (
        terminal: string,
        words: string[],
        options: TextOptions & { literal?: boolean; force?: boolean },
      ) => {
        const request = {
          text: await requireText(words, options),
          literal: options.literal,
          force: options.force,
        }
        present(options, await promptClient(options).send(terminal, request), () => ['Sent.'])
      },
    )

  clientCommand(prompts, 'clear', 'Forget the recent prompts').action(async (options: ClientOptions) =>
    present(options, await promptClient(options).clearRecent(), describeRecent),
  )
}
