import { type Argument, Command, type Option } from 'commander'
import { COMMANDS } from '../../src/cli/command-table.ts'
import { code, page, prose, table } from './markdown.ts'

const INTRODUCTION = `Every command, argument and flag. [CLI](../cli.md) has examples and the exit codes. Each command takes \`--help\`.
Where its usage shows them, \`--json\` prints the result as JSON, and \`--url\` names the daemon (default: \`$HELM_URL\`, else
\`http://localhost:7474\`). \`helm --version\` prints the version.`

/** Nearly every command has these, so they are explained once. */
const COMMON_FLAGS = ['--json', '--url <url>']

export async function cliReference(): Promise<string> {
  const program = new Command('helm').enablePositionalOptions().helpOption(false).helpCommand(false)
  const groups = new Map<string, string[]>()
  const sections: string[] = []
  for (const [name, { group, summary, usually, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary)
    const define = await load()
    define(command)
    groups.set(group, [...(groups.get(group) ?? []), `[${code(name)}](#helm-${name})`])
    sections.push(...describeCommand(command, usually))
  }
  const contents = [...groups].map(([group, links]) => `- ${group} ${links.join(', ')}`).join('\n')
  return page('CLI reference', 'src/cli/', [INTRODUCTION, contents, ...sections])
}

function describeCommand(command: Command, usually?: string): string[] {
  const help = command.createHelp()
  const name = fullName(command)
  const subcommands = help.visibleCommands(command).filter((child) => command.commands.includes(child))
  const aliases = command.aliases().map(code)
  const options = help.visibleOptions(command)
  const common = options.filter(({ flags }) => COMMON_FLAGS.includes(flags))
  const own = options.filter((option) => !common.includes(option))
  const usage = [
    name,
    ...common.map(({ flags }) => `[${flags}]`),
    own.length > 0 && '[options]',
    subcommands.length > 0 && '[command]',
    ...command.registeredArguments.map(usageOf),
  ]
  const rows = [
    ...command.registeredArguments
      .filter(describeInput)
      .map((argument) => [code(usageOf(argument)), describeInput(argument)]),
    ...own.map((option) => [code(option.flags), describeInput(option)]),
  ]
  const sentences = [
    sentence(command.description()),
    aliases.length > 0 && `Also ${aliases.join(', ')}.`,
    usually && `With no subcommand it is ${code(`${name} ${usually}`)}.`,
  ]
  return [
    `${command.parent?.parent ? '###' : '##'} ${name}`,
    sentences.filter(Boolean).join(' '),
    code(usage.filter(Boolean).join(' ')),
    rows.length > 0 ? table(['Argument or flag', 'Meaning'], rows) : '',
    ...subcommands.flatMap((child) => describeCommand(child)),
  ]
}

function fullName(command: Command): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name()
}

function usageOf(argument: Argument): string {
  const name = `${argument.name()}${argument.variadic ? '...' : ''}`
  return argument.required ? `<${name}>` : `[${name}]`
}

function describeInput(input: Argument | Option): string {
  const { description, argChoices, defaultValue, defaultValueDescription } = input
  const usual = defaultValueDescription ?? String(defaultValue ?? '')
  const sentences = [
    sentence(description),
    'mandatory' in input && input.mandatory && 'Required.',
    argChoices && `One of ${argChoices.map(code).join(', ')}.`,
    usual && `Default: ${code(usual)}.`,
  ]
  return sentences.filter(Boolean).join(' ')
}

function sentence(text: string): string {
  return prose(text.replace(/[^.?]$/, '$&.').replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()))
}
