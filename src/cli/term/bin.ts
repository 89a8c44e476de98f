import type { Command } from 'commander'
import { expandPath } from '../../platform/paths.ts'
import { HelmError } from '../../protocol/errors.ts'
import { type ClientOptions, clientCommand, readCommand } from '../connection.ts'
import { oneLine, present } from '../output.ts'
import { describeBin } from '../views/recycle-bin.ts'
import { deskClient } from './clients.ts'

export function defineBin(bin: Command): void {
  readCommand(bin, 'list', 'List them by folder, newest first', { isDefault: true })
    .option('--search <words>', 'only those with these words in their name, CLI type or folder')
    .action(async (options: ClientOptions & { search?: string }) =>
      present(options, await deskClient(options).bin(options.search), (entries) =>
        describeBin(entries, options.search),
      ),
    )

  clientCommand(
    bin,
    'restore <terminal>',
    "Bring one back by its name or id, and resume its agent's conversation",
  )
    .option('--folder <path>', 'in this folder instead of its own')
    .option('--type <type>', 'with this CLI type instead of its own')
    .action(async (entry: string, options: ClientOptions & { folder?: string; type?: string }) => {
      const request = { folder: options.folder && expandPath(options.folder), type: options.type }
      present(options, await deskClient(options).restore(entry, request), ({ label, number, folder }) => [
        `Restored ${oneLine(label)} in ${oneLine(folder)}. \`helm term attach ${number}\` enters it.`,
      ])
    })

  clientCommand(bin, 'forget <terminal>', 'Drop one for good, with its drafts').action(
    async (entry: string, options: ClientOptions) =>
      present(options, await deskClient(options).forget(entry), ({ name }) => [`Forgot ${oneLine(name)}.`]),
  )

  clientCommand(bin, 'empty', 'Drop them all for good, with their drafts')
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
