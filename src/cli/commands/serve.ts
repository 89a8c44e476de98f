import type { Command } from 'commander'
import { ensureAddon } from '../addon.ts'
import { wholeNumber } from '../input.ts'

export interface DaemonOptions {
  config?: string
  port?: number
}

export function withDaemonOptions(command: Command): Command {
  return command
    .option('--config <path>', 'the config file')
    .option('--port <number>', 'listen here rather than on server.port; 0 picks a free port', wholeNumber)
}

export function defineServe(command: Command): void {
  withDaemonOptions(command).action(async (options: DaemonOptions) => {
    ensureAddon()
    const { serve } = await import('../../daemon/serve.ts')
    await serve(options)
  })
}
