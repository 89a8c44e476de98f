import { client } from '../daemon/client.ts'
import { isOpen, loadTerminals } from '../daemon/terminals.ts'
import { openTerminal, restoreToStrip } from '../terminals/actions.ts'
import { confirm } from '../ui/confirm.tsx'
import { reportFailure } from '../ui/report-failure.ts'

/** Shows the shell in a terminal tab: the one that is attached to it already, or a new one. Creates the shell if need be. */
export async function openInTab(target: string): Promise<void> {
  const { command } = await client.call<{ command: string[] }>('POST', '/shells/attach', { target })
  const attached = (await loadTerminals()).find(
    (terminal) =>
      isOpen(terminal) && terminal.live?.exit === null && terminal.command?.join('\0') === command.join('\0'),
  )
  if (attached) await restoreToStrip(attached)
  else await openTerminal({ name: target, command })
}

export async function closeShell(target: string): Promise<void> {
  const isSure = await confirm({
    title: `Close ${target}?`,
    text: 'Whatever runs in it is ended, for the agent and for everyone who is attached.',
    action: 'Close the shell',
    isDangerous: true,
  })
  if (isSure) await client.call('POST', '/shells/close', { target }).catch(reportFailure)
}

/** The answers come as pushed events. */
export function askHostsAgain(): Promise<unknown> {
  return client.call('POST', '/shells/refresh', {})
}
