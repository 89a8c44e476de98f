import type { Command } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { PlanClient } from '../../protocol/plan-client.ts'
import { TerminalClient } from '../../protocol/terminal-client.ts'
import { plural } from '../../protocol/text.ts'
import { type ClientOptions, clientCommand, connect, daemonUrl, readCommand } from '../connection.ts'
import { readWords } from '../input.ts'
import { ITEM_ARGUMENT, type SelectionOptions, selectionOf, withSelectionOptions } from '../item-options.ts'
import { color, facts, present, print, safe } from '../output.ts'
import { describeItem, headline } from '../views/item.ts'
import { ticketTable } from '../views/plans.ts'

interface PlanOptions extends ClientOptions, SelectionOptions {
  spawner?: string
  open: boolean
}

const plansOf = (options: ClientOptions): PlanClient => new PlanClient(connect(options).call)

export function defineItemPlan(item: Command): void {
  const action = (name: string, summary: string, add = clientCommand): Command =>
    add(item, name, summary).argument(...ITEM_ARGUMENT)

  withSelectionOptions(action('plan', 'Plan it with an agent, in a Helm terminal'))
    .option('--spawner <name>', 'where the agent opens; "manual" only prints its command')
    .option('--no-open', 'do not attach to its terminal')
    .action(plan)

  action('tickets', "List its plan's tickets", readCommand).action(
    async (reference: string, options: ClientOptions) => {
      const tickets = await plansOf(options).tickets(reference)
      present(options, tickets, () => (tickets.length > 0 ? ticketTable(tickets) : ['It has no tickets.']))
    },
  )

  action('split', "Turn its plan's open tickets into Items that wait for each other")
    .option('--enqueue', 'hand those that are ready for an agent to one')
    .action(async (reference: string, options: ClientOptions & { enqueue?: boolean }) => {
      const created = await plansOf(options).split(reference, { enqueue: options.enqueue })
      const outcome =
        created.length > 0
          ? `Created ${plural(created.length, 'Item')}.`
          : 'Every ticket has its Item already.'
      present(options, created, () => [outcome, ...created.map(headline)])
    })

  const links = {
    link: 'Make it wait until another Item is done',
    unlink: 'Let it stop waiting for another Item',
  }
  for (const name of ['link', 'unlink'] as const) {
    action(name, links[name])
      .argument('<blocker>', 'the Item that comes first')
      .action(async (reference: string, blocker: string, options: ClientOptions) => {
        const linked = await plansOf(options)[name](reference, blocker)
        present(options, linked, () => describeItem(linked))
      })
  }

  action('answer', "Answer its agent's question, which lets it go on")
    .argument('<text...>', 'the answer; "-" reads stdin')
    .action(async (reference: string, words: string[], options: ClientOptions) => {
      const answered = await plansOf(options).answer(reference, await readWords(words))
      present(options, answered, () => describeItem(answered))
    })
}

async function plan(reference: string, options: PlanOptions): Promise<void> {
  if (options.effort) {
    throw new HelmError('invalid_input', 'Planning takes no --effort. Give it to `helm item start`.')
  }
  const client = connect(options)
  const session = await client.plan(reference, { ...selectionOf(options), spawner: options.spawner })
  const start = color.cyan(`helm item start ${safe(reference)} [--loop]`)
  const isAtTerminal = options.open && !options.json && process.stdin.isTTY && process.stdout.isTTY
  const terminalId = isAtTerminal ? session.terminalId : null
  present(options, session, () => [
    'It is Active, and ready to be planned.',
    ...facts([
      ['Plan', safe(`${session.worktreePath}/docs/plans/${session.planDirName}/`)],
      ['The agent', !terminalId && color.cyan(safe(session.hint))],
      ['Then', !terminalId && start],
    ]),
  ])
  if (!terminalId) return

  const [{ attach }, { LocalTty }] = await Promise.all([
    import('../term/attach.ts'),
    import('../term/local-tty.ts'),
  ])
  await attach(daemonUrl(options), await new TerminalClient(client.call).get(terminalId), new LocalTty())
  print('', `Once the plan is written: ${start}`)
}
