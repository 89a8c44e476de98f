import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Command } from 'commander'
import { BUILD_ID } from '../../platform/build-info.ts'
import { childEnvironment } from '../../platform/environment.ts'
import { readIfExists, realPath, writePrivateFile } from '../../platform/files.ts'
import { findConfig, findDataFolder } from '../../platform/paths.ts'
import type { DaemonStatus } from '../../protocol/daemon.ts'
import { HelmError } from '../../protocol/errors.ts'
import { listSome } from '../../protocol/text.ts'
import { ensureAddon } from '../addon.ts'
import { daemonUrl } from '../connection.ts'
import { collect } from '../input.ts'
import { color, present, printWarning } from '../output.ts'
import { chooseManager, launchDaemon, stopDaemon } from '../service/control.ts'
import { findOwnerOf } from '../service/running.ts'
import type { Launch } from '../service/service.ts'
import { type DaemonOptions, withDaemonOptions } from './serve.ts'
import { describeStatus } from './status.ts'

/** Logins that a service does not inherit from the shell. */
const LOGIN_VARIABLES =
  /^((ANTHROPIC|OPENAI|CODEX)_(API_KEY|AUTH_TOKEN|BASE_URL)|CLAUDE_CODE_OAUTH_TOKEN|GH_TOKEN|GITHUB_TOKEN)$/

interface StartOptions extends DaemonOptions {
  detached?: boolean
  keepEnv?: string[]
  json?: boolean
}

export function defineStart(command: Command): void {
  withDaemonOptions(command)
    .option('--detached', "don't install a launchd or systemd service; keep this shell's whole environment")
    .option('--keep-env <name>', 'save this variable in the service file; repeatable', collect)
    .option('--json', 'print the result as JSON')
    .action(async (options: StartOptions) => {
      const status = await start(options)
      const { url } = status.daemon
      const hint =
        url === daemonUrl({})
          ? []
          : ['', `Other commands find it with: ${color.cyan(`export HELM_URL=${url}`)}`]
      present(options, status, () => [...describeStatus(status), ...hint])
    })
}

/** A daemon that is already running is replaced only for a new build or new settings. Its runs go on. */
async function start(options: StartOptions): Promise<DaemonStatus> {
  const dataFolder = realPath(findDataFolder())
  const running = await findOwnerOf(dataFolder)
  if (running?.daemon.service === null) return running

  const recordPath = join(dataFolder, 'launch.json')
  const previous: Launch | null = running && JSON.parse(readIfExists(recordPath) ?? 'null')
  const launch = planLaunch(dataFolder, options, previous)
  if (running?.buildId === BUILD_ID && isDeepStrictEqual(launch, previous)) return running

  ensureAddon()
  const manager = await chooseManager(launch)
  const unsaved = Object.keys(process.env).filter(
    (name) => LOGIN_VARIABLES.test(name) && !launch.keepEnv.includes(name),
  )
  if (manager.kind !== 'detached' && unsaved.length > 0) {
    printWarning(
      `The service won't see ${listSome(unsaved)}. If an agent or gh needs one, use --keep-env <name> or --detached.`,
    )
  }
  if (running) await stopDaemon(running)
  writePrivateFile(recordPath, JSON.stringify(launch))
  return launchDaemon(manager, launch)
}

function planLaunch(dataFolder: string, options: StartOptions, previous: Launch | null): Launch {
  const config = findConfig(dataFolder, options.config)
  const isElsewhere =
    config.explicit || (existsSync(config.path) && realPath(dirname(config.path)) !== dataFolder)
  const keepEnv = options.keepEnv ?? previous?.keepEnv ?? []
  const missing = keepEnv.find((name) => process.env[name] === undefined)
  if (missing) {
    throw new HelmError(
      'invalid_input',
      `${missing} is to be kept, but is not set in this shell. Set it, or run \`helm stop\` first.`,
    )
  }
  return {
    dataFolder,
    configPath: isElsewhere ? config.path : (previous?.configPath ?? null),
    port: options.port ?? previous?.port ?? null,
    path: childEnvironment().PATH ?? '',
    keepEnv,
    detached: options.detached ?? previous?.detached ?? false,
  }
}
