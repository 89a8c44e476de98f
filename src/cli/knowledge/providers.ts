import type { Command } from 'commander'
import { expandPath } from '../../platform/paths.ts'
import type { HelmClient } from '../../protocol/client.ts'
import type { Config } from '../../protocol/config.ts'
import { HelmError } from '../../protocol/errors.ts'
import { listSome } from '../../protocol/text.ts'
import { type ClientOptions, clientCommand, connect } from '../connection.ts'
import { present, safe, table } from '../output.ts'

interface AddOptions extends ClientOptions {
  socket: string
  tokenFile: string
}

export function defineKnowledgeProviders(provider: Command): void {
  clientCommand(provider, 'list', 'List the providers', { isDefault: true }).action(
    async (options: ClientOptions) =>
      present(options, (await connect(options).profiles()).configuredKnowledgeProviders, (providers) =>
        providers.length > 0
          ? table(providers.map(({ id, type }) => [id, type]))
          : ['There is no knowledge provider. Add one with `helm knowledge provider add`.'],
      ),
  )

  clientCommand(provider, 'add <id>', 'Add a Hold, or give one new paths')
    .requiredOption('--socket <path>', "Hold's Unix socket")
    .requiredOption('--token-file <path>', 'the file in which Hold keeps the token for Helm')
    .action(add)

  clientCommand(provider, 'remove <id>', 'Remove a provider that nothing is bound to').action(remove)
}

async function add(id: string, options: AddOptions): Promise<void> {
  const client = connect(options)
  const providers = await readProviders(client)
  const added = {
    ...providers.find((provider) => provider.id === id),
    id,
    type: 'hold',
    socketPath: expandPath(options.socket),
    capabilityFile: expandPath(options.tokenFile),
  }
  await saveProviders(client, [...providers.filter((provider) => provider.id !== id), added])
  present(options, { id }, () => [`Saved ${safe(id)}. \`helm knowledge bind\` binds a project to it.`])
}

async function remove(id: string, options: ClientOptions): Promise<void> {
  const client = connect(options)
  const providers = await readProviders(client)
  if (!providers.some((provider) => provider.id === id)) {
    throw new HelmError(
      'not_found',
      `There is no provider "${id}". \`helm knowledge provider list\` shows them.`,
    )
  }
  const bound = (await client.profiles()).profiles.flatMap(({ name, knowledgeBindings }) =>
    knowledgeBindings.flatMap(({ providerId, projectSlug }) =>
      providerId === id ? [`${projectSlug} in ${name}`] : [],
    ),
  )
  if (bound.length > 0) {
    throw new HelmError(
      'wrong_state',
      `${id} serves ${listSome(bound)}. Run \`helm knowledge unbind\` first.`,
    )
  }
  await saveProviders(
    client,
    providers.filter((provider) => provider.id !== id),
  )
  present(options, { id }, () => [`Removed ${safe(id)}.`])
}

/** With their paths redacted, which the daemon puts back. */
async function readProviders(client: HelmClient): Promise<{ id: string }[]> {
  return ((await client.config()).config as Config).knowledge?.providers ?? []
}

async function saveProviders(client: HelmClient, providers: object[]): Promise<void> {
  await client.changeConfig([
    { path: ['knowledge'], value: providers.length > 0 ? { providers } : undefined },
  ])
}
