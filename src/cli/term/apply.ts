import type { Command } from 'commander'
import type { ClientOptions } from '../connection.ts'
import { present } from '../output.ts'
import { terminalClient } from './clients.ts'

export function defineApply(command: Command): void {
  command.action(async (terminal: string, item: string, options: ClientOptions) => {
    present(options, await terminalClient(options).apply(terminal, item), ({ number }) => [
      `The agent in terminal ${number} has the Item. \`helm term attach ${number}\` shows it at work.`,
    ])
  })
}
