import type { Command } from 'commander'
import type { Attempt } from '../../protocol/attempts.ts'
import type { ItemDetail, TaskContext } from '../../protocol/items.ts'
import { readItemSessions } from '../../protocol/skill-client.ts'
import { describeScore } from '../../protocol/skill-wording.ts'
import type { SessionView } from '../../protocol/skills.ts'
import { formatCount, truncate } from '../../protocol/text.ts'
import { type ClientOptions, connect, daemonUrl, withReadOptions } from '../connection.ts'
import { color, facts, formatTime, indent, oneLine, print, printJson, safe } from '../output.ts'
import { attemptTable } from '../views/attempts.ts'
import { describeItem } from '../views/item.ts'
import { summarizeKnowledge } from '../views/knowledge.ts'
import { describeCommand } from '../views/timeline.ts'

const SHOWN_CHARACTERS = 2_000

export function defineShow(command: Command): void {
  withReadOptions(command)
    .argument('<ref>', 'the Item: its number, such as P-0007, or its id')
    .option('--full', 'show long texts whole')
    .action(async (reference: string, options: ClientOptions & { full?: boolean }) => {
      const client = connect(options)
      const item = await client.item(reference)
      if (options.json) return printJson(item)
      const [attempts, sessions] = await Promise.all([
        client.attempts(item.id),
        // Only the control token may read them, and the Item is worth showing without.
        readItemSessions(client.call, item.id).catch(() => []),
      ])
      print(...describe(item, attempts, daemonUrl(options), options.full), ...describeSkills(sessions.at(-1)))
    })
}

function describe(item: ItemDetail, attempts: Attempt[], daemon: string, isFull = false): string[] {
  const shown = (text: string): string => (isFull ? safe(text.trim()) : shorten(text.trim()))
  const { workspace, group } = item
  const lastPass = item.runObservation.events.findLast(({ type }) => type === 'pass_failed')
  const chosen = [
    item.solverAgent,
    item.solverModel,
    item.solverEffort,
    item.solverWorkspace,
    item.solverType === 'default' ? 'local' : item.solverType,
    ...(item.workerLabels ?? []),
  ].filter(Boolean)
  const overview = describeItem(item, [
    ['Id', item.id],
    ['Project', item.projectSlug && safe(`${item.projectSlug}, from ${item.baseRef}`)],
    ['Title', item.displayName && safe(item.title)],
    ['Note', item.status === 'inbox' && !item.assessment && lastPass && safe(lastPass.label)],
    ['Owner', item.workMode === 'manual' ? 'you' : item.workMode],
    ['Selection', safe(chosen.join(', '))],
    ['Siblings', group && `${group.position} of ${group.size}`],
    [
      'Workspace',
      workspace &&
        safe(`${workspace.path}${workspace.cleaned ? ' (cleaned; `restore` brings it back)' : ''}`),
    ],
    [
      'Okena',
      item.okenaWorkspace.isInstalled && safe(`${item.okenaWorkspace.label}. ${item.okenaWorkspace.detail}`),
    ],
    [
      'Run Context',
      item.runContextEdited && `edited; \`helm item context ${item.number}\` shows what the agent gets`,
    ],
  ])
  const failures =
    item.verification.state === 'failed'
      ? (attempts.findLast(({ rolledBackAt }) => !rolledBackAt)?.checks ?? []).filter(
          (check) => check.exitCode !== 0,
        )
      : []
  return [
    ...overview,
    ...section('Prompt', item.prompt ? [shown(item.prompt)] : []),
    ...section('Task', item.sourceTask ? describeTask(item.sourceTask, daemon, shown) : []),
    ...section(
      'Failed checks',
      failures.map((check) => describeCommand(check, false)),
    ),
    ...section('Knowledge', summarizeKnowledge(item)),
    ...section('Attempts', attemptTable(attempts)),
  ]
}

function describeSkills(session: SessionView | undefined): string[] {
  return section('Skills', session ? [safe(session.skills.join(', ')), describeScore(session)] : [])
}

function shorten(text: string): string {
  if (text.length <= SHOWN_CHARACTERS) return safe(text)
  const note = `Cut short: \`--full\` shows all ${formatCount(text.length)} characters.`
  return `${safe(truncate(text, SHOWN_CHARACTERS))}\n${color.yellow(note)}`
}

function describeTask(task: TaskContext, daemon: string, shown: (text: string) => string): string[] {
  const details = facts([
    ...Object.entries(task.metadata ?? {}).map(([name, value]): [string, string] => [
      oneLine(name),
      oneLine(value),
    ]),
    ...(task.attachments ?? []).map(({ name, url, problem }): [string, string] => [
      'Attachment',
      `${oneLine(name)}  ${color.dim(safe(problem ? `${url}\n${problem}` : new URL(url, daemon).href))}`,
    ]),
  ])
  const comments = (task.comments ?? []).map(
    ({ author, createdAt, body }) =>
      `${color.dim(`${oneLine(author)}, ${formatTime(createdAt)}`)}\n${shown(body)}`,
  )
  const parts = [
    details.join('\n').replace(/^ {2}/gm, ''),
    shown(task.description ?? ''),
    ...comments,
  ].filter(Boolean)
  return parts.length > 0 ? [parts.join('\n\n')] : []
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', color.bold(heading), ...lines.map((line) => indent(line, 2))] : []
}
