import { pathToFileURL } from 'node:url'
import type { Command } from 'commander'
import { loadFleet } from '../../fleet/config/hosts.ts'
import { thisCaller } from '../../fleet/exec/caller.ts'
import { hideCredentials } from '../../fleet/probes/credentials.ts'
import { requireKeys } from '../../fleet/ssh-keys.ts'
import { packagePath } from '../../platform/build-info.ts'
import { importModule } from '../../platform/import-module.ts'
import { HelmError, messageOf } from '../../protocol/errors.ts'
import { ExecClient } from '../../protocol/exec-client.ts'
import { firstLine } from '../../protocol/text.ts'
import { type ClientOptions, connect, explicitUrl, withUrlOption } from '../connection.ts'
import { printAside, printWarning, safe } from '../output.ts'
import { findOrStart } from '../reach.ts'
import { findRunningDaemon } from '../service/running.ts'
import { exitOnBadUsage } from '../usage.ts'

type TuiBundle = typeof import('../../tui/main.ts')

export function defineFleet(command: Command): void {
  withUrlOption(exitOnBadUsage(command)).action(async (options: ClientOptions) => {
    assertTerminal()
    hideCredentials()
    const fleet = loadFleet()
    printAside(safe(`Config: ${fleet.path ?? 'none, so the defaults apply'}`))
    for (const warning of fleet.warnings) printWarning(warning)
    await requireKeys(fleet.hosts)

    const [{ runTui }, warning] = await Promise.all([
      importModule<TuiBundle>(pathToFileURL(packagePath('dist/fleet-tui.js')).href),
      fleet.autoDaemon ? startDaemon(options) : undefined,
    ])
    const daemon = { connect: () => connectToRunning(options), caller: thisCaller }
    await runTui({ fleet, reload: loadFleet, daemon, warning })
    // A command that still runs holds its connection open, and closing that cancels it.
    process.exit()
  })
}

function assertTerminal(): void {
  if (process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb') return
  throw new HelmError(
    'unsupported',
    '`helm fleet` needs a terminal. In a script, use `helm exec`, `helm history` or `helm shell`.',
  )
}

/** Most panes need no daemon, so a failure is only a warning. */
async function startDaemon(options: ClientOptions): Promise<string | undefined> {
  try {
    await findOrStart(options)
    return undefined
  } catch (error) {
    return `The Runner and History need the daemon, which did not start: ${firstLine(messageOf(error))}`
  }
}

/** It looks each time, so that a daemon that is started later is found. */
async function connectToRunning(options: ClientOptions): Promise<ExecClient> {
  const running = await findRunningDaemon(options)
  if (running) return new ExecClient(connect({ url: explicitUrl(options) ?? running.daemon.url }))
  throw new HelmError(
    'unavailable',
    "This needs Helm's daemon, which is not running. Start it with `helm start`.",
  )
}
