import { lastLines, truncate } from './text.ts'

/** How common test runners and compilers report one: TAP, Jest, Vitest, pytest, Go, Cargo, tsc and gcc. */
const FAILURE =
  /^[ \t]*(?:not ok|(?:--- )?FAIL(?:ED)?:?|[✖✗×]|E {2}|error(?:\[\w+\])?:)\s|: error[ :]|panicked at /m

const MAX_CHARACTERS = 2_000
const CLOSING_LINES = 6

/** The first line of a command's output that reports a failure, and those after it: `count` in all. */
export function findFirstFailure(output: string, count: number): string | null {
  const index = output.search(FAILURE)
  if (index === -1) return null
  const fromLine = output.slice(output.lastIndexOf('\n', index) + 1)
  return truncate(fromLine.split('\n', count).join('\n').trimEnd(), MAX_CHARACTERS)
}

/** About `count` lines of a failed command's output. Its end alone is often a stack and npm's farewell. */
export function excerptFailure(output: string, count: number): string {
  const before = output.trim().split('\n').slice(0, -count).join('\n')
  if (!FAILURE.test(before)) return lastLines(output, count)
  return `${findFirstFailure(output, count - CLOSING_LINES)}\n…\n${lastLines(output, CLOSING_LINES)}`
}
