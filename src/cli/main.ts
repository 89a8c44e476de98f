import { Command, CommanderError } from 'commander'
import { VERSION } from '../platform/build-info.ts'
import { codeOf, HelmError, messageOf } from '../protocol/errors.ts'
import { COMMANDS } from './command-table.ts'
import { COMPLETE_COMMAND } from './completion/scripts.ts'
import { printError, printJson } from './output.ts'

const DAEMON_ALIASES = ['start', 'stop', 'status']

/** `helm --url U list` means `helm list --url U`, and `helm queue` means `helm queue status`, and so on. */
function normalise(args: string[]): string[] {
  const [first = '', second = ''] = args
  if (first === '--url' && args.length > 2) return withUrl(normalise(args.slice(2)), second)
  if (first === 'daemon' && DAEMON_ALIASES.includes(second)) return args.slice(1)
  if (first === 'daemon') return ['serve', ...args.slice(1)]
  if (first === 'help' && args.length > 1) return normalise([...args.slice(1), '--help'])
  const usual = COMMANDS[first]?.usually
  // Only the help of `add` is more use for its usual subcommand than as a list of them.
  const wantsList = ['-h', '--help'].includes(second) && first !== 'add'
  const namesNoSubcommand = second === '' || (second.startsWith('-') && !wantsList)
  return usual && namesNoSubcommand ? [first, usual, ...args.slice(1)] : args
}

/** What follows `--`, or the host of `exec`, is another program's. */
function withUrl(args: string[], url: string): string[] {
  if (args[0] === 'exec') return args.toSpliced(1, 0, '--url', url)
  return args.toSpliced(args.includes('--') ? args.indexOf('--') : args.length, 0, '--url', url)
}

/** With only the command that is named. For anything else it lists them all, for the help and its suggestions. */
async function buildProgram(name = ''): Promise<Command> {
  const chosen = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined
  const program = new Command('helm')
    .description('A task goes in, an agent does it, Helm checks it, a pull request comes out.')
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .helpCommand('help [command]', 'Show the help of a command')
    .configureOutput({ outputError: (text) => printError(text.replace(/^error: /, '').trimEnd()) })
    .showHelpAfterError(`Run \`helm ${chosen ? `${name} ` : ''}--help\` to see what it takes.`)
  if (chosen) {
    const define = await chosen.load()
    define(program.command(name).description(chosen.summary))
  } else {
    for (const [other, { group, summary }] of Object.entries(COMMANDS)) {
      program.command(other).description(summary).helpGroup(group)
    }
  }
  return program
}

/** The last word is the one being typed. */
async function complete(words: string[]): Promise<void> {
  const typed = words.at(-1) ?? ''
  const earlier = words.slice(0, -1)
  // `helm add <Tab>` offers subcommands, and `helm add --<Tab>` the options of the usual one.
  const before = earlier.length === 1 && !typed.startsWith('-') ? earlier : normalise(earlier)
  const { printOffers } = await import('./completion/offers.ts')
  await printOffers(await buildProgram(before[0]), before, typed)
}

async function main(args: string[]): Promise<void> {
  if (args[0] === COMPLETE_COMMAND) return complete(args.slice(1))
  const program = await buildProgram(args[0])
  if (args.length > 0) {
    await program.parseAsync(args, { from: 'user' })
    return
  }
  const { printOverview } = await import('./commands/status.ts')
  await printOverview()
  program.outputHelp()
}

// `helm list | head` closes the pipe early, which is no error.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1))

function fail(error: unknown, args: string[]): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode
    return
  }
  printError(messageOf(error))
  const extra = error instanceof HelmError ? error.extra : {}
  const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
  if (ownArgs.includes('--json')) {
    printJson({ error: messageOf(error), code: codeOf(error) ?? 'internal', ...extra })
  }
  // Open sockets of a half-started daemon would keep the process alive.
  process.stdout.write('', () => process.exit(process.exitCode || 1))
}

const args = normalise(process.argv.slice(2))
main(args).catch((error) => fail(error, args))
