import type { Command } from 'commander'

export const BAD_USAGE = 2

/** The fleet's commands tell bad usage from failure. Subcommands that are added afterwards do so too. */
export function exitOnBadUsage(command: Command): Command {
  return command.exitOverride((error) => {
    if (error.exitCode !== 0) error.exitCode = BAD_USAGE
    throw error
  })
}
