import type { Command } from 'commander'
import { realPath } from '../../platform/files.ts'
import { expandPath, findDataFolder } from '../../platform/paths.ts'
import { ensureAddon } from '../addon.ts'
import { type ClientOptions, connect, withClientOptions } from '../connection.ts'
import { present, safe } from '../output.ts'

export function defineBackup(command: Command): void {
  withClientOptions(command)
    .argument('[folder]', 'a new folder for it (default: one under backups/ in the data folder)')
    .action(async (folder: string | undefined, options: ClientOptions) => {
      const backup = await connect(options).backup(folder && expandPath(folder))
      present(options, backup, ({ path }) => [
        `Backed up to ${safe(path)}`,
        "It holds your config's secrets. `helm restore <folder>` puts it back.",
      ])
    })
}

export function defineRestore(command: Command): void {
  command
    .argument('<folder>', 'a folder that `helm backup` made')
    .option('--stop-runs', 'end any agent or check that is still going')
    .option('--json', 'print the result as JSON')
    .action(async (folder: string, options: ClientOptions & { stopRuns?: boolean }) => {
      ensureAddon()
      const { restoreBackup } = await import('../../daemon/restore.ts')
      const dataFolder = realPath(findDataFolder())
      const replaced = await restoreBackup(expandPath(folder), dataFolder, options.stopRuns ?? false)
      present(options, { dataFolder, replaced }, () => [
        `Restored into ${safe(dataFolder)}. Run \`helm start\`; the queue will be paused.`,
        ...(replaced ? [`The database that was there is kept in ${safe(replaced)}`] : []),
      ])
    })
}
