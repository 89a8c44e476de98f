import type { Attempt } from '../../protocol/attempts.ts'
import { formatDuration, shortCommit } from '../../protocol/text.ts'
import { color, formatTime, table } from '../output.ts'
import { describeSelection, describeUsage, KIND_NAMES } from './timeline.ts'

export function attemptTable(attempts: Attempt[]): string[] {
  return table(
    attempts.map((attempt) => [
      String(attempt.number),
      KIND_NAMES[attempt.kind],
      describeOutcome(attempt),
      `${describeSelection(attempt.selection)}${attempt.sandboxed ? ', sandboxed' : ''}`,
      formatTime(attempt.startedAt),
      attempt.finishedAt
        ? formatDuration(Date.parse(attempt.finishedAt) - Date.parse(attempt.startedAt))
        : '',
      attempt.headCommit ? shortCommit(attempt.headCommit) : '',
      attempt.usage ? describeUsage(attempt.usage) : '',
    ]),
  )
}

function describeOutcome({ outcome, rolledBackAt }: Attempt): string {
  if (rolledBackAt) return color.dim('rolled back')
  if (outcome === null) return color.blue('running')
  return (outcome === 'succeeded' ? color.green : color.yellow)(outcome.replaceAll('_', ' '))
}
