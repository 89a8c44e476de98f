import type { HelmClient } from '../protocol/client.ts'
import { HelmError } from '../protocol/errors.ts'
import { TerminalClient } from '../protocol/terminal-client.ts'
import { plural } from '../protocol/text.ts'
import { confirm } from './confirm.ts'
import type { ClientOptions } from './connection.ts'
import { warnOfDrafts } from './term/drafts.ts'

export interface SwitchOptions extends ClientOptions {
  closeTerminals?: boolean
  keepTerminals?: boolean
}

/** A person is asked what becomes of the terminals that are left behind. For a script they are kept. */
export async function switchProfile(
  client: HelmClient,
  reference: string,
  options: SwitchOptions,
): Promise<void> {
  if (options.closeTerminals && options.keepTerminals) {
    throw new HelmError('invalid_input', 'Give --close-terminals or --keep-terminals, not both.')
  }
  const mayAsk = process.stdin.isTTY && process.stderr.isTTY && !options.json && !options.keepTerminals
  const closeTerminals = options.closeTerminals ?? (mayAsk && (await askToClose(client)))
  if (closeTerminals) await warnOfDrafts(undefined, options)
  await client.profileCommand(reference, 'activate', { closeTerminals })
}

async function askToClose(client: HelmClient): Promise<boolean> {
  const { terminals } = await new TerminalClient(client.call).list()
  const count = terminals.filter(({ closesAt }) => !closesAt).length
  if (count === 0) return false
  const keeps = await confirm(`Keep this Profile's ${plural(count, 'terminal')} running?`)
  if (keeps === null) throw new HelmError('invalid_input', 'No answer came, so the Profile was not switched.')
  return !keeps
}
