import type { Command } from 'commander'
import { audit } from '../../fleet/audit/log.ts'
import { type FleetConfig, loadFleetConfig } from '../../fleet/config/config.ts'
import { thisCaller } from '../../fleet/exec/caller.ts'
import { messageOf } from '../../protocol/errors.ts'
import { type ExecEvent, type ExecRequest, SIGNAL_EXIT } from '../../protocol/exec.ts'
import { ExecClient } from '../../protocol/exec-client.ts'
import { isAlias, LOCAL } from '../../protocol/shells.ts'
import { type ClientOptions, connect, withUrlOption } from '../connection.ts'
import { printError, printWarning } from '../output.ts'
import { connectOrStart, findUrl } from '../reach.ts'
import { BAD_USAGE, exitOnBadUsage } from '../usage.ts'

interface ExecOptions extends ClientOptions {
  raw?: boolean
}

export function defineExec(command: Command): void {
  withUrlOption(exitOnBadUsage(command))
    .argument('<alias>', `a Host of your ssh config, or "${LOCAL}"`)
    .argument('<cmd...>', "joined with spaces, and read by the host's shell")
    .option('--raw', 'pass the output on byte for byte, into a pipe or a file')
    .passThroughOptions()
    .action(async (alias: string, words: string[], options: ExecOptions) => {
      const cmd = (words[0] === '--' ? words.slice(1) : words).join(' ')
      const misuse = findMisuse(alias, cmd, options)
      if (misuse) {
        audit({ kind: 'exec', alias, cmd, exit: BAD_USAGE })
        command.error(misuse)
      }
      try {
        process.exitCode = await execute({ alias, cmd, source: 'agent', raw: options.raw }, options)
      } catch (error) {
        // The daemon writes the record of a run that it sees to its end.
        audit({ kind: 'exec', alias, cmd, exit: 1 })
        printError(messageOf(error))
        process.exitCode = 1
      }
    })
}

function findMisuse(alias: string, cmd: string, { raw }: ExecOptions): string | null {
  if (!isAlias(alias)) {
    const hint = alias.includes(':') ? ' A label is for `helm shell`.' : ''
    return `${JSON.stringify(alias)} is not a host alias. Use "${LOCAL}" or a Host of your ssh config.${hint}`
  }
  if (!cmd.trim()) return 'The command is empty.'
  if (raw && process.stdout.isTTY) return '--raw would let the output drive this terminal. Send it to a file.'
  return null
}

async function execute(request: ExecRequest, options: ExecOptions): Promise<number> {
  let interrupt = (): void => {
    audit({ ...request, kind: 'exec', exit: SIGNAL_EXIT })
    process.exit(SIGNAL_EXIT)
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt())

  const config = loadFleetConfig()
  for (const warning of config.warnings) printWarning(warning)
  if (request.alias !== LOCAL) await requireKeyOf(request.alias, config)
  const client = await reachDaemon(config, options)

  // Leaving cancels the run too, but does not wait for it to end.
  const leave = (): never => process.exit(SIGNAL_EXIT)
  interrupt = leave
  let exit = 1
  let isMidLine = false
  for await (const event of client.run({ ...request, caller: thisCaller(config) })) {
    if (event.type === 'started') {
      interrupt = () => {
        interrupt = leave
        client.cancel(event.run.id).catch(leave)
      }
    }
    if (event.type === 'ended') exit = event.run.exit ?? exit
    await show(event, isMidLine)
    if (event.type === 'output') isMidLine = !event.text.endsWith('\n')
  }
  return exit
}

async function requireKeyOf(alias: string, config: FleetConfig): Promise<void> {
  const { resolveHost } = await import('../../fleet/config/hosts.ts')
  const { requireKeys } = await import('../../fleet/ssh-keys.ts')
  await requireKeys([resolveHost(alias, config)])
}

async function reachDaemon({ autoDaemon }: FleetConfig, options: ClientOptions): Promise<ExecClient> {
  if (autoDaemon) return new ExecClient(await connectOrStart(options))
  return new ExecClient(connect({ url: await findUrl(options) }))
}

/** Waits for a slow reader, which in the end makes the command wait. */
async function show(event: ExecEvent, isMidLine: boolean): Promise<void> {
  if (event.type !== 'output' && event.type !== 'bytes') return
  const stream = event.kind === 'out' ? process.stdout : process.stderr
  const written = event.type === 'output' ? event.text : Buffer.from(event.base64, 'base64')
  const shown = event.kind === 'system' ? `${isMidLine ? '\n' : ''}helm: ${written}` : written
  await new Promise((resolve) => stream.write(shown, resolve))
}
