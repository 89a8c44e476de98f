import { Argument, type Command } from 'commander'
import type { SourceStatus } from '../../protocol/daemon.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { ProviderConfig } from '../../protocol/provider-config.ts'
import { providerIdOf } from '../../protocol/values.ts'
import { type ClientOptions, clientCommand, connect, readCommand } from '../connection.ts'
import { collect, collectPairs, flagOf, readTextFile } from '../input.ts'
import { present, safe } from '../output.ts'
import { describeItem } from '../views/item.ts'
import { describeSources, describeWatches } from '../views/sources.ts'

type ProviderType = ProviderConfig['type']
type Named = Pick<ProviderConfig, 'id' | 'type'>

interface AddOptions extends ClientOptions {
  id?: string
  project?: Record<string, string>
  label?: string[] | false
  status?: string[]
  assignee?: string
  tokenFile?: string
  apiUrl?: string
  contemberProject?: string
  taskUrl?: string
}

const FLAGS: Record<ProviderType, { needs: string[]; takes: string[] }> = {
  github: { needs: [], takes: ['project', 'label', 'assignee'] },
  linear: { needs: ['project', 'tokenFile'], takes: ['label', 'status', 'assignee', 'apiUrl'] },
  contember: { needs: ['apiUrl', 'tokenFile'], takes: ['project', 'status', 'contemberProject', 'taskUrl'] },
}

export function defineProvider(provider: Command): void {
  readCommand(provider, 'list', 'Show what is watched, and how the last poll went').action(
    async (options: ClientOptions) => present(options, (await connect(options).status()).sources, describe),
  )

  clientCommand(provider, 'add', 'Watch a tracker for tasks')
    .addArgument(new Argument('<type>', 'the tracker').choices(Object.keys(FLAGS)))
    .option(
      '--project <slug=place>',
      'a project and its repository, team key or ClientCare slug; repeatable',
      collectPairs,
    )
    .option('--label <name>', 'a label that an issue must have; repeatable (GitHub default: helm)', collect)
    .option('--no-label', 'take issues whatever their labels')
    .option(
      '--status <name>',
      'a status to watch; repeatable (default: Todo in Linear, new in Contember)',
      collect,
    )
    .option('--assignee <who>', 'only issues assigned to this login or email address, or to "me"')
    .option('--token-file <path>', 'read the API token from a file; "-" reads stdin')
    .option('--api-url <url>', "the API's address")
    .option('--contember-project <slug>', 'the Contember project (default: clientcare)')
    .option('--task-url <prefix>', "Contember: a task's address is this with its id appended")
    .option('--id <name>', 'tells two of one type apart')
    .action(add)

  clientCommand(provider, 'remove <id>', 'Stop watching a tracker; its Items stay').action(remove)

  clientCommand(provider, 'poll', 'Look at every tracker and pull request now').action(
    async (options: ClientOptions) => {
      const polled = await connect(options).poll()
      present(options, polled, ({ sources, watches }) => [...describe(sources), ...describeWatches(watches)])
      if ([...polled.sources, ...polled.watches].some(({ error }) => error)) process.exitCode = 1
    },
  )

  clientCommand(provider, 'import', 'Bring one task into Inbox, watched or not')
    .argument('<task>', 'its address, or an id such as acme/app#12 or ENG-123')
    .action(async (task: string, options: ClientOptions) =>
      present(options, await connect(options).importTask(task), describeItem),
    )
}

function describe(sources: SourceStatus[]): string[] {
  return sources.length > 0
    ? describeSources(sources)
    : ['No tracker is watched. Add one with `helm provider add`.']
}

async function add(type: ProviderType, options: AddOptions): Promise<void> {
  checkFlags(type, options)
  const client = connect(options)
  const added = {
    type,
    id: options.id,
    apiBaseUrl: options.apiUrl,
    projectSlug: type === 'contember' ? (options.contemberProject ?? 'clientcare') : undefined,
    apiToken: options.tokenFile && (await readToken(options.tokenFile)),
    taskBaseUrl: options.taskUrl,
    statuses: options.status,
    labels: options.label === false ? [] : options.label,
    assignee: options.assignee,
    projects: options.project,
  }
  await client.changeConfig([{ path: ['providers', '-'], value: added }])

  const sources = (await client.poll()).sources.filter(({ providerId }) => providerId === providerIdOf(added))
  const id = safe(providerIdOf(added))
  const isFailing = sources.some(({ error }) => error)
  const outcome = isFailing
    ? `Added ${id}, but it can't be read. Correct it in the config, or \`helm provider remove ${id}\`.`
    : `Added ${id}. Tasks arrive in Inbox from now on; polling.since reaches further back.`
  present(options, sources, () => [outcome, ...describeSources(sources)])
  if (isFailing) process.exitCode = 1
}

async function readToken(path: string): Promise<string> {
  const token = (await readTextFile(path)).trim()
  if (token) return token
  throw new HelmError('invalid_input', `--token-file ${path} holds no token.`)
}

function checkFlags(type: ProviderType, given: AddOptions): void {
  const { needs, takes } = FLAGS[type]
  const allowed = [...needs, ...takes, 'id', 'json', 'url']
  const missing = needs.filter((option) => !(option in given))
  if (missing.length > 0)
    throw new HelmError('invalid_input', `${type} needs ${missing.map(flagOf).join(' and ')}.`)
  const stray = Object.keys(given).find((option) => !allowed.includes(option))
  if (stray) throw new HelmError('invalid_input', `${type} takes no ${flagOf(stray)}.`)
}

async function remove(id: string, options: ClientOptions): Promise<void> {
  const client = connect(options)
  const { config } = await client.config()
  const { provider, providers } = config as { provider?: Named; providers: Named[] }
  const isMeant = (named: Named): boolean => providerIdOf(named) === id
  if (![provider ?? [], providers].flat().some(isMeant)) {
    throw new HelmError('not_found', `There is no provider "${id}". \`helm provider list\` shows them.`)
  }
  await client.changeConfig([{ path: provider && isMeant(provider) ? ['provider'] : ['providers', id] }])
  present(options, { id }, () => [`Removed ${safe(id)}. Its Items stay.`])
}
