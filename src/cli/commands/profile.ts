import { type Command, Option } from 'commander'
import type { HelmClient } from '../../protocol/client.ts'
import type { ProfileListing } from '../../protocol/daemon.ts'
import { HelmError } from '../../protocol/errors.ts'
import type { StartingSetup } from '../../protocol/requests.ts'
import { type ClientOptions, clientCommand, connect } from '../connection.ts'
import { collect } from '../input.ts'
import { color, headedTable, present, safe } from '../output.ts'
import { type SwitchOptions, switchProfile } from '../switch-profile.ts'

interface CreateOptions extends ClientOptions {
  project?: string[]
  copy?: string
  empty?: boolean
}

export function defineProfile(profile: Command): void {
  clientCommand(profile, 'list', 'List the Profiles').action((options: ClientOptions) =>
    change(options, async () => {}),
  )

  clientCommand(profile, 'create <name>', 'Make a Profile')
    .option('--project <slug>', 'a project to enable in it; repeatable', collect)
    .option('--copy <profile>', "begin with a copy of that one's terminal set-up")
    .addOption(new Option('--empty', 'begin with no CLI types, not the ready-made ones').conflicts('copy'))
    .action((name: string, options: CreateOptions) =>
      change(options, (client) =>
        client.createProfile({
          name,
          enabledProjects: options.project,
          terminalSetup: startingSetupOf(options),
        }),
      ),
    )

  clientCommand(profile, 'switch <name>', 'Make a Profile the active one; runs in the others finish')
    .option('--close-terminals', 'close the terminals of the one that you leave')
    .option('--keep-terminals', 'keep them running, without being asked')
    .action((reference: string, options: SwitchOptions) =>
      change(options, (client) => switchProfile(client, reference, options)),
    )

  const commands = [
    ['archive', 'archive', 'Put a Profile away, with everything in it'],
    ['restore', 'restore', 'Bring an archived Profile back'],
  ] as const
  for (const [name, command, summary] of commands) {
    clientCommand(profile, `${name} <name>`, summary).action((reference: string, options: ClientOptions) =>
      change(options, (client) => client.profileCommand(reference, command)),
    )
  }

  clientCommand(profile, 'rename <name> <new-name>', 'Rename a Profile').action(
    (reference: string, name: string, options: ClientOptions) =>
      change(options, (client) => client.updateProfile(reference, { name })),
  )

  clientCommand(profile, 'enable <project>', 'Open a project to the active Profile').action(
    (slug: string, options: ClientOptions) => change(options, (client) => setEnabled(client, slug, true)),
  )
  clientCommand(profile, 'disable <project>', 'Close a project to new work in the active Profile').action(
    (slug: string, options: ClientOptions) => change(options, (client) => setEnabled(client, slug, false)),
  )
}

function startingSetupOf({ copy, empty }: CreateOptions): StartingSetup {
  if (copy !== undefined) return { copyOf: copy }
  return empty ? 'empty' : 'ready-made'
}

/** Every command ends by showing the Profiles as they now are. */
async function change(options: ClientOptions, act: (client: HelmClient) => Promise<unknown>): Promise<void> {
  const client = connect(options)
  await act(client)
  present(options, await client.profiles(), describeProfiles)
}

async function setEnabled(client: HelmClient, slug: string, isEnabled: boolean): Promise<void> {
  const { id, name, enabledProjects } = (await client.status()).profile
  if (!isEnabled && !enabledProjects.includes(slug)) {
    throw new HelmError(
      'unknown_project',
      `"${slug}" is not enabled in ${name}. \`helm project list\` shows what is.`,
    )
  }
  const others = enabledProjects.filter((enabled) => enabled !== slug)
  await client.updateProfile(id, { enabledProjects: isEnabled ? [...others, slug] : others })
}

function describeProfiles({ profiles, activeProfileId, running }: ProfileListing): string[] {
  const rows = profiles.map(({ id, name, archivedAt, enabledProjects }) => {
    const notes = [
      id === activeProfileId && color.green('active'),
      archivedAt && 'archived',
      running[id] && `${running[id]} running`,
    ]
    return [safe(name), id, notes.filter(Boolean).join(', '), safe(enabledProjects.join(', '))]
  })
  return headedTable(['PROFILE', 'ID', 'STATE', 'PROJECTS'], rows)
}
