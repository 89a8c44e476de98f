import { messageOf } from '../../protocol/errors.ts'
import { parseTarget, type Target } from '../../protocol/shells.ts'
import { printError } from '../output.ts'
import { printShell, USUAL_LINES } from './read.ts'

/** Serves `helm shell read <target> [-n <count>]` without the rest of the CLI. False leaves any other form to it. */
export function readQuickly(args: string[]): boolean {
  const [text = '', flag = '-n', count = String(USUAL_LINES)] = args
  const target = targetOf(text)
  if (!target || ![1, 3].includes(args.length) || flag !== '-n' || !/^[1-9]\d{0,5}$/.test(count)) return false
  // A reader that leaves early, such as `head`, is no error.
  process.stdout.on('error', (error) => process.exit(error.code === 'EPIPE' ? 0 : 1))
  printShell(target, Number(count)).catch((error) => {
    printError(messageOf(error))
    process.exitCode = 1
  })
  return true
}

function targetOf(text: string): Target | null {
  try {
    return parseTarget(text)
  } catch {
    return null
  }
}
