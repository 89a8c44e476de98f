import type { Command } from 'commander'
import { expandPath } from '../../platform/paths.ts'
import { HelmError } from '../../protocol/errors.ts'
import { type ClientOptions, withClientOptions, withReadOptions } from '../connection.ts'
import { oneLine, present } from '../output.ts'
import { describeBin } from '../views/recycle-bin.ts'
import { deskClient } from './clients.ts'

export function defineBin(bin: Command): void {
  const subcommand = (usage: string, summary: string): Command =>
    withClientOptions(bin.command(usage).description(summary))

  withReadOptions(bin.command('list', { isDefault: true }).description('List them by folder, newest first'))
    .option('--search <words>', 'only those with these words in their name, CLI type or folder')
    .action(async (options: ClientOptions & { search?: string }) =>
      present(options, await deskClient(options).bin(options.search), (entries) =>
        describeBin(entries, options.search),
      ),
    )

  subcommand('restore <terminal>', "Bring one back by its name or id, and resume its agent's conversation")
    .option('--folder <path>', 'in this folder instead of its own')
    .option('--type <type>', 'with this CLI type instead of its own')
    .action(async (entry: string, options: ClientOptions & { folder?: string; type?: string }) => {
      const request = { folder: options.folder && expandPath(options.folder), type: options.type }
      present(options, await deskClient(options).restore(entry, request), ({ label, number, folder }) => [
        `Restored ${oneLine(label)} in ${oneLine(folder)}. \`helm term attach ${number}\` enters it.`,
      ])
    })

  subcommand('forget <terminal>', 'Drop one for good, with its drafts').action(
    async (entry: string, options: ClientOptions) =>
      present(options, await deskClient(options).forget(entry), ({ name }) => [`Forgot ${oneLine(name)}.`]),
  )

  subcommand('empty', 'Drop them all for good, with their drafts')
    .option('--yes', 'confirm it')
    .action(async (options: ClientOptions & { yes?: boolean }) => {
      const client = deskClient(options)
      const { length } = await client.bin()
      if (length > 0 && !options.yes) {
        throw new HelmError(
          'invalid_input',
          `The recycle bin holds ${length}, and emptying it can't be undone. Add --yes to go ahead.`,
        )
      }
      const emptied = length > 0 ? await client.emptyBin() : { forgotten: 0 }
      present(options, emptied, ({ forgotten }) => [`Forgot ${forgotten}. The recycle bin is empty.`])
    })
}
