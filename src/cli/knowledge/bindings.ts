import type { Command } from 'commander'
import type { HelmClient } from '../../protocol/client.ts'
import type { Profile, ProfileListing } from '../../protocol/daemon.ts'
import { HelmError } from '../../protocol/errors.ts'
import { DEFAULT_CHARACTER_BUDGET, KnowledgeClient } from '../../protocol/knowledge.ts'
import { isSameName } from '../../protocol/names.ts'
import { type ClientOptions, clientCommand, connect } from '../connection.ts'
import { wholeNumber } from '../input.ts'
import { present, safe } from '../output.ts'
import { describeBindings, describeTrials } from '../views/knowledge.ts'

interface BindOptions extends ClientOptions {
  provider?: string
  budget?: number
  share?: boolean
}

export function defineKnowledgeBindings(knowledge: Command): void {
  const subcommand = (usage: string, summary: string): Command =>
    clientCommand(knowledge, usage, summary).option('--profile <name>', 'in this Profile, not the active one')

  subcommand('list', "List a Profile's bindings").action(async (options: ClientOptions) =>
    present(
      options,
      profileOf(await clientOf(options).profiles(), options).knowledgeBindings,
      describeBindings,
    ),
  )

  subcommand('bind <project> <provider-project>', "Bind a project to a provider's project, and test that")
    .option('--provider <id>', 'the provider, if there are several')
    .option('--budget <characters>', `the longest brief (default: ${DEFAULT_CHARACTER_BUDGET})`, wholeNumber)
    .option('--share', "allow other Profiles to be bound to the same provider's project")
    .option('--no-share', 'allow that no longer')
    .action(bind)

  subcommand('unbind <project>', 'Let a project run without a brief').action(unbind)

  subcommand('test [project]', 'Ask the provider whether each binding would get a brief').action(
    (project: string | undefined, options: ClientOptions) => test(project, options, []),
  )
}

async function bind(projectSlug: string, providerProjectId: string, options: BindOptions): Promise<void> {
  const client = clientOf(options)
  const listing = await client.profiles()
  const { id, knowledgeBindings } = profileOf(listing, options)
  const before = knowledgeBindings.find((binding) => binding.projectSlug === projectSlug)
  const providerId = options.provider ?? before?.providerId ?? onlyProvider(listing)
  // Sharing was allowed for one place, and says nothing of another.
  const isSamePlace = before?.providerId === providerId && before.providerProjectId === providerProjectId
  const binding = {
    projectSlug,
    providerId,
    providerProjectId,
    characterBudget: options.budget ?? before?.characterBudget ?? DEFAULT_CHARACTER_BUDGET,
    allowSharedProject: options.share ?? (isSamePlace && before.allowSharedProject),
  }
  const others = knowledgeBindings.filter((other) => other !== before)
  await client.updateProfile(id, { knowledgeBindings: [...others, binding] })
  await test(projectSlug, options, [`Bound ${safe(projectSlug)}. From now on it runs only with a brief.`])
}

async function unbind(projectSlug: string, options: ClientOptions): Promise<void> {
  const client = clientOf(options)
  const { id, name, knowledgeBindings } = profileOf(await client.profiles(), options)
  const kept = knowledgeBindings.filter((binding) => binding.projectSlug !== projectSlug)
  if (kept.length === knowledgeBindings.length) {
    throw new HelmError(
      'not_found',
      `"${projectSlug}" is not bound in ${name}. \`helm knowledge list\` shows what is.`,
    )
  }
  await client.updateProfile(id, { knowledgeBindings: kept })
  present(options, kept, () => [
    `Unbound ${safe(projectSlug)}. Candidates that are on their way still go out.`,
  ])
}

async function test(
  projectSlug: string | undefined,
  options: ClientOptions,
  heading: string[],
): Promise<void> {
  const trials = await new KnowledgeClient(clientOf(options).call).test({
    profileId: options.profile,
    projectSlug,
  })
  present(options, trials, () => [...heading, ...describeTrials(trials)])
  if (trials.some(({ problem }) => problem)) process.exitCode = 1
}

/** Each of these requests names its Profile itself. The header that `--profile` would add allows only reading. */
function clientOf({ profile: _, ...options }: ClientOptions): HelmClient {
  return connect(options)
}

function profileOf({ profiles, activeProfileId }: ProfileListing, options: ClientOptions): Profile {
  const reference = options.profile ?? activeProfileId
  const profile = profiles.find(({ id, name }) => id === reference || isSameName(name, reference))
  if (profile) return profile
  throw new HelmError('not_found', `There is no Profile "${reference}". \`helm profile list\` shows them.`)
}

function onlyProvider({ configuredKnowledgeProviders: [first, second] }: ProfileListing): string {
  if (first && !second) return first.id
  throw new HelmError(
    'invalid_input',
    first
      ? 'There are several knowledge providers. Name one with --provider.'
      : 'There is no knowledge provider. Add one with `helm knowledge provider add`.',
  )
}
