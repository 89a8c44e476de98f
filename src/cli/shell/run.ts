import type { Reach } from '../../fleet/hosts/invocation.ts'
import { type RunResult, runInShell } from '../../fleet/shells/run.ts'
import type { Unfinished } from '../../fleet/shells/run-watch.ts'
import { SECOND } from '../../platform/clock.ts'
import { formatTarget, type Target } from '../../protocol/shells.ts'
import { printError } from '../output.ts'

interface Options extends Reach {
  timeout: number
  force?: boolean
}

/** Prints a command's output as it comes, and takes its exit code. */
export async function runAndPrint(target: Target, command: string, options: Options): Promise<void> {
  const cancelled = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => cancelled.abort())
  // A reader such as `head` may leave early. The exit code and the audit record are still to come.
  process.stdout.removeAllListeners('error').on('error', () => {})
  let isMidLine = false
  const result = await runInShell(target, command, {
    ...options,
    force: options.force ?? false,
    waitMs: options.timeout * SECOND,
    signal: cancelled.signal,
    onOutput(text) {
      isMidLine = !text.endsWith('\n')
      process.stdout.write(text)
    },
  })
  process.exitCode = result.exitCode
  if (result.ending === 'exited') return
  if (isMidLine) process.stdout.write('\n')
  printError(describeEnding(result, formatTarget(target), options.timeout)[result.ending])
}

function describeEnding({ id }: RunResult, name: string, timeout: number): Record<Unfinished, string> {
  const later = `\`helm shell read ${name}\` shows "[helm ${id}: exit <code>]" once it has ended.`
  return {
    timeout: `The command is still running after ${timeout} s. ${later}`,
    cancelled: `Stopped waiting, and the command goes on. ${later}`,
    password: `The command asks for a password. Tell the operator, who answers it in \`helm shell open ${name}\`. ${later}`,
    'full-screen': `The command has opened a full-screen program, which waits for keys. ${later}`,
    interrupted: `${name} is at a prompt again, with no exit code: the command was interrupted, could not be parsed, or started a shell.`,
    closed: `The output of ${name} ended before the command did: the shell has closed, or a forced run took it over.`,
  }
}
