import { type Command, Option } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import type { PatternRule } from '../../protocol/terminal-automation.ts'
import type { CliType } from '../../protocol/terminal-types.ts'
import { plural } from '../../protocol/text.ts'
import { type ClientOptions, clientCommand, readCommand } from '../connection.ts'
import { readWords, wholeNumber } from '../input.ts'
import { present } from '../output.ts'
import { describeRules, describeTrials } from '../views/rules.ts'
import { cliTypeClient, terminalClient } from './clients.ts'

interface RuleOptions extends ClientOptions {
  send?: string
  onResume?: string
  timeGroup?: number
  waitMs?: number
  cooldownMs?: number
}

export function defineRules(rules: Command): void {
  readCommand(rules, 'list [type]', "List a CLI type's rules, or all", { isDefault: true }).action(
    async (reference: string | undefined, options: ClientOptions) => {
      const client = cliTypeClient(options)
      const types = reference ? [await client.get(reference)] : (await client.list()).types
      show(types, options)
    },
  )

  withRuleOptions(clientCommand(rules, 'add <type> <regex>', 'Append a rule')).action(
    (type: string, regex: string, options: RuleOptions) =>
      edit(type, options, ({ patterns }) => [...patterns, ruleOf(regex, options)]),
  )

  withRuleOptions(
    clientCommand(rules, 'replace <type> <number> <regex>', 'Put another rule in the place of one'),
  ).action((reference: string, number: string, regex: string, options: RuleOptions) =>
    edit(reference, options, (type) => type.patterns.with(indexOf(type, number), ruleOf(regex, options))),
  )

  clientCommand(rules, 'remove <type> <number>', 'Remove a rule').action(
    (reference: string, number: string, options: ClientOptions) =>
      edit(reference, options, (type) => type.patterns.toSpliced(indexOf(type, number), 1)),
  )

  clientCommand(
    rules,
    'try <type> <text...>',
    'Say what the rules would do on this output; "-" reads stdin',
  ).action(async (type: string, words: string[], options: ClientOptions) => {
    const text = await readWords(words)
    const { patterns } = await cliTypeClient(options).get(type)
    present(options, await terminalClient(options).tryRules({ patterns, text }), describeTrials)
  })

  clientCommand(rules, 'cancel <terminal>', "Cancel a terminal's pending send").action(
    async (terminal: string, options: ClientOptions) =>
      present(options, await terminalClient(options).cancelPendingSend(terminal), ({ number }) => [
        `Cancelled the pending send of terminal ${number}.`,
      ]),
  )
}

function withRuleOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--send <sequence>', 'type this at once, such as "y{Enter}"').conflicts([
        'onResume',
        'timeGroup',
        'waitMs',
      ]),
    )
    .option('--on-resume <sequence>', 'type this later')
    .option('--time-group <number>', 'at the time in this group of the regex', wholeNumber)
    .option('--wait-ms <ms>', 'or else after this long', wholeNumber)
    .option('--cooldown-ms <ms>', 'how long it then rests in that terminal (default: 300000)', wholeNumber)
}

function ruleOf(regex: string, { send, onResume, timeGroup, waitMs, cooldownMs }: RuleOptions): PatternRule {
  if (send !== undefined) return { regex, action: 'send-text', sequence: send, cooldownMs }
  if (onResume !== undefined && (timeGroup || waitMs !== undefined)) {
    return { regex, action: 'wait-until', onResume, timeGroup, waitMs, cooldownMs }
  }
  throw new HelmError(
    'invalid_input',
    'Say what it types: --send, or --on-resume with --time-group or --wait-ms.',
  )
}

function indexOf({ displayName, patterns }: CliType, number: string): number {
  const index = Number(number) - 1
  if (patterns[index]) return index
  throw new HelmError(
    'not_found',
    `There is no rule ${number}: ${displayName} has ${plural(patterns.length, 'rule')}, counted from 1. \`helm term rules\` lists them.`,
  )
}

async function edit(
  reference: string,
  options: ClientOptions,
  change: (type: CliType) => PatternRule[],
): Promise<void> {
  const client = cliTypeClient(options)
  const type = await client.get(reference)
  show([await client.update(type.id, { patterns: change(type) })], options)
}

function show(types: CliType[], options: ClientOptions): void {
  const rules = types.flatMap(({ id, displayName, patterns }) =>
    patterns.map((rule, index) => ({ cliType: id, cliTypeName: displayName, number: index + 1, ...rule })),
  )
  present(options, rules, describeRules)
}
