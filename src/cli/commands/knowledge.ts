import { type Command, Option } from 'commander'
import { HelmError } from '../../protocol/errors.ts'
import { KnowledgeClient, type KnowledgeDelivery } from '../../protocol/knowledge.ts'
import { plural } from '../../protocol/text.ts'
import { type ClientOptions, clientCommand, connect, readCommand } from '../connection.ts'
import { wholeNumber } from '../input.ts'
import { defineKnowledgeBindings } from '../knowledge/bindings.ts'
import { defineKnowledgeProviders } from '../knowledge/providers.ts'
import { present, safe } from '../output.ts'
import { describeDelivery, describeSnapshot } from '../views/knowledge.ts'

interface ShowOptions extends ClientOptions {
  attempt?: number
  planning?: boolean
}

const ACTIONS = {
  retry: {
    usage: 'retry [ref] [delivery]',
    summary: "Retry undelivered candidates now: an Item's, or all of the Profile's",
    states: ['pending', 'blocked'],
    done: 'Retrying',
  },
  dismiss: {
    usage: 'dismiss <ref> [delivery]',
    summary: "Give up on an Item's blocked candidates",
    states: ['blocked'],
    done: 'Dismissed',
  },
}

export function defineKnowledge(knowledge: Command): void {
  defineKnowledgeBindings(knowledge)
  defineKnowledgeProviders(knowledge.command('provider').description('Add, list and remove providers'))

  readCommand(knowledge, 'show <ref>', 'Print the brief that an Item was last given')
    .option('--attempt <number>', "that Attempt's", wholeNumber)
    .addOption(new Option('--planning', "the planning session's").conflicts('attempt'))
    .action(show)

  readCommand(knowledge, 'deliveries', 'List the candidates that are not delivered yet').action(
    async (options: ClientOptions) =>
      present(options, await clientOf(options).undelivered(), (deliveries) =>
        deliveries.length > 0 ? deliveries.flatMap(describeDelivery) : ['Nothing waits to be delivered.'],
      ),
  )

  for (const action of ['retry', 'dismiss'] as const) {
    clientCommand(knowledge, ACTIONS[action].usage, ACTIONS[action].summary).action(
      (reference: string | undefined, id: string | undefined, options: ClientOptions) =>
        act(action, reference, id, options),
    )
  }

  clientCommand(
    knowledge,
    'recover <ref>',
    "Save the candidates that were left in an Item's workspace",
  ).action(async (reference: string, options: ClientOptions) =>
    present(options, await clientOf(options).recover(reference), ({ recovered }) => [
      recovered
        ? 'The candidates are saved, and on their way.'
        : `${safe(reference)} has nothing to recover.`,
    ]),
  )
}

function clientOf(options: ClientOptions): KnowledgeClient {
  return new KnowledgeClient(connect(options).call)
}

async function show(reference: string, options: ShowOptions): Promise<void> {
  const { attempt, planning } = options
  const client = clientOf(options)
  const summary = (await client.snapshots(reference)).findLast(({ purpose, attempts }) =>
    planning ? purpose === 'planning' : attempt === undefined || attempts.includes(attempt),
  )
  if (!summary) {
    const ofAttempt = attempt === undefined ? '' : ` in Attempt ${attempt}`
    const use = planning ? ' for planning' : ofAttempt
    throw new HelmError('not_found', `${reference} was given no knowledge brief${use}.`)
  }
  present(options, await client.snapshot(reference, summary.id), (snapshot) =>
    describeSnapshot(snapshot, summary),
  )
}

async function act(
  action: keyof typeof ACTIONS,
  reference: string | undefined,
  id: string | undefined,
  options: ClientOptions,
): Promise<void> {
  const { states, done } = ACTIONS[action]
  const client = clientOf(options)
  const item = reference ? await connect(options).item(reference) : null
  const applies = ({ state, dismissedAt }: KnowledgeDelivery): boolean =>
    states.includes(state) && !dismissedAt
  const deliveries = item ? (item.knowledgeDeliveries ?? []) : await client.undelivered()
  const chosen = item && id ? [{ itemId: item.id, id }] : deliveries.filter(applies)
  if (chosen.length === 0) {
    throw new HelmError('not_found', `${item?.number ?? 'The Profile'} has no delivery to ${action}.`)
  }
  for (const delivery of chosen) await client[action](delivery.itemId, delivery.id)
  const command = item ? `helm show ${item.number}` : 'helm knowledge deliveries'
  present(options, { deliveryIds: chosen.map((delivery) => delivery.id) }, () => [
    `${done} ${plural(chosen.length, 'set')} of candidates. \`${command}\` tells where each stands.`,
  ])
}
