import { constants } from 'node:os'
import { hideCredentials } from '../fleet/probes/credentials.ts'
import { Vultr } from '../fleet/probes/vultr.ts'
import { Terminal } from './terminal.ts'
import { Tui, type TuiOptions } from './tui.ts'

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const

/** Runs the TUI on this process's terminal, and gives that back however the process ends. */
export async function runTui(options: Omit<TuiOptions, 'terminal' | 'vultr'>): Promise<void> {
  // This bundle has its own copy of every module, so the command's call does not hold here.
  hideCredentials()
  const terminal = new Terminal(process.stdin, process.stdout)
  const vultr = new Vultr(process.env.VULTR_API_KEY, process.env.HELM_VULTR_URL)
  const tui = new Tui({ ...options, terminal, vultr })
  // This comes before Node prints an uncaught error, which the alternate screen would take with it.
  process.on('exit', () => tui.close())
  // A terminal that has gone away.
  process.stdin.on('error', () => tui.close()).on('end', () => tui.close())
  for (const signal of ENDING_SIGNALS) {
    process.on(signal, () => {
      // While ssh has the terminal, the keys that send these are meant for ssh.
      if (!terminal.isTaken && (signal === 'SIGINT' || signal === 'SIGQUIT')) return
      process.exit(128 + constants.signals[signal])
    })
  }
  await tui.closed
}
