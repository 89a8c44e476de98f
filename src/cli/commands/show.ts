import type { Command } from 'commander'
import type { Attempt } from '../../protocol/attempts.ts'
import type { ItemDetail } from '../../protocol/items.ts'
import { truncate } from '../../protocol/text.ts'
import { type ClientOptions, connect, withReadOptions } from '../connection.ts'
import { color, indent, print, printJson, safe } from '../output.ts'
import { attemptTable } from '../views/attempts.ts'
import { describeItem } from '../views/item.ts'
import { describeCommand } from '../views/timeline.ts'

const SHOWN_PROMPT_CHARACTERS = 2_000

export function defineShow(command: Command): void {
  withReadOptions(command)
    .argument('<ref>', 'the Item: its number, such as P-0007, or its id')
    .action(async (reference: string, options: ClientOptions) => {
      const client = connect(options)
      const item = await client.item(reference)
      if (options.json) printJson(item)
      else print(...describe(item, await client.attempts(item.id)))
    })
}

function describe(item: ItemDetail, attempts: Attempt[]): string[] {
  const { workspace, group } = item
  const chosen = [item.solverAgent, item.solverModel, item.solverEffort, item.solverWorkspace].filter(Boolean)
  const overview = describeItem(item, [
    ['Id', item.id],
    ['Project', item.projectSlug && safe(`${item.projectSlug}, from ${item.baseRef}`)],
    ['Source', item.source && safe(`${item.source.provider} ${item.source.url ?? item.source.externalId}`)],
    ['Owner', item.workMode === 'manual' ? 'you' : item.workMode],
    ['Selection', safe(chosen.join(', '))],
    ['Siblings', group && `${group.position} of ${group.size}`],
    [
      'Workspace',
      workspace &&
        safe(`${workspace.path}${workspace.cleaned ? ' (cleaned; `restore` brings it back)' : ''}`),
    ],
    [
      'Run Context',
      item.runContextEdited && `edited; \`helm item context ${item.number}\` shows what the agent gets`,
    ],
  ])
  const failures =
    item.verification.state === 'failed'
      ? (attempts.at(-1)?.checks ?? []).filter((check) => check.exitCode !== 0)
      : []
  return [
    ...overview,
    ...section('Prompt', item.prompt ? [safe(truncate(item.prompt.trim(), SHOWN_PROMPT_CHARACTERS))] : []),
    ...section(
      'Failed checks',
      failures.map((check) => describeCommand(check, false)),
    ),
    ...section('Attempts', attemptTable(attempts)),
  ]
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', color.bold(heading), ...lines.map((line) => indent(line, 2))] : []
}
