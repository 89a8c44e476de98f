import { PromptClient } from '../../protocol/prompt-client.ts'
import { TerminalClient } from '../../protocol/terminal-client.ts'
import { DeskClient } from '../../protocol/terminal-desk-client.ts'
import { CliTypeClient } from '../../protocol/terminal-type-client.ts'
import { type ClientOptions, connect } from '../connection.ts'

export function terminalClient(options: ClientOptions): TerminalClient {
  return new TerminalClient(connect(options).call)
}

export function deskClient(options: ClientOptions): DeskClient {
  return new DeskClient(connect(options).call)
}

export function cliTypeClient(options: ClientOptions): CliTypeClient {
  return new CliTypeClient(connect(options).call)
}

export function promptClient(options: ClientOptions): PromptClient {
  return new PromptClient(connect(options).call)
}
