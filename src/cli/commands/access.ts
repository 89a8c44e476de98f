import { Argument, type Command } from 'commander'
import type { PairedClient } from '../../protocol/daemon.ts'
import { type ClientOptions, clientCommand, connect } from '../connection.ts'
import { color, formatTime, oneLine, present, table } from '../output.ts'

export function defineAccess(access: Command): void {
  clientCommand(access, 'pair', 'Make a one-time code, which a client trades for its own token')
    .addArgument(
      new Argument('<kind>', 'an app may do everything; an extension may use the Item routes').choices([
        'app',
        'extension',
      ]),
    )
    .action(async (kind: PairedClient['kind'], options: ClientOptions) => {
      present(options, await connect(options).pairingCode(kind), ({ code, expiresAt }) => [
        `${color.bold(code)} works once, until ${formatTime(expiresAt)}.`,
      ])
    })

  clientCommand(access, 'list', 'List the paired clients').action(async (options: ClientOptions) => {
    const clients = await connect(options).pairedClients()
    const rows = clients.map(({ id, kind, createdAt, name }) => [
      id,
      kind,
      formatTime(createdAt),
      oneLine(name),
    ])
    present(options, clients, () => (rows.length > 0 ? table(rows) : ['No client is paired.']))
  })

  clientCommand(access, 'revoke <id>', "End a client's access at once").action(
    async (id: string, options: ClientOptions) => {
      present(options, await connect(options).revokeClient(id), ({ name }) => [`Revoked ${oneLine(name)}.`])
    },
  )
}
