import type { Command } from 'commander'
import { realPath } from '../../platform/files.ts'
import { findDataFolder } from '../../platform/paths.ts'
import { plural } from '../../protocol/text.ts'
import { type ClientOptions, explicitUrl, withClientOptions } from '../connection.ts'
import { present } from '../output.ts'
import { removeService, stopDaemon } from '../service/control.ts'
import { findRunningDaemon } from '../service/running.ts'

export function defineStop(command: Command): void {
  withClientOptions(command).action(async (options: ClientOptions) => {
    const running = await findRunningDaemon(options)
    if (!running) {
      if (!explicitUrl(options)) await removeService(realPath(findDataFolder()))
      return present(options, { stopped: false }, () => ['Helm is not running.'])
    }
    await stopDaemon(running)
    const runs = running.queue.active
    const note =
      runs > 0 ? ` ${plural(runs, 'run')} under way will go on, and \`helm start\` picks up from there.` : ''
    present(options, { stopped: true, runs }, () => [`Stopped Helm.${note}`])
  })
}
